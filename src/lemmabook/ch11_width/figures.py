"""Chapter 11's pictures. Depths and widths are counted in networks that were built."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from lemmabook.ch11_width.widening import network_of_width, packed
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import BOUND, GAP, GREY, INK, NETWORK, PURPLE, REPAIRED, SKY, TARGET
from lemmaformer.approximation.assembly import deep_network, radix_encoder, wide_network
from lemmaformer.approximation.grid import Grid, running_target
from lemmaformer.approximation.value_map import repair_b
from lemmaformer.approximation.wide import interpolation_layer
from lemmaformer.network.forward import forward, run
from lemmaformer.network.numbers import Array
from lemmaformer.network.sequence import Layers

GRID = Grid(d=1, L=2, M=4)
WIDTHS = (4, 8, 12, 16, 24, 32, 64, 128)
MODULES = {"quantizer": SKY, "squeeze": PURPLE, "trapezoids": NETWORK, "clip": INK}


def neurons_by_module(width: int) -> list[list[int]]:
    """For each module, the size of each of its layers."""
    encoder = radix_encoder(GRID)
    trapezoids, clip = repair_b(encoder.anchors(running_target(GRID.points())), 1)
    modules = [encoder.ramps, encoder.squeeze, [trapezoids], [clip]]
    return [[len(layer.weights[1]) for layer in Layers(packed(part, width))] for part in modules]


def trade_off() -> Picture:
    encoder, table = radix_encoder(GRID), running_target(GRID.points())
    N, two = GRID.L * len(table), wide_network(encoder, table)
    nets = {W: network_of_width(encoder, table, 1, W) for W in range(4, 4 * N + 1)}
    widths, X = np.array(list(nets)), np.random.default_rng(11).random((500, 1, 2))
    deep = forward(deep_network(encoder, table, 1), X)

    def draw(left: Axes, right: Axes, W: int) -> str:
        left.plot(widths, 17 * N / widths + 4, "--", color=BOUND, label="$17N/W + 4$")
        depths = [net.blocks for net in nets.values()]
        left.step(widths, depths, where="post", color=NETWORK, label="merged layers")
        left.plot(two.width, two.blocks, "*", color=REPAIRED, ms=11, label="two blocks")
        left.plot(W, nets[W].blocks, "o", color=INK, ms=7)
        left.set(xscale="log", yscale="log", xlabel="width, $W$", ylabel="blocks, $D$")
        for axis, ticks in [(left.xaxis, 2 ** np.arange(2, 8)), (left.yaxis, 2 ** np.arange(1, 8))]:
            axis.set_ticks(ticks, list(map(str, ticks)))
            axis.set_minor_locator(NullLocator())
        left.set_title("The trade")
        left.legend(loc="upper right")

        done, modules = 0, neurons_by_module(W)
        for (name, colour), sizes in zip(MODULES.items(), modules, strict=True):
            right.bar(done + 1 + np.arange(len(sizes)), sizes, 0.85, color=colour, label=name)
            done += len(sizes)
        right.set(xlim=(0, 44), ylim=(0, 130), xlabel="block", ylabel="neurons")
        right.set_title("The network")
        right.legend(loc="upper right")

        same = (np.abs(forward(nets[W], X) - deep).max(axis=(1, 2)) < 1e-6).sum()
        return (
            f"{nets[W].blocks} blocks hold {sum(map(sum, modules))} neurons. On {same} of "
            f"{len(X)} random inputs, the output is that of the deep network."
        )

    alt = [
        "Depth falls in inverse proportion to width, from 43 blocks to 4.",
        "A bar chart of the layers turns from a long low strip into a few tall columns of the "
        "same total area.",
    ]
    return explore(draw, panels=2, alt=alt, W=Slider("width, W", WIDTHS, start=16))


def slices(grid: Grid, x1: Array) -> dict[str, Array]:
    """The first output along a line through the centres of the lowest row of cells."""
    encoder, table = radix_encoder(grid), running_target(grid.points())
    X = np.stack([x1, np.full_like(x1, float(grid.delta) / 2)], axis=-1)[:, None]
    outputs = {
        "target": running_target(X),
        "deep": forward(deep_network(encoder, table, 1), X),
        "two blocks": forward(wide_network(encoder, table), X),
    }
    return {name: output[:, 0, 0] for name, output in outputs.items()}


def joining_the_dots() -> Picture:
    x1 = np.linspace(0, 1, 4801)

    def draw(left: Axes, right: Axes, M: int) -> str:
        grid = Grid(1, 2, M)
        anchors = radix_encoder(grid).anchors(running_target(grid.points()))
        p, deep = 3.95 + 1.05 * x1[None], Layers(repair_b(anchors, 1))
        layer = interpolation_layer(anchors)
        left.plot(p[0], run(deep, p)[0], color=GREY, lw=0.7)
        left.plot(p[0], run(layer, p)[0], color=REPAIRED)
        left.plot(anchors.p, anchors.values[:, 0], "o", color=INK, ms=3.5, label="ids")
        left.set(xlim=(3.95, 4.95), xlabel="token after the head", title="The value map alone")
        left.legend(loc="lower left")

        curves = slices(grid, x1)
        for k in range(1, M + 1):
            right.axvspan(k / M - float(grid.gap), k / M, color=GAP, lw=0)
        right.plot(x1, curves["deep"], color=GREY, lw=0.7, label="deep")
        right.plot(x1, curves["two blocks"], color=REPAIRED, label="two blocks")
        right.plot(x1, curves["target"], ":", color=TARGET, lw=1.3, label="target")
        right.set(xlim=(0, 1), xlabel="first token, $x_1$", title="The whole network")
        right.legend(loc="lower left", ncols=3, fontsize=8, columnspacing=1, handlelength=1.4)
        for axes in (left, right):
            axes.set(ylim=(-0.7, 1.08), ylabel="first output")
        return f"One layer of {layer.b1.size} neurons replaces {len(deep)} layers."

    alt = [
        "Both value maps pass through the same dots. Between them the deep one jumps to K, while "
        "the wide one follows straight lines.",
        "The two networks agree on cells and differ in gaps.",
    ]
    return explore(draw, panels=2, alt=alt, M=Slider("cells along each axis, M", range(2, 6), 3))
