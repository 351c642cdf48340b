"""The patrol game worked out slowly and plainly, and strategies that draw its parts."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

import nashfleet as nf

SEEDS = st.integers(0, 2**32)
RADII = st.sampled_from([0.5, 1, 1.5, 2, 3, 5.2])


def footprints(line_of_sight):
    cameras = st.builds(
        nf.Camera,
        radius=RADII,
        line_of_sight=st.just(line_of_sight),
        angle=st.sampled_from([50, 90, 200, 360]),
        zooms=st.integers(1, 3),
        headings=st.sampled_from([1, 3, 4]),
        heading=st.sampled_from([0, 90, -20]),
    )
    return st.builds(nf.Disc, radius=RADII, line_of_sight=st.just(line_of_sight)) | cameras


def teams(most):
    """Each robot's footprint."""
    return st.booleans().flatmap(
        lambda clear: st.lists(footprints(clear), min_size=1, max_size=most)
    )


@st.composite
def maps(draw, axes=None):
    axes = axes or draw(st.sampled_from([2, 3]))
    shape = tuple(draw(st.integers(1, 9 if axes == 2 else 4)) for _ in range(axes))
    free = np.random.default_rng(draw(SEEDS)).random(shape) >= draw(st.floats(0, 0.45))
    free[tuple(side // 2 for side in shape)] = True
    return free


def cells_of(free):
    return listed(np.argwhere(free))


def listed(cells):
    return [tuple(cell) for cell in cells.tolist()]


def touches(a, b, wall):
    """Whether the segment from a to b meets the closed box of a cell, by clipping it."""
    first, last = Fraction(0), Fraction(1)
    for start, end, middle in zip(map(Fraction, a), map(Fraction, b), wall, strict=True):
        if start == end:
            if 2 * abs(start - middle) > 1:
                return False
        else:
            ends = [(2 * (middle - start) + side) / (2 * (end - start)) for side in (-1, 1)]
            first, last = max(first, min(ends)), min(last, max(ends))
    return first <= last


def in_view(free, sensor, here, heading=math.nan, zoom=math.nan, spacing=1):
    radius, walls = sensor.radius, cells_of(~free) if sensor.line_of_sight else []
    if sensor.shape == "camera":
        radius *= 0.5 ** ((sensor.zooms - 1 - zoom) / 2)

    def faced(offset):
        if sensor.shape != "camera" or not offset.any():
            return True
        north, east = math.cos(math.radians(heading)), math.sin(math.radians(heading))
        cosine = (east * offset[1] - north * offset[0]) / math.hypot(*offset)
        return math.degrees(math.acos(np.clip(cosine, -1, 1))) <= sensor.angle / 2**zoom / 2 + 1e-5

    offsets = {cell: np.subtract(cell, here) * spacing for cell in cells_of(free)}
    near = [q for q, away in offsets.items() if math.hypot(*away) <= radius + 1e-9 and faced(away)]
    return {cell for cell in near if not any(touches(here, cell, wall) for wall in walls)}


def neighbours(free, cell):
    """In reading order, and with the cell itself."""
    open_cells = set(cells_of(free))
    block = itertools.product(*(range(place - 1, place + 2) for place in cell))
    return [to for to in block if set(itertools.product(*zip(cell, to, strict=True))) <= open_cells]


def worth_of_cells(game, recording, run, round):
    peaks = np.array([peak for peak in recording["peaks"][run, round] if peak[0] >= 0])
    fixed, spacing = recording.get("fixed_interest", 0 * game.free), game.terrain.spacing
    width = 2 * game.interest.sigma**2
    return {
        q: fixed[q] + sum(math.exp(-(math.hypot(*(q - at) * spacing) ** 2) / width) for at in peaks)
        for q in cells_of(game.free)
    }


def plain_metrics(game, recording, run, jumps, cost=0):
    """From a recording. `jumps` holds the rounds in which intruders jump, besides appearing."""
    cells, peaks, spacing = recording["cells"][run], recording["peaks"][run], game.terrain.spacing
    aims = [
        recording.get(key, 0 * recording["cells"][..., 0])[run] for key in ("headings", "zooms")
    ]
    parts = ndimage.label(game.free)[0]
    last_seen = dict.fromkeys(cells_of(np.isin(parts, parts[tuple(cells[0].T)])), 0)
    views, errors, potentials, ages, waits, recent, sought = {}, [], [], [], [], set(), {}
    for round in range(1, len(cells)):
        watchers = Counter()
        poses = listed(cells[round]), *(np.nan_to_num(aim[round]) for aim in aims)
        for pose in zip(game.footprints, *poses, strict=True):
            if pose not in views:
                views[pose] = in_view(game.free, *pose, spacing)
            watchers.update(views[pose])
        last_seen.update({q: round for q in watchers if q in last_seen})
        ages.append(np.mean([round - last for last in last_seen.values()]))
        if round > len(cells) - 1 - 20:
            recent |= watchers.keys()
        worth = worth_of_cells(game, recording, run, round)
        shares = (worth[q] / k for q, n in watchers.items() for k in range(1, n + 1))
        potentials.append(sum(shares) - cost)
        if any(worth.values()):
            errors.append(1 - (sum(worth[q] for q in watchers) - cost) / sum(worth.values()))
        for intruder, peak in enumerate(listed(peaks[round])):
            if peak[0] >= 0 and (round == 1 or round in jumps or peaks[round - 1, intruder, 0] < 0):
                sought[intruder] = len(waits)
                waits.append(0)
            if peak[0] < 0 or peak in watchers:
                sought.pop(intruder, None)
            elif intruder in sought:
                waits[sought[intruder]] += 1
    means = [
        np.mean(values) if values else math.nan for values in (errors, potentials, ages, waits)
    ]
    return [*means[:2], len(recent), *means[2:]]


def outcome(game, actions):
    """Each robot's pay-off and the potential, one round after the team takes these actions."""
    world = nf.World(game)
    world.step([nf.Message(robot, 1, int(action)) for robot, action in enumerate(actions)])
    return np.array([*map(world.payoff, range(len(actions))), world.metrics()["potential"]])


def states_of(game, robot):
    return [action for action in range(game.site.choices(robot)) if game.site.allows(robot, action)]
