"""Robot teams decide who does which task and who watches where, with no coordinator.

Names are imported when they are first used, since Numba is slow to load.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "core.arrays": ["blank"],
    "core.errors": ["InputError", "ProtocolError"],
    "core.jit": ["jitable", "kernel"],
    "core.protocol": ["IDLE", "Game", "Learner", "Mail", "Optimum", "Turn"],
    "engine.conformance": ["check_learner"],
    "engine.result": ["Result"],
    "engine.robot": ["Robot"],
    "engine.scenario": ["Scenario"],
    "engine.world": ["World"],
    "fleet.launcher": ["run_fleet"],
    "fleet.network": ["Network"],
    "fleet.operating": ["Operator"],
    "fleet.ros.export": ["export_mcap"],
    "fleet.running": ["run_robot"],
    "formats.maps": ["open_map", "read_map"],
    "formats.policies": ["JointPolicy", "read_policy"],
    "formats.recordings": ["read_recording"],
    "formats.tracks": ["write_tracks"],
    "games.assignment.events": ["Event"],
    "games.assignment.game": ["Assignment"],
    "games.decpomdp.execution": ["Controller"],
    "games.decpomdp.game": ["DecPOMDP"],
    "games.patrol.game": ["Patrol"],
    "games.patrol.interest": ["Guard", "Interest", "Layer"],
    "games.tables.bayesian": ["Bayesian"],
    "games.tables.security": ["Security"],
    "games.tables.sequence": ["Sequence"],
    "games.tables.table": ["Table"],
    "learners.allocation.accord.learner": ["Accord"],
    "learners.allocation.auctions": ["CBBA", "Greedy"],
    "learners.allocation.local": ["DSA", "MGM"],
    "learners.averaging": ["FP", "GWFP", "AsyncBR", "Filtered"],
    "learners.filtering": ["EKF", "MMAF", "Particle"],
    "learners.patrol.idleness": ["Idleness"],
    "learners.patrol.lloyd": ["Lloyd"],
    "learners.patrol.payoff_learners": [
        *("DISL", "DHSL", "PIPIP", "PHPIP", "TDISL", "TDHSL", "TPIPIP", "TPHPIP", "RandomWalk")
    ],
    "learners.patrol.seek.learner": ["Seek"],
    "links.link": ["Link"],
    "links.messages": ["Message"],
    "report.document": ["Report"],
    "report.reading": ["read_report"],
    "scenarios.exporting": ["export_tracks"],
    "scenarios.inspection": ["inspect"],
    "scenarios.loading": ["load"],
    "scenarios.own_parts": ["register"],
    "scenarios.running": ["run"],
    "studies.comparison": ["compare"],
    "studies.environments.making": ["parallel_env"],
    "studies.reproduction": ["reproduce"],
    "studies.sizing.size": ["size"],
    "studies.sweeps.sweep": ["sweep"],
    "world.footprint": ["Camera", "Disc"],
    "world.frame": ["Frame", "Map"],
    "world.vehicles": ["Dubins", "Underwater", "Unicycle"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name))


def __dir__() -> list[str]:
    return __all__
