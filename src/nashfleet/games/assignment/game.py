"""The assignment game as users state it."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Bools, Floats, Ints, allocate, blank
from nashfleet.core.errors import InputError, SettingError
from nashfleet.core.limits import MAX_ROBOTS, MAX_ROUNDS, MAX_TASKS, require_memory
from nashfleet.core.parts import AS_JSON, Number, Positive, Source, count_or_source, one_or_more
from nashfleet.core.protocol import Optimum, Voice
from nashfleet.core.random import INSTANCE, run_stream
from nashfleet.formats.maps import OnMap
from nashfleet.games.assignment.arena import METRICS, Board, Instance
from nashfleet.games.assignment.demands import Need, read_abilities, read_terms
from nashfleet.games.assignment.events import Event, Script, new_present, outages_in, write_script
from nashfleet.games.assignment.ground import Ground, Plane, Terrain
from nashfleet.games.assignment.left import NOT_LEFT, REASONS
from nashfleet.games.assignment.optimum import solve_all
from nashfleet.games.assignment.tables import Sites, read_robots, read_success, read_tasks
from nashfleet.games.settling import Settles
from nashfleet.world.crews import Terms, crews_layout
from nashfleet.world.frame import Map

_TOP_VALUE = 10.0

Cost = Annotated[Number, Field(ge=0, le=1e100)]


class Assignment(OnMap, Settles):
    """Each robot takes one task. Several may share one, and each succeeds with its own chance."""

    kind: Literal["assignment"] = "assignment"
    metrics: ClassVar[tuple[str, ...]] = METRICS
    default_rounds: ClassVar[int] = 20
    usual_cells: ClassVar[int] = 20_000  # more than a patrol's, for the sake of true distances

    robots: Annotated[Any, count_or_source(MAX_ROBOTS), AS_JSON] | None = None
    """A count, placed anew for each run; a table of `name,x,y`; or rows of `[x, y]`."""

    tasks: Annotated[Any, count_or_source(MAX_TASKS), AS_JSON] | None = None
    """A count, drawn anew for each run; a table of `name,value,x,y`; or rows of `[x, y]`."""

    success: Source | None = None
    """In place of `robots` and of positions: a row per robot with its chance at each task."""

    values: Source | None = None
    """A value for each task, where no table gives them. Left out: drawn from (0, 10]."""

    reach: Positive | None = None
    """The distance at which the chance of success falls to 0: on a map, along free cells and in
    its unit of length. Left out: the area's diagonal."""

    needs: Annotated[Any, one_or_more(Need, MAX_TASKS)] | None = None
    """How many robots must succeed at a task for it to be done: one number, or one for each task.
    Left out: the column `needs` of `tasks`, or else 1."""

    cost: Annotated[Any, one_or_more(Cost, MAX_TASKS)] | None = None
    """What each robot that takes a task costs, in the unit of the values: one number, or one for
    each task. Left out: the column `cost` of `tasks`, or else 0."""

    events: list[Event] = Field(default_factory=list)
    """What changes in mid-run."""

    _robots: Sites
    _tasks: Sites
    _ground: Ground
    _map: Map | None
    _success: Floats | None = None
    _able: Bools | None
    _terms: Terms
    _script: Script
    _last_round: int = MAX_ROUNDS

    def __init__(self, /, success: Any = None, values: Any = None, **settings: Any) -> None:
        super().__init__(**settings | {"success": success, "values": values})

    def model_post_init(self, context: Any) -> None:
        self._check_keys()
        map = self._map = self.open_map() if self.has_map else None
        self._tasks = read_tasks(self.tasks, self.values, map, placed=self.success is None)
        if self.success is None:
            self._robots = read_robots(self.robots, map)
        else:
            by_name = isinstance(self.tasks, str)
            self._robots, self._tasks, self._success = read_success(
                self.success, self._tasks, by_name
            )
        size = f"{len(self.robot_names):,} robots and {self.action_count:,} tasks"
        if len(self.robot_names) > MAX_ROBOTS:
            raise InputError(f"{size} are past the limit of {MAX_ROBOTS:,} robots")
        require_memory(self.working_bytes(), size, "use fewer")
        self._able = read_abilities(self._robots, self._tasks)
        self._terms = read_terms(self._tasks, self.cost, self.needs)
        self._script = write_script(self.events, self.robot_names, self.task_names)
        if self.success is None:
            given = [s.positions for s in (self._robots, self._tasks) if s.positions is not None]
            self._ground = Plane(given) if map is None else Terrain(map)
            self.__dict__["reach"] = self.reach or self._ground.diagonal or 1.0
            if len(given) == 2:
                self._success = self._chances(given[0][None], given[1][None])[0]

    def _check_keys(self) -> None:
        if self.tasks is None and (self.success is None or self.values is None):
            raise SettingError(("tasks",), "expected a count or a file")
        if self.values is not None and np.ndim(self.values) != 1:
            raise SettingError(("values",), "expected a list with a number for each task")
        if self.success is None and self.robots is None:
            raise SettingError(("robots",), "expected a count or a file, or else `success`")
        for key in ("robots", "reach", *OnMap.model_fields) if self.success is not None else ():
            if getattr(self, key) is not None:
                raise SettingError((key,), "`success` gives every chance; leave out one of the two")

    @property
    def robot_names(self) -> tuple[str, ...]:
        return self._robots.names

    @property
    def task_names(self) -> tuple[str, ...]:
        """A name for each task, in the order of the actions."""
        return self._tasks.names

    @property
    def action_count(self) -> int:
        return len(self.task_names)

    @property
    def voices(self) -> list[Voice]:
        """What each row of beliefs is about."""
        return [Voice(n, name, self.task_names) for n, name in enumerate(self.robot_names)]

    @property
    def has_positions(self) -> bool:
        return self.success is None

    @property
    def terms(self) -> Terms:
        """Each task's cost and need. The values belong to a run, and are blank."""
        return self._terms

    @property
    def demands(self) -> set[str]:
        """Which of "needs", "cost" and "events" a learner has to cope with."""
        _, costs, needs = self._terms
        found = {"needs": needs.max() > 1, "cost": costs.any(), "events": self.events}
        return {key for key, is_used in found.items() if is_used}

    @property
    def detail_size(self) -> int:
        return self.action_count

    def suited_to(self, rounds: int) -> "Assignment":
        suited = self.model_copy()
        suited._last_round = rounds
        return suited

    def outages(self) -> Ints:
        return outages_in(self._script)

    def unfold(self, arena: Any, round: int) -> None:
        arena.now.wind(round)

    def digest_layout(self) -> Floats:
        """Room for `Tasks.digest`."""
        return blank(len(self.robot_names) + 1, self.action_count)

    def working_bytes(self) -> int:
        return 3 * self.digest_layout().nbytes

    def instances(self, seed: int, runs: range) -> Instance:
        random = run_stream(seed, np.asarray(runs)[:, None]).fork(INSTANCE)

        def each_run(fixed: Floats) -> Floats:
            return np.repeat(fixed[None], len(runs), axis=0)

        def place(sites: Sites, label: int) -> Floats:
            if not self.has_positions:
                return np.zeros((len(runs), len(sites.names), 2))
            if sites.positions is None:
                return self._ground.draw(random.fork(label), len(sites.names))
            return each_run(sites.positions)

        robots = place(self._robots, 0)
        if self._success is None:
            success = self._chances(robots, place(self._tasks, 1))
        else:
            success = each_run(self._success)
        if self._tasks.values is None:
            values = _TOP_VALUE * (1 - random.fork(2).uniform(np.arange(self.action_count)))
        else:
            values = each_run(self._tasks.values)
        return Instance(success, values, robots)

    def _chances(self, robots: Floats, tasks: Floats) -> Floats:
        chances = np.ascontiguousarray(self._ground.distances(robots, tasks))
        chances /= self.reach or 1.0
        if self._able is not None:
            chances[:, ~self._able] = 1
        return np.maximum(np.subtract(1, chances, out=chances), 0, out=chances)

    def arena(self) -> Board:
        robots = len(self.robot_names)
        now = new_present(self._script, robots, self.action_count)
        return Board(
            self._terms._replace(values=now.values),
            now,
            allocate(crews_layout(robots, self._terms)),
            allocate(blank(self.action_count)),
            allocate(blank(robots, dtype=np.int32)),
            allocate(blank(1, dtype=np.int64)),
            self.rest(),
        )

    def describe(self) -> dict[str, Any]:
        robots = len(self.robot_names)
        facts: dict[str, Any] = {"players": robots, "actions": [self.action_count] * robots}
        total = {} if self._tasks.values is None else {"total_value": self._tasks.values.sum()}
        facts |= {} if self._map is None else self._map.describe()
        return facts | total | {"robots": list(self.robot_names)} | self._name_tasks(0, 1)

    def findings(self, seed: int, details: Floats) -> dict[str, Any]:
        names, reasons = self.task_names, details.astype(np.int64).tolist()
        left = [
            {name: REASONS[why] for name, why in zip(names, run, strict=True) if why != NOT_LEFT}
            for run in reasons
        ]
        return self._name_tasks(seed, len(details)) | {"left": left}

    def _name_tasks(self, seed: int, runs: int) -> dict[str, Any]:
        """The tasks' names, and those of the tasks that no robot has a chance at in any run."""
        hopeless = np.full(
            self.action_count, self._success is not None or self._tasks.positions is not None
        )
        for run in range(runs if self._success is None else 1):
            if hopeless.any():
                hopeless &= ~self.instances(seed, range(run, run + 1)).success.any(axis=(0, 1))
        unreachable = [self.task_names[task] for task in np.flatnonzero(hopeless)]
        return {"tasks": list(self.task_names), "unreachable": unreachable}

    def optimum(self, seed: int, runs: int, threads: int, effort: float) -> Optimum:
        distinct = 1 if self._success is not None and self._tasks.values is not None else runs
        size = len(self.robot_names), self.action_count

        def draw(span: range) -> Instance:
            drawn = self.instances(seed, span)
            for success, values, _ in zip(*drawn, strict=True) if self.events else ():
                now = new_present(self._script, *size)
                now.rewind(values)
                now.wind(self._last_round)
                success[~now.working], values[:] = 0, now.values
            return drawn

        answers = solve_all(draw, self._terms, distinct, size, threads, effort)
        return Optimum._make(["value", *(np.repeat(a, runs // distinct, axis=0) for a in answers)])
