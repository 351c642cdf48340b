"""Colours, for pages, figures and films alike.

Hues are Okabe and Ito's, which colour-blind readers can tell apart, and nothing depends on hue
alone: series also differ in marker or dash, robots and intruders in shape, and scales in lightness.
"""

SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
SCALE = "RdPu"

COLOURS = {
    "ink": "#1B2430",
    "faint": "#5A6675",
    "rule": "#DFE3E8",
    "paper": "#FFFFFF",
    "wall": "#AEB7C2",
    "robot": "#0072B2",
    "footprint": "#56B4E9",
    "interest": "#E69F00",
    "intruder": "#D55E00",
}
