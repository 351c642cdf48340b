"""Bayesian games in order, as users state them. Types are fixed for the whole sequence."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import SettingError, quote, suggest
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.parts import Part, Whole
from nashfleet.core.protocol import Game
from nashfleet.games.tables import writing
from nashfleet.games.tables.cases import Case, Cases, number_types, read_cases
from nashfleet.games.tables.form import END, Form, Stage, possible
from nashfleet.games.tables.game import Tabular

_THE_END = "end"
_STAGE_ROUNDS = 100  # where nothing says how long the run is


class Step(Part):
    """One game of a sequence."""

    name: str
    """What `next` and results call it."""

    actions: writing.ActionNames | None = None
    """A list of names for each player, or one list for all."""

    cases: list[Case] | None = None
    """As in a `bayesian` game. The first stage that has cases gives their chances."""

    payoffs: writing.Numbers | None = None
    """In place of `cases`: one table for all types."""

    next: Any = None
    """A later stage or "end", or a table of them by joint action. Left out: the stage after."""


class Sequence(Tabular):
    """Games in order. The joint action that ends one names the next, and beliefs carry over."""

    kind: Literal["sequence"] = "sequence"
    default_rounds: ClassVar[int] = 1000

    stages: Annotated[list[Step], Field(min_length=1)]
    """The games, starting with the first."""

    stage_rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] | None = None
    """Rounds of negotiation in each. Left out: the run's, shared out along the longest path."""

    pays: writing.Pays = "each"
    """With "shared" or "zero-sum", a cell is one number: everyone's, or the first player's."""

    players: writing.NameList | None = None
    """Their names."""

    _shared_out: bool = False  # whether `stage_rounds` came from the length of some run

    def written_out(self) -> Form:
        read = [self._read(n) for n in range(len(self.stages))]
        first = next((r for r, step in zip(read, self.stages, strict=True) if step.cases), read[0])
        numbers = {step.name: n for n, step in enumerate(self.stages)} | {_THE_END: END}
        stages = []
        for n, (step, own) in enumerate(zip(self.stages, read, strict=True)):
            key = ("stages", str(n))
            if numbers[step.name] != n:
                raise SettingError((*key, "name"), f"{quote(step.name)} is taken")
            if own.players != first.players:
                raise SettingError(key, f"expected {len(first.players)} players in every stage")
            order = _in_order(step, own, first, key) if step.cases else [0] * len(first.labels)
            counts = own.payoffs.shape[1:-1]
            actions = writing.name_actions(step.actions, own.players, counts, (*key, "actions"))
            following = _following(step, n, numbers, counts)
            stages.append(Stage(actions, own.payoffs[order], step.name, following))
        types, cases = number_types(first.labels)
        return possible(Form(first.players, types, cases, first.prior, tuple(stages), fixed=True))

    def _read(self, n: int) -> Cases:
        step, key = self.stages[n], ("stages", str(n))
        if (step.cases is None) == (step.payoffs is None):
            raise SettingError(key, "expected either `cases` or `payoffs`")
        if step.cases is not None:
            return read_cases(step.cases, self.players, self.pays, (*key, "cases"))
        count = len(self.players) if self.players else None
        table = writing.for_each_player(
            np.asarray(step.payoffs), self.pays, count, (*key, "payoffs")
        )
        players = writing.name_players(self.players, table.ndim - 1)
        return Cases(players, [("any",) * len(players)], np.ones(1), table[None])

    def suited_to(self, rounds: int) -> Game:
        depth = np.zeros(len(self.stages) + 1, np.int64)  # the last is the end's
        for n, stage in reversed(list(enumerate(self.form.stages))):
            depth[n] = 1 + depth[stage.following].max()
        longest, asked = int(depth[0]), None if self._shared_out else self.stage_rounds
        if rounds < (needed := longest * (asked or 1)):
            raise SettingError(("rounds",), f"expected at least {needed:,}, for {longest} stages")
        suited = self.model_copy(update={"stage_rounds": asked or rounds // longest})
        suited._shared_out = asked is None
        return suited

    def stage_length(self) -> int:
        return self.stage_rounds or _STAGE_ROUNDS

    def _names(self) -> dict[str, Any]:
        stages = self.form.stages
        actions = [[list(names) for names in stage.actions] for stage in stages]
        return super()._names() | {"stages": [s.name for s in stages], "action_names": actions}

    def _play(self, details: Floats) -> dict[str, Any]:
        last = np.transpose([[role.last for role in roles] for roles in self._played(details)])
        return {
            "frequencies": [self._fixed_frequencies(details, n) for n in range(len(self.stages))],
            "drawn_types": self._drawn(details).tolist(),
            "outcomes": [[at if at[0] >= 0 else None for at in run] for run in last.tolist()],
        }


def _in_order(step: Step, own: Cases, first: Cases, key: tuple[str, ...]) -> list[int]:
    """Where a stage has each of the sequence's cases."""
    places = {label: n for n, label in enumerate(own.labels)}
    if places.keys() != set(first.labels):
        odd = min(places.keys() ^ set(first.labels))
        problem = f"expected the same types in every stage, but only some have {', '.join(odd)}"
        raise SettingError((*key, "cases"), problem)
    order = [places[label] for label in first.labels]
    given = any(case.prior is not None for case in step.cases or ())
    if given and not np.allclose(own.prior[order], first.prior):
        problem = "types are drawn once, so expected the first stage's chances, or none"
        raise SettingError((*key, "cases"), problem)
    return order


def _following(step: Step, n: int, numbers: dict[str, int], counts: tuple[int, ...]) -> Ints:
    """The number of the stage that each joint action leads to."""
    key = ("stages", str(n), "next")
    later = {name: number for name, number in numbers.items() if number > n or number == END}
    names = np.array(next(iter(later)) if step.next is None else step.next, dtype=object)
    if names.shape not in ((), counts):
        size = " × ".join(map(str, counts))
        raise SettingError(key, f"expected one name, or a table of {size} names")
    for name in names.flat:
        if not isinstance(name, str) or name not in later:
            problem = f"{quote(name)} is not a later stage; {suggest(str(name), later)}"
            raise SettingError(key, problem)
    return np.broadcast_to(np.vectorize(later.get, [np.int64])(names), counts)
