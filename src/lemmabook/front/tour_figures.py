"""The tour's pictures."""

from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from lemmabook.front.tour import (
    FOLLOWED,
    GAIN,
    averaged_ids,
    hand_network,
    journey,
    refined_outputs,
)
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.pixels import pixel_centres
from lemmabook.pages.style import CELL, FAINT, GAP, GREY, INK, NETWORK, ORANGE, VERMILION
from lemmaformer.approximation.grid import RUNNING_EXAMPLE as GRID
from lemmaformer.approximation.grid import running_target
from lemmaformer.network.forward import run
from lemmaformer.network.numbers import FLOATS, RATIONALS

TOKEN_LOOKS = [("o", NETWORK, "token 1"), ("s", ORANGE, "token 2")]


def cells() -> Picture:
    def draw(axes: Axes) -> str:
        axes.add_patch(Rectangle((0, 0), 1, 1, color=GAP, lw=0))
        side = float(GRID.delta)
        for (G,), (Y,) in zip(GRID.points(), running_target(GRID.points(RATIONALS)), strict=True):
            axes.add_patch(Rectangle(G, side, side, color=CELL, lw=0))
            axes.plot(*G, "o", color=INK, clip_on=False)
            text = f"({Y[0]}, {Y[1]})".replace("-", "−")
            middle = G[0] + side / 2
            axes.text(middle, G[1] + 0.09, f"output\n{text}", ha="center", va="center")
        axes.plot(*FLOATS.array(FOLLOWED[0]), "*", color=NETWORK, ms=12)
        ticks, names = [0, 3 / 8, 1 / 2, 7 / 8, 1], ["0", "3/8", "1/2", "7/8", "1"]
        axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xlabel="$x_1$", ylabel="$x_2$")
        axes.set_xticks(ticks, names)
        axes.set_yticks(ticks, names)
        covered = (GRID.M * GRID.delta) ** GRID.L
        return f"The cells cover {covered} of the square, and the gaps the other {1 - covered}."

    alt = "Four square cells, separated by gaps. Each is labelled with the target at its corner."
    return explore(draw, alt=alt, size=(3.8, 3.6))


def staircase() -> Picture:
    x, layers = np.linspace(1, 3, 161), hand_network().layers[:4]
    followed = FLOATS.array(journey(FOLLOWED)[[1, 5], 0])

    def draw(axes: Axes) -> str:
        for end in (1.5, 2, 2.5, 3):
            axes.axvspan(end - float(GRID.gap), end, color=GAP, lw=0)
        axes.plot(x, run(layers, [x])[0], color=INK)
        for point, (marker, colour, name) in zip(followed.T, TOKEN_LOOKS, strict=True):
            axes.plot(*point, marker, color=colour, ms=8, label=name)
        ticks, names = [1, 1.5, 2, 2.5, 3], ["1", "3/2", "2", "5/2", "3"]
        axes.set(xlim=(1, 3), xlabel="token before", ylabel="after four layers")
        axes.set_xticks(ticks, names)
        axes.set_yticks(ticks, names)
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        (a, b), (c, d) = journey(FOLLOWED)[[1, 5], 0]
        return f"Our first token goes from {a} to {c}, and the second from {b} to {d}."

    alt = "A staircase with four flat steps, which climbs only in the gaps between them."
    return explore(draw, alt=alt, size=(4.6, 2.6))


def ids() -> Picture:
    names = [f"({a}, {b})" for ((a, b),) in GRID.points(RATIONALS) + GRID.positional(RATIONALS)]

    def draw(axes: Axes, gain: Fraction) -> str:
        found = FLOATS.array(averaged_ids(gain))[:, 0]
        values, counts = np.unique(found, return_counts=True)
        for value, count in zip(values, counts, strict=True):
            colour, dashes = (VERMILION, "--") if count > 1 else (FAINT, "-")
            axes.axvline(value, lw=1.2, color=colour, ls=dashes)
        for column, (marker, colour, name) in zip(found.T, TOKEN_LOOKS, strict=True):
            axes.plot(column, range(4), marker, color=colour, ms=8, label=name)
        axes.set(xlim=(0.8, 4.7), ylim=(3.5, -0.5), xlabel="token after attention")
        axes.set_yticks(range(4), names)
        axes.set_ylabel("sequence before attention")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        return f"The eight tokens take {len(values)} different values."

    alt = "Eight tokens share four values, until adding part of the mean moves them all apart."
    gains = Slider("share of the mean", [Fraction(n, 8) for n in range(9)])
    return explore(draw, alt=alt, size=(4.6, 3.0), gain=gains)


def bump() -> Picture:
    x, layer = np.arange(96, 233) / 64, hand_network().layers[6]
    all_ids = FLOATS.array(averaged_ids(GAIN)).ravel()

    def draw(axes: Axes) -> str:
        axes.plot(x, run([layer], [x])[0] - x, color=INK)
        moves = run([layer], [all_ids])[0] - all_ids
        axes.plot(all_ids, moves, "o", color=NETWORK, ms=7, label="the eight ids")
        axes.set(xlabel="token, $x$", ylabel="what the layer adds")
        axes.set_xticks([15 / 8, 5 / 2, 3, 7 / 2], ["15/8", "5/2", "3", "7/2"])
        axes.set_yticks([0, -21 / 8], ["0", "−21/8"])
        axes.legend(loc="lower right")
        before = averaged_ids(GAIN).ravel()
        after = run([layer], [before], RATIONALS)[0]
        moved = ", ".join(f"{p} to {q}" for p, q in zip(before, after, strict=True) if p != q)
        return f"The layer sends {moved}, and leaves {sum(before == after)} ids exactly in place."

    alt = "A flat line through seven ids, with one narrow pit that holds the eighth."
    return explore(draw, alt=alt, size=(4.6, 2.2))


def layer_by_layer() -> Picture:
    offsets = RATIONALS.array(np.random.default_rng(0).integers(0, 25, (5, 1, 1, 2))) / 64
    others = FLOATS.array(journey((GRID.points(RATIONALS) + offsets).reshape(-1, 1, 2)))
    followed = journey(FOLLOWED)[:, 0]
    stages = ["At the start", "After E", *["In the quantizer"] * 4, "After attention"]
    stages += [*["In the value map"] * 8, "At the end"]
    modules = [(1, 5, "quantize"), (5, 6, "attend"), (6, 15, "map ids to values")]

    def draw(axes: Axes, step: int) -> str:
        for start, end, name in modules:
            axes.axvspan(start, end, color=GAP if name == "attend" else CELL, lw=0)
            axes.text((start + end) / 2, 3.85, name, ha="center")
        shown = range(step + 1)
        axes.plot(shown, others[: step + 1].reshape(step + 1, -1), color=GREY, lw=0.5, alpha=0.6)
        axes.plot([step] * others[step].size, others[step].ravel(), ".", color=GREY)
        for path, (marker, colour, name) in zip(FLOATS.array(followed).T, TOKEN_LOOKS, strict=True):
            axes.plot(shown, path[: step + 1], marker=marker, color=colour, ms=3.5)
            axes.plot(step, path[step], marker, color=colour, ms=7, label=name)
        axes.set(xlim=(-0.4, 15.4), ylim=(-1.5, 3.75), xticks=range(0, 16, 5), xlabel="step")
        axes.set_ylabel("value of the token")
        axes.legend(loc="lower left")
        return f"{stages[step]}: our sequence is ({followed[step, 0]}, {followed[step, 1]})."

    alt = (
        "Forty tokens merge into four lines, split into eight, and drop one by one to their values."
    )
    return explore(draw, alt=alt, step=Slider("step", range(len(stages)), start=15))


def refinement() -> Picture:
    X = pixel_centres(96)[:, :, None, :]

    def draw(left: Axes, right: Axes, M: int) -> str:
        net, outputs = refined_outputs(M, X)
        for axes, Y, name in [(left, running_target(X), "target"), (right, outputs, "network")]:
            image = axes.imshow(Y[..., 0, 0], origin="lower", extent=(0, 1, 0, 1), vmin=0, vmax=1)
            axes.set(xlabel="$x_1$", ylabel="$x_2$", title=f"First output of the {name}")
            axes.figure.colorbar(image, shrink=0.8)
        return f"{net.blocks} blocks, none with more than {net.width} neurons."

    alt = [
        "The target: a smooth slope that rises from the lower left of the unit square to the "
        "upper right.",
        "The network: a mosaic of constant cells, with thin gaps between them, that approaches "
        "the slope as cells are added.",
    ]
    summary = "The target is a smooth slope, and the network a mosaic that approaches it."
    return explore(
        draw, panels=2, alt=alt, summary=summary, M=Slider("cells per axis, M", [2, 3, 4, 6, 8], 4)
    )
