"""`t-dhsl` as one Numba loop that can do nothing else.

It knows that the grid is open and square, that the disc has radius 2 and that the peak jumps. It
uses the engine's random numbers and works out all five metrics, so it must give the same ones.
"""

import numpy as np
from numba import njit

from nashfleet.core.random import CHOICE, INSTANCE, run_stream

PAD = 2  # a border with no interest, so that a footprint needs no bounds check
DISC = np.array([(r, c) for r in range(-2, 3) for c in range(-2, 3) if r * r + c * c <= 4])


@njit(inline="always")
def _pick(options, count, random, label):
    return options[random.below(label, count)]


@njit(error_model="numpy")
def _plan(rows, columns, size, options, random):
    """Fill in a tour from its first cell, and return its crowding."""
    period, crowding = len(rows), 0.0
    for step in range(1, period):
        least, count = np.inf, 0
        for move in range(9):
            row, column = rows[step - 1] + move // 3 - 1, columns[step - 1] + move % 3 - 1
            back = max(abs(row - rows[0]), abs(column - columns[0]))
            if 0 <= row < size and 0 <= column < size and back <= period - step:
                added = 0.0
                for h in range(step):
                    added += 1.0 / max(max(abs(row - rows[h]), abs(column - columns[h])), 0.5)
                if added < least - 1e-9:
                    least, count = added, 0
                if added < least + 1e-9:
                    options[count] = move
                    count += 1
        move = _pick(options, count, random, step)
        rows[step], columns[step] = rows[step - 1] + move // 3 - 1, columns[step - 1] + move % 3 - 1
        crowding += least
    return 2.0 * crowding / period


@njit(error_model="numpy")
def patrol(size, robots, period, exploration, sigma, jump_every, rounds, seed, run):
    """The five metrics of one run."""
    stream, side = run_stream(seed, run), size + 2 * PAD
    offsets = DISC[:, 0] * side + DISC[:, 1]
    interest, real = np.zeros(side * side), np.zeros(side * side, np.int64)
    real.reshape(side, side)[PAD:-PAD, PAD:-PAD] = 1
    last_seen, watchers = np.zeros(side * side, np.int64), np.zeros(side * side, np.uint16)
    bell = np.exp(-0.5 * (np.arange(size) / sigma) ** 2)
    share = 1.0 / np.maximum(np.arange(robots + 1), 1)
    harmonic = (np.cumsum(share) - 1.0) * share
    rows, columns = np.zeros((2, robots, 2, period), np.int64)
    earned, crowding = np.zeros((2, robots, 2))
    here, options = np.zeros(robots, np.int64), np.zeros(9, np.int64)
    for robot in range(robots):
        start = stream.fork(INSTANCE).fork(0).below(robot, size * size)
        rows[robot, 0, 0], columns[robot, 0, 0] = start // size, start % size
        random = stream.fork(CHOICE).fork(robot).fork(0)
        crowding[robot, 0] = _plan(rows[robot, 0], columns[robot, 0], size, options, random)
        earned[robot, 1] = -np.inf

    error = potential = idleness = total = 0.0
    ages = unseen = stays = peak = next_jump = slot = step = 0
    found = False
    for round in range(rounds + 1):
        if round == next_jump:
            peak_row, peak_column = divmod(
                stream.fork(INSTANCE).fork(1).fork(0).fork(stays).below(0, size * size), size
            )
            peak, total, found, stays = (
                (peak_row + PAD) * side + peak_column + PAD,
                0.0,
                False,
                stays + 1,
            )
            next_jump = stays * jump_every + 1
            for row in range(size):
                for column in range(size):
                    worth = bell[abs(row - peak_row)] * bell[abs(column - peak_column)]
                    interest[(row + PAD) * side + column + PAD] = worth
                    total += worth
        if step == 0 and round > 0:
            newer = 1 - slot
            for robot in range(robots):
                random = stream.fork(CHOICE).fork(robot).fork(round)
                by_newer = (
                    earned[robot, newer] - crowding[robot, newer]
                    >= earned[robot, slot] - crowding[robot, slot]
                )
                chosen, earned[robot, slot] = newer if by_newer else slot, 0.0
                if random.fork(0).uniform(0) < exploration:
                    row, column, count = rows[robot, newer, -1], columns[robot, newer, -1], 0
                    for move in range(9):
                        to = row + move // 3 - 1, column + move % 3 - 1
                        avoided = rows[robot, chosen, 0], columns[robot, chosen, 0]
                        if 0 <= to[0] < size and 0 <= to[1] < size and to != avoided:
                            options[count] = move
                            count += 1
                    move = _pick(options, count, random, 1)
                    rows[robot, slot, 0], columns[robot, slot, 0] = (
                        row + move // 3 - 1,
                        column + move % 3 - 1,
                    )
                    crowding[robot, slot] = _plan(
                        rows[robot, slot], columns[robot, slot], size, options, random.fork(2)
                    )
                elif by_newer:
                    crowding[robot, slot] = crowding[robot, newer]
                    for h in range(period):
                        rows[robot, slot, h], columns[robot, slot, h] = (
                            rows[robot, newer, h],
                            columns[robot, newer, h],
                        )

        shed = 0
        for robot in range(robots):
            here[robot] = (rows[robot, slot, step] + PAD) * side + columns[robot, slot, step] + PAD
            for k in range(len(DISC)):
                cell = np.uint64(here[robot] + offsets[k])
                watchers[cell] = watchers[cell] * (last_seen[cell] == round) + 1
                shed += (round - last_seen[cell]) * real[cell]
                last_seen[cell] = round
        seen = phi = 0.0
        for robot in range(robots):
            payoff = own = 0.0
            for k in range(len(DISC)):
                cell = np.uint64(here[robot] + offsets[k])
                payoff += interest[cell] * share[watchers[cell]]
                own += interest[cell] * harmonic[watchers[cell]]
            earned[robot, slot] += payoff
            seen, phi = seen + payoff, phi + own
        if round > 0:
            ages += size * size - shed
            found |= last_seen[peak] == round
            error, potential = error + 1.0 - seen / total, potential + phi
            idleness, unseen = idleness + ages, unseen + (not found)
        step += 1
        if step == period:
            slot, step = 1 - slot, 0
    covered = ((last_seen > max(rounds - 20, 0)) * real).sum()
    return np.array(
        [error / rounds, potential / rounds, covered, idleness / rounds / size**2, unseen / stays]
    )
