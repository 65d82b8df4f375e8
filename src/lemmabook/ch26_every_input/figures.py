"""Chapter 26's pictures. Every height that they show is the output of a network."""

from functools import cache
from itertools import count, pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import NullFormatter

from lemmabook.ch02_holder.targets import smooth_target
from lemmabook.ch09_approximation.paper_network import approximate_with_gaps, plan_with_gaps
from lemmabook.ch26_every_input.networks import network_of
from lemmabook.ch26_every_input.targets import SIZES, TARGETS, measured_errors, slope
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import (
    BLUE,
    BOUND,
    CELL,
    GREEN,
    GREY,
    INK,
    NETWORK,
    SEQUENTIAL,
    VERMILION,
)
from lemmaformer.interpolation.facets import mixed_differences
from lemmaformer.interpolation.interpolate import interpolate
from lemmaformer.interpolation.measuring import lattice
from lemmaformer.interpolation.planning import plan_interpolation
from lemmaformer.network.numbers import FLOATS, Array

SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
TRIANGLES = SQUARE[[[0, 1, 2], [0, 2, 3]]]
SHARES = {"(0.2, 0.1)": (0.2, 0.1), "(0.7, 0.2)": (0.7, 0.2), "(0.5, 0.5)": (0.5, 0.5)}
SHARES |= {"(0.3, 0.8)": (0.3, 0.8), "(0, 0.6)": (0.0, 0.6)}
HILL = np.array([[2, 4, 3], [5, 9, 5], [3, 6, 3]]) / 10


def triangles(M: int) -> Array:
    return (lattice(M, 2)[:, None, None] + TRIANGLES).reshape(-1, 3, 2) / M


def _seen(points: Array, heights: Any) -> Array:
    """Where points above the unit square fall on the page, seen from near the origin's corner."""
    x, y = np.moveaxis(points, -1, 0)
    return np.stack([0.88 * x - 0.47 * y, 0.2 * x + 0.38 * y + 0.75 * heights], axis=-1)


def _lit(faces: Array, heights: Array) -> Array:
    """A shade of blue for each triangle, by its tilt, so that faces in one plane look alike."""
    corners = np.concatenate([faces, heights[..., None]], axis=-1)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals *= np.sign(normals[:, 2:]) / np.linalg.norm(normals, axis=1, keepdims=True)
    return colormaps["Blues"](0.75 - 0.65 * normals @ [-0.25, 0.1, 0.95])


def _surface(axes: Axes, faces: Array, heights: Array, title: str, lit: bool = False) -> None:
    """Flat faces with corners at these heights in [0, 1], drawn from the back to the front."""
    axes.fill(*_seen(SQUARE, 0).T, color="#EEEEEE", zorder=0)
    order = np.argsort(-(faces.mean(axis=1) @ [0.47, 0.88]), kind="stable")
    colours = (_lit(faces, heights) if lit else colormaps[SEQUENTIAL](heights.mean(axis=1)))[order]
    edge = min(0.6, 5 / np.sqrt(len(faces)))
    shapes = list(_seen(faces, heights)[order])
    axes.add_collection(PolyCollection(shapes, facecolors=colours, edgecolors=INK, lw=edge))
    for name, place in [("$x_1$", (0.55, -0.12)), ("$x_2$", (-0.1, 0.5))]:
        x, y = _seen(np.array(place), 0)
        axes.text(x, y, name, ha="center", va="center")
    axes.set(xlim=(-0.55, 0.95), ylim=(-0.05, 1.35 if lit else 1.2))
    axes.set_title(title)
    axes.axis("off")


@cache
def rivals(M: int) -> tuple[Any, Any]:
    """The interpolant, and the smallest of Chapter 9's networks with at least its parameters."""
    facets = interpolate(smooth_target, d=1, L=2, M=M)
    cells = next(
        n for n in count(1) if plan_with_gaps(d=1, L=2, K=1, M=n).parameters >= facets.parameters
    )
    return approximate_with_gaps(smooth_target, d=1, L=2, K=1, M=cells), facets


def tiles(net: Any) -> Array:
    """The corners of the mosaic's cells, just inside them."""
    M = net.plan.M
    return (lattice(M, 2)[:, None] + 0.999 * float(1 - net.plan.eta) * SQUARE) / M


def mosaic_and_facets() -> Picture:
    def draw(left: Axes, right: Axes, M: int) -> str:
        mosaic, facets = rivals(M)
        views = [(left, mosaic, tiles(mosaic), "Chapter 9"), (right, facets, triangles(M), "Now")]
        for axes, net, faces, name in views:
            heights = 0.55 + 1.3 * net(faces[..., None, :])[..., 0, 0]
            _surface(axes, faces, heights, f"{name}: {net.parameters:,} parameters")
        corners = tiles(mosaic)[..., None, :]
        on_cells = np.abs(mosaic(corners) - smooth_target(corners)).max()
        return (
            f"Measured errors: {on_cells:.3f} on the mosaic's cells ({mosaic.plan.M} a side), "
            f"and {facets.error:.3f} anywhere on the facets."
        )

    alt = [
        "A ridge built from many flat tiles at different heights, with steps between them.",
        "The same ridge as one unbroken surface of sloping triangles, on a coarser grid.",
    ]
    return explore(
        draw,
        panels=2,
        alt=alt,
        M=Slider("facets' M", (2, 3, 4, 6, 8, 12), start=4),
        stills=[{"M": 6}, {"M": 8}],
    )


def corner_weights(shares: tuple[float, float]) -> list[tuple[Any, float, float]]:
    """Each corner to which shares + s rounds down, and the range of s in which it does."""
    ends = sorted({0.0, 1.0, *(1 - t for t in shares)})
    return [(tuple(int(t + (a + b) / 2) for t in shares), a, b) for a, b in pairwise(ends)]


def shared_rounding() -> Picture:
    def draw(axes: Axes, place: str) -> str:
        t = np.array(SHARES[place])
        axes.fill(*TRIANGLES[int(t[1] > t[0])].T, color=CELL, zorder=0)
        axes.plot([0, 1], [0, 1], color=GREY, lw=0.8)
        weights = []
        for corner, start, stop in corner_weights(SHARES[place]):
            colour = [BLUE, VERMILION, GREEN][sum(corner)]
            axes.plot(*(t + np.array([[start], [stop]])).T, color=colour, lw=3.5)
            axes.plot(*corner, "o", color=colour, ms=30 * np.sqrt(stop - start), clip_on=False)
            middle = t + (start + stop) / 2
            arrow = {"arrowstyle": "->", "color": colour, "ls": ":", "shrinkB": 12}
            axes.annotate("", corner, middle, arrowprops=arrow)
            weights.append(f"{stop - start:.1f} to {corner}")
        axes.plot(*t, "o", color=INK, ms=6)
        axes.annotate("$Mx$", tuple(t), (6, -10), textcoords="offset points")
        axes.annotate("$s = 1$", tuple(t + 1), (5, 0), textcoords="offset points")
        axes.set(xlim=(-0.2, 2.2), ylim=(-0.2, 2), xticks=[0, 1, 2], yticks=[0, 1, 2], aspect=1)
        axes.grid(True, color=GREY, lw=0.8)
        return f"The weights are {', '.join(weights)}."

    alt = (
        "A diagonal segment starts at the input and crosses up to three squares of the grid. Each "
        "part points to its square's lowest corner, whose dot grows with the part's length."
    )
    return explore(
        draw,
        alt=alt,
        place=Slider("the input, Mx", SHARES, start="(0.7, 0.2)"),
        stills=[{"place": place} for place in SHARES],
    )


def heights_of(differences: Array) -> Array:
    """The network for the table with these mixed differences, at the corners of the triangles."""
    table = differences.cumsum(axis=0).cumsum(axis=1)[..., None, None] * np.ones(2)
    low, spread = table.min(), np.ptp(table) or 1
    net = network_of((table - low) / spread)
    return low + spread * net.output(triangles(2)[..., None, :], FLOATS)[..., 0, 0]


def sum_of_plateaus() -> Picture:
    differences, numbers = mixed_differences(HILL, 2), np.arange(1, 10).reshape(3, 3)

    def draw(left: Axes, right: Axes, terms: int) -> str:
        node = divmod(terms - 1, 3)
        term, total = (
            heights_of(1.0 * (numbers == terms)),
            heights_of(differences * (numbers <= terms)),
        )
        _surface(left, triangles(2), term, f"The plateau of node {node}", lit=True)
        _surface(right, triangles(2), total, "The sum so far", lit=True)
        return f"This plateau is added with the weight {differences[node]:.1f}.".replace("-", "−")

    alt = [
        "A plateau of height 1 that covers one node and all nodes beyond it, with sloping sides.",
        "The sum of the plateaus so far, which after nine terms is a hill.",
    ]
    return explore(
        draw,
        panels=2,
        alt=alt,
        terms=Slider("terms", range(1, 10), start=5),
        stills=[{"terms": 2}, {"terms": 6}],
    )


def rates() -> Picture:
    def draw(axes: Axes, alpha: float) -> str:
        errors, K = measured_errors(alpha), TARGETS[alpha][1]
        bounds: Any = [
            plan_interpolation(d=1, L=2, M=M, K=K, alpha=alpha).error_bound for M in SIZES
        ]
        axes.loglog(SIZES, bounds, "--", color=BOUND, label="proved bound")
        axes.loglog(SIZES, errors, "o-", color=NETWORK, label="largest error found")
        axes.set(xlabel="cells a side, M", ylabel="error", ylim=(1e-4, 1))
        axes.set_xticks(SIZES[::2], map(str, SIZES[::2]))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.legend(loc="lower left")
        return f"The measured slope is −{-slope(errors):.2f}, against −{alpha}."

    alt = "On logarithmic axes, the largest error falls along a line just under the proved bound."
    return explore(
        draw, alt=alt, alpha=Slider("smoothness, α", list(TARGETS)), stills=[{"alpha": 1}]
    )
