"""A patrol's tracks, for a map viewer or a spreadsheet."""

from pathlib import Path

from nashfleet.core.errors import InputError
from nashfleet.core.protocol import Game
from nashfleet.engine.result import Result
from nashfleet.formats.tracks import require_exportable, write_tracks
from nashfleet.games.patrol.game import Patrol


def require_tracks(game: Game, path: Path) -> Patrol:
    """Refuse a game that has no tracks, or a place where they cannot go."""
    if not isinstance(game, Patrol):
        raise InputError(f"{path}: only a patrol has tracks, and this game is {game.kind!r}")
    require_exportable(path)
    return game


def export_tracks(result: Result, path: str | Path) -> None:
    """Write where each robot was in each round of a recorded patrol, as `.geojson` or `.csv`."""
    game, recording = require_tracks(result.scenario.game, Path(path)), result.recording
    places = recording.get("places", recording["cells"])
    write_tracks(path, places, game.robot_names, game.terrain.frame)
