"""One task's term of the floor of `bound`, where the task needs several robots to succeed.

Returns no longer diminish, so the search has a plainer bound: j more robots do no better than the
j likeliest that are left, and cost no less than j times the lowest wage among those left.
"""

import math

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import jitable, seldom
from nashfleet.games.assignment.bound import Hiring, insert
from nashfleet.world.crews import count_in

_MOST_NODES = 3000  # past that, the bound at the root stands in


@seldom
def hire_team(
    value: float, needs: int, fails: Floats, strength: Floats, room: Hiring
) -> tuple[float, int, int]:
    """As `bound.hire`. Candidates are likeliest first; `rates` has the least wage from each."""
    count, lowest, tallies = 0, math.inf, room.tallies
    for robot in range(len(fails)):
        if value * (1.0 - fails[robot]) > room.wages[robot] and strength[robot] > 0:
            insert(room, count, robot, fails[robot])
            count += 1
    for candidate in range(count - 1, -1, -1):
        room.rates[candidate] = lowest = min(lowest, room.wages[room.robots[candidate]])
    for successes in range(needs):
        tallies[0, successes] = 0.0 if successes else value

    best, root, size, depth, next_up, nodes = value, value, 0, 0, 0, 0
    room.paid[0] = 0.0
    while nodes < _MOST_NODES:
        nodes += 1
        least = room.paid[depth] + _hope(tallies[depth, :needs], next_up, count, fails, room)
        if nodes == 1:
            root = least
        if next_up < count and least < best:
            robot = room.robots[next_up]
            room.path[depth] = next_up
            count_in(tallies[depth, :needs], 1.0 - fails[robot], tallies[depth + 1])
            room.paid[depth + 1] = room.paid[depth] + room.wages[robot]
            depth, next_up = depth + 1, next_up + 1
            cost = _total(tallies[depth, :needs]) + room.paid[depth]
            if cost < best:
                best, size = cost, depth
                for n in range(depth):
                    room.hired[n] = room.robots[room.path[n]]
        elif depth == 0:
            root = best
            break
        else:
            depth -= 1
            next_up = room.path[depth] + 1
    return root, size, len(fails) + 8 * (count + needs * nodes)


@jitable
def _hope(tally: Floats, first: int, count: int, fails: Floats, room: Hiring) -> float:
    """A floor under the value undone and the wages paid, from candidate `first` on."""
    least, paid, hoped = _total(tally), 0.0, room.tallies[-1, : len(tally)]
    for candidate in range(first, count):
        paid += room.rates[first]
        if paid >= least:
            break
        count_in(hoped if candidate > first else tally, 1.0 - fails[room.robots[candidate]], hoped)
        least = min(least, paid + _total(hoped))
    return least


@jitable
def _total(tally: Floats) -> float:
    total = 0.0
    for successes in range(len(tally)):
        total += tally[successes]
    return total
