"""Colours, for pages, figures and films alike.

Hues are Okabe and Ito's, which colour-blind readers can tell apart, and nothing depends on hue
alone: series also differ in marker or dash, robots and intruders in shape, and scales in lightness.
"""

SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
SCALE = "YlOrBr"  # no shade of it looks grey, like a wall, to any reader

COLOURS = {
    "ink": "#1B2430",
    "faint": "#5A6675",
    "rule": "#DFE3E8",
    "paper": "#FFFFFF",
    "wall": "#7B8794",
    "robot": "#0072B2",
    "footprint": "#56B4E9",
    "interest": "#E69F00",
    "intruder": "#000000",
    "now": "#D55E00",  # what has just changed, and a replay's place on a chart
}
