"""How a robot chooses its own period, to keep the error index low.

Short tours try more often, and so follow interest that keeps still for a while. Where it changes
faster than a robot can follow, longer tours do better, since they judge a place by its mean. A
robot can tell which holds from its replays: the same tour then suddenly pays quite differently.
So each experiment doubles the period after such a surprise, and otherwise may halve it. The new
period stays only if its tour pays more per round.
"""

from nashfleet.core.jit import jitable
from nashfleet.core.random import Random

AUTO = 0
"""In place of a period: the robot chooses its own."""

LONGEST_AUTO = 4
"""No longer period had the least error in any setting that was measured."""

_SURPRISE = 0.5  # of the larger pay-off
_HALVE = 1 / 3


@jitable
def is_surprise(before: float, after: float) -> bool:
    """Whether two pay-offs of one tour show that the interest has changed."""
    return abs(after - before) > _SURPRISE * max(abs(after), abs(before))


@jitable
def next_period(period: int, surprised: bool, random: Random) -> int:
    """The period to try in an experiment."""
    if surprised:
        return min(2 * period, LONGEST_AUTO)
    return max(period // 2, 1) if random.uniform(0) < _HALVE else period
