"""Drawing one panel with Matplotlib."""

import itertools
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import PowerNorm

from nashfleet.core.arrays import Floats
from nashfleet.core.wording import figure
from nashfleet.report.palette import COLOURS, SCALE, SERIES
from nashfleet.report.panels import Curves, Grid, Heat, Panel

_MARKERS = "os^vDP"
_DASHES = ("-", (0, (5, 1.5)), (0, (1.5, 1.2)), (0, (5, 1.2, 1.5, 1.2)))
_MOST_MARKERS = 25  # along one curve; one with more points has a dash of its own instead
_MOST_NUMBERED = 7  # cells along a side of a grid whose numbers are written out
_GUIDE: dict[str, Any] = {"color": COLOURS["ink"], "linewidth": 1}


def draw(axes: Axes, panel: Panel) -> None:
    """Fill empty axes."""
    axes.set_title(plain(panel.title, 44), loc="left", fontsize=11, weight="bold", y=1, pad=9)
    axes.tick_params(which="both", length=0, pad=5, labelsize=9, labelcolor=COLOURS["faint"])
    axes.spines[:].set_visible(False)
    match panel:
        case Heat():
            _heat(axes, panel)
        case Grid():
            _grid(axes, panel)
        case Curves() if isinstance(panel.x[0], str):
            _points(axes, panel)
        case Curves():
            _curves(axes, panel)


def plain(text: object, width: int = 28, lines: int = 2) -> str:
    """A user's text as Matplotlib must be given it: `$` would start a formula."""
    printable = "".join(letter if letter.isprintable() else " " for letter in str(text))
    wrapped = textwrap.wrap(printable, width)
    return ("\n".join(wrapped[:lines]) + "…" * (len(wrapped) > lines)).replace("$", r"\$")


def idleness_scale(values: Floats) -> PowerNorm:
    """A few cells that are never seen would wash out the rest on an even scale."""
    return PowerNorm(0.5, 0, max(float(np.nanmax(values)), 1.0))


def _series(panel: Curves) -> Iterator[tuple[Floats, str, str, Any]]:
    """Each curve's `[estimate, point]`, colour, marker and dash."""
    curves = (np.asarray(curve, np.float64).T for curve in panel.curves.values())
    styles = itertools.cycle(SERIES), itertools.cycle(_MARKERS), itertools.cycle(_DASHES)
    return zip(curves, *styles, strict=False)


def _curves(axes: Axes, panel: Curves) -> None:
    x, lines = np.array(panel.x), []
    for (mean, low, high), colour, marker, dash in _series(panel):
        axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
        style = {"marker": marker} if len(x) <= _MOST_MARKERS else {"linestyle": dash}
        lines += axes.plot(x, mean, color=colour, markersize=5, linewidth=1.5, **style)
    lines += [axes.axhline(y, linestyle="--", **_GUIDE) for y in panel.levels.values()]
    lines += [axes.axvline(x, linestyle=":", **_GUIDE) for x in panel.marks.values()]
    lines += [axes.axvline(x, linestyle=":", **_GUIDE) for x in panel.events][:1]
    axes.update_datalim([(x[0], y) for y in panel.levels.values()])
    axes.margins(0.03, 0.08)
    axes.set(xscale="log" if panel.log_x else "linear", yscale="log" if panel.log_y else "linear")
    if not panel.log_x:
        whole = bool((x == x.round()).all())
        axes.locator_params("x", nbins=5, integer=whole, steps=[1, 2, 5, 10])
    _numbered(axes.xaxis, panel.x_label)
    _numbered(axes.yaxis, panel.y_label)
    _legend(
        axes, lines, [*panel.curves, *panel.levels, *panel.marks, *["event"] * bool(panel.events)]
    )


def _points(axes: Axes, panel: Curves) -> None:
    """Words go down the side, where long ones have room."""
    places, many, lines = np.arange(len(panel.x)), len(panel.curves), []
    for n, ((mean, low, high), colour, marker, _) in enumerate(_series(panel)):
        y = places + 0.6 * (n - (many - 1) / 2) / many
        axes.hlines(y, low, high, colour, linewidth=2)
        lines += axes.plot(mean, y, marker, color=colour, markersize=6)
    lines += [axes.axvline(x, linestyle="--", **_GUIDE) for x in panel.levels.values()]
    axes.set_yticks(places, [plain(word, 18) for word in panel.x], color=COLOURS["ink"])
    axes.set(ylim=(len(places) - 0.5, -0.5), xscale="log" if panel.log_y else "linear")
    if not panel.log_y:
        axes.locator_params("x", nbins=4)
    _label(axes.yaxis, panel.x_label)
    _numbered(axes.xaxis, panel.y_label)
    _legend(axes, lines, [*panel.curves, *panel.levels])


def _grid(axes: Axes, panel: Grid) -> None:
    mean, low, high = np.moveaxis(panel.estimates, -1, 0)
    is_fine = max(mean.shape) > _MOST_NUMBERED
    style: dict[str, Any] = {"rasterized": True} if is_fine else {"edgecolors": "white"}
    image = axes.pcolormesh(np.ma.masked_invalid(mean), cmap=SCALE, **style)
    for axis, names, label in (
        (axes.xaxis, panel.x, panel.x_label),
        (axes.yaxis, panel.y, panel.y_label),
    ):
        every = -(-len(names) // _MOST_NUMBERED)
        axis.set_ticks(np.arange(len(names))[::every] + 0.5, [plain(n, 9) for n in names[::every]])
        _label(axis, label)
    if is_fine:
        _colour_bar(
            axes, image, f"intervals up to ± {figure(np.nan_to_num(high - low).max() / 2, 2)}"
        )
        return
    size = 9 if len(panel.x) <= 5 else 7
    for row, column in np.argwhere(np.isfinite(mean)):
        colour = "white" if np.greater(image.norm(mean[row, column]), 0.65) else COLOURS["ink"]
        text, interval = panel.texts[row][column]
        place = column + 0.5, row + 0.55
        style = {"ha": "center", "color": colour}
        axes.text(*place, text, va="bottom", size=size, weight="bold", **style)
        axes.text(*place, interval.replace(" ", "\n", 1), va="top", size=size - 2, **style)


def _heat(axes: Axes, panel: Heat) -> None:
    colours = colormaps[SCALE].with_extremes(bad=COLOURS["wall"])
    image = axes.imshow(
        panel.values, colours, idleness_scale(panel.values), interpolation="nearest"
    )
    axes.set(xticks=[], yticks=[])
    _colour_bar(axes, image, panel.unit)


def _colour_bar(axes: Axes, image: Any, label: str) -> None:
    bar = axes.figure.colorbar(image, ax=axes, pad=0.03)
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=9, labelcolor=COLOURS["faint"])
    bar.ax.yaxis.set_major_locator(ticker.MaxNLocator(4))
    _numbered(bar.ax.yaxis, label)
    bar.ax.grid(visible=False)


def _numbered(axis: Axis, label: str) -> None:
    """Numbers written out in full, with no offset or power to be overlooked in a corner."""
    if axis.get_scale() == "log":
        low, high = axis.get_data_interval()
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 50 * abs(low) else (1,)))
        axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: figure(value + 0.0, 7).replace("-", "−"))
    axis.grid(color=COLOURS["rule"], linewidth=0.7)
    axis.axes.set_axisbelow(True)
    _label(axis, label)


def _label(axis: Axis, label: str) -> None:
    axis.set_label_text(plain(label, 44), fontsize=9, color=COLOURS["faint"])


def _legend(axes: Axes, lines: list[Any], names: list[str]) -> None:
    """Below the axes, where it hides nothing."""
    if named := [
        (line, plain(name, 44, 1)) for line, name in zip(lines, names, strict=True) if name
    ]:
        across = max(1, 52 // (8 + max(len(name) for _, name in named)))
        axes.legend(
            *zip(*named, strict=True),
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=3.8,
            ncols=across,
            frameon=False,
            fontsize=9,
            columnspacing=1.2,
        )
