"""Which sizes to try.

The search takes each metric to move one way as the team grows, or to turn once. A goal that the
present size misses moves the search up to the next size that meets it, by strides that double and
then by halving. Goals that a larger team makes harder are thereby honoured too.
"""

from nashfleet.studies.sizing.goals import Goal
from nashfleet.studies.sizing.trials import Trials


def smallest(trials: Trials, sizes: range) -> tuple[int | None, Goal | None]:
    """The smallest size that is shown to meet all goals; or else the goal that stood in the way."""
    size = sizes[0]
    while missed := next((goal for goal in trials.goals if not trials.meets(size, goal)), None):
        enough = _stride(trials, missed, size, sizes[-1]) or _climb(trials, missed, size)
        if enough is None:
            return None, missed
        short = max(tried for tried in trials.tried if tried < enough)
        short = short if not trials.meets(short, missed) else size
        while enough - short > 1:
            middle = (short + enough) // 2
            short, enough = (short, middle) if trials.meets(middle, missed) else (middle, enough)
        size = enough
    return size, None


def _stride(trials: Trials, goal: Goal, size: int, most: int) -> int | None:
    """Some larger size that meets the goal."""
    stride = 1
    while size < most:
        size, stride = min(size + stride, most), 2 * stride
        if trials.meets(size, goal):
            return size
    return None


def _climb(trials: Trials, goal: Goal, least: int) -> int | None:
    """A metric that turns may meet the goal only between two strides: close in on its best."""
    while True:
        tried = sorted(size for size in trials.tried if size >= least)
        best = max(range(len(tried)), key=lambda at: trials.margin(tried[at], goal))
        below, here, above = (
            tried[max(best - 1, 0)],
            tried[best],
            tried[min(best + 1, len(tried) - 1)],
        )
        other = below if here - below > above - here else above
        if abs(other - here) < 2:
            return None
        if trials.meets(size := (here + other) // 2, goal):
            return size
