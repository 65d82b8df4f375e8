import math
import re
from fractions import Fraction

import numpy as np
import pytest

import lemmaformer as lf
from lemmabook.ch02_holder.targets import smooth_target
from lemmabook.ch03_cells.measured_error import measure_error
from lemmabook.ch08_value_map.table_search import prove_equals_table
from lemmabook.ch09_approximation import claims, figures
from lemmabook.ch09_approximation.claims import softmax_network_is_certified
from lemmabook.ch09_approximation.error_curves import SIZES, error_curve, gap_share
from lemmabook.ch09_approximation.rate_claims import error_is_certified_below_eps
from lemmabook.ch09_approximation.reversal import reversal
from lemmaformer.approximation.assembly import deep_network
from lemmaformer.approximation.grid import Grid, running_target
from lemmaformer.models.transformer import Transformer
from tests.reference import plain_numpy


def test_bad_requests_are_named():
    grid = Grid(d=1, L=2, M=2)
    with pytest.raises(ValueError, match="at least 2"):
        measure_error(running_target, running_target, grid, samples=1)
    with pytest.raises(ValueError, match="shape"):
        measure_error(lambda X: X[..., :1], running_target, grid)
    with pytest.raises(ValueError, match="d0"):
        error_curve(5, 1)


def test_the_gap_rules_have_their_stated_orders():
    assert gap_share(2, 1, 10) == pytest.approx(1 / 400)
    for printed, power in [(False, 2), (True, 2 / 3)]:
        coarse, fine = (gap_share(3, 0.5, M, printed=printed) for M in (10, 40))
        assert coarse / fine == pytest.approx(2**power)  # four times M is half of ε


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_the_pictured_rates(alpha):
    ours, printed = error_curve(2, alpha), error_curve(2, alpha, printed=True)
    assert ours.blocks == tuple(2 * M + 2 * M * M + 3 for M in SIZES[2])
    assert np.less(ours.errors, ours.bounds).all()
    assert ours.slope(ours.errors) == pytest.approx(-alpha / 2, abs=0.02)
    assert printed.slope(printed.errors) == pytest.approx(-alpha / 4, abs=0.04)


@pytest.mark.parametrize("M", figures.CELLS)
def test_the_pictured_mosaic_is_the_table(M):
    X = figures.square()[::5, ::5].reshape(-1, 1, 2)
    X = X[np.all(X * M % 1 < 1 - 1 / (4 * M * M), axis=(1, 2))]
    assert len(X) > 300
    wanted = smooth_target(np.floor(X * M) / M)
    np.testing.assert_allclose(figures.network(M)(X), wanted, atol=1e-6)
    np.testing.assert_allclose(plain_numpy(figures.network(M), X), wanted, atol=1e-6)


@pytest.mark.parametrize("eta", figures.SHARES)
def test_the_pictured_spikes_reach_k_however_thin_the_gaps(eta):
    X, output = figures.slice_through(eta)
    assert np.abs(output).max() == pytest.approx(1)
    inside = (X[:, 0, 0] * 6 + 1e-9) % 1 < float(1 - eta)
    wanted = smooth_target(np.floor(X[inside] * 6 + 1e-9) / 6)[:, 0, 0]
    np.testing.assert_allclose(output[inside], wanted, atol=1e-6)


def test_too_few_bits_decide_nothing():
    assert softmax_network_is_certified(bits=53).outcome == "undecided"


def test_a_clip_that_leaks_only_beyond_the_cube_is_noticed():
    def leaky(encoder, table, K):
        net = deep_network(encoder, table, K)
        *layers, clip = net.layers
        leak = lf.FeedForward([*clip.W1, [1]], [*clip.b1, -1000], [[*clip.W2[0], 1]], clip.b2)
        net = Transformer(net.positional, [*layers, leak], net.stages)
        assert prove_equals_table(net, encoder.grid, table, K, "")
        assert net.exact([[2000, 2000]]).max() > K
        return net

    assert claims.network_equals_table_for_all_inputs(leaky, M=2).outcome == "fail"


def wrong_grid(d0, K, alpha, eps):
    # Splits the budget evenly, which meets the tolerance with too many cells.
    M = math.ceil(math.sqrt(d0) * (math.sqrt(2 * d0) * K / eps) ** (1 / alpha))
    return M, eps**2 / (8 * d0**2 * K**2)


def rounding(to_whole, eta):
    def answer(d0, K, alpha, eps):
        M = to_whole(math.sqrt(d0) * (math.sqrt(d0) * K / eps) ** (1 / alpha))
        return M, eta(eps**2 / (4 * d0**2 * K**2))

    return answer


def counting_up(d0, K, alpha, eps):
    M, eta = 1.0, 0.5
    while (cells := d0 * K**2 * (d0 / M**2) ** alpha) >= eps**2:
        M += 1
    while cells + 4 * d0**2 * K**2 * eta > eps**2:
        eta /= 2
    return [M, eta]


WRONG_ANSWERS = {
    "thrifty-grid": [
        wrong_grid,
        rounding(math.ceil, eta=lambda whole_budget: 1e-12),
        rounding(math.ceil, eta=lambda whole_budget: 1e-300),
        rounding(lambda M: math.ceil(M) + 1, eta=lambda whole_budget: 1e-12),
        rounding(lambda M: int(M) + 1, eta=lambda whole_budget: whole_budget / 2),
        rounding(lambda M: int(M) + 1, eta=lambda whole_budget: 0),
    ]
}
RIGHT_ANSWERS = {
    "thrifty-grid": [
        counting_up,
        rounding(lambda M: math.ceil(M + 1e-9), eta=lambda whole_budget: 1e-15),
    ]
}


@pytest.mark.parametrize("sizes", [{"d": 1, "L": 1, "M": 2}, {"d": 1, "L": 2, "M": 2}], ids=str)
def test_the_whole_network_passes_at_other_sizes(sizes):
    for entry in claims.WHOLE_NETWORK.checks:
        assert not entry.sizes or entry.function(**sizes)


@pytest.mark.parametrize(("d", "L", "eps"), [(1, 1, 0.1), (1, 2, 0.5), (2, 1, 1)])
def test_the_certified_error_lies_between_a_measurement_and_eps(d, L, eps):
    found = error_is_certified_below_eps(d=d, L=L, eps=Fraction(eps))
    certified = float(re.search(r"at most ([\d.]+)", found.detail)[1])
    net = lf.approximate(reversal, d=d, L=L, K=1, alpha=1, eps=eps)
    assert found and measure_error(reversal, net, net.plan.grid).total < certified < eps
