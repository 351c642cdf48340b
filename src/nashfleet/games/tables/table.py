"""The table game as users state it."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, SettingError
from nashfleet.core.parts import locate
from nashfleet.formats.nfg import read_nfg
from nashfleet.games.tables import writing
from nashfleet.games.tables.form import Form, plain_form
from nashfleet.games.tables.game import Tabular


class Table(Tabular):
    """Any number of players, and a pay-off for each of them in every joint action."""

    kind: Literal["table"] = "table"

    file: str | None = None
    """A Gambit `.nfg` file, in place of `payoffs`."""

    payoffs: writing.Numbers | None = None
    """Nested lists: the first player's action, the next one's, …, and then whose pay-off."""

    pays: writing.Pays = "each"
    """With "shared" or "zero-sum", a cell is one number: everyone's, or the first player's."""

    players: writing.NameList | None = None
    """Their names."""

    actions: writing.ActionNames | None = None
    """A list of names for each player, or one list for all."""

    def __init__(self, /, *given: Any, **settings: Any) -> None:
        """Takes a file's name, `payoffs`, or one array for each player."""
        if len(given) == 1 and isinstance(given[0], str | Path):
            settings["file"] = given[0]
        elif len(given) == 1:
            settings["payoffs"] = given[0]
        elif given:
            shapes = [np.shape(own) for own in given]
            if set(shapes) != {shapes[0]} or len(shapes[0]) != len(given):
                expected = f"{len(given)} arrays of one shape, with an axis for each player"
                raise InputError(f"expected {expected}, found {', '.join(map(str, shapes))}")
            settings["payoffs"] = np.stack(given, axis=-1)
        if isinstance(settings.get("file"), Path):
            settings["file"] = str(settings["file"])
        super().__init__(**settings)

    def written_out(self) -> Form:
        if self.file is not None and self.payoffs is None and self.pays == "each":
            players, actions, payoffs = read_nfg(locate(self.file))
            if self.players and len(self.players) != len(players):
                raise SettingError(("players",), f"expected {len(players)} names, as in the file")
            players = tuple(self.players or players)
        elif self.file is None and self.payoffs is not None:
            count = len(self.players) if self.players else None
            payoffs = writing.for_each_player(self.payoffs, self.pays, count, ("payoffs",))
            players = writing.name_players(self.players, payoffs.ndim - 1)
        else:
            raise SettingError(("payoffs",), "expected either `payoffs` and `pays`, or a `file`")
        if self.actions or self.file is None:
            actions = writing.name_actions(self.actions, players, payoffs.shape[:-1])
        return plain_form(players, actions, payoffs)

    def by_run(self, details: Floats) -> dict[str, Any]:
        """`payoffs[run, player]`, and for each player `frequencies[run, action]`."""
        arrays = super().by_run(details)
        return arrays | {"frequencies": [own[:, 0] for own in arrays["frequencies"]]}

    def _names(self) -> dict[str, Any]:
        return {"action_names": super()._names()["action_names"]}

    def _play(self, details: Floats) -> dict[str, Any]:
        played = self._played(details)
        return {"frequencies": [only.frequencies.mean(axis=0).tolist() for (only,) in played]}
