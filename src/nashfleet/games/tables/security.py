"""The security game: an intruder picks one area, and a patrol an ordered route through some.

With c the chance of a catch at the area's place in the route, and 0 off it:

    intruder: (1 − c)·its value of the area − c·penalty      patrol: c·reward − (1 − c)·its own
"""

import itertools
import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import SettingError, quote
from nashfleet.core.parts import Number, Part, Whole
from nashfleet.games.tables import writing
from nashfleet.games.tables.bayesian import Typed
from nashfleet.games.tables.form import Form, Stage, require_room


class Intruder(Part):
    """One type of intruder. What is left out is the game's."""

    name: str | None = None
    """What results call it."""

    prior: writing.Share | None = None
    """Its chance. Left out everywhere: all are equally likely."""

    values: writing.Numbers | None = None
    """What it gains in each area, if it is not caught."""

    penalty: Number | None = None
    """What being caught costs it."""

    losses: writing.Numbers | None = None
    """What the patrol loses to it in each area."""

    reward: Number | None = None
    """What catching it pays the patrol."""


class Security(Typed):
    """An intruder picks an area, and a patrol picks a route, not knowing the intruder's type."""

    kind: Literal["security"] = "security"

    areas: writing.NameList | None = None
    """Their names. Left out: 1, 2, …"""

    values: writing.Numbers
    """What the patrol loses in each area, to an intruder that it does not catch."""

    route_length: Annotated[Whole, Field(ge=1)] | None = None
    """How many areas the patrol visits. Left out: one for each `catch`."""

    catch: Annotated[list[writing.Share], Field(min_length=1)]
    """The chance of catching an intruder in the first area of the route, in the second, …"""

    reward: Number = 1.0
    """What a catch pays the patrol."""

    penalty: Number = 1.0
    """What a catch costs the intruder."""

    intruders: Annotated[list[Intruder], Field(min_length=1)] = Field(
        default_factory=lambda: [Intruder()]
    )
    """Its types. Left out: one, which gains what the patrol loses."""

    def with_types(self) -> Form:
        count = len(self.areas or np.atleast_1d(self.values))
        areas = self.areas or [str(n + 1) for n in range(count)]
        length = self.__dict__["route_length"] = self.route_length or len(self.catch)
        if length > count:
            raise SettingError(("route_length",), f"expected at most {count}, the number of areas")
        if length > len(self.catch):
            raise SettingError(("catch",), f"expected a chance for each of {length} places")
        require_room([count, math.perm(count, length)], len(self.intruders) + 2)
        routes = np.array(list(itertools.permutations(range(count), length)))
        caught = np.zeros((count, len(routes)))
        caught[routes, np.arange(len(routes))[:, None]] = self.catch[:length]

        def by_area(given: Any, *key: str) -> Floats:
            values = self.values if given is None else given
            if values.shape != (count,):
                raise SettingError(key, f"expected a number for each of {count} areas")
            return np.asarray((1 - caught) * values[:, None])

        by_area(None, "values")
        payoffs = np.empty((len(self.intruders), *caught.shape, 2))
        for n, (kind, table) in enumerate(zip(self.intruders, payoffs, strict=True)):
            penalty = self.penalty if kind.penalty is None else kind.penalty
            reward = self.reward if kind.reward is None else kind.reward
            table[..., 0] = by_area(kind.values, "intruders", str(n), "values") - caught * penalty
            table[..., 1] = caught * reward - by_area(kind.losses, "intruders", str(n), "losses")

        names = tuple(kind.name or f"t{n}" for n, kind in enumerate(self.intruders))
        if len(set(names)) < len(names):
            twice = max(names, key=names.count)
            raise SettingError(("intruders",), f"{quote(twice)} is given twice")
        actions = (
            tuple(areas),
            tuple("-".join(areas[n] for n in route) for route in routes.tolist()),
        )
        cases = np.outer(np.arange(len(names)), (1, 0))
        prior = writing.checked_prior([kind.prior for kind in self.intruders], ("intruders",))
        stage = Stage(actions, payoffs)
        return Form(("intruder", "patrol"), (names, ("any",)), cases, prior, (stage,))
