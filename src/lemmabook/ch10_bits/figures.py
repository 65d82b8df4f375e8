"""Chapter 10's pictures of precision: bits for each head, rounding errors and growing balls."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from lemmabook.ch07_context.separation import corrected_constants, printed_constants
from lemmabook.ch09_approximation.certification import TOLERANCE_BITS, Trial, cell_centres
from lemmabook.ch09_approximation.precision import WORKING_BITS, bits_to_resolve, separation_ceiling
from lemmabook.ch10_bits.radix_claims import radix_separation
from lemmabook.ch10_bits.rounding import FORMATS, HEADS, measured_separation, rounding_error
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import BOUND, GREY, INK, NETWORK, PRINTED, REPAIRED
from lemmaformer.approximation.assembly import Encoder, boltzmann_encoder
from lemmaformer.approximation.grid import RUNNING_EXAMPLE, Grid, running_target
from lemmaformer.network.balls import Balls
from lemmaformer.network.centred_balls import as_ball
from lemmaformer.network.forward import trace
from lemmaformer.network.numbers import RATIONALS

SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
MOST_CELLS_TO_TUNE = 14_000
STYLES: dict[str, dict[str, Any]] = {
    "printed γ": {"color": PRINTED, "ls": "--"},
    "printed scale": {"color": BOUND, "marker": "^"},
    "tuned scale": {"color": NETWORK, "marker": "o"},
    "mixed radix": {"color": REPAIRED, "marker": "s"},
}
LINES: dict[str, dict[str, Any]] = {"float32": {"ls": "--", "mfc": "white"}, "float64": {}}
SWEEPS = {
    "M": tuple(Grid(1, 2, M) for M in (3, 10, 30, 100, 300)),
    "L": tuple(Grid(1, L, 3) for L in range(2, 11)),
}
TOO_LARGE = 1 / 50  # a hundredth of the range of the outputs
# The first separates the ids, but leaves even centred balls too few bits for a certificate.
THOUSANDS_OF_BITS = (19.85, 20, 60, 100, 140, 160)


@cache
def bits_by_head(L: int) -> dict[str, list[float]]:
    """log2(1/separation) at d = 1, for the first few of SIZES or for all."""
    grids = [Grid(1, L, M) for M in SIZES]
    with Balls(WORKING_BITS):
        printed = [printed_constants(grid) for grid in grids]
    small = [grid for grid in grids if grid.M**L <= MOST_CELLS_TO_TUNE]
    separations = {
        "printed γ": [c.gamma for c in printed],
        "printed scale": [
            separation_ceiling(grid, c.scale, c.gain)
            for grid, c in zip(grids, printed, strict=True)
        ],
        "tuned scale": [measured_separation(boltzmann_encoder(grid)) for grid in small],
        "mixed radix": [radix_separation(grid) for grid in grids],
    }
    return {name: list(map(bits_to_resolve, values)) for name, values in separations.items()}


def _sizes_on_x(axes: Axes, ticks: list[int]) -> None:
    axes.set_xscale("log")
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.xaxis.set_minor_locator(NullLocator())


def bits_needed() -> Picture:
    def draw(left: Axes, right: Axes, L: int) -> str:
        curves = bits_by_head(L)
        for name, bits in curves.items():
            left.plot(SIZES[: len(bits)], bits, label=name, ms=3.5, **STYLES[name])
        for name in ("tuned scale", "mixed radix"):
            right.plot(SIZES[: len(curves[name])], curves[name], label=name, ms=4, **STYLES[name])
        for name, significand in [("float32", 24), ("float64", 53)]:
            right.axhline(significand, color=GREY, ls=":", lw=1.2)
            right.text(64, significand + 0.7, name, color=GREY, ha="right")
        left.set(yscale="log", ylim=(0.1, 1e48), title="Bits to tell the ids apart")
        left.set_yticks(10.0 ** np.arange(0, 41, 10))
        right.set(ylim=(0, 58), title="The lowest two curves, enlarged")
        for axes in (left, right):
            _sizes_on_x(axes, [2, 4, 8, 16, 32, 64])
            axes.set(xlabel="cells along each axis, $M$", ylabel=r"$\log_2(1/s)$")
        left.legend(loc="upper left")
        return (
            f"At M = 2 the printed scale needs at least {int(curves['printed scale'][0]):,} bits, "
            f"and the mixed radix {curves['mixed radix'][0]:.0f}."
        )

    alt = [
        "The bits that the paper's head needs grow as a high power of M, from hundreds of "
        "thousands upwards. The tuned head and the mixed radix lie flat along the bottom.",
        "The tuned head and the mixed radix, enlarged. They need a few dozen bits at most, and "
        "are drawn beside the lines for float32 and float64.",
    ]
    summary = (
        "The bits that the paper's head needs grow as a high power of M, from hundreds of "
        "thousands upwards. Two other heads need a few dozen, near the lines for float32 and 64."
    )
    return explore(draw, panels=2, alt=alt, summary=summary, L=Slider("tokens, L", range(2, 6)))


@cache
def rounding_curve(head: str, number_format: str, sweep: str) -> list[float]:
    """The error on each grid of a sweep, up to and including the first that is too large."""
    errors = []
    for grid in SWEEPS[sweep]:
        errors.append(rounding_error(_encoder(head, grid), FORMATS[number_format]))
        if errors[-1] > TOO_LARGE:
            break
    return errors


@cache
def _encoder(head: str, grid: Grid) -> Encoder:
    return HEADS[head](grid)


def limit_in_words(head: str, number_format: str, sweep: str) -> str:
    errors = rounding_curve(head, number_format, sweep)
    sizes = [getattr(grid, sweep) for grid in SWEEPS[sweep][: len(errors)]]
    if errors[-1] <= TOO_LARGE:
        return f"still works at {sizes[-1]}"
    return f"works at {sizes[-2]}, fails at {sizes[-1]}" if sizes[:-1] else f"fails at {sizes[0]}"


def rounding_errors() -> Picture:
    def draw(left: Axes, right: Axes) -> str:
        for axes, (sweep, grids) in zip((left, right), SWEEPS.items(), strict=True):
            sizes = [getattr(grid, sweep) for grid in grids]
            for head in ("tuned scale", "mixed radix"):
                for name, line in LINES.items():
                    errors = rounding_curve(head, name, sweep)
                    label = f"{head}, {name}"
                    axes.plot(sizes[: len(errors)], errors, label=label, **STYLES[head], **line)
            axes.axhline(TOO_LARGE, color=GREY, ls=":", lw=1.2)
            axes.set(yscale="log", ylim=(1e-14, 10), ylabel="largest error found")
        _sizes_on_x(left, [grid.M for grid in SWEEPS["M"]])
        left.set(xlabel="cells along each axis, $M$", title="Two tokens, finer grids")
        right.set(xlabel="tokens, $L$", title="$M = 3$, longer sequences")
        right.legend(loc="lower right", fontsize=8)
        single, double = (limit_in_words("mixed radix", name, "L") for name in LINES)
        return f"As L grows, the mixed radix in float32 {single}. In float64 it {double}."

    alt = [
        "Rounding error against the cells along each axis. In float32 both heads fail at 10 "
        "cells. In float64 both still work at 300.",
        "Rounding error against the sequence length. In float32 both heads fail at three tokens. "
        "In float64 the mixed radix lasts longer than the tuned head.",
    ]
    summary = (
        "Rounding error rises steadily with the grid and with the sequence length. In float32 it "
        "is too large almost at once. In float64 the mixed radix lasts longer than the tuned "
        "head."
    )
    return explore(draw, panels=2, alt=alt, summary=summary)


@cache
def sure_bits(centred: bool, bits: int) -> list[float]:
    """−log2 of the largest radius: for the ids, then after each layer of the value map."""
    grid = RUNNING_EXAMPLE
    trial = Trial(grid, corrected_constants, centred)
    with trial.balls(bits) as balls:
        net = trial.network(running_target(grid.points(RATIONALS)), balls)
        if net is None:
            raise ValueError(f"{bits} bits do not separate the ids")
        states = list(trace(net.layers, cell_centres(grid) + grid.positional(RATIONALS), balls))
        radii = [max(as_ball(x).rad() for x in state.flat) for state in states]
    return [bits_to_resolve(radius) for radius in radii[grid.L * grid.M + 1 :]]


def growing_balls() -> Picture:
    kinds = [(False, "plain", "o-", NETWORK), (True, "centred", "s--", REPAIRED)]

    def draw(left: Axes, right: Axes, thousands: float) -> str:
        left_over = []
        for centred, name, style, colour in kinds:
            sure = sure_bits(centred, round(1000 * thousands))
            left.plot(np.maximum(sure, 0) / 1000, style, color=colour, label=name)
            left_over.append(max(0, int(sure[-1])))
            bar = right.bar(f"{name} balls", left_over[-1], 0.5, color=colour)
            verdict = "enough" if left_over[-1] >= TOLERANCE_BITS else "too few"
            right.bar_label(bar, [verdict], padding=2)
        left.axhline(0, color=INK, lw=0.8)
        left.set_xticks(range(10), ["ids", *map(str, range(1, 9)), "clip"])
        left.set(ylim=(-6, 190), xlabel="layer of the value map", title="Sure bits, in thousands")
        left.legend(loc="upper right", ncols=2)

        right.axhline(TOLERANCE_BITS, color=INK, ls=":", lw=1.2, label="a certificate")
        right.set_yscale("symlog", linthresh=TOLERANCE_BITS, linscale=2)
        right.set_yticks([0, 100, 1000, 10**4, 10**5], ["0", "100", "1,000", "10,000", "100,000"])
        right.minorticks_off()
        right.set(ylim=(0, 5e5), title="Sure bits in the output")
        right.legend(loc="upper left")
        return (
            f"Sure bits in the output: {left_over[0]:,} with plain balls and {left_over[1]:,} with "
            f"centred ones. A certificate needs {TOLERANCE_BITS}."
        )

    losses = (
        "Plain balls lose twenty thousand bits in each layer of the value map. Centred balls lose "
        "that many once, and then stay level."
    )
    outcome = (
        "Two bars for the sure bits in the output, and a line for those that a certificate needs. "
        "Centred balls pass it from 20 thousand bits on, and plain balls only at 160 thousand."
    )
    precision = Slider("thousands of bits", THOUSANDS_OF_BITS, start=100)
    return explore(draw, panels=2, alt=[losses, outcome], summary=losses, thousands=precision)
