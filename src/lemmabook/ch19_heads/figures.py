"""Chapter 19's pictures."""

import math
from functools import cache
from itertools import count

import numpy as np
from matplotlib.axes import Axes

from lemmabook.ch17_rademacher.printed import printed_head_bound, printed_mhsa_bound
from lemmabook.ch17_rademacher.rademacher import KINDS, Estimate, Kind
from lemmabook.ch19_heads import head_complexity as heads
from lemmabook.ch19_heads.contraction_failures import (
    squared_growth_by_copying,
    squared_growth_by_norm,
)
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import GAP, GREY, NETWORK, PRINTED, REPAIRED, TARGET

CHOICES = heads.choice_sample(16)
RADII = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0]


def first_failing_head_size(B_W: float) -> int:
    """The least m at which ℜ₂ on one unit token exceeds the printed bound."""
    return next(
        m
        for m in count(1)
        if heads.orthonormal_head_complexity(kind=2, n=1, m=m, B_W=B_W)
        > printed_head_bound(n=1, L=1, m=m, B_W=B_W, B_X=1)
    )


def crossing() -> Picture:
    sizes = range(1, 161)

    def draw(axes: Axes, B_W: float) -> str:
        first = first_failing_head_size(B_W)
        ours = [heads.head_bound(kind=2, n=1, L=1, m=m, B_W=B_W, B_X=1) for m in sizes]
        printed = [printed_head_bound(n=1, L=1, m=m, B_W=B_W, B_X=1) for m in sizes]
        true = [heads.orthonormal_head_complexity(kind=2, n=1, m=m, B_W=B_W) for m in sizes]
        axes.axvspan(first, sizes[-1], color=GAP, alpha=0.5, lw=0)
        axes.plot(sizes, np.divide(ours, B_W), "-.", color=REPAIRED, label="this chapter's bound")
        axes.plot(sizes, np.divide(printed, B_W), "--", color=PRINTED, label="paper R's bound")
        axes.plot(sizes, np.divide(true, B_W), color=TARGET, label=r"true $\mathfrak{R}_2$")
        axes.set(xlabel="head size, $m$", ylabel="complexity / $B_W$", xlim=(0, 160), ylim=(0, 25))
        axes.legend(loc="lower right", ncols=2, columnspacing=1)
        return f"The printed bound fails from m = {first} on (shaded)."

    alt = (
        "The true complexity of a head rises like the square root of its size, and crosses the "
        "printed bound, which falls. The corrected bound stays above it."
    )
    B_W = Slider("weight norm", [0.1, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0], start=1.0)
    return explore(draw, alt=alt, B_W=B_W)


@cache
def measured(kind: Kind) -> list[Estimate]:
    return [heads.estimate_head(CHOICES, kind=kind, m=2, B_W=B_W, draws=16) for B_W in RADII]


def choosing_signs() -> Picture:
    n, _, L = CHOICES.shape
    B = np.geomspace(RADII[0], RADII[-1], 40)

    def draw(*panels: Axes) -> str:
        for axes, kind in zip(panels, KINDS, strict=True):
            ours = [heads.head_bound(kind=kind, n=n, L=L, m=2, B_W=b, B_X=1) / b for b in B]
            printed = [printed_head_bound(n=n, L=L, m=2, B_W=b, B_X=1) / b for b in B]
            means = np.divide([found.mean for found in measured(kind)], RADII)
            errors = np.divide([2 * found.standard_error for found in measured(kind)], RADII)
            axes.loglog(B, printed, "--", color=PRINTED, label="paper R's bound")
            axes.loglog(B, ours, "-.", color=REPAIRED, label="this chapter's bound")
            axes.errorbar(
                RADII, means, errors, fmt="o", ms=3, capsize=4, color=NETWORK, label="ascent"
            )
            axes.set(xlabel="weight norm, $B_W$", ylim=(0.15, 500))
            axes.set_title(rf"$\mathfrak{{R}}_{kind} \,/\, B_W$")
            axes.set_xticks(RADII, [f"{radius:g}" for radius in RADII])
            axes.minorticks_off()
            axes.legend(loc="upper left")
        first, *_, last = np.divide([found.mean for found in measured(1)], RADII)
        low, high = (heads.head_bound(kind=1, n=n, L=L, m=2, B_W=b, B_X=1) / b for b in B[[0, -1]])
        return (
            f"Across the first panel the dots rise by a factor of about {last / first:.0f}, and "
            f"this chapter's bound by a factor of {high / low:.0f}."
        )

    alt = [
        "With one sign for each sample, the measured complexity per unit of weight norm steps up "
        "once attention can choose between tokens, and then levels off. Both bounds keep rising.",
        "With one sign for each entry, the measured complexity is a little higher, and steps up "
        "in the same way. Both bounds stay above it.",
    ]
    summary = (
        "Under both definitions, the measured complexity per unit of weight norm steps up once "
        "attention can choose between tokens, and then levels off. The bounds keep rising."
    )
    return explore(draw, panels=2, alt=alt, summary=summary)


def many_heads() -> Picture:
    counts = range(1, 25)

    def draw(axes: Axes, d: int) -> str:
        true = [heads.one_token_mhsa_complexity(kind=2, d=d, H=H, B_W=1) for H in counts]
        printed = [printed_mhsa_bound(n=1, L=1, m=64, H=H, B_W=1, B_X=1) for H in counts]
        ours = [heads.mhsa_bound(kind=2, n=1, d=d, L=1, m=64, H=H, B_W=1, B_X=1) for H in counts]
        failing = sum(value > bound for value, bound in zip(true, printed, strict=True))
        axes.axvspan(0.5, failing + 0.5, color=GAP, alpha=0.5, lw=0)
        axes.plot(counts, ours, "-.", color=REPAIRED, label="this chapter's bound")
        axes.plot(counts, printed, "--", color=PRINTED, label="paper R's bound")
        axes.plot(counts, true, "o-", ms=3, color=TARGET, label=r"true $\mathfrak{R}_2$")
        axes.set(
            xlabel="number of heads, $H$", ylabel="complexity", xlim=(0.5, 24.5), ylim=(0, 290)
        )
        axes.legend(loc="upper left")
        if not failing:
            return "On this sample the printed bound holds for every H."
        return f"The printed bound fails for H ≤ {failing} (shaded)."

    alt = (
        "The true complexity grows like the square root of the number of heads, and the printed "
        "bound linearly. For wide tokens the true curve is higher until there are many heads."
    )
    d = Slider("token dimension, d", [32, 64, 128, 256, 512, 768, 1024], start=512)
    return explore(draw, alt=alt, d=d)


def no_factor_two() -> Picture:
    samples, dimensions = range(1, 31), [2**power for power in range(13)]
    by_norm = [math.sqrt(squared_growth_by_norm(n)) for n in samples]
    by_copying = [
        math.sqrt(max(squared_growth_by_copying(p, copies) for copies in (1, 2, 3, 5, 8, 12)))
        for p in dimensions
    ]

    def draw(left: Axes, right: Axes) -> str:
        left.plot(samples, by_norm, "o-", ms=3, color=TARGET)
        left.set(xlabel="samples, $n$", title=r"$\mathfrak{R}_1$: taking the length")
        right.semilogx(dimensions, by_copying, "o-", ms=3, color=TARGET)
        right.set(xlabel="dimension, $p$", title=r"$\mathfrak{R}_2$: copying each entry")
        for axes in (left, right):
            axes.axhline(1, color=GREY, ls=":", lw=1)
            axes.axhline(2, color=PRINTED, ls="--", label="paper R's factor")
            axes.set(ylabel="complexity after / before", ylim=(0.8, 3.5))
            axes.legend(loc="upper left")
        # A factor of exactly 2 must not pass by rounding.
        n, p = (np.argmax(np.array(growth) > 2 + 1e-9) for growth in (by_norm, by_copying))
        return (
            f"The first dots above 2 are at n = {samples[n]} and at p = {dimensions[p]}. "
            f"The last are at heights {by_norm[-1]:.2f} and {by_copying[-1]:.2f}."
        )

    alt = [
        "With one sign for each sample, taking the length multiplies the complexity by more than "
        "paper R's factor of two, from about ten samples on.",
        "With one sign for each entry, copying each entry multiplies the complexity by more than "
        "two, from a dimension of about sixteen on.",
    ]
    summary = "Under each definition, a 1-Lipschitz map multiplies the complexity by more than two."
    return explore(draw, panels=2, alt=alt, summary=summary)
