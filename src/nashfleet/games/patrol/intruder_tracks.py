"""Intruders' tracks, from a table with a row for each time that one appears, moves or leaves."""

from typing import Any

import numpy as np

from nashfleet.core.arrays import Bools, Ints
from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.formats.positions import CELL_HEADINGS, POSITION_HEADINGS, cells_in
from nashfleet.formats.tables import Table, open_table
from nashfleet.games.patrol.columns import filled, rows_of
from nashfleet.world.frame import Map
from nashfleet.world.intruders import NOWHERE, Tracks, make_tracks
from nashfleet.world.sight import strides

MAX_INTRUDERS = 1000


def read_tracks(source: Any, map: Map, interpolate: bool) -> tuple[Tracks, tuple[str, ...]]:
    """The tracks on a map, and the name of each."""
    headings = ("round", *CELL_HEADINGS[: map.free.ndim])
    table = open_table(source, "track", headings, also=("name", "intruder", *POSITION_HEADINGS))
    expected = "a whole number of rounds, from 0"
    rounds = table.quantities("round", expected=expected, low=0, high=MAX_ROUNDS, whole=True)
    rounds = rounds.ravel().astype(np.int64)
    present = filled(table, POSITION_HEADINGS)
    places = np.zeros((len(table), map.free.ndim), np.int64)
    # With no place in any row, the whole table gets the message about what is missing.
    places[present] = cells_in(rows_of(table, present | ~present.any()), map, "intruder")

    tracks, rows_by_name = [], _rows_by_name(table)
    for own in rows_by_name.values():
        rows = np.array(own)[np.argsort(rounds[own], kind="stable")]
        for twice in rows[1:][np.diff(rounds[rows]) == 0]:
            table.refuse(twice, f"round {rounds[twice]} is given twice")
        track = rounds[rows], places[rows], present[rows]
        when, where, there = _glided(table, rows, map, *track) if interpolate else track
        far = (np.abs(np.diff(where, axis=0)).max(axis=1, initial=0) > 1) & (not interpolate)
        cells = np.where(there, where @ strides(map.free.shape), NOWHERE)
        tracks.append((when, cells, np.r_[True, far | ~there[:-1]]))
    return make_tracks(tracks), tuple(rows_by_name)


def _rows_by_name(table: Table) -> dict[str, list[int]]:
    if (column := table.name_column("intruder")) is None:
        return {"intruder0": list(range(len(table)))}
    rows: dict[str, list[int]] = {}
    for row, cells in enumerate(table.rows):
        rows.setdefault(" ".join(cells[column].split()), []).append(row)
    if len(rows) > MAX_INTRUDERS:
        raise InputError(f"{table.source}: past the limit of {MAX_INTRUDERS:,} intruders")
    firsts = np.isin(np.arange(len(table)), [own[0] for own in rows.values()])
    spelt: dict[str, str] = {}
    for name in rows_of(table, firsts).names_in(column):
        # A slip in a name would quietly make a second intruder.
        if (other := spelt.setdefault(name.casefold().rstrip("."), name)) != name:
            problem = f"{quote(name)} looks like {quote(other)}; spell one intruder one way"
            table.refuse(rows[name][0], problem, column)
    return rows


def _glided(
    table: Table, rows: Ints, map: Map, rounds: Ints, places: Ints, present: Bools
) -> tuple[Ints, Ints, Bools]:
    """One track, with a move for each cell on the straight line between two of its rows."""
    spans, ways = np.diff(rounds, append=rounds[-1]), np.diff(places, axis=0, append=places[-1:])
    glides = present & np.r_[present[1:], False]
    counts = np.where(glides, np.minimum(spans, np.abs(ways).max(axis=1)), 0).clip(1)
    leg = np.repeat(np.arange(len(rows)), counts)
    done = (np.arange(len(leg)) - (counts.cumsum() - counts)[leg]) / counts[leg]
    where = places[leg] + np.rint(done[:, None] * ways[leg]).astype(np.int64)
    for blocked in leg[present[leg] & ~map.is_free(where)][:1]:
        problem = "the straight way here from the intruder's last place is blocked"
        table.refuse(rows[blocked + 1], f"{problem}; add a row that leads round the obstacle")
    return rounds[leg] + np.rint(done * spans[leg]).astype(np.int64), where, present[leg]
