"""What a chart shows. An estimate is a mean and the two ends of its 95% interval, or NaN."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from nashfleet.core.arrays import Floats


@dataclass(frozen=True)
class Curves:
    """Curves with confidence bands. Where `x` holds words, they are points with whiskers."""

    title: str
    x_label: str
    y_label: str
    x: Sequence[float] | Sequence[str]
    curves: Mapping[str, ArrayLike]  # [point, estimate]; one with no name needs no legend
    log_x: bool = False
    log_y: bool = False
    levels: Mapping[str, float] = field(default_factory=dict)  # of y, such as a goal
    marks: Mapping[str, float] = field(default_factory=dict)  # of x, such as an answer
    in_rounds: bool = False  # whether a replay's cursor moves along it
    events: Sequence[float] = ()  # of x, where the problem changed


@dataclass(frozen=True)
class Grid:
    """An estimate for each pair of two settings."""

    title: str
    x_label: str
    y_label: str
    x: Sequence[str]
    y: Sequence[str]
    estimates: Floats  # [y, x, estimate]
    texts: Sequence[Sequence[tuple[str, str]]]  # [y][x]: the mean and the interval in words


@dataclass(frozen=True)
class Heat:
    """A number for each cell of a map."""

    title: str
    unit: str
    values: Floats  # [row, column]; NaN where no robot can be


Panel = Curves | Grid | Heat
