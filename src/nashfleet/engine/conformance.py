"""A check that a learner and a game keep the protocol, and will do on robots as in simulation."""

import inspect
from typing import Any

import numpy as np

from nashfleet.core.arrays import arrays_in
from nashfleet.core.errors import InputError, ProtocolError, quote
from nashfleet.core.jit import row
from nashfleet.core.protocol import Arena, Game, Learner, Policy, Sensing, Talker, Turn
from nashfleet.engine.robot import Robot
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate
from nashfleet.engine.world import World
from nashfleet.links.link import Link

_RUNS = 3


def check_learner(
    learner: Learner, game: Game, *, link: Link | None = None, rounds: int = 12, seed: int = 0
) -> None:
    """Raise `ProtocolError` unless separate `Robot`s repeat the simulation, action for action.

    They do not if a learner keeps state outside its arrays, leaves some from the last run, draws
    its own random numbers, reads a message that did not arrive, or wrongly claims to hear alike.
    Kernels of your own first run as plain Python, where a bad index is an `IndexError`.
    Without a `link`, this tries a perfect one and a bad one.
    """
    if not (isinstance(learner, Learner) and isinstance(game, Game)):
        found = f"{quote(learner)} and {quote(game)}"
        raise InputError(f"expected a learner and then a game, found {found}")
    for tried in [link] if link else [Link(), Link(loss=0.3, error=0.1, delay=1)]:
        played = Scenario(
            game=game, learner=learner, link=tried, rounds=rounds, runs=_RUNS, seed=seed
        )
        if _is_own(played.learner.policy(played.game)) or _is_own(played.game.arena()):
            _check_form(played.learner, played.game)
            _check_instances(played.game, seed)
            simulate(played.but(learner=_uncompiled(learner)), threads=1, record=True)
        _check_robots(played, learner)


def _is_own(kernel: Any) -> bool:
    is_ours = type(kernel).__module__.startswith("nashfleet.")
    return not is_ours or any(_is_own(part) for part in kernel if hasattr(part, "_fields"))


def _check_form(learner: Learner, game: Game) -> None:
    layouts = {name: getattr(learner, name)(game) for name in ("memory", "heard", "sensed")}
    for name, layout in layouts.items():
        if not _is_layout(layout):
            raise ProtocolError(
                f"{learner.name}: expected `{name}` to return None or a NamedTuple of nf.blank "
                f"arrays, which the kernel fills; found {quote(layout)}"
            )
    _check_methods(learner.policy(game), Policy if layouts["heard"] is None else Talker)
    _check_methods(game.arena(), Arena if layouts["sensed"] is None else Sensing)


def _is_layout(nest: Any) -> bool:
    """Numbers in an array would be lost, since the driver makes its own."""
    if hasattr(nest, "_fields"):
        return all(_is_layout(f) or (isinstance(f, np.ndarray) and not f.any()) for f in nest)
    return nest is None


def _check_methods(kernel: Any, protocol: type) -> None:
    if not hasattr(kernel, "_fields"):
        raise ProtocolError(
            f"expected a kernel, an instance of a NamedTuple; found {quote(kernel)}"
        )
    for name in (name for name in dir(protocol) if not name.startswith("_")):
        wanted = list(inspect.signature(getattr(protocol, name)).parameters)
        try:
            inspect.signature(getattr(type(kernel), name)).bind(*wanted)
        except (AttributeError, TypeError):
            method = f"{name}({', '.join(wanted)})"
            raise ProtocolError(f"{type(kernel).__name__}: expected a method {method}") from None


def _check_instances(game: Game, seed: int) -> None:
    """Threads share out the runs in batches of any size."""
    among = row(game.instances(seed, range(_RUNS)), _RUNS - 1)
    alone = row(game.instances(seed, range(_RUNS - 1, _RUNS)), 0)
    if [a.tobytes() for a in arrays_in(among)] != [a.tobytes() for a in arrays_in(alone)]:
        raise ProtocolError(
            f"{game.kind}: expected `instances` to draw a run from the seed and its number alone, "
            "as with np.random.default_rng([seed, run])"
        )


def _uncompiled(learner: Any) -> Any:
    """The same learner with an unmarked kernel, which makes the whole simulation plain Python."""

    def policy(self: Learner, game: Game) -> Any:
        marked = type(learner).policy(self, game)

        def decide(_: Any, memory: Any, heard: Any, view: Any, turn: Turn) -> Any:
            action = marked.decide(memory, heard, view, turn)
            if not isinstance(action, int | np.integer):
                problem = f"expected `decide` to return a whole number, found {quote(action)}"
                raise ProtocolError(f"{learner.name}: {problem}")
            return action

        return _derived(marked, decide=decide)._make(marked)

    return _derived(learner, policy=policy).model_construct(**dict(learner))


def _derived(like: Any, **methods: Any) -> Any:
    return type(type(like).__name__, (type(like),), {"__module__": __name__, **methods})


def _check_robots(played: Scenario, learner: Learner) -> None:
    history = simulate(played, threads=1, record=True).history
    assert history is not None
    game, link, seed = played.game, played.link, played.seed
    for run in range(played.runs):
        world = World(game, link=link, seed=seed, run=run)
        robots = [
            Robot(game, learner, index, link=link, seed=seed, run=run)
            for index in range(len(game.robot_names))
        ]
        while (round := world.round + 1) <= played.rounds and not world.over:
            world.step([robot.step_in(world) for robot in robots])
            for robot in np.flatnonzero(world.joint_action != history[run, round]):
                raise ProtocolError(
                    f"{learner.name}: in round {round} of run {run} with {link!r}, robot "
                    f"{robot} chose {world.joint_action[robot]} on its own and "
                    f"{history[run, round, robot]} in the simulator"
                )
