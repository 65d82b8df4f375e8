"""Chapter 16's pictures of fitted tables. Every marker is measured on real networks."""

import numpy as np
from matplotlib.axes import Axes

from lemmabook.ch09_approximation.paper_network import plan_with_gaps
from lemmabook.ch14_three_errors.problems import Problem
from lemmabook.ch14_three_errors.rates import (
    BALANCED,
    PAPER,
    PROBLEMS,
    SIZES,
    Curve,
    predicted_risk,
    risk_by_depth,
    risk_by_samples,
)
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.pixels import pixel_centres
from lemmabook.pages.style import GREY, NETWORK, PRINTED, PURPLE, REPAIRED, SKY
from lemmaformer.approximation.regression import fit
from lemmaformer.network.numbers import Array

CELLS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)


def name(problem: Problem) -> str:
    return (
        f"{'smooth' if problem.alpha == 1 else 'rough'}, α = {problem.alpha:g}, d₀ = {problem.d0}"
    )


def error_bars(axes: Axes, x: Array, curve: Curve, marker: str, colour: str, label: str) -> None:
    bars = 2 * curve.standard_error
    axes.errorbar(x, curve.mean, bars, fmt=marker, color=colour, ms=4, capsize=3, label=label)


def u_curve() -> Picture:
    problem = PROBLEMS[0]
    depths = np.array([plan_with_gaps(d=1, L=problem.d0, K=1, M=M).blocks for M in CELLS])
    square = pixel_centres(96)

    def draw(left: Axes, right: Axes, n: int) -> str:
        curve = risk_by_depth(problem, n, CELLS)
        boxes, sample = np.transpose([predicted_risk(problem, n, M) for M in CELLS])
        left.loglog(depths, boxes, "--", color=SKY, label="the boxes' cost")
        left.loglog(depths, sample, ":", color=PURPLE, label="the sample's cost")
        left.loglog(depths, boxes + sample, color=GREY, lw=1, label="their sum")
        error_bars(left, depths, curve, "o", NETWORK, "measured")
        left.set(ylim=(2e-5, 0.5), xlabel="depth, $D$", ylabel="excess risk")
        left.legend(loc="upper center", ncols=2, columnspacing=1, handlelength=1.5, fontsize=8.5)

        best = int(curve.mean.argmin())
        output = fit(*problem.sample(n, seed=0), K=1, M=CELLS[best])(square)[..., 0]
        right.imshow(output, origin="lower", extent=(0, 1, 0, 1), vmin=-0.35, vmax=0.35)
        right.set(xlabel="$x_1$", ylabel="$x_2$", title="The network at the best depth")
        return f"The best of these depths is {depths[best]}, with M = {CELLS[best]}."

    alt = [
        "Excess risk against depth is U-shaped. More samples move its lowest point down and right.",
        "The fitted network at the best depth: a mosaic on the unit square, which gets finer with "
        "more samples.",
    ]
    summary = (
        "Excess risk against depth is U-shaped. More samples move its lowest point down and right."
    )
    return explore(
        draw,
        panels=2,
        alt=alt,
        summary=summary,
        n=Slider("samples, n", [2**k for k in range(6, 17, 2)], 1024),
    )


def slopes() -> Picture:
    sizes = np.array(SIZES)

    def draw(*panels: Axes) -> str:
        for axes, problem in zip(panels, PROBLEMS, strict=True):
            for schedule, marker, colour, guide, dashes, guide_colour in [
                (PAPER, "s", GREY, "printed", "--", PRINTED),
                (BALANCED, "o", NETWORK, "minimax", "-", REPAIRED),
            ]:
                curve, exponent = risk_by_samples(problem, schedule), schedule.exponent(problem)
                line = sizes**exponent * np.exp(np.mean(np.log(curve.mean / sizes**exponent)))
                label = f"{guide}, {exponent:.3f}".replace("-", "−")
                axes.loglog(sizes, line, dashes, color=guide_colour, lw=1.2, label=label)
                label = f"{schedule.name}, measured {curve.slope:.3f}".replace("-", "−")
                error_bars(axes, sizes, curve, marker, colour, label)
            axes.set(xlabel="samples, $n$", ylabel="excess risk", title=name(problem))
            axes.set_ylim(4e-5, 8e-3)
            axes.legend(loc="lower left", fontsize=8.5, framealpha=0)
        risks = (risk_by_samples(p, s).mean for p in PROBLEMS for s in (BALANCED, PAPER))
        falls = [f"{risk[0] / risk[-1]:.1f}" for risk in risks]
        return (
            f"With {SIZES[-1] // SIZES[0]:,} times the samples, the smooth problem's risk is "
            f"divided by {falls[0]} on the balanced schedule, and by {falls[1]} on paper H's. "
            f"For the rough problem it is {falls[2]} and {falls[3]}."
        )

    alt = [
        "Excess risk against samples for the smooth problem, on logarithmic axes. It follows the "
        "minimax slope of −1/2 on the balanced schedule, and stays near the shallower printed "
        "slope on paper H's.",
        "Excess risk against samples for the rough problem. It follows the minimax slope of −1/4 "
        "on the balanced schedule, and barely falls on paper H's.",
    ]
    summary = (
        "On logarithmic axes, measured risks follow the minimax slope on the balanced schedule "
        "and the shallower printed slope on paper H's schedule, for two problems."
    )
    return explore(draw, panels=2, alt=alt, summary=summary)
