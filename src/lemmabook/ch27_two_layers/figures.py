"""Chapter 27's pictures: two attention patterns, the half circle, crowded summaries, training."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Arc

from lemmabook.ch27_two_layers import one_layer
from lemmabook.ch27_two_layers.examples import spreader
from lemmabook.ch27_two_layers.task import output, sequences
from lemmabook.ch27_two_layers.two_layers import (
    CHANNELS,
    follower,
    half_circle,
    induction_head,
    scales,
    spelt,
)
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import FAINT, GREY, INK, NETWORK, ORANGE, VERMILION
from lemmaformer.network.numbers import Array

BITS, EPS = (0, 1, 0, 0, 1, 1, 0, 1), 0.01
SHARES = (0, 0.1, 0.3, 1)
FLOW_SIZE = (4.8, 3.3)


def _flow(
    axes: Axes, patterns: list[Array], labels: Sequence[str], glow: Array, top: str, room: int
) -> None:
    """Tokens in two rows, joined by the first head, and the last token's second head above."""
    first, second = (pattern[0] for pattern in patterns)
    L = len(labels)
    ends = [((i + 1, 0), (j + 1, 1)) for i in range(L) for j in range(L)]
    ends += [((i + 1, 1), (L, 2)) for i in range(L)]
    weights = np.append(first, second[:, -1])
    colours = [(*to_rgb(NETWORK), min(1, weight**0.5)) for weight in weights]
    smooth = weights > 0.5  # smoothing the web of faint lines would make the page heavy
    axes.add_collection(
        LineCollection(ends, colors=colours, linewidths=0.3 + 3 * weights, antialiaseds=smooth)
    )
    for row, shades in enumerate(glow):
        for j, (label, shade) in enumerate(zip(labels, shades.clip(0, 1), strict=True), start=1):
            fill = 1 + shade * (np.array(to_rgb(ORANGE)) - 1)
            axes.plot(j, row, "o", ms=19, mfc=fill, mec=INK, mew=0.8 + 1.4 * shade)
            axes.text(j, row - 0.01, label, ha="center", va="center", fontsize=12)
    box = {"boxstyle": "round", "fc": "white", "ec": INK}
    axes.text(L, 2, top, ha="center", va="center", fontsize=12, bbox=box)
    axes.set(xlim=(0.4, room + 0.75), ylim=(-0.25, 2.25), xticks=range(1, L + 1), xlabel="place")
    axes.set_yticks([0.5, 1.5], ["first head", "second head"], rotation=90, va="center")
    axes.tick_params(length=0, labelsize=11)
    axes.spines[:].set_visible(False)
    axes.grid(False)


def both_patterns() -> Picture:
    L = len(BITS)

    def draw(axes: Axes, place: int, share: float) -> str:
        net = follower(L, *(share * scale for scale in scales(L, EPS)))
        X = sequences(place, BITS, CHANNELS)
        patterns, Y = net.attention(X), net(X)
        _flow(axes, patterns, [str(bit) for bit in BITS], Y[[0, 4]], f"{output(Y):.2f}", L)
        return (
            f"The answer is {BITS[place]}. The second head gives place {place + 1} "
            f"the weight {patterns[1][0, place, -1]:.3f}, and the output is {output(Y):.3f}."
        )

    alt = (
        "Eight bits in two rows, joined by lines as thick as the attention weights. At a high "
        "scale the first head moves the mark one place right, and the second reads only that place."
    )
    return explore(
        draw,
        alt=alt,
        size=FLOW_SIZE,
        place=Slider("place of the mark", range(1, L), start=4),
        share=Slider("scale", SHARES, start=0.1),
        stills=[{"share": 0.3}, {"share": 1, "place": 1}, {"share": 1, "place": L - 1}],
    )


def turned_query() -> Picture:
    L = len(BITS)
    points, step = half_circle(L), 180 / L

    def draw(axes: Axes, j: int) -> str:
        net = follower(L, 1, 0)
        query = net.layers[0].WQ[0] @ net.positional[:, j - 1]
        scores = query @ points
        second, best = np.argsort(scores)[-2:]
        axes.add_patch(Arc((0, 0), 2, 2, theta2=180, color=FAINT, lw=2))
        axes.add_patch(Arc((0, 0), 1, 1, angle=(L - j) * step, theta2=step, color=INK))
        axes.plot([0, points[0, j - 1]], [0, points[1, j - 1]], "--", color=GREY, lw=1)
        arrow = {"arrowstyle": "-|>", "color": NETWORK, "lw": 2, "shrinkA": 0, "shrinkB": 6}
        axes.annotate("", query, (0, 0), arrowprops=arrow)
        axes.plot(*points, "o", color=INK, mfc="white", ms=8)
        axes.plot(*points[:, best], "o", color=NETWORK, ms=11)
        for i, (x, y) in enumerate(1.16 * points.T, start=1):
            axes.text(x, y, f"$r_{i}$", ha="center", va="center", fontsize=14)
        axes.set(xlim=(-1.3, 1.3), ylim=(-0.12, 1.3), aspect="equal")
        axes.axis("off")
        return (
            f"Token {j} gives its best score to token {best + 1}, "
            f"by a margin of {scores[best] - scores[second]:.3f}."
        )

    alt = (
        "Eight points on a half circle. A token's query is its own point, turned one step to the "
        "left. It points at the previous token, and for the first token just past the end."
    )
    return explore(draw, alt=alt, size=(4.8, 2.7), j=Slider("token j", range(1, L + 1), start=4))


TEXT = "abracadabra"


def continuing() -> Picture:
    alphabet = sorted(set(TEXT))
    V = len(alphabet)

    def draw(axes: Axes, L: int) -> str:
        word = [alphabet.index(letter) for letter in TEXT[:L]]
        net, X = induction_head(L, V, *scales(L, EPS)), spelt(word, V)
        Y = net(X)
        glow, guess = Y[[word[-1], V + 2 + word[-1]]], Y[-V:, -1]
        sure = alphabet[guess.argmax()] if guess.max() > 1 - EPS else "?"
        _flow(axes, net.attention(X), TEXT[:L], glow, sure, len(TEXT))
        shares = [f"{a} {g:.2f}" for a, g in zip(alphabet, guess, strict=True) if g > EPS]
        return f"After “{TEXT[:L]}” the output is: {', '.join(shares)}."

    alt = (
        "The letters of abracadabra in two rows. The last letter glows wherever it occurs, the "
        "first head moves each glow one place right, and the second reads the letters found there."
    )
    return explore(
        draw,
        alt=alt,
        size=FLOW_SIZE,
        L=Slider("letters", range(4, 12), start=9),
        stills=[{"L": 5}, {"L": 8}],
    )


LENGTHS = (7, 9, 13, 17, 21, 25)


def crowded_summaries() -> Picture:
    nets = {L: spreader(L) for L in LENGTHS}
    clouds = {L: one_layer.summaries(net) for L, net in nets.items()}
    everything = np.concatenate(list(clouds.values()))
    low, high = everything.min(axis=0) - 0.04, everything.max(axis=0) + 0.04

    def draw(axes: Axes, L: int) -> str:
        points, B = clouds[L], float(one_layer.limits(nets[L]).B)
        N = one_layer.most_pieces(one_layer.free_bits(L), 2)
        pair = one_layer.box_mates(points, B, N)
        cuts = np.linspace(-B, B, N + 1)
        axes.vlines(cuts, -B, B, color=FAINT, lw=0.8, zorder=0)
        axes.hlines(cuts, -B, B, color=FAINT, lw=0.8, zorder=0)
        axes.plot(*points.T[::-1], ".", color=NETWORK, ms=14 / len(points) ** 0.22, mew=0)
        axes.plot(*points[pair].T[::-1], "o", color=VERMILION, mfc="none", ms=13, mew=1.8)
        axes.set(xlim=(low[1], high[1]), ylim=(low[0], high[0]))
        axes.set(xlabel="average value, $u$", ylabel="log of the mean weight, $z$")
        axes.grid(False)
        return (
            f"{len(points):,} strings and {N**2:,} boxes. "
            f"The two ringed summaries are {np.ptp(points[pair], axis=0).max():.2g} apart."
        )

    alt = (
        "One dot for the summary of each string of bits, on a grid of boxes. As the sequence "
        "lengthens the dots multiply within a bounded region, and a ringed pair all but coincide."
    )
    return explore(draw, alt=alt, L=Slider("length L", LENGTHS, start=13))


WINDOW = 40


LEARNT = 0.92


def learning(progress: Mapping[tuple[int, int], Array]) -> Picture:
    """`progress[L, layers]` has a row for each step of training, and a column for each seed."""

    def draw(axes: Axes, L: int) -> str:
        for layers, style, colour in [(1, "--", VERMILION), (2, "-", NETWORK)]:
            right = progress[L, layers]
            means = np.lib.stride_tricks.sliding_window_view(right, WINDOW, axis=0).mean(axis=-1)
            steps = np.arange(WINDOW, len(right) + 1)
            lines = axes.plot(steps[::8], means[::8], style, color=colour, lw=1.2)
            lines[0].set_label(["one layer", "two layers"][layers - 1])
        axes.set(xlim=(0, max(map(len, progress.values()))), ylim=(0.45, 1.02))
        axes.set(xlabel="steps of training", ylabel="share of right answers")
        axes.legend(loc="lower right", ncols=2)
        # The digits depend on the processor, so the caption only compares them.
        one, two = (np.median(progress[L, n][-WINDOW:].mean(axis=0)) for n in (1, 2))
        after = f"After {len(progress[L, 1]):,} steps, the median seed"
        if min(one, two) > LEARNT:
            return f"{after} of each kind gets more than {LEARNT:.0%} right."
        behind, ahead = ("one layer", "two layers") if one < two else ("two layers", "one layer")
        return f"{after} is not above {LEARNT:.0%} with {behind}, and does better with {ahead}."

    alt = (
        "The share of right answers during training, for five seeds of each kind. Both kinds learn "
        "length 4. At length 16 one layer stays low, while two layers wait and then climb."
    )
    return explore(draw, alt=alt, L=Slider("length L", sorted({L for L, _ in progress}), start=8))
