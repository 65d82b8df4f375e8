import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from lemmabook import check
from lemmabook.ch07_context import claims, figures
from lemmabook.ch07_context.chained_balls import LONG_BITS, ChainedBalls
from lemmabook.ch07_context.id_certificate import every_pair, pairs_that_differ
from lemmabook.ch07_context.separation import (
    corrected_constants,
    distances,
    id_gap_bound,
    least_safe_scale,
    log10,
    printed_constants,
)
from lemmaformer.approximation.context import rank_one_head, token_direction, vocabulary
from lemmaformer.approximation.grid import RUNNING_EXAMPLE, Grid
from lemmaformer.network.balls import Balls
from lemmaformer.network.forward import attend
from lemmaformer.network.numbers import RATIONALS

SHAPES = [(1, 2, 2), (1, 3, 2), (2, 2, 2), (3, 2, 2)]


@pytest.mark.parametrize("seed", range(5))
def test_the_head_moves_each_token_by_a_boltzmann_value(seed):
    rng = np.random.default_rng(seed)
    X, v, (scale, gain) = rng.normal(size=(3, 4)), rng.normal(size=3), rng.random(2)
    ids = attend(rank_one_head(v, scale, gain), X)
    for x, found in zip(X.T, ids.T, strict=True):
        a = scale * (v @ x) * (v @ X)
        value = a @ np.exp(a) / np.exp(a).sum()
        np.testing.assert_allclose(found, x + gain * value / (scale * (v @ x)) * v)


@pytest.mark.parametrize(("d", "L", "M"), SHAPES)
def test_the_constants_are_those_of_the_chapter_and_of_eq_26(d, L, M):
    spacing, count, h = 2 * math.log(L) + 3, (L * M ** (d * L) + 1) ** 4, 1 / M
    kappa = d**1.5 * M * (L * M**d + 1) ** 4 * spacing * (L + 1) ** 2
    ours = math.log(h * math.log(L) ** 2 / (4 * kappa)) - 2 * kappa
    front = h**2 * math.log(L) ** 2 / (4 * d**0.5 * spacing * (L + 1) ** 2 * count)
    printed = math.log(front) - count * 2 * d * spacing * (L + 1) ** 2 / h
    with Balls(128):
        found = [log10(f(Grid(d, L, M)).gamma) for f in (corrected_constants, printed_constants)]
    np.testing.assert_allclose(np.array(found) * math.log(10), [ours, printed], rtol=1e-12)


def test_a_single_token_gets_half_a_step():
    with Balls(64):
        assert corrected_constants(Grid(2, 1, 4)).gamma == 1 / 8
        assert printed_constants(Grid(2, 1, 4)).gamma == 0
    assert claims.every_pair_of_ids_is_apart([(1, 1, 1), (1, 1, 3), (1, 2, 1)]).outcome == "pass"


@pytest.mark.parametrize("shape", SHAPES)
def test_on_a_grid_every_pair_differs_in_token_or_context(shape):
    grid = Grid(*shape)
    X = grid.points(RATIONALS) + grid.positional(RATIONALS)
    assert np.array_equal(pairs_that_differ(X), every_pair(X))
    assert {tuple(x) for sequence in X for x in sequence.T} == set(map(tuple, vocabulary(grid)))
    assert len(set(vocabulary(grid) @ token_direction(grid)) - {0}) == grid.L * grid.M**grid.d


@pytest.mark.parametrize("bits", [8, 53, 1000, 19_700])
def test_too_few_bits_are_undecided(bits):
    assert claims.every_pair_of_ids_is_apart([(1, 2, 2)], bits=bits).outcome == "undecided"


def test_a_shape_out_of_reach_is_undecided_and_says_why():
    finding = claims.every_pair_of_ids_is_apart([(1, 2, 8)])
    assert finding.outcome == "undecided"
    # The query 23/8 sees its first token change from 1 to 9/8, at a distance 7/4 below itself.
    depth = 8 * 17**4 * (2 * math.log(2) + 3) * (23 / 8) * (7 / 4)
    asked = int(finding.detail.split("needs ")[1].split()[0].replace(",", ""))
    assert 0 < asked - depth / math.log(2) < 128


@pytest.mark.parametrize(
    ("changes", "broken"),
    [({"gain": 0}, "γ apart"), ({"encoded": False}, "γ apart"), ({"gain": 1 / 12}, "β/4")],
)
def test_a_failure_names_the_property_that_broke(changes, broken):
    finding = claims.every_pair_of_ids_is_apart([(1, 2, 2)], **changes)
    assert finding.outcome == "fail" and broken in finding.detail


def test_ids_collide_between_the_pictured_scales():
    ids = [figures.grid_ids(figures.LINE, scale, 1 / 32).ravel() for scale in (1 / 16, 2)]
    assert not np.array_equal(*map(np.argsort, ids))


def test_distances_keep_a_tiny_difference_between_long_numbers():
    with Balls(4000) as numbers:
        first = numbers.array([[Fraction(1, 3), Fraction(1, 7)]])
        second = first + numbers.array([[Fraction(3, 10**1000), Fraction(4, 10**1000)]])
    assert log10(distances(first, second)[0]) == pytest.approx(math.log10(5) - 1000, abs=1e-9)


def test_the_sharper_bound_refuses_what_it_does_not_cover():
    p = vocabulary(RUNNING_EXAMPLE)
    assert least_safe_scale(p) == 6
    with Balls(64), pytest.raises(ValueError, match="at least 6"):
        id_gap_bound(p, 5, 1)
    for shadows in ([0, 1], [1, 1], [1]):
        with pytest.raises(ValueError, match="different, nonzero"):
            least_safe_scale(shadows)


@pytest.mark.parametrize("scale", [6, 10, 100])
def test_the_pictured_separation_follows_the_deepest_pair(scale):
    # The query 7/2 sees its first token change from 1 to 3/2, at a distance 2 below itself.
    depth, gain = scale * 3.5 * 2, 1 / 32
    wanted = math.log10(gain * 2) - depth / math.log(10)
    assert figures.separation_exponent(scale) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("sizes", [{"d": 1, "L": 1, "n": 3}, {"d": 3, "L": 2, "n": 3}], ids=str)
def test_contexts_are_told_apart_at_other_sizes(sizes):
    check("H-B.4", **sizes)
    assert claims.contexts_are_told_apart(gain=1, scale=10, **sizes).outcome == "fail"


@pytest.mark.parametrize("sizes", [{"d": 1, "L": 2, "M": 2}, {"d": 2, "L": 1, "M": 5}], ids=str)
def test_the_grid_gets_its_ids_at_other_sizes(sizes):
    check("H-4.10", **sizes)
    assert claims.every_pair_of_ids_is_apart(gain=1, scale=1, **sizes).outcome == "fail"


@pytest.mark.parametrize(("d", "L", "M"), [(1, 2, 2), (1, 2, 6), (1, 4, 2), (2, 2, 2)])
def test_the_sharper_bound_holds_and_is_nearly_exact(d, L, M):
    assert claims.a_small_scale_is_enough(d=d, L=L, M=M)
    assert claims.a_small_scale_is_enough(1000, d=d, L=L, M=M).outcome == "fail"


def wrong_least_scale(shadows):
    """Forgets that a score is also proportional to the query's own shadow."""
    return 3 / np.diff(np.sort(shadows)).min()


def sorting_in_place(shadows):
    shadows.sort()
    shadows *= 2
    return 12 / (min(abs(shadows)) * min(shadows[1:] - shadows[:-1]) + 1e-9)


def every_triple(shadows):
    return max(3 / abs(q * (k - m)) for q in shadows for k in shadows for m in shadows if k != m)


WRONG_ANSWERS = {
    "least-scale": [
        wrong_least_scale,
        lambda p: 3 / (np.abs(p).min() * np.abs(np.diff(p)).min()),
        lambda p: 3 / (abs(p.min()) * np.diff(np.sort(p)).min()),
        lambda p: 3 / (np.abs(p).max() * np.diff(np.sort(p)).min()),
        lambda p: 3 / (np.abs(p).min() * np.diff(np.sort(np.abs(p))).min()),
        lambda p: max(1, every_triple(p)),
    ]
}
RIGHT_ANSWERS = {"least-scale": [sorting_in_place, every_triple]}


@pytest.mark.parametrize("on_a_grid", [True, False])
def test_chained_exponentials_are_right_and_no_wider(on_a_grid):
    """Off the grid, sums only look alike in float64, so the last factor must do real work."""
    whole = np.random.default_rng(7).integers(-30, 30, 40).tolist()
    with ChainedBalls(LONG_BITS) as balls:
        offset = 0 if on_a_grid else arb(2) ** -60
        scores = [(n + offset) * 100 * arb.pi() for n in whole]
        found, plain = balls.exp(balls.array(scores)), [score.exp() for score in scores]
        assert not balls.exp(balls.array([math.nan]))[0].is_finite()
    for ball, wanted in zip(found, plain, strict=True):
        assert ball.overlaps(wanted)
        assert ball.rel_accuracy_bits() >= min(wanted.rel_accuracy_bits(), LONG_BITS) - 3
