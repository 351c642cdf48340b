"""What changes in mid-run: as people write it, and as a script that compiled code can follow."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, PlainValidator

from nashfleet.core.arrays import Bools, Floats, Ints, allocate, blank
from nashfleet.core.errors import SettingError, quote, suggest
from nashfleet.core.jit import kernel
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.parts import Number, Part, Whole

_PRESENT, _OPEN, _VALUE, _LINKED = range(4)
_EFFECTS = {
    "fail": (_PRESENT, False),
    "join": (_PRESENT, True),
    "disconnect": (_LINKED, False),
    "reconnect": (_LINKED, True),
    "finish": (_OPEN, False),
    "appear": (_OPEN, True),
}


def _some(value: Any) -> list[str | int]:
    listed = value if isinstance(value, list | tuple | range | np.ndarray) else [value]
    plain = [one.item() if isinstance(one, np.generic) else one for one in listed]
    for one in plain:
        if isinstance(one, bool) or not isinstance(one, str | int):
            raise ValueError(f"expected names, or numbers counted from 0, found {quote(one)}")
    return plain


Some = Annotated[Any, PlainValidator(_some), Field(default_factory=list)]


class Event(Part):
    """What changes before the robots choose in one round. Lists hold names or numbers from 0."""

    round: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)]
    """The first round in which the change holds."""

    fail: Some
    """Robots that stop working and fall silent."""

    join: Some
    """Robots that start working. One that has not failed before is absent until then."""

    disconnect: Some
    """Robots that work on, but neither send nor receive."""

    reconnect: Some
    """Robots that get their link back."""

    appear: Some
    """Tasks that open. One that has not finished before is closed until then."""

    finish: Some
    """Tasks that close, and are worth nothing from then on."""

    values: dict[str, Annotated[Number, Field(ge=0, le=1e100)]] = Field(default_factory=dict)
    """A new value for each task that is named."""


class Script(NamedTuple):
    """Single changes, in order of time. Those of round 0 say what is missing at the start."""

    rounds: Ints
    effects: Ints
    subjects: Ints  # a robot or a task
    amounts: Floats


@kernel
class Present(NamedTuple):
    """The state of things in one round."""

    script: Script
    done: Ints  # [0]: how many of its changes have been made
    working: Bools  # [robot]
    open: Bools  # [task]
    stated: Floats  # [task]: the value while open
    values: Floats  # [task]

    def rewind(self, values: Floats) -> None:
        self.done[0] = 0
        for robot in range(len(self.working)):
            self.working[robot] = True
        for task in range(len(values)):
            self.open[task] = True
            self.stated[task] = self.values[task] = values[task]

    def wind(self, round: int) -> None:
        """Make the changes up to those of `round`."""
        script = self.script
        while not self.is_final() and script.rounds[self.done[0]] <= round:
            change = self.done[0]
            effect, subject = script.effects[change], script.subjects[change]
            if effect == _PRESENT:
                self.working[subject] = script.amounts[change] > 0
            elif effect != _LINKED:
                if effect == _OPEN:
                    self.open[subject] = script.amounts[change] > 0
                else:
                    self.stated[subject] = script.amounts[change]
                self.values[subject] = self.stated[subject] if self.open[subject] else 0.0
            self.done[0] += 1

    def changed_in(self, round: int) -> bool:
        return bool(self.done[0] > 0 and self.script.rounds[self.done[0] - 1] == round)

    def is_final(self) -> bool:
        return bool(self.done[0] == len(self.script.rounds))


def new_present(script: Script, robots: int, tasks: int) -> Present:
    """A `Present`, to be rewound before use."""
    flags = blank(robots, dtype=np.bool_), blank(tasks, dtype=np.bool_)
    room = Present(script, blank(1, dtype=np.int64), *flags, blank(tasks), blank(tasks))
    return allocate(room)._replace(script=script)


def write_script(events: Sequence[Event], robots: Sequence[str], tasks: Sequence[str]) -> Script:
    """Check the events against each other and against the names."""
    numbers = {
        noun: {name: number for number, name in enumerate(names)}
        for noun, names in (("robot", robots), ("task", tasks))
    }
    changes: list[tuple[int, int, int, float]] = []
    latest: dict[tuple[int, int], tuple[int, str, float]] = {}
    for place, event in sorted(enumerate(events), key=lambda pair: pair[1].round):
        listed = [(key, one, *_EFFECTS[key]) for key in _EFFECTS for one in getattr(event, key)]
        valued = [("values", name, _VALUE, value) for name, value in event.values.items()]
        if not listed and not valued:
            problem = f"expected at least one of {', '.join(_EFFECTS)}, values"
            raise SettingError(("events", str(place)), problem)
        for key, name, effect, amount in [*listed, *valued]:
            where = "events", str(place), key
            noun = "robot" if effect in (_PRESENT, _LINKED) else "task"
            subject = _look_up(name, numbers[noun], noun, where)
            if (effect, subject) in latest:
                round, did, was = latest[effect, subject]
                if round == event.round or (effect != _VALUE and was == amount):
                    problem = f"{quote(name)} is already under `{did}` in round {round:,}"
                    raise SettingError(where, problem)
            elif effect == _LINKED and amount:
                raise SettingError(where, f"{quote(name)} is under no earlier `disconnect`")
            elif effect != _VALUE and amount:
                changes.append((0, effect, subject, False))
            latest[effect, subject] = event.round, key, amount
            changes.append((event.round, effect, subject, amount))
    table = np.array(sorted(changes), np.float64).reshape(-1, 4).T
    rounds, effects, subjects = (column.astype(np.int64) for column in table[:3])
    return Script(rounds, effects, subjects, table[3].copy())


def outages_in(script: Script) -> Ints:
    """Rows of a robot, the first round in which it is off the air, and the first back on it."""
    rows: list[list[int]] = []
    latest: dict[tuple[int, int], list[int]] = {}
    for round, effect, robot, is_on in zip(*(column.tolist() for column in script), strict=True):
        if effect in (_PRESENT, _LINKED):
            if is_on:
                latest[effect, robot][2] = round
            else:
                rows.append(row := [robot, round, MAX_ROUNDS + 1])
                latest[effect, robot] = row
    return np.array(rows, np.int64).reshape(-1, 3)


def _look_up(name: str | int, numbers: dict[str, int], noun: str, where: tuple[str, ...]) -> int:
    if isinstance(name, str) and name in numbers:
        return numbers[name]
    if isinstance(name, str) and not (name.isdecimal() and len(name) < 10):
        hint = suggest(name, numbers)
        hint = hint if len(hint) < 200 else f"expected a name such as {quote(next(iter(numbers)))}"
        raise SettingError(where, f"there is no {noun} {quote(name)}; {hint}")
    if not 0 <= int(name) < len(numbers):
        raise SettingError(where, f"expected a {noun} from 0 to {len(numbers) - 1}, found {name}")
    return int(name)
