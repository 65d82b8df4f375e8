"""One look for every picture, with a meaning for each colour."""

from typing import Any

from matplotlib.rcsetup import cycler

from lemmaformer.auditing.plot import PALETTE as PALETTE

BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = PALETTE
INK, GREY, FAINT = "#222222", "#777777", "#DDDDDD"

RC: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.prop_cycle": cycler(color=PALETTE),
    "text.color": INK,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.fontsize": 9,
    "legend.framealpha": 0.9,
    "legend.edgecolor": "none",
    "image.cmap": "viridis",
    "figure.facecolor": "white",
}

# What a colour means, wherever it appears.
TARGET = INK  # the true function or quantity
NETWORK = BLUE  # what a network computes, or a measurement
PRINTED = VERMILION  # a claim as the paper prints it; draw it dashed
REPAIRED = GREEN  # the corrected claim
BOUND = ORANGE  # a valid bound
CELL, GAP = "#E3F0F8", "#FBE3B3"

SEQUENTIAL, DIVERGING = RC["image.cmap"], "RdBu_r"

# Inches. One panel stands alone; two share a row, and stack on a phone.
SINGLE_PANEL, SHARED_PANEL = (5.2, 3.3), (3.8, 3.2)
