"""Chapter 9's pictures. Every network in them is built as weights, and then run."""

from fractions import Fraction
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from lemmabook.ch02_holder.targets import smooth_target
from lemmabook.ch03_cells.measured_error import measure_error
from lemmabook.ch09_approximation.error_curves import SIZES, error_curve
from lemmabook.ch09_approximation.paper_network import PaperNetwork
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.pixels import pixel_centres
from lemmabook.pages.style import BOUND, DIVERGING, GAP, GREY, NETWORK, PRINTED, SEQUENTIAL, TARGET
from lemmaformer.network.numbers import Array

PIXELS = 96  # a multiple of every M shown, so that all cells are equally many pixels wide
CELLS = (2, 3, 4, 6, 8, 12)
SHARES = [Fraction(1, 4**n) for n in range(1, 7)]
SLICE_CELLS, SLICE_HEIGHT = 6, 0.35


@cache
def network(M: int, eta: float | None = None) -> PaperNetwork:
    """The paper's pipeline with Repair B, for the smooth target on the unit square."""
    return PaperNetwork(smooth_target, L=2, M=M, alpha=1, eta=eta, boltzmann=True)


def square() -> Array:
    """The pixels' centres as inputs, with x1 across and x2 up: shape (PIXELS, PIXELS, 1, 2)."""
    return pixel_centres(PIXELS)[:, :, None, :]


def slice_through(eta: Fraction) -> tuple[Array, Array]:
    """Inputs along a horizontal line, dense in the gaps however thin, and the first output."""
    side = float(1 - eta)
    offsets = np.concatenate([np.linspace(0, side, 12), np.linspace(side, 1, 400)[1:-1]])
    x = (np.arange(SLICE_CELLS)[:, None] + offsets).ravel() / SLICE_CELLS
    X = np.stack([x, np.full_like(x, SLICE_HEIGHT)], axis=-1)[:, None, :]
    return X, network(SLICE_CELLS, float(eta))(X)[:, 0, 0]


def _show(axes: Axes, values: Array, title: str, limit: float, colours: str) -> None:
    image = axes.imshow(
        values, colours, vmin=-limit, vmax=limit, origin="lower", extent=(0, 1, 0, 1)
    )
    axes.set(title=title, xticks=[0, 1], yticks=[0, 1])
    axes.set_xlabel("$x_1$", labelpad=-9)
    axes.set_ylabel("$x_2$", labelpad=-6)
    axes.figure.colorbar(image, ax=axes, location="bottom", ticks=[-limit, 0, limit], pad=0.02)


def growing_network() -> Picture:
    X = square()
    target = smooth_target(X)[..., 0, 0]

    def draw(left: Axes, middle: Axes, right: Axes, M: int) -> str:
        net = network(M)
        output = net(X)[..., 0, 0]
        _show(left, target, "Target", 0.4, SEQUENTIAL)
        _show(middle, output, "Network", 0.4, SEQUENTIAL)
        _show(right, output - target, "Their difference", 0.5, DIVERGING)
        error = measure_error(smooth_target, net, net.grid).total
        return (
            f"{net.blocks} blocks of width {net.width}. The estimated L² error is {error:.2f}, "
            f"and the proved bound is {net.error_bound:.2f}."
        )

    alt = [
        "The target on the unit square: a smooth ridge that falls away on both sides.",
        "The Transformer's output: a mosaic of constant cells, which follows the ridge more "
        "closely as the cells get smaller.",
        "The output minus the target. It is near zero at each cell's lowest corner, and fades as "
        "the cells get smaller.",
    ]
    summary = (
        "A smooth target on the unit square, a Transformer's mosaic of constant cells, and their "
        "difference, which fades as the cells get smaller."
    )
    return explore(
        draw,
        panels=3,
        size=(2.45, 3),
        alt=alt,
        summary=summary,
        M=Slider("cells a side, M", CELLS, 4),
        stills=[{"M": M} for M in (3, 6, 12)],
    )


def price_of_gaps() -> Picture:
    nets = [network(SLICE_CELLS, float(eta)) for eta in SHARES]
    errors = [measure_error(smooth_target, net, net.grid) for net in nets]
    shares = [float(eta) for eta in SHARES]

    def draw(left: Axes, right: Axes, eta: Fraction) -> str:
        X, output = slice_through(eta)
        for end in np.arange(1, SLICE_CELLS + 1) / SLICE_CELLS:
            left.axvspan(end - float(eta) / SLICE_CELLS, end, color=GAP, lw=0)
        left.plot(X[:, 0, 0], output, color=NETWORK, lw=1, label="network")
        left.plot(X[:, 0, 0], smooth_target(X)[:, 0, 0], "--", color=TARGET, label="target")
        left.set(xlim=(0, 1), ylim=(-0.4, 1.1), xlabel="$x_1$")
        left.set_title(f"The first output along $x_2 = {SLICE_HEIGHT}$")
        left.legend(loc="lower left", ncols=2)

        right.axvline(float(eta), ymin=0.28, color=GREY, lw=1)
        right.loglog(shares, [e.total for e in errors], "o-", color=NETWORK, label="in all")
        right.loglog(shares, [e.cells for e in errors], "s:", color=GREY, label="on the cells")
        right.loglog(shares, [e.gaps for e in errors], "^--", color=BOUND, label="on the gaps")
        right.set(xlim=(0.4, 1.5e-4), xlabel="gap's share, η", title="Estimated $L^2$ error")
        right.set_yticks([0.02, 0.05, 0.1, 0.2, 0.5], ["0.02", "0.05", "0.1", "0.2", "0.5"])
        right.yaxis.set_minor_formatter(NullFormatter())
        right.legend(loc="lower left")
        error, blocks = errors[SHARES.index(eta)], network(SLICE_CELLS, float(eta)).blocks
        return (
            f"{blocks} blocks. Error on the cells {error.cells:.2f}, on the gaps {error.gaps:.2f}."
        )

    alt = [
        "Along a line through the square, the network's flat steps follow the target. Between "
        "them it shoots up to K, however narrow the gaps.",
        "The error against the gap's share. As the gaps narrow, their part of the error falls "
        "below that of the cells.",
    ]
    summary = (
        "Between its flat steps the network shoots up to K. As the gaps narrow, the spikes keep "
        "their height, but their part of the error falls below that of the cells."
    )
    return explore(
        draw, panels=2, alt=alt, summary=summary, eta=Slider("gap's share, η", SHARES, SHARES[1])
    )


def _draw_rate(axes: Axes, d0: int, alpha: float) -> str:
    ours, printed = error_curve(d0, alpha), error_curve(d0, alpha, printed=True)
    curves = [
        (ours.bounds, "-", BOUND, "our bound"),
        (printed.errors, "^--", PRINTED, "printed $δ^*$"),
        (ours.errors, "o-", NETWORK, "our $δ^*$"),
        (ours.on_cells, "s:", GREY, "cells only"),
    ]
    for values, look, colour, name in curves:
        axes.loglog(ours.blocks, values, look, color=colour, label=name, ms=4)
    axes.set(xlim=(100, 1.2e5), ylim=(0.002, 2.5), xlabel="blocks, $D$", ylabel="$L^2$ error")
    axes.set_title("Smooth target, α = 1" if alpha == 1 else "Rough target, α = ½")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(loc="lower left", ncols=2, columnspacing=1)
    in_gaps = np.mean(1 - np.divide(ours.on_cells, ours.errors) ** 2)
    return (
        f"against the exponent {-alpha / d0:.3f}, the dots' slope is "
        f"{ours.slope(ours.errors):.3f} and the squares' {ours.slope(ours.on_cells):.3f}, "
        f"with {in_gaps:.0%} of the squared error in the gaps"
    )


def rates() -> Picture:
    def draw(left: Axes, right: Axes, d0: int) -> str:
        smooth, rough = _draw_rate(left, d0, 1), _draw_rate(right, d0, 0.5)
        return f"Smooth: {smooth}. Rough: {rough}."

    alt = [
        "Error against blocks for the smooth target, on logarithmic axes. The measured error "
        "falls parallel to the proved bound. With the printed order of gap, it falls much more "
        "slowly.",
        "Error against blocks for the rough target. The curves keep their pattern, and each falls "
        "about half as steeply.",
    ]
    summary = (
        "On logarithmic axes, the measured error falls along a line parallel to the proved bound. "
        "With the printed order of gap, it falls much more slowly."
    )
    return explore(
        draw, panels=2, alt=alt, summary=summary, d0=Slider("entries in an input, d₀", SIZES)
    )
