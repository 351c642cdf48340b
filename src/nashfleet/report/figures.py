"""Panels as figures: together for a paper, or one by one for a page."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from nashfleet.formats.files import written_whole
from nashfleet.report.charts import draw, plain
from nashfleet.report.palette import COLOURS
from nashfleet.report.panels import Curves, Grid, Heat, Panel

_WIDTH, _HEIGHT = 4.5, 3.3  # of a panel, in inches
_ACROSS = 3

# Text stays text, in fonts that journals accept, and the same result gives the same bytes.
_SAVING = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "nashfleet"}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Lets a notebook show it, though pyplot has never been loaded."""
        _write(self, picture := io.BytesIO(), "png", dpi=100)
        return picture.getvalue()


class Drawn(NamedTuple):
    """A panel on a page."""

    title: str
    svg: bytes
    ruler: dict[str, float] | None  # where a replay's cursor goes, in shares of the picture


def figure_of(panels: Sequence[Panel], caption: str = "") -> Figure:
    """The panels side by side."""
    down = -(-len(panels) // _ACROSS)
    across = -(-len(panels) // down)
    size = _WIDTH * across, max(map(_height, panels)) * down + 0.4 * bool(caption)
    figure = _Figure(figsize=size, layout="constrained")
    figure.get_layout_engine().set(wspace=0.06, hspace=0.06)  # type: ignore[union-attr, call-arg]
    if caption:
        figure.supxlabel(plain(caption, 70 * across, 5), fontsize=8, color=COLOURS["faint"])
    for place, panel in enumerate(panels, 1):
        draw(figure.add_subplot(down, across, place), panel)
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure as the name's ending asks."""
    with written_whole(path) as file:
        _write(figure, file, path.suffix[1:].lower(), dpi=200)


def for_page(panel: Panel) -> Drawn:
    """One panel as SVG."""
    figure, ruler = figure_of([panel]), None
    _write(figure, svg := io.BytesIO(), "svg", dpi=200)
    if isinstance(panel, Curves) and panel.in_rounds:
        box, (first, last) = figure.axes[0].get_position(), figure.axes[0].get_xlim()
        ruler = {"left": box.x0, "width": box.width, "top": 1 - box.y1, "height": box.height}
        ruler |= {"first": first, "last": last, "log": panel.log_x}
    return Drawn(panel.title, svg.getvalue(), ruler)


def _height(panel: Panel) -> float:
    if isinstance(panel, Heat):
        return _HEIGHT
    if isinstance(panel, Grid):
        return min(max(_HEIGHT, 0.9 + 0.5 * len(panel.y)), _WIDTH)
    legend = 0.2 * max(len(panel.curves) - 4, 0)
    if not isinstance(panel.x[0], str):
        return _HEIGHT + legend
    return 1.2 + legend + len(panel.x) * (0.3 + 0.08 * len(panel.curves))


def _write(figure: Figure, file: BinaryIO, format: str, dpi: int) -> None:
    with matplotlib.rc_context(_SAVING), warnings.catch_warnings():  # type: ignore[arg-type]
        if format == "svg":  # whatever shows it will have the letters that our font lacks
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=format, dpi=dpi, metadata=_UNDATED.get(format))
