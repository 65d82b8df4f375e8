"""Chapter 5's pictures: shadows on a turning line, and the directions that go wrong."""

from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Wedge
from scipy.special import betainc

from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import BOUND, CELL, FAINT, GREY, INK, NETWORK, VERMILION
from lemmaformer.approximation.context import vocabulary
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.projection import promised_share_squared
from lemmaformer.network.numbers import FLOATS, Array

TOKENS = FLOATS.array(vocabulary(Grid(d=2, L=2, M=2)))


def _unit(degrees: Array | float) -> Array:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _promise(n: int) -> float:
    return float(np.sqrt(promised_share_squared(n, 2, np.pi)))


def shares(points: Array, degrees: Array | float) -> Array:
    """The share of its distance that each pair keeps along each angle. Pairs come first."""
    steps = np.array([x - y for x, y in combinations(points, 2)])
    return np.abs(steps / np.linalg.norm(steps, axis=1, keepdims=True) @ _unit(degrees))


def turning_line() -> Picture:
    angles, centre = np.linspace(0, 180, 3601), TOKENS.mean(axis=0)
    worst, promise = shares(TOKENS, angles).min(axis=0), _promise(len(TOKENS))
    pairs = list(combinations(range(len(TOKENS)), 2))

    def draw(left: Axes, right: Axes, angle: int) -> str:
        v, kept = _unit(angle), shares(TOKENS, angle).round(12)
        pair, foot = list(pairs[kept.argmin()]), centre + 1.2 * _unit(angle - 90)
        shadows = foot + np.outer((TOKENS - foot) @ v, v)
        left.plot(*np.array([foot - 1.3 * v, foot + 1.3 * v]).T, color=INK, lw=1)
        for n, ray in enumerate(zip(TOKENS, shadows, strict=True)):
            left.plot(*np.transpose(ray), color=VERMILION if n in pair else FAINT, lw=1, zorder=1)
        left.plot(*TOKENS.T, "o", color=GREY)
        left.plot(*shadows.T, "o", color=NETWORK, ms=4)
        left.plot(*TOKENS[pair].T, "s", color=VERMILION, ms=6)
        left.set(xlim=(0, 3.6), ylim=(0, 3.6), aspect="equal")
        left.set(xticks=range(4), yticks=range(4), title="Eight tokens and their shadows")

        right.plot(angles, worst, color=NETWORK, lw=1.4, label="worst pair")
        right.axhline(promise, color=BOUND, ls="--", lw=1.4, label="the lemma's promise")
        right.plot(angle, kept.min(), "s", color=VERMILION, ms=7, clip_on=False, zorder=3)
        right.set(xlim=(0, 180), ylim=(0, 0.52), xticks=range(0, 181, 45))
        right.set(xlabel="angle of the line, in degrees", title="Share of a distance that survives")
        right.legend(loc="upper right")
        places = len(np.unique((TOKENS @ v).round(9)))
        return (
            f"{places} different shadows. The worst pair keeps {kept.min():.3f} of its distance; "
            f"the lemma promises a direction with {promise:.3f}."
        )

    alt = [
        "Eight points cast shadows on a line that turns.",
        "The share of distance that the worst pair keeps is a row of peaks, with a zero wherever "
        "two shadows meet.",
    ]
    angle = Slider("angle, in degrees", [0, 10, 20, 30, 45, 70, 90, 110, 122, 135, 160], start=20)
    return explore(draw, panels=2, alt=alt, angle=angle, stills=[{"angle": 45}, {"angle": 122}])


def bad_arcs(points: Array) -> tuple[Array, float]:
    """The middle of each pair's arc of bad directions, and every arc's half-width, in degrees."""
    x, y = np.transpose([a - b for a, b in combinations(points, 2)])
    return np.degrees(np.arctan2(y, x)) + 90, np.degrees(np.arcsin(_promise(len(points))))


def forbidden_directions() -> Picture:
    cloud = np.random.default_rng(3).uniform(-0.5, 0.5, (12, 2))

    def draw(axes: Axes, n: int) -> str:
        middles, half = bad_arcs(cloud[:n])
        axes.add_patch(Wedge((0, 0), 1, 0, 360, width=0.2, color=CELL, lw=0))
        for middle in [*middles, *(middles + 180)]:
            arc = Wedge((0, 0), 1, middle - half, middle + half, width=0.2, color=VERMILION, lw=0)
            axes.add_patch(arc)
        for segment in combinations(cloud[:n], 2):
            axes.plot(*np.transpose(segment), color=FAINT, lw=0.7)
        axes.plot(*cloud[:n].T, "o", color=INK)
        axes.set(xlim=(-1.02, 1.02), ylim=(-1.02, 1.02), aspect="equal")
        axes.set_axis_off()
        each, count = half / 90, len(middles)
        return (
            f"Pairs: {count}. Each rules out {each:.2%} of the ring, "
            f"so together they rule out at most {np.ceil(100 * count * each):.0f}%."
        )

    alt = "A ring of directions round a cloud of points. Each pair rules out two opposite arcs."
    return explore(draw, alt=alt, size=(3.4, 3.4), n=Slider("points, n", [2, 3, 4, 6, 8, 12], 4))


def chance_of_short_shadow(t: Array, d: int) -> Array:
    """P(|v₁| < t) for v uniform on the sphere, where v₁² has a beta distribution."""
    return betainc(0.5, (d - 1) / 2, t**2)


def short_shadows() -> Picture:
    t = np.linspace(0, 1, 401)

    def draw(axes: Axes, d: int) -> str:
        axes.plot(t, chance_of_short_shadow(t, d), color=NETWORK, label="true chance")
        axes.plot(t, t * np.sqrt(2 * d / np.pi), "--", color=BOUND, label=r"$t\sqrt{2d/\pi}$")
        axes.set(xlim=(0, 1), ylim=(0, 1.05), xlabel="share of the length, $t$")
        axes.set_title("Chance that a shadow is shorter than $t$")
        axes.legend(loc="lower right")
        chance = chance_of_short_shadow(np.array(0.1), d)
        return f"A shadow keeps less than a tenth of the length with chance {chance:.3f}."

    alt = "The chance of a short shadow rises under a straight line, more steeply as d grows."
    return explore(draw, alt=alt, d=Slider("dimension, d", [2, 3, 5, 10, 30, 100], start=10))
