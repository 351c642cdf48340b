"""Counter-based random numbers: a draw is a function of its address, never of an earlier draw.

An address is a path of whole numbers: seed, run, purpose, and then robot and round as needed.
Results therefore do not depend on threads or on who runs where, and different learners meet the
same instances and the same losses. Each step along the path is SplitMix64's mixing function
(Steele, Lea and Flood 2014). In plain Python, labels may be arrays, which broadcast.
"""

from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.jit import jitable, kernel, wrapping_product

# Purposes: the first fork below a run.
INSTANCE, LINK, CHOICE, PRIOR = range(4)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@kernel
class Random(NamedTuple):
    """A place in the tree of addresses. Use each label once, either to fork or to draw."""

    key: Any

    def fork(self, label: Any) -> "Random":
        """The independent stream below this one that `label` names."""
        return Random(_mix(self.key, label))

    def uniform(self, label: Any) -> Any:
        """The draw that `label` names, uniform in [0, 1)."""
        return np.int64(_mix(self.key, label) >> np.uint64(11)) * 2.0**-53

    def below(self, label: Any, bound: Any) -> Any:
        """The draw that `label` names, uniform over 0 … bound − 1."""
        return np.int64(self.uniform(label) * bound)

    def normal(self, label: Any) -> Any:
        """The draw that `label` names, from the standard normal (Box and Muller 1958)."""
        pair = self.fork(label)
        return np.sqrt(-2.0 * np.log(1.0 - pair.uniform(0))) * np.cos(2 * np.pi * pair.uniform(1))


@jitable
def run_stream(seed: int, run: Any) -> Random:
    """The root of all that is random in one run."""
    return Random(_GOLDEN).fork(seed).fork(run)


@jitable
def _mix(key: Any, label: Any) -> Any:
    bits = key ^ wrapping_product(np.uint64(label) + np.uint64(1), _GOLDEN)
    bits = wrapping_product(bits ^ (bits >> np.uint64(30)), _FIRST)
    bits = wrapping_product(bits ^ (bits >> np.uint64(27)), _SECOND)
    return bits ^ (bits >> np.uint64(31))
