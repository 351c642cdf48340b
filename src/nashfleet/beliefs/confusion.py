"""What wrong observations do to chances.

A message names the true one of m actions with chance 1 − e, and each other with e/(m − 1). The
confusion matrix C is then a multiple of the identity plus a constant: C·s = slope·s + floor.
"""

from typing import Any

from nashfleet.core.jit import jitable


@jitable
def confusion(error: Any, actions: int) -> tuple[Any, Any]:
    """`slope` and `floor`. The slope is 0 where messages say nothing, and negative beyond."""
    floor = error * (1.0 / (actions - 1) if actions > 1 else 0.0)
    return 1.0 - floor * float(actions), floor
