"""Drawing an experiment's panels."""

import itertools
import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nashfleet.formats.files import written_whole
from nashfleet.studies.claims import Outcome, Panel

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers differ too.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^vDP"
_ACROSS = 3


def save_chart(path: Path, outcome: Outcome) -> None:
    """Write the panels side by side, as PNG."""
    count = len(outcome.panels)
    down = -(-count // _ACROSS)
    across = -(-count // down)
    width = max(4.8 * across, 6.4)
    figure = Figure(figsize=(width, 3.8 * down + 0.5), layout="constrained")
    caption = f"{outcome.setting}; 95% confidence intervals"
    figure.supxlabel(textwrap.fill(caption, int(15 * width)), fontsize=8, color="0.35")
    for place, panel in enumerate(outcome.panels, 1):
        _draw(figure.add_subplot(down, across, place), panel)
    with written_whole(path) as file:
        figure.savefig(file, format="png", dpi=150)


def _draw(axes: Axes, panel: Panel) -> None:
    worded = isinstance(panel.x[0], str)
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    for n, ((label, curve), (colour, marker)) in enumerate(
        zip(panel.curves.items(), styles, strict=False)
    ):
        mean, low, high = np.transpose(curve)
        if worded:
            x = np.arange(len(mean)) + 0.5 * (n - (len(panel.curves) - 1) / 2) / len(panel.curves)
            axes.vlines(x, low, high, colour)
        else:
            x = np.array(panel.x)
            axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
        line = "none" if worded else "-"
        axes.plot(x, mean, color=colour, marker=marker, markersize=4, linestyle=line, label=label)
    if worded:
        axes.set_xticks(range(len(panel.x)), [textwrap.fill(str(word), 14) for word in panel.x])
        axes.set_xlim(-0.5, len(panel.x) - 0.5)
    if panel.log_x:
        axes.set_xscale("log")
    if panel.log_y:
        axes.set_yscale("log")
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, fontsize=9)
