"""The Dec-POMDP as users state it."""

import dataclasses
import math
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import InputError, SettingError, quote
from nashfleet.core.limits import require_memory
from nashfleet.core.parts import Chance, Number, Part, Seed, Source, Whole, locate
from nashfleet.core.planning import Planned, Progress, Solve
from nashfleet.core.protocol import Game
from nashfleet.core.random import Random, run_stream
from nashfleet.formats.dpomdp import read_dpomdp
from nashfleet.formats.dpomdp_model import Model
from nashfleet.formats.policies import JointPolicy
from nashfleet.games.decpomdp import budgets
from nashfleet.games.decpomdp.arrays import from_arrays
from nashfleet.games.decpomdp.execution import sample_returns
from nashfleet.games.decpomdp.lookahead import Kind, affordable_kind
from nashfleet.games.decpomdp.occupancy import expected_return
from nashfleet.games.decpomdp.stages import Stage

MAX_HORIZON = 10_000
_BATCH_NUMBERS = 2**20  # of chances, for the episodes that are simulated together


class _Trial(Part):
    episodes: Annotated[Whole, Field(ge=1, le=10**8)]
    seed: Seed


class DecPOMDP(Planned):
    """Robots share a reward for some steps, but each sees only its own observations."""

    kind: Literal["decpomdp"] = "decpomdp"
    default_rounds: ClassVar[int] = 100

    file: Source | None = None
    """The problem, in the MADP toolbox's format: `.dpomdp` or `.dpomdp.gz`."""

    horizon: Annotated[Whole, Field(ge=1, le=10**18)]
    """How many steps the team acts for."""

    discount: Chance | None = None
    """What a reward is worth one step later. Left out: the file's, or 1 with arrays."""

    transitions: Source | None = None
    """In place of `file`: chances `[action of each robot…, state, end state]`."""

    observations: Source | None = None
    """With them: chances `[action of each robot…, end state, observation of each robot…]`."""

    rewards: Source | None = None
    """With them: `[action of each robot…, state]`, then maybe the end state and observations."""

    start: Source | None = None
    """With them: the chance of each state at first. Left out: uniform."""

    lookahead: Kind | None = None
    """What values later steps: "bg", "pomdp" or "mdp". Left out: "bg" unless it is too dear."""

    width: Annotated[Whole, Field(ge=1, le=1024)] | None = None
    """The most nodes of a robot in one step. Left out: 32, or fewer for a large problem."""

    starts: Annotated[Whole, Field(ge=1, le=10_000)] = 32
    """How many times the learner plays each step's game. The best ending counts."""

    restarts: Annotated[Whole, Field(ge=0, le=10**6)] | None = None
    """How many times to plan again from a random step. Left out: 100, or as `effort` allows."""

    effort: Annotated[Number, Field(ge=0.001, le=1000)] = 1.0
    """Multiplies the budgets of the look-ahead, of best responses and of restarts."""

    _model: Model
    _width: int
    _kind: Kind

    def __init__(self, /, file: Any = None, **settings: Any) -> None:
        super().__init__(**settings | {"file": file})

    def model_post_init(self, context: Any) -> None:
        model = self._read()
        if self.discount is not None:
            model = dataclasses.replace(model, discount=self.discount)
        self._model = model
        self._width = self.width or budgets.default_width(model, self.horizon)
        self._kind = self.lookahead or affordable_kind(model)
        self.__dict__.update(discount=model.discount, width=self._width, lookahead=self._kind)
        what = f"{self.horizon:,} steps for {len(model.robots)} robots at width {self._width:,}"
        require_memory(self.working_bytes(), what, "use a shorter horizon, or less width or effort")
        if self.horizon > MAX_HORIZON:
            size = f"{self.working_bytes() / 1e9:,.1f} GB"
            raise SettingError(
                ("horizon",), f"{what} ({size}) are past the limit of {MAX_HORIZON:,}"
            )

    def _read(self) -> Model:
        arrays = (self.transitions, self.observations, self.rewards, self.start)
        if isinstance(self.file, str) and all(array is None for array in arrays):
            return read_dpomdp(locate(self.file))
        if self.file is None and self.transitions is not None:
            return from_arrays(*arrays)
        expected = "either a file's name, or `transitions`, `observations` and `rewards`"
        raise SettingError(("file",), f"expected {expected}")

    @property
    def model(self) -> Model:
        """The problem's names and tables, however they were given."""
        return self._model

    @property
    def robot_names(self) -> tuple[str, ...]:
        return self._model.robots

    @property
    def action_count(self) -> int:
        """The most actions that a robot has."""
        return max(self._model.action_counts)

    def describe(self) -> dict[str, Any]:
        return self._model.describe()

    def working_bytes(self) -> int:
        return budgets.working_bytes(self._model, self.horizon, self._width, self.effort)

    def plan_bytes(self) -> int:
        return budgets.policy_bytes(self._model, self.horizon, self._width)

    def rehearsal(self) -> Game:
        types = (1,) * len(self.robot_names)
        return Stage(np.ones(types), np.zeros(types + self._model.action_counts)).as_game()

    def plan(self, solve: Solve, random: Random, progress: Progress) -> JointPolicy:
        from nashfleet.games.decpomdp.search import Search  # which loads SciPy

        def play(stage: Stage, random: Random) -> list[Ints]:
            return stage.play(solve, self.starts, random)

        model = self._model
        search = Search(model, self.horizon, self._width, self._kind, self.effort, play, progress)
        graphs = search.run(self.restarts, random).graphs
        names = model.robots, model.actions, model.observations
        return JointPolicy(*names, graphs, model.discount, expected_return(model, graphs))

    def evaluate(self, policy: JointPolicy) -> float:
        """The exact expected return of a policy in this problem."""
        self._require_fit(policy)
        steps = zip(*policy.graphs, strict=True)
        widest = max(math.prod(len(nodes.actions) for nodes in step) for step in steps)
        require_memory(3 * widest * self._model.sights[0].nbytes, "this policy", "simulate it")
        return expected_return(self._model, policy.graphs)

    def simulate(self, policy: JointPolicy, episodes: int = 10_000, seed: int = 0) -> Floats:
        """The return of each of many episodes in which the team follows a policy."""
        self._require_fit(policy)
        trial = _Trial(episodes=episodes, seed=seed)
        batch, random = 1 + _BATCH_NUMBERS // max(self._model.sights[0].shape), run_stream(seed, 0)
        spans = np.split(np.arange(trial.episodes), range(batch, trial.episodes, batch))
        return np.concatenate(
            [sample_returns(self._model, policy.graphs, s, random) for s in spans]
        )

    def _require_fit(self, policy: JointPolicy) -> None:
        if not isinstance(policy, JointPolicy):
            hint = "; read_policy reads a file" if isinstance(policy, str | Path) else ""
            raise InputError(f"expected a policy, found {quote(policy)}{hint}")
        own = self._model.actions, self._model.observations, self.horizon
        for key, wanted in zip(("actions", "observations", "horizon"), own, strict=True):
            if (found := getattr(policy, key)) != wanted:
                raise InputError(f"policy's {key}: expected {quote(wanted)}, found {quote(found)}")
