"""The `.dpomdp` files of the MADP toolbox, plain or gzipped.

After the headers, each statement writes over part of one table. The fields that it gives pick
the part, and its numbers fill the axes that are left: one number, a row or a matrix.

    T: joint action : state : end state : chance
    O: joint action : end state : joint observation : chance
    R: joint action : state : end state : joint observation : reward
"""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import require_memory
from nashfleet.formats.dpomdp_model import MAX_AGENTS, MAX_REWARD, Model, as_chances, require_room
from nashfleet.formats.dpomdp_syntax import (
    HEADERS,
    TABLES,
    Axis,
    Declared,
    Fault,
    Index,
    Statement,
    statements,
)
from nashfleet.formats.files import read_text

ENDINGS = (".dpomdp", ".dpomdp.gz")

_CHANCE = ("a chance from 0 to 1", 0.0, 1.0)
_REWARD = ("a reward", -MAX_REWARD, MAX_REWARD)


def read_dpomdp(path: str | Path) -> Model:
    """The problem in a file. With `values: cost`, its rewards are the costs negated."""
    text = read_text(Path(path))
    try:
        return _read(statements(text))
    except Fault as error:
        raise InputError(f"{path}, {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read(rest: Iterator[Statement]) -> Model:
    header = _headers(rest)
    agents = Declared(header["agents"].line, header["agents"].words, "agent")
    if agents.count > MAX_AGENTS:
        raise Fault(header["agents"].line, f"expected at most {MAX_AGENTS} agents")
    discount, sign = _discount(header["discount"]), _sign(header["values"])
    state = Axis("a state", [Declared(header["states"].line, header["states"].words, "state")])
    action = _per_agent(header["actions"], agents, "action")
    observation = _per_agent(header["observations"], agents, "observation")
    require_room(state.size, action.shape, observation.shape)
    start = _start(header["start"], state.parts[0])

    moves, sights = _Chances("T", action, state, state), _Chances("O", action, state, observation)
    payments = _Payments(action, state, observation)
    tables: dict[str, _Chances | _Payments] = {"T": moves, "O": sights, "R": payments}
    for statement in rest:
        if statement.key not in TABLES:
            raise Fault(statement.line, f"'{statement.key}:' is given twice")
        tables[statement.key].write(statement)
    return Model(
        robots=agents.names,
        states=state.parts[0].names,
        actions=tuple(part.names for part in action.parts),
        observations=tuple(part.names for part in observation.parts),
        discount=discount,
        start=start,
        moves=moves.checked(),
        sights=sights.checked(),
        payments=sign * payments.flattened(),
    )


def _headers(rest: Iterator[Statement]) -> dict[str, Statement]:
    """Take the seven headers off the front of a file, in whatever order they come."""
    found: dict[str, Statement] = {}
    while missing := [key for key in HEADERS if key not in found]:
        if (statement := next(rest, None)) is None:
            line = max((header.line for header in found.values()), default=1)
            raise Fault(line, f"expected '{missing[0]}:' before the end of the file")
        if (key := statement.key.split()[0]) not in missing:
            raise Fault(statement.line, f"expected '{missing[0]}:', found '{statement.key}:'")
        if statement.fields:
            raise Fault(statement.line, f"expected no further colon after '{statement.key}:'")
        found[key] = statement
    return found


def _discount(header: Statement) -> float:
    numbers = header.numbers("a discount from 0 to 1", 0, 1)
    if len(numbers) != 1:
        raise Fault(header.line, f"expected one discount, found {len(numbers)} numbers")
    return numbers[0]


def _sign(header: Statement) -> int:
    if (word := " ".join(header.words)) not in ("reward", "cost"):
        raise Fault(header.line, f"expected 'reward' or 'cost', found {quote(word)}")
    return 1 if word == "reward" else -1


def _per_agent(header: Statement, agents: Declared, noun: str) -> Axis:
    if len(header.body) != agents.count:
        raise Fault(
            header.line,
            f"expected a line of {noun}s for each of the {agents.count} agents, "
            f"found {len(header.body)}",
        )
    lines = zip(header.body, agents.names, strict=True)
    parts = [Declared(*line, f"{noun} of agent {agent}") for line, agent in lines]
    return Axis(f"a joint {noun}", parts)


def _start(header: Statement, states: Declared) -> Floats:
    words = header.words
    if header.key == "start":
        if words == ["uniform"]:
            words = ["*"]
        elif len(words) != 1 or (states.count == 1 and words[0].startswith("1")):
            row = _block(header, [states.count], _CHANCE)
            return as_chances(row, lambda: f"start (line {header.line})")
    listed = np.zeros(states.count, np.bool_)
    for word in words:
        listed[states.find(header.line, word)] = True
    possible = ~listed if header.key == "start exclude" else listed
    if not possible.any():
        raise Fault(header.line, "expected at least one state to start in")
    return np.asarray(possible / possible.sum())


def _block(statement: Statement, sizes: list[int], kind: tuple[str, float, float]) -> Floats:
    """A statement's numbers, if there are as many as the axes that it leaves open need."""
    numbers = statement.numbers(*kind)
    if len(numbers) != math.prod(sizes):
        wanted = " × ".join(map(str, sizes)) + " numbers" if sizes else "one number"
        raise Fault(statement.line, f"expected {wanted} after the last colon, found {len(numbers)}")
    return np.array(numbers)


def _pick(line: int, fields: list[str], axes: list[Axis]) -> list[Index]:
    """What the fields pick on the first axes. At most two axes may be left open."""
    if not len(axes) - 2 <= len(fields) <= len(axes):
        form = " : ".join(axis.noun for axis in axes)
        raise Fault(line, f"expected {form} : a number, or else a row or matrix after a colon")
    return [axis.find(line, field) for axis, field in zip(axes, fields, strict=False)]


class _Chances:
    """The table `T` or `O`: a row of chances for each joint action and state."""

    def __init__(self, key: str, action: Axis, state: Axis, outcome: Axis) -> None:
        self.key, self.axes = key, [action, state, outcome]
        self.cells = np.zeros(action.shape + state.shape + outcome.shape)
        self.lines = np.zeros(action.shape + state.shape, np.int64)  # that last wrote to each row

    def write(self, statement: Statement) -> None:
        fields, (*before, keyword) = statement.fields, statement.words or [""]
        if before and keyword in ("uniform", "identity"):  # its colon was left out
            fields = [*fields, " ".join(before)]
        index = sum(_pick(statement.line, fields, self.axes), ())
        sizes = [axis.size for axis in self.axes[len(fields) :]]
        if keyword == "uniform" and sizes:
            self.cells[index] = 1 / sizes[-1]
        elif keyword == "identity":
            if sizes[:1] != sizes[1:] or not sizes:
                raise Fault(statement.line, "'identity' stands only for a whole square matrix")
            self.cells[index] = np.eye(sizes[0]).reshape(self.cells.shape[len(index) :])
        else:
            block = _block(statement, sizes, _CHANCE)
            self.cells[index] = block.reshape(self.cells.shape[len(index) :])
        self.lines[index[: self.lines.ndim]] = statement.line

    def checked(self) -> Floats:
        return as_chances(self.cells.reshape([axis.size for axis in self.axes]), self._name_row)

    def _name_row(self, action: int, state: int) -> str:
        line = self.lines.reshape(self.axes[0].size, -1)[action, state]
        where = f"last set on line {line}" if line else "never set"
        return (
            f"row '{self.key}: {self.axes[0].name(action)} : {self.axes[1].name(state)}' ({where})"
        )


class _Payments:
    """The table `R`. It gains its last two axes only once a statement tells their cells apart."""

    def __init__(self, action: Axis, state: Axis, observation: Axis) -> None:
        self.axes = [action, state, state, observation]
        self.shapes = [action.shape, state.shape, (1,), (1,) * len(observation.shape)]
        self.cells = np.zeros(sum(self.shapes, ()))

    def write(self, statement: Statement) -> None:
        picked = _pick(statement.line, statement.fields, self.axes)
        block = _block(statement, [axis.size for axis in self.axes[len(picked) :]], _REWARD)
        for place in (2, 3):
            if place >= len(picked) or picked[place] != self.axes[place].whole:
                self.shapes[place] = self.axes[place].shape
        if (shape := sum(self.shapes, ())) != self.cells.shape:
            what = f"rewards as detailed as those of line {statement.line}"
            require_memory(16 * math.prod(shape), what, "give them by joint action and state")
            self.cells = np.broadcast_to(self.cells, shape).copy()
        index = sum(picked, ())
        self.cells[index] = block.reshape(shape[len(index) :])

    def flattened(self) -> Floats:
        return self.cells.reshape([math.prod(shape) for shape in self.shapes])
