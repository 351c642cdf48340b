"""The Bayesian game as users state it."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import StrictBool

from nashfleet.core.errors import SettingError
from nashfleet.formats.tables import numbered
from nashfleet.games.tables import writing
from nashfleet.games.tables.cases import Case, number_types, read_cases
from nashfleet.games.tables.form import Form, Stage, possible, strategic_form
from nashfleet.games.tables.game import Tabular
from nashfleet.games.tables.table import Table


class Typed(Tabular):
    """A game of one stage in which players have private types."""

    default_rounds: ClassVar[int] = 10_000

    types_are: Literal["drawn", "fixed"] = "drawn"
    """Whether types are "drawn" anew each round, or "fixed" for the run and inferred from play."""

    strategic_form: StrictBool = False
    """Whether to play the plain game in which an action says what to do as each type."""

    @abstractmethod
    def with_types(self) -> Form:
        """The game from its settings, with drawn types. Cases may have no chance."""

    def written_out(self) -> Form:
        form = possible(self.with_types())
        if self.strategic_form and self.types_are == "fixed":
            raise SettingError(("strategic_form",), 'expected types_are = "drawn" with it')
        if self.strategic_form:
            return strategic_form(form)
        return form._replace(fixed=self.types_are == "fixed")

    def as_table(self) -> Table:
        """The strategic form, as a game of its own."""
        form = self.form if self.strategic_form else strategic_form(self.form)
        (stage,) = form.stages
        return Table(stage.payoffs[0], players=form.players, actions=stage.actions)


class Bayesian(Typed):
    """Each robot knows its own type, and the chance of every combination of types."""

    kind: Literal["bayesian"] = "bayesian"

    cases: list[Case] | None = None
    """Each combination of types that can occur, with its chance and its table."""

    prior: writing.Numbers | None = None
    """In place of `cases`: the chances, with an axis for each player's type."""

    payoffs: writing.Numbers | None = None
    """With `prior`: a table for each of its entries, so the types' axes come first."""

    pays: writing.Pays = "each"
    """With "shared" or "zero-sum", a cell is one number: everyone's, or the first player's."""

    players: writing.NameList | None = None
    """Their names."""

    actions: writing.ActionNames | None = None
    """A list of names for each player, or one list for all."""

    def with_types(self) -> Form:
        arrays: list[Any] = [array for array in (self.prior, self.payoffs) if array is not None]
        if self.cases is not None and not arrays:
            read = read_cases(self.cases, self.players, self.pays, ("cases",))
            players, prior, payoffs = read.players, read.prior, read.payoffs
            types, cases = number_types(read.labels)
        elif self.cases is None and len(arrays) == 2:
            shape, count = arrays[0].shape, arrays[0].ndim
            players = writing.name_players(self.players, count)
            if len(players) != count or count == 0 or arrays[1].shape[:count] != shape:
                expected = "an axis for each player's type, as the first axes of `payoffs`"
                raise SettingError(("prior",), f"expected {expected}")
            payoffs = writing.for_each_player(arrays[1], self.pays, count, ("payoffs",), count)
            payoffs = payoffs.reshape(-1, *payoffs.shape[count:])
            prior = writing.checked_prior(arrays[0].ravel(), ("prior",))
            types = tuple(numbered("type", size) for size in shape)
            cases = np.indices(shape).reshape(count, -1).T
        else:
            raise SettingError(("cases",), "expected either `cases`, or `prior` and `payoffs`")
        actions = writing.name_actions(self.actions, players, payoffs.shape[1:-1])
        return Form(players, types, cases, prior, (Stage(actions, payoffs),))
