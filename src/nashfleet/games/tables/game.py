"""What all games of tables share: their arena, and the form of their results."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Floats, Ints, allocate, size_of
from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_ROUNDS, MAX_TYPES
from nashfleet.core.parts import Chance
from nashfleet.core.protocol import Voice
from nashfleet.core.random import INSTANCE, run_stream
from nashfleet.games.settling import SETTLING_METRICS, Settles
from nashfleet.games.tables.arena import Dealer, Instance, state_layout
from nashfleet.games.tables.form import END, Form, require_room
from nashfleet.games.tables.view import Tables, Units, lay_out


class Played(NamedTuple):
    """How one player ended, in one role."""

    last: Ints  # [run]
    frequencies: Floats  # [run, action]


class Tabular(Settles):
    """A game that is given by tables of pay-offs."""

    metrics: ClassVar[tuple[str, ...]] = ("equilibrium", "exploitability", *SETTLING_METRICS)
    default_rounds: ClassVar[int] = 1000
    scene_size: ClassVar[int] = 2

    tolerance: Chance = 0.01
    """Frequencies have settled when no player can gain more than this share of its range."""

    _form: Form
    _tables: Tables
    _units: Units

    @abstractmethod
    def written_out(self) -> Form:
        """The game, from its settings."""

    def model_post_init(self, context: Any) -> None:
        form = self._form = self.written_out()
        if max(len(form.stages), *map(len, form.types)) > MAX_TYPES:
            raise InputError(f"past the limit of {MAX_TYPES:,} stages, or types of one player")
        largest = max(form.stages, key=lambda stage: stage.payoffs.size)
        require_room(largest.payoffs.shape[1:-1], len(form.prior) * len(form.stages))
        self._tables, self._units = lay_out(form)

    @property
    def form(self) -> Form:
        """The players, types, prior and tables, however they were given."""
        return self._form

    @property
    def tables(self) -> Tables:
        """The view."""
        return self._tables

    @property
    def robot_names(self) -> tuple[str, ...]:
        return self._form.players

    @property
    def action_count(self) -> int:
        """The most actions that a player ever has."""
        return int(self._tables.counts.max())

    @property
    def has_situations(self) -> bool:
        """Whether a robot has anything to sense: a type or a stage."""
        return max(len(self._form.stages), *map(len, self._form.types)) > 1

    @property
    def traits(self) -> list[tuple[int, str]]:
        """For each type of each player: the player, and a label unless it has only that type."""
        each = enumerate(zip(self.robot_names, self._form.types, strict=True))
        return [(n, f"{name} ({t})" * (len(own) > 1)) for n, (name, own) in each for t in own]

    @property
    def voices(self) -> list[Voice]:
        """What each row of beliefs is about."""
        names, stages = self.robot_names, self._form.stages
        if not self._form.fixed:
            return [Voice(n, label or names[n], stages[0].actions[n]) for n, label in self.traits]
        return [
            Voice(n, f"{name} ({stage.name})" if stage.name else name, stage.actions[n])
            for n, name in enumerate(names)
            for stage in stages
        ]

    @property
    def has_positions(self) -> bool:
        return False

    @property
    def detail_size(self) -> int:
        return 1 + len(self.robot_names) + int((1 + self._tables.options).sum())

    def stage_length(self) -> int:
        """The most rounds that a stage lasts."""
        return MAX_ROUNDS

    def working_bytes(self) -> int:
        return size_of(state_layout(self._tables))

    def instances(self, seed: int, runs: range) -> Instance:
        return Instance(run_stream(seed, np.asarray(runs)).fork(INSTANCE).key)

    def arena(self) -> Dealer:
        form, view = self._form, self._tables
        following = np.full((len(form.stages) - 1, view.cells.max()), END)
        for row, stage, cells in zip(following, form.stages, view.cells, strict=False):
            row[:cells] = np.ravel(stage.following)
        state = allocate(state_layout(view))
        state.limits[:] = view.counts.max(axis=0)
        pace = 1 if form.fixed else max(map(len, form.types))
        schedule = self.stage_length(), self.tolerance, self.patience, pace, self.rest(pace)
        return Dealer(view, self._units, form.prior.cumsum(), following, *schedule, state)

    def recording(self, actions: Actions, scenes: Actions) -> Mapping[str, NDArray[Any]]:
        cases, stages = np.moveaxis(scenes[:, 1:], -1, 0)
        arrays = {"actions": actions[:, 1:]}
        if self.has_situations:
            arrays["types"] = self._form.cases.astype(np.int32)[cases]
        return arrays | ({"stages": stages} if len(self._form.stages) > 1 else {})

    def describe(self) -> dict[str, Any]:
        counts = self._tables.counts[0].tolist()
        facts = {"players": len(counts), "actions": counts, "robots": list(self.robot_names)}
        return facts | self._names()

    def findings(self, seed: int, details: Floats) -> dict[str, Any]:
        payoffs = details[:, 1 : 1 + len(self.robot_names)] / len(details)
        return self._names() | {"payoffs": payoffs.sum(axis=0).tolist()} | self._play(details)

    def by_run(self, details: Floats) -> dict[str, Any]:
        """`payoffs[run, player]`, and for each player `frequencies[run, role, action]`."""
        played = self._played(details)
        frequencies = [
            np.zeros((len(details), len(roles), most))
            for roles, most in zip(played, self._tables.counts.max(axis=0), strict=True)
        ]
        for own, roles in zip(frequencies, played, strict=True):
            for n, role in enumerate(roles):
                own[:, n, : role.frequencies.shape[1]] = role.frequencies
        return {"payoffs": details[:, 1 : 1 + len(played)].copy(), "frequencies": frequencies}

    def _names(self) -> dict[str, Any]:
        form = self._form
        actions = [list(names) for names in form.stages[0].actions]
        return {"action_names": actions, "types": [list(names) for names in form.types]}

    def _play(self, details: Floats) -> dict[str, Any]:
        """`frequencies[player][type]`, and what each type ended on or which types were drawn."""
        if self._form.fixed:
            frequencies = self._fixed_frequencies(details, 0)
            return {"frequencies": frequencies, "drawn_types": self._drawn(details).tolist()}
        played = self._played(details)
        last = [np.transpose([role.last for role in roles]).tolist() for roles in played]
        return {
            "frequencies": [[r.frequencies.mean(axis=0).tolist() for r in p] for p in played],
            "strategies": [list(run) for run in zip(*last, strict=True)],
        }

    def _drawn(self, details: Floats) -> Ints:
        """Each player's type, `[run, player]`, in the last round."""
        return self._form.cases[details[:, 0].astype(np.int64)]

    def _played(self, details: Floats) -> list[list[Played]]:
        """`[player][role]`."""
        view = self._tables
        voices = np.split(details[:, 1 + len(self.robot_names) :], (1 + view.options).cumsum(), 1)
        each = [Played(voice[:, 0].astype(np.int64), voice[:, 1:]) for voice in voices[:-1]]
        return [each[a:b] for a, b in zip(view.first_voice, view.first_voice[1:], strict=False)]

    def _fixed_frequencies(self, details: Floats, stage: int) -> list[list[list[float] | None]]:
        """Means over the runs in which a player had that type and played that stage, or None."""

        def mean(role: Played, chosen: NDArray[np.bool_]) -> list[float] | None:
            rows = role.frequencies[chosen & (role.last >= 0)]
            return list(rows.mean(axis=0).tolist()) if len(rows) else None

        each = zip(self._played(details), self._drawn(details).T, self._form.types, strict=True)
        return [
            [mean(roles[stage], drawn == type) for type in range(len(types))]
            for roles, drawn, types in each
        ]
