"""Pictures for Chapter 20."""

from functools import cache

import numpy as np
import torch
from matplotlib.axes import Axes
from numpy.typing import NDArray

from lemmabook.ch17_rademacher.rademacher import Estimate, Kind, finite_complexity
from lemmabook.ch20_block.block_bounds import ffn_bound
from lemmabook.ch20_block.block_complexity import estimate_ffn, unit_tokens
from lemmabook.ch20_block.memorizing import inputs_at, memorizing_block, positions
from lemmabook.ch20_block.printed_stack import printed_ffn_bound
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import BOUND, CELL, FAINT, GREY, INK, NETWORK, PRINTED

Array = NDArray[np.float64]
DIMENSIONS = (2, 4, 8, 16, 32, 64)
SIGNS = (1, 1, -1, 1, -1, -1, 1, -1)


def value_sets(beta: float) -> tuple[Array, Array, Array]:
    """Outlines of the sets of pairs (f(x_1), f(x_2)): for F, for φ after F, and for φ before F."""
    angles = np.linspace(0, 2 * np.pi, 361)
    w, sample = np.stack([np.cos(angles), np.sin(angles)], axis=1), 0.8 * np.eye(2)

    def phi(t: Array) -> Array:
        return t / np.sqrt(t**2 + 1) + beta

    return w @ sample, phi(w @ sample), w @ phi(sample)


def tilted_box(outline: Array) -> Array:
    """The corners of the smallest box round the outline whose sides face the four sign patterns."""
    turn = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
    (left, low), (right, high) = (outline @ turn).min(axis=0), (outline @ turn).max(axis=0)
    return np.array([[left, low], [right, low], [right, high], [left, high], [left, low]]) @ turn


def two_sides() -> Picture:
    def draw(left: Axes, right: Axes, beta: float) -> str:
        plain, after, before = value_sets(beta)
        for axes, outline, title in [
            (left, after, r"Map last: $\varphi(w \cdot x)$"),
            (right, before, r"Map first: $w \cdot \varphi(x)$"),
        ]:
            axes.fill(*outline.T, facecolor=CELL, edgecolor=NETWORK, linewidth=1.8)
            axes.plot(*tilted_box(outline).T, color=NETWORK, linewidth=0.8)
            axes.plot(*plain.T, ":", color=GREY, label=r"without $\varphi$")
            axes.set(xlim=(-2.8, 2.8), ylim=(-2.8, 2.8), aspect="equal", title=title)
            axes.set(xlabel="value on $x_1$", ylabel="value on $x_2$")
            axes.legend(loc="upper left")
        R = [finite_complexity(outline, kind=2) for outline in (plain, after, before)]
        return f"Complexity: {R[0]:.2f} without φ, {R[1]:.2f} with φ last, {R[2]:.2f} with φ first."

    alt = [
        "With the map applied last, a disc of values is squeezed a little, and the shift moves it "
        "without changing its shape.",
        "With the map applied first, the shift stretches the disc of values into a long ellipse "
        "along the diagonal.",
    ]
    summary = "A shift applied last moves the set of values; applied first, it stretches the set."
    return explore(
        draw,
        panels=2,
        alt=alt,
        summary=summary,
        beta=Slider("shift β", [k / 5 for k in range(7)], start=0.6),
    )


@cache
def ffn_measurements(kind: Kind) -> list[Estimate]:
    return [estimate_ffn(unit_tokens(4, d, 1), kind=kind) for d in DIMENSIONS]


def ffn_against_dimension() -> Picture:
    def draw(left: Axes, right: Axes) -> str:
        panels: dict[Kind, Axes] = {1: left, 2: right}
        for kind, axes in panels.items():
            found = ffn_measurements(kind)
            bounds = [ffn_bound(kind=kind, n=4, L=1, d=d, B_1=1, B_2=1, B_Y=1) for d in DIMENSIONS]
            printed = printed_ffn_bound(n=4, L=1, B_1=1, B_2=1, B_Y=1)
            axes.plot(DIMENSIONS, bounds, color=BOUND, label="the theorem")
            axes.plot(DIMENSIONS, [printed] * len(bounds), "--", color=PRINTED, label="as printed")
            means, errors = [e.mean for e in found], [2 * e.standard_error for e in found]
            axes.errorbar(
                DIMENSIONS, means, errors, fmt="o", color=NETWORK, label="found by ascent"
            )
            axes.set(xscale="log", yscale="log", ylim=(0.2, 8), xlabel="token dimension $d$")
            axes.set(title=rf"$\mathfrak{{R}}_{kind}$ of a feed-forward layer")
            axes.set_xticks(DIMENSIONS, map(str, DIMENSIONS))
            axes.set_yticks([0.25, 0.5, 1, 2, 4, 8], ["0.25", "0.5", "1", "2", "4", "8"])
            axes.minorticks_off()
        left.legend(loc="upper left")
        flat, rising = (ffn_measurements(k)[-1].mean / ffn_measurements(k)[0].mean for k in panels)
        growth = DIMENSIONS[-1] // DIMENSIONS[0]
        return (
            f"With {growth} times the dimension, the first complexity is multiplied by about "
            f"{flat:.0f} and the second by about {rising:.0f}. "
            f"Compare √{growth} = {growth**0.5:.1f}."
        )

    alt = [
        "With one sign for each sample, the measured complexity is flat in d, below both the "
        "theorem and the printed bound.",
        "With one sign for each entry, the measured complexity grows with d, parallel to the "
        "theorem, and crosses the printed bound.",
    ]
    summary = "The first complexity is flat in d. The second grows, and crosses the printed bound."
    return explore(draw, panels=2, alt=alt, summary=summary)


@torch.no_grad()
def written_by_heads(heads: int, u: torch.Tensor) -> Array:
    """The first token's coordinate after attention, with only the first few heads switched on."""
    block = memorizing_block(SIGNS, B=0)
    block.WO[heads:] = 0
    return np.asarray(block(inputs_at(u))[:, 0, 0])


def memorizing_heads() -> Picture:
    u, sample = torch.linspace(0, 0.53, 600, dtype=torch.float64), positions(len(SIGNS))
    targets = 4 / 3 * np.array(SIGNS)

    def draw(axes: Axes, heads: int) -> str:
        axes.axhline(0, color=FAINT, linewidth=1)
        axes.plot(u, written_by_heads(heads, u), color=NETWORK, label="after attention")
        axes.plot(sample, targets, "o", color=INK, label="signs to fit, times 4/3")
        axes.set(xlabel="input $u$", ylabel="first entry of $Y$", ylim=(-2.4, 3))
        axes.legend(loc="upper left", ncols=2)
        fitted = np.isclose(written_by_heads(heads, sample), targets, atol=1e-3).sum()
        return f"{fitted} of {len(SIGNS)} samples fitted."

    return explore(
        draw,
        alt="Each attention head adds one step to a curve, which then meets one more target.",
        heads=Slider("heads switched on", range(len(SIGNS) + 1), start=3),
    )
