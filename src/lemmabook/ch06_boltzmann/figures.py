"""Chapter 6's pictures of how the operator works. Every value comes from the network's softmax."""

from itertools import combinations

import numpy as np
from matplotlib.axes import Axes

from lemmabook.ch06_boltzmann.means import boltzmann, first_difference, tilted_mean
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import BLUE, CELL, FAINT, GREY, INK, ORANGE, VERMILION
from lemmaformer.network.forward import softmax
from lemmaformer.network.numbers import Array

TRIPLES = np.array(list(combinations(range(5), 3)))
RIVALS = np.array([[0, 3, 4], [1, 2, 4]])  # equal means and equal maxima
LADDER, CHOSEN = range(0, 18, 3), (0, 6, 15)


def set_name(entries: Array | tuple[int, ...]) -> str:
    return "{" + ", ".join(map(str, entries)) + "}"


def curves(sets: Array, scales: Array) -> Array:
    """The tilted mean of each set (columns) at each scale (rows)."""
    return np.array([tilted_mean(sets, scale) for scale in scales])


def _balance(axes: Axes, entries: Array, scale: float, height: float, colour: str) -> None:
    weights = softmax(scale * entries[:, None])[:, 0]
    axes.plot([-0.3, 4.3], [height] * 2, color=INK, lw=2, solid_capstyle="round")
    axes.bar(entries, weights, 0.36, bottom=height, color=colour)
    for entry, weight in zip(entries, weights, strict=True):
        share = "<1%" if weight < 0.01 else ">99%" if weight > 0.99 else f"{weight:.0%}"
        axes.text(entry, height + weight + 0.04, share, ha="center", size=8.5)
    axes.plot(tilted_mean(entries, scale), height - 0.11, "^", color=INK, ms=10)
    axes.text(-0.3, height + 0.85, set_name(entries), color=colour, weight="bold")


def mean_to_max() -> Picture:
    scales = np.linspace(0, 4, 161)
    everyone, rivals = curves(TRIPLES, scales), curves(RIVALS, scales)

    def draw(left: Axes, right: Axes, scale: float) -> str:
        _balance(left, RIVALS[0], scale, 1.5, BLUE)
        _balance(left, RIVALS[1], scale, 0, VERMILION)
        left.set(xlim=(-0.45, 4.45), ylim=(-0.3, 2.7), yticks=[], xticks=range(5), xlabel="entry")
        left.set_title("Softmax weights, and where they balance")
        left.spines["left"].set_visible(False)

        right.plot(scales, everyone, color="#BBBBBB", lw=1)
        right.plot(scales, rivals[:, 0], color=BLUE, label=set_name(RIVALS[0]))
        right.plot(scales, rivals[:, 1], "--", color=VERMILION, label=set_name(RIVALS[1]))
        right.legend(loc="lower right", bbox_to_anchor=(0.96, 0))
        right.axvline(scale, color=INK, lw=0.8)
        values = tilted_mean(TRIPLES, scale)
        right.plot([scale] * len(values), values, "o", color=INK, ms=3.5)
        right.set(xlim=(-0.1, 4.1), ylim=(0.9, 4.1), yticks=range(1, 5), xlabel=r"scale, $\lambda$")
        right.set(ylabel="balance point", title="All ten triples from 0, 1, 2, 3, 4")
        first, second = tilted_mean(RIVALS, scale)
        return (
            f"The two beams balance at {first:.3f} and {second:.3f}. "
            f"The ten triples have {len(np.unique(values.round(9)))} different values."
        )

    alt = [
        "Two beams carry softmax weights that shift to the largest entry as the scale grows.",
        "Ten curves start at the means of ten sets, fan out, and gather at their maxima.",
    ]
    scale = Slider("scale, λ", [0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0], start=0.5)
    return explore(draw, panels=2, alt=alt, scale=scale)


def offsets() -> tuple[list[tuple[int, ...]], Array]:
    """The ladder's triples by falling Boltzmann value, and their offsets from the chosen one."""
    sets = sorted(combinations(LADDER, 3), key=lambda entries: -boltzmann(entries))
    return list(sets), boltzmann(sets) - boltzmann(CHOSEN)


def reading_down() -> Picture:
    sets, offset = offsets()
    rows, home = np.arange(len(sets)), sets.index(CHOSEN)
    depths = np.array([np.inf if A == CHOSEN else first_difference(A, CHOSEN)[0] for A in sets])

    def draw(axes: Axes, zoom: int) -> str:
        reach = 16 / zoom
        alike = np.abs(offset) < reach / 30
        # The left of the picture lists the sets, top rung first. The right is the magnified axis.
        places = {rung: -2.45 + 0.21 * n for n, rung in enumerate(reversed(LADDER))}
        axes.axhspan(rows[alike].min() - 0.5, rows[alike].max() + 0.5, color=CELL, lw=0)
        for rung, place in places.items():
            axes.text(place, -1, str(rung), ha="center", size=8.5)
            axes.plot([place] * len(rows), rows, ".", color=FAINT, ms=3)
            held = [row for row in rows if rung in sets[row]]
            axes.plot([place] * len(held), held, "s", color=INK, ms=5)
        axes.plot([0, 0], [-0.5, len(rows)], color=GREY, lw=0.8)
        x = np.clip(offset / reach, -1.05, 1.05)
        axes.hlines(rows, 0, x, color=np.where(np.abs(x) > 1, FAINT, BLUE).tolist(), lw=1.2)
        for marker, shown in [("<", x < -1), (">", x > 1), ("o", np.abs(x) <= 1)]:
            axes.plot(x[shown], rows[shown], marker, color=BLUE if marker == "o" else GREY, ms=4.5)
        axes.plot(0, home, "*", color=VERMILION, ms=13)
        axes.text(-1.925, -2.1, "entries of the set", ha="center")
        axes.text(0, -2.1, f"its value, minus that of {set_name(CHOSEN)}", ha="center")
        ticks = [f"−{reach:g}", "0", f"+{reach:g}"]
        axes.set(xlim=(-2.6, 1.25), ylim=(len(rows) - 0.3, -3), yticks=[])
        axes.set_xticks([-1, 0, 1], ticks)
        axes.spines["left"].set_visible(False)
        axes.spines["bottom"].set_bounds(-1, 1)
        if alike.sum() == 1:
            return f"The starred set stands alone, {np.sort(np.abs(offset))[1]:.1e} from the next."
        lowest = max(CHOSEN) - depths[alike].min() + LADDER.step
        return f"{alike.sum()} sets (shaded) look alike. They agree from rung {lowest:.0f} up."

    alt = (
        "Twenty sets are listed beside their Boltzmann values. Each tenfold zoom peels away the "
        "sets that first differ from the starred one at the next rung down."
    )
    zoom = Slider("zoom", [10**n for n in range(6)], start=10)
    return explore(draw, alt=alt, size=(5.2, 4.2), zoom=zoom)


def pulls(balance: float, entries: Array) -> Array:
    """How hard each entry pulls the value down from `balance`."""
    return (balance - entries) * np.exp(entries)


def dominant_pull() -> Picture:
    x, rungs = np.linspace(-9, 0, 181), np.array([-3, -6, -9, -12])

    def draw(left: Axes, right: Axes) -> str:
        values = boltzmann(np.stack([x, 0 * x], axis=1))
        left.plot(x, values, color=BLUE)
        left.plot(rungs[:3], boltzmann([[rung, 0] for rung in rungs[:3]]), "o", color=INK)
        left.set(xlabel="the lower entry, $x$", xticks=range(-9, 1, 3), ylim=(-0.3, 0.01))
        left.set_title("The Boltzmann value of $\\{x, 0\\}$")

        each, below = pulls(0, rungs), [pulls(0, c - 3 * np.arange(1, 40)).sum() for c in rungs]
        right.bar(rungs + 0.55, each, 1.05, color=BLUE, label="this rung")
        right.bar(rungs - 0.55, below, 1.05, color=ORANGE, hatch="//", label="all rungs below it")
        right.set(yscale="log", ylim=(1e-6, 3), xticks=rungs, xlabel="rung")
        right.set_title("Pull on a balance point at 0")
        right.legend(loc="upper left")
        return (
            f"The dip is deepest near x = {x[values.argmin()]:.1f}, at {values.min():.2f}. Each "
            f"rung pulls at least {int(min(each / below))} times as hard as all those below it."
        )

    alt = [
        "The Boltzmann value of two entries dips as the lower one rises.",
        "On a logarithmic scale, each rung's pull is about ten times that of all the rungs below "
        "it together.",
    ]
    return explore(draw, panels=2, alt=alt)
