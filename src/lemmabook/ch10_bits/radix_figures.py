"""Chapter 10's pictures of the ids and of the sealing. Every point is the output of real layers."""

from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes

from lemmabook.ch10_bits.radix_claims import radix_sums
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import INK, NETWORK, SKY, VERMILION
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.quantization import quantizer
from lemmaformer.network.forward import run
from lemmaformer.network.numbers import FLOATS

GRID = Grid(d=1, L=2, M=4)


def ids_in_base() -> Picture:
    first_digit = GRID.digits()[:, 0, 0]

    def draw(left: Axes, right: Axes, base: int) -> str:
        sums = radix_sums(GRID, base)
        for j, (axes, exact) in enumerate(zip((left, right), sums.T, strict=True), start=1):
            p = FLOATS.array((exact - exact.min()) * base)
            repeated = (exact[:, None] == sums.ravel()).sum(axis=1) > 1
            for digit in range(GRID.M):
                run = p[first_digit == digit]
                axes.fill_betweenx([-1.3, digit], run.min(), run.max(), color=SKY, alpha=0.2, lw=0)
            axes.plot(p[~repeated], first_digit[~repeated], "o", color=NETWORK, ms=4)
            axes.plot(p[repeated], first_digit[repeated], "X", color=VERMILION, ms=7)
            axes.plot(p, np.full_like(p, -1), "|", color=INK, ms=14, mew=0.9)
            axes.set_yticks(range(-1, GRID.M), ["all", *map(str, range(GRID.M))])
            axes.set(xlim=(-0.2, 7 if j == 1 else 4.7), ylim=(-1.4, 3.4))
            axes.set_xlabel(f"id − {exact.min()}, in units of $1/b$")
            axes.set(ylabel="first digit, $k_1$", title=f"The ids of token {j}")
        ordered = np.sort(sums, axis=None)
        gap = np.diff(ordered).min()
        return f"{len(set(ordered))} different ids among {sums.size}. The least gap is {gap}."

    alt = [
        "The sixteen ids of the first token, in four short runs of four that stand well apart. "
        "A cross marks one that coincides with another id.",
        "The sixteen ids of the second token, in four longer runs. In a small base the runs "
        "overlap and some ids coincide. From base seven on, the runs are apart.",
    ]
    summary = (
        "Sixteen ids for each of two tokens, in four runs of four. In a small base the runs "
        "overlap and some ids coincide. From base seven on, the runs are apart."
    )
    return explore(
        draw, panels=2, alt=alt, summary=summary, base=Slider("base, b", range(4, 10), start=8)
    )


def repeated_ramps() -> Picture:
    grid = Grid(d=1, L=1, M=3, eta=Fraction(1, 3))
    (ramps,), x = quantizer(grid), np.linspace(0, 1, 3 * 81 * 4 + 1)
    marks = (np.arange(24) + 0.5) / 24

    def draw(axes: Axes, passes: int) -> str:
        y, at_marks = (run(list(ramps) * passes, 1 + t[None])[0] - 1 for t in (x, marks))
        stray = np.abs(at_marks * grid.M - np.round(at_marks * grid.M)) > 1e-9
        width = grid.h * grid.eta**passes
        for end in np.arange(1, grid.M + 1) / grid.M:
            axes.axvspan(end - float(width), end, color=SKY, alpha=0.25, lw=0)
        axes.plot(x, y, color=NETWORK)
        axes.plot(marks[~stray], at_marks[~stray], "o", color=INK, ms=4)
        axes.plot(marks[stray], at_marks[stray], "X", color=VERMILION, ms=8)
        axes.set(xlabel="input", ylabel="output")
        return f"Each gap is {width} wide, and {stray.sum()} of the 24 inputs lie in one."

    alt = (
        "A staircase of three steps, with 24 inputs marked on it. With each pass the slopes "
        "between the steps get three times narrower, until no input lies on one."
    )
    return explore(draw, alt=alt, passes=Slider("passes", range(1, 5), start=1))
