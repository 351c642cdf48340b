"""One robot on the network."""

import logging
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from nashfleet.engine.scenario import Scenario
from nashfleet.fleet.member import Member, robot_number
from nashfleet.fleet.network import Network, Station
from nashfleet.fleet.player import Player, Setup
from nashfleet.fleet.results import FleetResult, result_of
from nashfleet.fleet.timing import Timing
from nashfleet.fleet.transport import connected
from nashfleet.scenarios.loading import load

log = logging.getLogger("nashfleet")


def run_robot(
    scenario: Scenario | str | Path,
    name: str,
    network: Network | None = None,
    *,
    pace: float | None = None,
    patience: float | None = None,
    gather: float = Timing.gather,
    forever: bool = False,
    on_round: Callable[[int, object], None] | None = None,
) -> FleetResult:
    """Play one robot of a scenario's first run, and return the result as that robot saw it.

    Times are in seconds: see `Timing`. `on_round` is told each round, and the robot's action as
    `Robot.action` gives it.
    """
    scenario = scenario if isinstance(scenario, Scenario) else load(scenario)
    number = robot_number(scenario, name)
    station = (network or Network()).station(scenario.game.robot_names, number)
    timing = Timing.usual(station.is_local, forever, pace, patience, gather)
    member = Member(scenario, station, timing, Setup(forever=forever))
    rehearse(scenario, number)
    started = ended = 0.0
    for player in rounds_of(member, station):
        ended = time.perf_counter()
        started = started or ended
        if on_round and not member.reports:
            on_round(player.robot.round, player.robot.action)
    return result_of(scenario, member.reports, ended - started)


def rounds_of(member: Member, station: Station, quietly: bool = False) -> Iterator[Player]:
    """Run a member to its end, with a stop just after it has said each round."""
    names, exchange = member.player.scenario.game.robot_names, member.exchange
    round, missing = 0, exchange.missing
    with connected(member, station) as turn:
        if not quietly:
            log.info("%s is waiting for its team", names[station.number])
        while not member.finished:
            turn()
            if (now := exchange.missing) != missing and not quietly:
                for robot in sorted(now ^ missing):
                    news = "is missing" if robot in now else "is back"
                    log.info("round %s: %s %s", f"{exchange.round:,}", names[robot], news)
                missing = now
            if exchange.round != round:
                round = exchange.round
                yield member.player


def rehearse(scenario: Scenario, index: int) -> None:
    """Play a round alone, so that the machine code is loaded before anyone waits for this robot."""
    player = Player(scenario, index, 0, Setup(simulates_link=True))
    player.decide()
    player.settle(1, {}, 0)
    player.amend(frozenset(range(len(player.actions))) - {index}, [])
    player.decide()
