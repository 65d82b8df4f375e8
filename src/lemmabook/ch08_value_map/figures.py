"""Chapter 8's pictures. Every path and curve is the output of real layers."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lemmabook.ch08_value_map import labelling
from lemmabook.ch08_value_map.rational_ids import rational_encoder, running_encoder
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import CELL, GAP, GREY, INK, NETWORK, PRINTED, REPAIRED
from lemmaformer.approximation.grid import RUNNING_EXAMPLE, running_target
from lemmaformer.approximation.value_map import clip_layer, columns, repair_b, trapezoid_layers
from lemmaformer.network.forward import run, trace
from lemmaformer.network.numbers import FLOATS, RATIONALS, Array
from lemmaformer.network.sequence import Layers

K = 1
TABLE = running_target(RUNNING_EXAMPLE.points(RATIONALS))
ANCHORS = running_encoder().anchors(TABLE)
LAYERS = Layers(repair_b(ANCHORS, K, RATIONALS))
IDS, VALUES = FLOATS.array(ANCHORS.ids[:, 0]), FLOATS.array(ANCHORS.values[:, 0])
SHIFTS = [Fraction(n, 4) for n in (-4, 0, 8, 9, 10, 13, 16)]


def paths(layers: Iterable[Any], ids: Array) -> Array:
    """Row n is where the ids, a column of fractions, are after n layers."""
    return FLOATS.array([state[0] for state in trace(Layers(layers), ids.T, RATIONALS)])


def parked_at(shift: Fraction) -> Array:
    """The paths of Repair B, if it parks each id at its value plus `shift`."""
    moves = ANCHORS.values + shift - ANCHORS.ids
    moving = trapezoid_layers(ANCHORS.p, ANCHORS.s, ANCHORS.w, moves, RATIONALS)
    return paths([moving, clip_layer(1, K, -shift, RATIONALS)], ANCHORS.ids)


def labelled_paths() -> tuple[Array, Array, Array, float]:
    """The paths through eqs. 38 and 39 as printed and with Repair A, their goals, and r."""
    ids = rational_encoder(RUNNING_EXAMPLE).ids
    c = labelling.paper_constants(RUNNING_EXAMPLE, labelling.entry_separation(ids), 1, RATIONALS)
    printed, repaired = (
        paths(build(ids, TABLE, K, c, RATIONALS), columns(ids))
        for build in (labelling.printed_value_map, labelling.repair_a)
    )
    return printed, repaired, FLOATS.array(columns(TABLE)[:, 0]), float(c.r)


def _draw_paths(axes: Axes, history: Array, goals: Array, shown: int, colour: str) -> None:
    last = len(history) - 1
    axes.plot(history[: shown + 1], color=colour, lw=1, alpha=0.75)
    axes.plot(np.full(len(goals), last), goals, "o", mfc="none", color=INK, ms=8)
    axes.plot(np.full(len(goals), shown), history[shown], "o", color=colour, ms=4, clip_on=False)
    axes.set(xlim=(0, 1.04 * last), xlabel="layers applied", ylabel="column")
    axes.set_xticks(range(0, last + 1, 1 if last < 10 else 2))


def _misses(history: Array, goals: Array) -> int:
    return int(np.sum(history[-1] != goals))


def journey() -> Picture:
    history, x = paths(LAYERS, ANCHORS.ids), np.arange(-80, 129) / 32

    def draw(left: Axes, right: Axes, layers: int) -> str:
        left.axhspan(-2.6, 0, color=CELL, lw=0)
        left.text(0.2, -2.4, "parking: no notch reaches here", fontsize=9)
        _draw_paths(left, history, VALUES, layers, NETWORK)
        left.set(ylim=(-2.6, 3.8), title="The eight columns")

        change = run(LAYERS[max(layers - 1, 0) : layers], x[None])[0] - x
        right.plot(x, change, color=INK, lw=1.3)
        before = history[max(layers - 1, 0)]
        right.plot(before, history[layers] - before, "o", color=NETWORK, ms=4)
        right.set(xlim=(-2.5, 4), ylim=(-4.9, 1.8), xlabel="column before the layer")
        right.set(title=f"What layer {layers} adds" if layers else "No layer yet", ylabel="change")
        if 0 < layers < len(LAYERS):
            moved = ANCHORS.ids[layers - 1, 0], ANCHORS.values[layers - 1, 0]
            return f"The id {moved[0]} has the value {moved[1]}, and parks at {moved[1] - K}."
        return f"{len(IDS) - _misses(history[: layers + 1], VALUES)} of 8 are at their values."

    alt = [
        "The paths of eight columns through the layers. They drop below zero one at a time, and "
        "the last layer lifts them all onto their values.",
        "What the latest layer adds to a column. Each of the first eight adds nothing, except in "
        "a narrow notch at one id.",
    ]
    summary = (
        "Eight columns drop below zero one at a time, each through a narrow notch in its own "
        "layer. The last layer lifts them all onto their values."
    )
    layers = Slider("layers applied", range(len(history)), start=3)
    return explore(draw, panels=2, alt=alt, summary=summary, layers=layers)


def between_ids() -> Picture:
    x = np.arange(24 * 64, 42 * 64) / 1024
    parked, output = run(LAYERS[:-1], x[None])[0], run(LAYERS, x[None])[0]
    s = float(ANCHORS.s)

    def draw(left: Axes, right: Axes) -> str:
        for axes, curve, goals in [(left, parked, VALUES - K), (right, output, VALUES)]:
            for z in IDS:
                axes.axvspan(z - s / 2, z + s / 2, color=GAP, lw=0)
                axes.axvspan(z - s / 4, z + s / 4, color=CELL, lw=0)
            axes.plot(x, curve, color=NETWORK)
            axes.plot(IDS, goals, "o", color=INK, ms=4)
            axes.set(xlim=(x[0], x[-1]), ylim=(-1.3, 2.8), xlabel="column $x$")
        left.set(title="Before the last layer", ylabel="comes out as")
        right.set_title("After it")
        right.axhline(K, color=GREY, ls=":", lw=1)
        right.axhline(-K, color=GREY, ls=":", lw=1)
        right.set_yticks([-K, 0, K], ["$-K$", "0", "$K$"])
        ends = ", ".join(map(str, run(LAYERS, ANCHORS.ids[:4].T, RATIONALS)[0]))
        return (
            f"Here s = {ANCHORS.s}, and the four ids come out as {ends}. The last layer lowers the "
            f"highest point of the curve from {parked.max():.1f} to {output.max():.1f}."
        )

    alt = [
        "The diagonal has a deep notch at each of the first four ids.",
        "After the last layer, the notches end at the ids' values, and everything else is cut off "
        "at K.",
    ]
    return explore(draw, panels=2, alt=alt)


def parking() -> Picture:
    def draw(axes: Axes, shift: Fraction) -> str:
        history = parked_at(shift)
        _draw_paths(axes, history, VALUES, len(history) - 1, NETWORK)
        moves = np.diff(history[:-1], axis=0) != 0
        layer, column = np.nonzero(moves & ~np.eye(len(IDS), dtype=bool))
        for n, start, end in zip(
            layer, history[layer, column], history[layer + 1, column], strict=True
        ):
            axes.plot([n, n + 1], [start, end], "X-", color=PRINTED, lw=2.5, ms=9, markevery=[0])
        axes.set_ylim(-1.5, 4.8)
        return f"{_misses(history, VALUES)} of 8 end wrong. A cross marks a move by a later layer."

    alt = "When columns are parked among the ids, some land on a later id and are moved again."
    return explore(draw, alt=alt, shift=Slider("park at the value plus", SHIFTS, Fraction(5, 2)))


def printed_journey() -> Picture:
    printed, repaired, goals, r = labelled_paths()

    def draw(left: Axes, right: Axes, layers: int) -> str:
        for axes, history, colour in [(left, printed, PRINTED), (right, repaired, REPAIRED)]:
            axes.axhspan(r, 7, color=GAP, lw=0)
            axes.text(0.3, 6.3, "above $r$: looks labelled", fontsize=9)
            _draw_paths(axes, history, goals, layers, colour)
            axes.plot(history[: layers + 1, 0], color=INK, lw=2)
            axes.set_ylim(-4.8, 7)
        left.set_title("As printed: park above")
        right.set_title("Repair A: park below")
        if layers == len(printed) - 1:
            counts = _misses(printed, goals), _misses(repaired, goals)
            return "Wrong columns: {} of 8 as printed, and {} of 8 with Repair A.".format(*counts)
        moved = (np.sum(h[layers] != h[layers - 1]) for h in (printed, repaired))
        return "Columns moved by this layer: {} as printed, and {} with Repair A.".format(*moved)

    alt = [
        "As printed, a column parked above r is moved again by the next subunit, and misses its "
        "value.",
        "Parked below, each column moves once and ends on its value.",
    ]
    layers = Slider("layers applied", [1, 2, 3, 4, 6, 8, 12, 16, 17], start=17)
    return explore(
        draw, panels=2, alt=alt, layers=layers, stills=[{"layers": n} for n in (2, 3, 4)]
    )
