"""Chapter 4's pictures. Every curve and point is the output of real layers."""

from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from lemmabook.checking.corruption import nudged
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import CELL, GAP, GREY, INK, NETWORK, PALETTE, VERMILION
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.quantization import quantizer, ramp_layers
from lemmaformer.network.forward import run, trace
from lemmaformer.network.numbers import Array

GRID = Grid(d=1, L=2, M=4)
ENTRIES = np.linspace(1, 3, 641)  # includes every kink


def snapshots(X: Array) -> list[Array]:
    """X before the quantizer, and after each of its layers."""
    return list(trace(quantizer(GRID)[0], X))


def _staircase_axes(axes: Axes) -> None:
    for step in range(GRID.L * GRID.M):
        end = 1 + (step + 1) / GRID.M
        axes.axvspan(end - float(GRID.gap), end, color=GAP, lw=0)
    axes.plot([1, 3], [1, 3], ":", color=GREY, lw=1)
    ticks = [1, 1.5, 2, 2.5, 3]
    axes.set(xlim=(1, 3), ylim=(0.9, 3.1), xticks=ticks, yticks=ticks, ylabel="comes out as")
    axes.set_xlabel("entry of $X + E$")


def staircase() -> Picture:
    curves = snapshots(ENTRIES[None, :])
    inputs, E = np.random.default_rng(4).random((260, 1, 2)), GRID.positional()
    clouds = [(state - E)[:, 0] for state in snapshots(inputs + E)]
    in_cell = np.all(inputs[:, 0] % float(GRID.h) <= float(GRID.delta), axis=1)

    def draw(left: Axes, right: Axes, layers: int) -> str:
        _staircase_axes(left)
        left.plot(ENTRIES, curves[layers][0], color=NETWORK)
        left.set_title("What happens to one entry")

        right.set(xlim=(-0.03, 1), ylim=(-0.03, 1), aspect="equal", title="What happens to inputs")
        right.set(xlabel="first token, $x_1$", ylabel="second token, $x_2$")
        right.add_patch(Rectangle((0, 0), 1, 1, color=GAP, lw=0))
        for corner in GRID.points()[:, 0]:
            right.add_patch(Rectangle(corner, *[float(GRID.delta)] * 2, color=CELL, lw=0))
        right.plot(*clouds[layers][~in_cell].T, "x", color=GREY, ms=3, mew=0.7)
        right.plot(*clouds[layers][in_cell].T, "o", color=NETWORK, ms=4.5)

        places = len(np.unique(clouds[layers][in_cell].round(9), axis=0))
        return f"The {in_cell.sum()} inputs that began in cells (dots) occupy {places} places."

    alt = [
        "What comes out against what goes in, for one entry. A diagonal line turns into a "
        "staircase, one step for each layer.",
        "A cloud of points in the unit square collapses onto the corners of sixteen cells, first "
        "sideways and then downwards.",
    ]
    summary = (
        "A diagonal line turns into a staircase, one step for each layer, while a cloud of points "
        "in the unit square collapses onto the corners of sixteen cells."
    )
    layers = Slider("layers applied", range(len(curves)), start=3)
    return explore(draw, panels=2, alt=alt, summary=summary, layers=layers)


def ramp() -> Picture:
    t = np.linspace(-0.4, 1.4, 1441)

    def draw(left: Axes, right: Axes, eta: Fraction) -> str:
        (layer,) = ramp_layers([0], 1 - eta, eta, [1])
        output = run([layer], t[None, :])[0]
        neurons = layer.W2.T * np.maximum(layer.W1 * t + layer.b1[:, None], 0)
        for n, (neuron, dashes) in enumerate(zip(neurons, ["--", "-.", ":"], strict=True)):
            left.plot(t, neuron, dashes, color=PALETTE[n + 1], label=f"neuron {n + 1}")
        left.plot(t, output - t, color=INK, label=r"their sum, $\rho$")
        left.set(ylim=(-1.5, 1.5), title="The correction")
        left.legend(loc="upper left")

        right.plot(t, t, ":", color=GREY, lw=1)
        right.plot(t, output, color=NETWORK)
        right.set(ylim=(-0.4, 1.4), title=r"The whole layer, $t + \rho(t)$")
        for axes in (left, right):
            axes.axvspan(0, float(1 - eta), color=CELL, lw=0)
            axes.axvspan(float(1 - eta), 1, color=GAP, lw=0)
            axes.set(xlim=(-0.4, 1.4), xlabel="$t$, in units of $h$")
        return f"The largest weight is {np.abs(layer.W2).max():.0f}."

    alt = [
        "Three ReLU neurons add up to a notch that is zero outside one cell and its gap.",
        "The whole layer is flat across the cell, climbs back to the diagonal in the gap, and "
        "follows the diagonal everywhere else.",
    ]
    summary = "Three ReLU neurons add up to a notch that is zero outside one cell and its gap."
    shares = [Fraction(1, n) for n in (2, 3, 4, 6, 8, 16, 32)]
    return explore(
        draw,
        panels=2,
        alt=alt,
        summary=summary,
        eta=Slider("gap's share, η", shares, Fraction(1, 4)),
    )


def leaking_staircase() -> Picture:
    def draw(axes: Axes, nudge: float) -> str:
        _staircase_axes(axes)
        axes.plot(ENTRIES, snapshots(ENTRIES[None, :])[-1][0], color=GREY, lw=1, label="intact")
        damaged = run(nudged(quantizer(GRID), by=nudge), ENTRIES[None, :])[0]
        axes.plot(ENTRIES, damaged, color=VERMILION, label="one weight changed")
        axes.legend(loc="upper left")
        return f"The first layer's first output weight is −{1 - nudge:.2f}. It should be −1."

    alt = "With one weight changed, every later step of the staircase slides off its cell."
    nudges = Slider("error in the weight", [-0.2, -0.15, -0.1, -0.05, 0.0, 0.05], start=-0.1)
    return explore(draw, alt=alt, nudge=nudges, stills=[{"nudge": 0.0}])
