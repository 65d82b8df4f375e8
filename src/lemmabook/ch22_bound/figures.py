"""Pictures for chapter 22."""

import math

import numpy as np
import torch
from matplotlib.axes import Axes
from numpy.typing import NDArray

from lemmabook.ch22_bound.lookup_task import Certificate
from lemmabook.ch22_bound.weight_sensitivity import amplifier, random_network, weight_slope
from lemmabook.pages import style
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmaformer.auditing.covering_bound import PreLNShape, gap_bound, log_sensitivity

SAMPLE_SIZES = [round(10 ** (k / 4)) for k in range(12, 45)]


def example(D: int) -> PreLNShape:
    return PreLNShape.standard(d=32, D=D, H=2, W=64)


def samples_needed(shape: PreLNShape, B: int, gap: float) -> int:
    """The least n for which the bound on the gap, which falls with n, is at most `gap`."""
    low, high = 1, 2**62
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if gap_bound(shape, B, middle) <= gap else (middle + 1, high)
    return low


def bound_against_samples() -> Picture:
    reference = [gap_bound(example(1), 1, n) for n in SAMPLE_SIZES]

    def draw(axes: Axes, D: int, B: int) -> str:
        gaps = [gap_bound(example(D), B, n) for n in SAMPLE_SIZES]
        axes.axhspan(1, 1e3, color=style.FAINT, alpha=0.6, linewidth=0)
        axes.text(7e10, 500, "vacuous: a gap above 1", ha="right", va="top")
        axes.loglog(SAMPLE_SIZES, gaps, color=style.BOUND, lw=2.5, label=f"D = {D}, B = {B}")
        axes.loglog(SAMPLE_SIZES, reference, ":", color=style.INK, label="D = 1, B = 1")
        axes.set(xlabel="samples n", ylabel="bound on the gap", xlim=(1e3, 1e11), ylim=(1e-3, 1e3))
        axes.set_xticks([1e3, 1e5, 1e7, 1e9, 1e11], ["1,000", "100,000", "10⁷", "10⁹", "10¹¹"])
        axes.minorticks_off()
        axes.legend(loc="lower left")
        millions = samples_needed(example(D), B, 0.5) / 1e6
        return (
            f"{example(D).omega:,} parameters. A gap of 0.5 needs {millions:,.1f} million samples."
        )

    return explore(
        draw,
        alt="The bound on the gap falls like one over the root of the sample size. Doubling the "
        "depth nearly doubles it, while a hundredfold weight norm raises it by less than that.",
        D=Slider("blocks D", (1, 2, 4, 8, 16), start=4),
        B=Slider("weight norm B", (1, 10, 100)),
    )


def slopes_by_depth(depths: range) -> dict[str, NDArray[np.float64]]:
    """Base-10 logarithms of Λ and of two measured slopes, for d = 2 and B = 1."""
    X = torch.randn(2, 4, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    bound = [log_sensitivity(PreLNShape.of(amplifier(D)), 1) / math.log(10) for D in depths]
    worst = [weight_slope(amplifier(D), 0 * X) for D in depths]
    random = [[weight_slope(random_network(2, D, 1, 2, 1, k), X) for k in range(5)] for D in depths]
    return {"bound": np.array(bound), "amplifier": np.log10(worst), "random": np.log10(random)}


def sensitivity_against_depth() -> Picture:
    depths = range(1, 9)
    logs = slopes_by_depth(depths)

    def draw(axes: Axes) -> str:
        axes.plot(depths, logs["bound"], "s--", color=style.BOUND, label="the bound Λ")
        axes.plot(depths, logs["amplifier"], "o-", color=style.NETWORK, label="the amplifier")
        dots = axes.plot(depths, logs["random"], "x", color=style.GREY)
        dots[0].set_label("random weights and input")
        axes.set(xlabel="blocks D", ylabel="log₁₀ of the slope in the weights")
        axes.legend(loc="upper left")
        bound, worst = (logs[name][-1] - logs[name][-2] for name in ("bound", "amplifier"))
        return f"Powers of ten per block: {bound:.1f} for Λ, and {worst:.1f} for the amplifier."

    return explore(
        draw,
        alt="On a logarithmic scale both the bound and the amplifier's slope rise in straight "
        "lines with depth, nearly together. Random networks stay near the bottom.",
    )


def scalings() -> Picture:
    n, depths, powers = 10**9, (1, 2, 4, 8, 16, 24, 32), range(7)

    def draw(left: Axes, right: Axes) -> str:
        for B, line in ((100, "s-"), (1, "o--")):
            left.plot(depths, [gap_bound(example(D), B, n) for D in depths], line, label=f"B = {B}")
        for D, line in ((8, "s-"), (2, "o--")):
            gaps = [gap_bound(example(D), 10**k, n) for k in powers]
            right.plot(powers, gaps, line, label=f"D = {D}")
        left.set(xlabel="blocks D", title="Linear in depth")
        right.set(xlabel="weight norm B", title="Barely moved by the norm")
        right.set_xticks([0, 2, 4, 6], ["1", "100", "10⁴", "10⁶"])
        for axes in (left, right):
            axes.set(ylabel="bound on the gap", ylim=(0, 0.5))
            axes.legend(loc="upper left")
        base = gap_bound(example(8), 1, n)
        deeper, larger = gap_bound(example(16), 1, n), gap_bound(example(8), 10**6, n)
        return (
            f"At D = 8 and B = 1 the bound is {base:.3f}. Twice the depth makes it {deeper:.3f}, "
            f"and a million times the norm {larger:.3f}."
        )

    alt = [
        "With a billion samples, the bound on the gap is a straight line in depth, for weight "
        "norms of 1 and of 100.",
        "The bound on the gap rises only slightly as the weight norm goes from one to a million, "
        "at depths 2 and 8.",
    ]
    summary = (
        "With a billion samples the bound is a straight line in depth, and rises only slightly as "
        "the weight norm goes from one to a million."
    )
    return explore(draw, panels=2, alt=alt, summary=summary)


def certified_risk(certificate: Certificate, test_error: float) -> Picture:
    def draw(axes: Axes) -> str:
        fit, gap = certificate.empirical_risk, certificate.gap
        axes.barh(2, 0.5, 0.55, color=style.FAINT)
        axes.barh(1, fit, 0.55, color=style.INK, label="training loss")
        axes.barh(1, gap, 0.55, left=fit, color=style.BOUND, label="bound on the gap")
        axes.barh(0, test_error, 0.55, color=style.NETWORK)
        for place, value in enumerate((test_error, certificate.risk_bound, 0.5)):
            axes.text(value + 0.008, place, f"{value:.3f}", va="center")
        axes.set_yticks([0, 1, 2], ["test error", "the theorem", "guessing"])
        title = f"B = {certificate.B}, training loss {fit:.3f}, gap {gap:.3f}"
        axes.set(xlabel="error rate", xlim=(0, 0.58), title=title)
        axes.legend(loc="lower right")
        ceiling = math.ceil(10 * certificate.risk_bound) / 10  # further digits vary by machine
        larger = "bound on the gap" if gap > fit else "training loss"
        return (
            f"With {certificate.shape.omega} parameters, the theorem certifies an error rate below "
            f"{ceiling}. Most of its bar is the {larger}."
        )

    return explore(
        draw,
        size=(5.2, 2.3),
        alt="Three bars. The theorem's bound on the error rate is about half that of guessing, "
        "and the test error is far smaller still.",
    )
