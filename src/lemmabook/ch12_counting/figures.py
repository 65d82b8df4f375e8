"""Chapter 12's pictures. Every value shown as a network's is the output of real layers."""

from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from lemmabook.ch12_counting.bumps import bump_height, bumps, centres
from lemmabook.ch12_counting.counting import Architecture, pseudo_dimension_bound, vc_bound
from lemmabook.ch12_counting.digit_reader import digit_network, reader_points
from lemmabook.ch12_counting.shattering import NINE_CELLS, outputs_on_nine_centres, table_network
from lemmabook.pages.explorer import Picture, Slider, Toggle, explore
from lemmabook.pages.pixels import pixel_centres
from lemmabook.pages.style import BLUE, BOUND, DIVERGING, GREY, INK, NETWORK, VERMILION
from lemmaformer.approximation.assembly import radix_encoder
from lemmaformer.approximation.grid import Grid
from lemmaformer.network.forward import run, trace
from lemmaformer.network.numbers import RATIONALS, Array

HEIGHT = bump_height(3, alpha=1)
START = np.array([1, -1, -1, -1, 1, 1, 1, -1, 1])
FLIPPABLE = {"A": 2, "B": 4, "C": 7, "D": 3}  # letter: index of the centre
DIGIT_SIGNS = np.array([[1, -1, 1, 1], [-1, -1, 1, -1], [1, 1, -1, -1], [-1, 1, -1, 1]])
PIXELS = 72


def bumps_and_network(signs: Array) -> tuple[Array, Array, Array]:
    """The bump function and its network on a grid of pixels, and the network at the centres."""
    x = pixel_centres(PIXELS)
    grid = Grid(NINE_CELLS.d, NINE_CELLS.L, NINE_CELLS.M, eta=Fraction(1, 12))
    net = table_network(radix_encoder(grid), HEIGHT * signs)
    at_centres = net(centres(2, 3)[:, None, :])[:, 0, 0]
    return bumps(x, signs, 3, HEIGHT), net(x[..., None, :])[..., 0, 0], at_centres


def flip_signs() -> Picture:
    def draw(left: Axes, right: Axes, **flipped: bool) -> str:
        signs = START.copy()
        for letter, index in FLIPPABLE.items():
            signs[index] *= -1 if flipped[letter] else 1
        target, output, at_centres = bumps_and_network(signs)
        for axes, image, values, title in [
            (left, target, signs, "The bump function"),
            (right, output, at_centres, "The network's first output"),
        ]:
            limit = 1.6 * HEIGHT
            axes.imshow(
                image, DIVERGING, vmin=-limit, vmax=limit, origin="lower", extent=(0, 1) * 2
            )
            for (x1, x2), value in zip(centres(2, 3), values, strict=True):
                mark = "+" if value > 0 else "−"
                axes.text(x1, x2, mark, ha="center", va="center", size=17, color="white")
            for letter, index in FLIPPABLE.items():
                x1, x2 = centres(2, 3)[index]
                axes.text(x1 - 0.14, x2 + 0.07, letter, size=11, weight="bold")
            axes.set(title=title, xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1])
        return (
            f"The network has the sign asked for at {np.sum(at_centres * signs > 0)} of 9 centres. "
            "Red is positive and blue is negative."
        )

    alt = [
        "Nine pyramids on the unit square point up or down. Four of them, A to D, can be flipped.",
        "A network's output on the same nine cells. It is constant on each, with the sign of the "
        "pyramid there.",
    ]
    summary = (
        "Nine pyramids on the unit square point up or down, and beside them a network is positive "
        "or negative on the same nine cells."
    )
    switches = {letter: Toggle(f"flip {letter}") for letter in FLIPPABLE}
    return explore(draw, panels=2, alt=alt, summary=summary, size=None, stills=(), **switches)


def every_pattern() -> Picture:
    outputs, _ = outputs_on_nine_centres(Fraction(0))
    positive = (outputs > 0).astype(float)
    tiles = np.pad(
        positive.reshape(16, 32, 3, 3), [(0, 0)] * 2 + [(0, 1)] * 2, constant_values=np.nan
    )

    def draw(axes: Axes) -> str:
        sheet = tiles.transpose(0, 3, 1, 2).reshape(64, 128)
        axes.imshow(sheet, ListedColormap(["#BBD9EC", VERMILION]), interpolation="nearest")
        axes.set_axis_off()
        distinct = len(np.unique(positive, axis=0))
        return f"Each tile is one network's signs at the nine centres: {distinct} different tiles."

    return explore(draw, alt="All 512 patterns of signs on three by three points.", size=(5.2, 2.7))


def digit_states() -> list[Array]:
    """The sixteen entries, exactly, after E and after each layer."""
    net = digit_network(DIGIT_SIGNS)
    X = reader_points(4)[..., None, None] + net.positional
    return [state[..., 0, 0] for state in trace(net.layers, X, RATIONALS)]


def digit_reader() -> Picture:
    states, layers = digit_states(), digit_network(DIGIT_SIGNS).layers
    z = np.arange(-5 * 48, 5 * 48 + 1) / 48  # includes every kink

    def draw(left: Axes, right: Axes, applied: int) -> str:
        state = states[applied]
        decided = (np.abs(state) == 4) & (applied > 4)
        for (i, j), value in np.ndenumerate(state):
            places, colour = (4, GREY) if value > 4 else (3, INK)
            text = f"{float(value):.{places}f}"
            if decided[i, j]:
                text, colour = ("+4", VERMILION) if value > 0 else ("−4", BLUE)
            weight = "bold" if decided[i, j] else "normal"
            left.text(j, i, text, ha="center", va="center", color=colour, size=11, weight=weight)
        wanted = ["".join("+" if s > 0 else "−" for s in row) for row in DIGIT_SIGNS]
        left.set_yticks(range(4), wanted)
        left.set(xlim=(-0.5, 3.5), ylim=(3.5, -0.5), xticks=range(4), title="The sixteen entries")
        left.set(xlabel="column $j$", ylabel="signs wanted in the row")

        right.plot([-5, 5], [-5, 5], ":", color=GREY, lw=1)
        title = "No layer yet"
        if applied:
            right.plot(z, run([layers[applied - 1]], z[None, :])[0], color=NETWORK, lw=1.3)
            title = f"Layer {applied}: a {'loader' if applied <= 4 else 'reader'}"
        before = states[max(applied - 1, 0)]
        right.plot(before.astype(float).ravel(), state.astype(float).ravel(), "o", color=INK, ms=4)
        right.set(xlim=(-4.5, 5), ylim=(-4.6, 5.6), xlabel="entry", ylabel="comes out as")
        right.set_title(title)
        return f"Rows loaded: {np.sum(state[:, 0] <= 4)} of 4. Signs read: {decided.sum()} of 16."

    alt = [
        "Sixteen numbers in a table. Four layers write each row's signs into its digits, and four "
        "more shift the digits left until each number becomes plus or minus four.",
        "The graph of the latest layer, a loader or a reader, with a dot for what it does to each "
        "of the sixteen numbers.",
    ]
    summary = (
        "Sixteen numbers in a table. Four layers write each row's signs into its digits, and four "
        "more shift the digits left until each number becomes plus or minus four."
    )
    return explore(
        draw,
        panels=2,
        alt=alt,
        summary=summary,
        applied=Slider("layers applied", range(9), start=4),
    )


def capacity_curves() -> tuple[Array, dict[str, list[float]]]:
    """Depths, and three bounds on the VC dimension at d = 1, L = 2 and W = 7."""
    depths = [2**n for n in range(1, 14)]
    shapes = [Architecture(d=1, L=2, D=D, W=7) for D in depths]
    return np.array(depths), {
        "simplified": [float(pseudo_dimension_bound(1, 2, D, 7)) for D in depths],
        "counted": [vc_bound(a.operations + 2, a.parameters) for a in shapes],
        "shattered": [(D // 2) ** 2 for D in depths],
    }


def capacity() -> Picture:
    depths, curves = capacity_curves()

    def draw(axes: Axes) -> str:
        axes.fill_between(depths, curves["shattered"], curves["counted"], color="#EEEEEE", lw=0)
        axes.loglog(depths, curves["simplified"], "--", color=BOUND, label="at most $C(DW)^4$")
        axes.loglog(depths, curves["counted"], color=BOUND, label="at most, from $t$ and $ω$")
        axes.loglog(
            depths, curves["shattered"], "o-", color=NETWORK, ms=3, label="at least $D^2/4$"
        )
        axes.text(130, 1e10, "the true value is in here", ha="center", color=GREY, rotation=14)
        axes.set(xlabel="blocks, $D$", ylabel="VC dimension", ylim=(0.3, 1e29))
        axes.legend(loc="upper left")
        low, high = curves["shattered"], curves["counted"]
        return (
            f"The last doubling of the depth, to {depths[-1]:,} blocks, multiplies the lower bound "
            f"by {low[-1] / low[-2]:.0f} and the solid upper one by {high[-1] / high[-2]:.0f}."
        )

    alt = (
        "On logarithmic axes, upper bounds of slope four lie far above a lower bound of slope two."
    )
    return explore(draw, alt=alt)
