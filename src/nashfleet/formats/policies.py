"""A joint policy for a Dec-POMDP, and its JSON file.

Each robot has, for each step, a list of nodes. It begins in the first step's only node. A node
names an action and, for each observation that may follow, a node of the next step.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Ints
from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.parts import Chance, Number, Part, Whole
from nashfleet.formats.dpomdp_model import Names
from nashfleet.formats.files import read_text, require_writable, written_whole

FORMAT = 1
_TYPE = "nashfleet policy"

_SPREAD_NODE = re.compile(r'\{\n +"do": .*(\n +"then": \{(\n.*)+?\n +\})?\n +\}')


class Nodes(NamedTuple):
    """One robot's nodes in one step."""

    actions: Ints  # [node]
    following: Ints  # [node, observation]: a node of the next step; all 0 in the last

    @classmethod
    def ending(cls, actions: Ints, observations: int) -> "Nodes":
        """Nodes that lead nowhere yet."""
        return cls(actions, np.zeros((len(actions), observations), np.int64))


Graph = Sequence[Nodes]
"""One robot's policy: its nodes in each step."""


@dataclass(frozen=True, eq=False, repr=False)
class JointPolicy:
    """What each robot does after whatever it has observed. `print` shows it."""

    robots: Names
    actions: tuple[Names, ...]
    observations: tuple[Names, ...]
    graphs: Sequence[Graph]
    discount: float
    value: float
    """Its expected return in the problem that it was planned for."""

    @property
    def horizon(self) -> int:
        return len(self.graphs[0])

    @property
    def first_actions(self) -> list[int]:
        return [int(graph[0].actions[0]) for graph in self.graphs]

    def to_json(self) -> dict[str, Any]:
        """The contents of its file."""
        robots = [
            {
                "name": name,
                "actions": list(self.actions[robot]),
                "observations": list(self.observations[robot]),
                "steps": [self._step_json(robot, step) for step in range(self.horizon)],
            }
            for robot, name in enumerate(self.robots)
        ]
        facts = {"type": _TYPE, "format": FORMAT, "discount": self.discount, "value": self.value}
        return facts | {"robots": robots}

    def _step_json(self, robot: int, step: int) -> list[dict[str, Any]]:
        nodes = self.graphs[robot][step]
        forms: list[dict[str, Any]] = [{"do": self.actions[robot][n]} for n in nodes.actions]
        if step + 1 < self.horizon:
            for form, following in zip(forms, nodes.following.tolist(), strict=True):
                form["then"] = dict(zip(self.observations[robot], following, strict=True))
        return forms

    def save(self, path: str | Path) -> None:
        """Write it as a `.json` file, with a line for each node."""
        require_policy_file(Path(path))
        text = json.dumps(self.to_json(), indent=2, ensure_ascii=False)
        text = _SPREAD_NODE.sub(lambda node: re.sub(r"\n +", " ", node[0]), text)
        with written_whole(Path(path)) as file:
            file.write(f"{text}\n".encode())

    def describe(self) -> dict[str, Any]:
        """What it was read as, in JSON values."""
        return {
            "players": len(self.robots),
            "horizon": self.horizon,
            "discount": self.discount,
            "value": self.value,
            "nodes": [sum(len(nodes.actions) for nodes in graph) for graph in self.graphs],
            "policy": self.to_json(),
        }

    def __str__(self) -> str:
        return spell_out(self.to_json())

    def __repr__(self) -> str:
        return f"<JointPolicy of {len(self.robots)} × {self.horizon} steps: value={self.value:.6g}>"


def spell_out(form: dict[str, Any], most: int | None = None) -> str:
    """A policy's JSON form as text, with `most` nodes of each robot. Node 2.0 is in step 2."""
    lines = []
    for robot in form["robots"]:
        width = max(map(len, robot["actions"]))
        rows = [
            f"  {f'{step}.{place}':<6} {node['do']:<{width}}  {_arrows(node, step + 1)}".rstrip()
            for step, nodes in enumerate(robot["steps"], 1)
            for place, node in enumerate(nodes)
        ]
        if most is not None and len(rows) > most + 1:
            rows[most:] = [f"  and {len(rows) - most:,} more nodes"]
        lines += [f"robot {robot['name']}", *rows]
    return "\n".join(lines)


def _arrows(node: dict[str, Any], step: int) -> str:
    ways: dict[int, list[str]] = {}
    for observation, place in node.get("then", {}).items():
        ways.setdefault(place, []).append(observation)
    return "; ".join(
        f"{'on ' + ', '.join(seen) if len(ways) > 1 else 'then'} -> {step}.{place}"
        for place, seen in ways.items()
    )


def require_policy_file(path: Path) -> None:
    """Refuse a place where a policy cannot go, or where it would replace some other file."""
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: expected the name of a policy file, which ends in .json")
    require_writable(path)


class _Node(Part):
    do: str
    then: dict[str, Whole] = Field(default_factory=dict)


class _Robot(Part):
    name: str
    actions: Names
    observations: Annotated[Names, Field(min_length=1)]
    steps: Annotated[list[Annotated[list[_Node], Field(min_length=1)]], Field(min_length=1)]


class _File(Part):
    type: str
    format: Annotated[Whole, Field(ge=1)]
    discount: Chance
    value: Number
    robots: Annotated[list[_Robot], Field(min_length=1)]


def is_policy(path: Path) -> bool:
    """Whether a file calls itself a policy. Maps end in `.json` too."""
    return path.suffix.lower() == ".json" and f'"{_TYPE}"' in read_text(path)


def read_policy(path: str | Path) -> JointPolicy:
    """The policy in a file that `JointPolicy.save` wrote, or that a person has edited since."""
    text = read_text(Path(path))
    try:
        form = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: expected a policy in JSON: {error}") from None
    if not (isinstance(form, dict) and form.get("type") == _TYPE):
        raise InputError(f'{path}: expected a policy, which has "type": "{_TYPE}"')
    if isinstance(form.get("format"), int) and form["format"] > FORMAT:
        raise InputError(f"{path}: has format {form['format']}, which needs a newer nashfleet")
    try:
        file = _File(**form)
        return JointPolicy(
            robots=tuple(robot.name for robot in file.robots),
            actions=tuple(robot.actions for robot in file.robots),
            observations=tuple(robot.observations for robot in file.robots),
            graphs=[_graph(robot, len(file.robots[0].steps)) for robot in file.robots],
            discount=file.discount,
            value=file.value,
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _graph(robot: _Robot, horizon: int) -> Graph:
    if len(robot.steps) != horizon or len(robot.steps[0]) != 1:
        raise InputError(f"robot {robot.name}: expected {horizon} steps, the first with one node")
    graph = []
    for step, (nodes, later) in enumerate(zip(robot.steps, [*robot.steps[1:], []], strict=True), 1):
        for place, node in enumerate(nodes):
            if problem := _fault(robot, node, len(later)):
                raise InputError(f"robot {robot.name}, node {step}.{place}: {problem}")
        actions = [robot.actions.index(node.do) for node in nodes]
        following = [[node.then.get(seen, 0) for seen in robot.observations] for node in nodes]
        graph.append(Nodes(np.array(actions), np.array(following)))
    return graph


def _fault(robot: _Robot, node: _Node, later: int) -> str | None:
    """What is wrong with a node, if the next step has `later` nodes."""
    if node.do not in robot.actions:
        return f"{quote(node.do)} is no action; {suggest(node.do, robot.actions)}"
    if not later:
        return "expected no 'then' in the last step" if node.then else None
    if node.then.keys() != set(robot.observations):
        return f"expected 'then' to give a node for each of {', '.join(robot.observations)}"
    if not all(0 <= place < later for place in node.then.values()):
        return f"expected 'then' to give nodes from 0 to {later - 1}"
    return None
