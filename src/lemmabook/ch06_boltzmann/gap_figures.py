"""Chapter 6's pictures of gaps between Boltzmann values, beside their bounds."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from scipy.optimize import brentq

from lemmabook.ch06_boltzmann.claims import UNEVEN_LADDER
from lemmabook.ch06_boltzmann.figures import TRIPLES, curves
from lemmabook.ch06_boltzmann.means import (
    LOWER,
    SAFE_SPACING,
    UPPER,
    bits_for_scores,
    boltzmann,
    first_difference,
    gap_bound,
    printed_gap_bound,
    printed_spacing,
    tilted_mean,
)
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import BOUND, CELL, GAP, GREY, INK, NETWORK, PRINTED, VERMILION
from lemmaformer.network.balls import Balls
from lemmaformer.network.numbers import FLOATS, Array

RUNGS = np.array(UNEVEN_LADDER)


def signed_gaps(spacing: Fraction) -> tuple[Array, Array]:
    """Depth and boltz(B) − boltz(A) for all sets of four rungs with one top. A has the rung c."""
    sets = list(combinations(range(len(RUNGS)), 4))
    rungs, found = RUNGS * spacing, []
    with Balls(bits_for_scores(rungs[-1])) as numbers:
        values = dict(zip(sets, boltzmann(rungs[np.array(sets)], numbers), strict=True))
        for A, B in combinations(sets, 2):
            below, sign = first_difference(A, B)
            if below:
                found.append((rungs[A[-1]] - rungs[A[-1] - below], sign * (values[B] - values[A])))
    depth, gap = FLOATS.array(found).T
    return depth, gap


def gap_against_depth() -> Picture:
    def draw(left: Axes, right: Axes, spacing: float) -> str:
        s, gap = signed_gaps(Fraction(spacing))
        ratio, line = gap / (s * np.exp(-s)), np.linspace(1, 8.2, 100) * spacing
        inside = (ratio >= LOWER) & (ratio <= UPPER)
        left.plot(line / spacing, line * np.exp(-line), color=BOUND, label="$s\\,e^{-s}$")
        right.axhspan(float(LOWER), float(UPPER), color=GAP, lw=0)
        right.axhline(0, color=GREY, lw=0.8)
        for axes, y in [(left, np.abs(gap)), (right, ratio)]:
            axes.plot(s[inside] / spacing, y[inside], "o", color=NETWORK, ms=2.5)
            axes.plot(s[~inside] / spacing, y[~inside], "x", color=VERMILION, ms=3.5, mew=0.7)
            axes.set(xlim=(0.6, 9.3), xlabel=r"depth in spacings, $s/\Delta$")
        left.set(yscale="log", ylim=(1e-16, 3), title="The gap between two sets")
        left.legend(loc="lower left")
        right.set(ylim=(-0.8, 1.6), title="The same gap, divided by $s\\,e^{-s}$")
        right.text(9.25, float(UPPER) + 0.05, "9/8", ha="right", color=INK, size=9)
        right.text(9.25, float(LOWER) - 0.15, "3/4", ha="right", color=INK, size=9)
        return f"{inside.sum()} of {len(s)} pairs lie in the band between 3/4 and 9/8."

    alt = [
        "Gaps between pairs of sets fall along the curve s times exp(−s).",
        "Divided by it, they scatter widely at small spacings, and gather in a narrow band as the "
        "spacing nears 3.",
    ]
    spacing = Slider("spacing, Δ", [0.5, 1.0, 1.5, 2.0, 3.0, 4.5], start=1.5)
    return explore(draw, panels=2, alt=alt, spacing=spacing, stills=[{"spacing": 3.0}])


def crossings() -> list[float]:
    """The scales between 0.01 and 6 at which two triples have the same tilted mean."""
    scales, found = np.linspace(0.01, 6, 300), []
    values = curves(TRIPLES, scales)
    for i, j in combinations(range(len(TRIPLES)), 2):
        pair = TRIPLES[[i, j]]
        for n in np.flatnonzero(np.diff(np.sign(values[:, i] - values[:, j]))):
            ends = scales[n : n + 2]
            found.append(brentq(lambda x, pair=pair: np.diff(tilted_mean(pair, x))[0], *ends))
    return sorted(found)


def smallest_gaps(scales: Array) -> Array:
    """The least distance between the Boltzmann values of the ten triples, times each scale."""
    return scales * np.diff(np.sort(curves(TRIPLES, scales), axis=1), axis=1).min(axis=1)


def collisions() -> Picture:
    meetings = crossings()
    scales = np.sort([*np.linspace(0.01, 7, 700), *meetings])
    with Balls(64):
        ours, theirs = np.linspace(SAFE_SPACING, 7, 9), np.linspace(float(printed_spacing(3)), 7, 9)
        proved = [float(gap_bound(spacing, 2 * spacing)) for spacing in ours.tolist()]
        printed = [float(printed_gap_bound(3, 2 * spacing)) for spacing in theirs.tolist()]

    def draw(axes: Axes) -> str:
        axes.axvspan(SAFE_SPACING, 7, color=CELL, lw=0)
        gaps = np.maximum(smallest_gaps(scales), 1e-20)
        axes.plot(scales, gaps, color=NETWORK, lw=1.4, label="smallest gap")
        axes.plot(ours, proved, "-.", color=BOUND, label="our bound")
        axes.plot(theirs, printed, "--", color=PRINTED, label="printed bound")
        axes.set(yscale="log", xlim=(0, 7), ylim=(1e-13, 1), xlabel=r"spacing, $\Delta$")
        axes.set_title(r"All ten triples from $0, \Delta, 2\Delta, 3\Delta, 4\Delta$")
        axes.legend(loc="upper right")
        return f"The last collision is at Δ = {meetings[-1]:.3f}."

    alt = (
        "The smallest gap plunges to zero at several small spacings. From 3 on it falls steadily, "
        "just above our bound and far above the printed one."
    )
    return explore(draw, alt=alt)
