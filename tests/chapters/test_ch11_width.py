"""Chapter 11: networks of any width, and the network of two blocks."""

from fractions import Fraction

import numpy as np
import pytest

import lemmaformer as lf
from lemmabook import check
from lemmabook.ch08_value_map.table_search import scrambled_table
from lemmabook.ch11_width import claims, figures
from lemmabook.ch11_width.channels import run_in_channels
from lemmabook.ch11_width.equivalence import prove_same_function
from lemmabook.ch11_width.normalization import layer_norm
from lemmabook.ch11_width.widening import depth_at_width, network_of_width
from lemmabook.checking.corruption import nudged
from lemmabook.checking.formulas import all_equal, prove_formula
from lemmaformer.approximation.assembly import (
    boltzmann_encoder,
    deep_network,
    radix_encoder,
    wide_network,
)
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.quantization import quantizer
from lemmaformer.approximation.wide import balanced_order, interpolation_layer
from lemmaformer.network.forward import forward, run
from lemmaformer.network.numbers import FLOATS, RATIONALS
from lemmaformer.network.terms import Terms
from tests.reference import plain_numpy

SHAPES = [(1, 1, 1), (1, 2, 3), (2, 1, 3), (2, 2, 2), (3, 1, 2)]


@pytest.mark.parametrize("shape", SHAPES)
def test_any_width_gives_the_same_function_in_gaps_and_beyond_the_cube(shape):
    grid, rng = Grid(*shape, eta=Fraction(1, 2)), np.random.default_rng(sum(shape))
    encoder, table = radix_encoder(grid, RATIONALS), scrambled_table(Grid(*shape[:2], 3))
    table = table[: len(encoder.ids)]
    X = RATIONALS.array(rng.integers(-20, 121, (6, grid.d, grid.L))) / 100
    wanted = forward(deep_network(encoder, table, 1), X, RATIONALS)
    for width in (max(4, 3 * grid.d), int(rng.integers(12, 60)), 10**6):
        net = network_of_width(encoder, table, 1, width)
        assert net.width <= width and net.blocks == depth_at_width(grid, width)
        assert np.array_equal(forward(net, X, RATIONALS), wanted)
    assert net.blocks == 4


@pytest.mark.parametrize("make_encoder", [radix_encoder, boltzmann_encoder])
def test_every_layout_equals_the_table_in_plain_numpy(make_encoder):
    grid = Grid(1, 3, 3)
    encoder, table = make_encoder(grid), FLOATS.array(scrambled_table(grid))
    X = grid.points() + np.random.default_rng(0).uniform(0, float(grid.delta), table.shape)
    nets = [network_of_width(encoder, table, 1, width) for width in (4, 9, 50, 400)]
    for net in [*nets, wide_network(encoder, table)]:
        np.testing.assert_allclose(plain_numpy(net, X), table, atol=1e-6)
        np.testing.assert_allclose(net(X), table, atol=1e-6)


@pytest.mark.parametrize("width", [5, 0, -8, 7.5, None])
def test_an_impossible_width_is_refused(width):
    grid = Grid(2, 1, 2)
    with pytest.raises(ValueError, match="width"):
        network_of_width(radix_encoder(grid), grid.points(), 1, width)
    with pytest.raises(ValueError, match="width"):
        depth_at_width(grid, width)


def test_the_interpolation_layer_agrees_with_numpy():
    grid, rng = Grid(2, 2, 2), np.random.default_rng(1)
    anchors = radix_encoder(grid).anchors(rng.uniform(-1, 1, (16, 2, 2)))
    tokens = rng.uniform(3, 6.5, (2, 500))
    wanted = [np.interp(tokens.sum(axis=0), anchors.p, values) for values in anchors.values.T]
    np.testing.assert_allclose(run(interpolation_layer(anchors), tokens), wanted, atol=1e-9)


def test_the_balanced_order_keeps_every_neuron_and_mixes_signs_at_every_stride():
    assert all(sorted(balanced_order(count)) == list(range(count)) for count in range(1, 70))
    signs = (-1) ** balanced_order(1024)
    for stride in (1, 2, 4, 8, 16):
        assert np.abs(signs.reshape(-1, stride).cumsum(axis=0)).max() <= 2


@pytest.mark.filterwarnings("ignore:in a gap")
def test_with_one_entry_two_blocks_are_accurate_at_every_point():
    net = lf.approximate(np.sqrt, d=1, L=1, K=1, M=9, eta=0.5, layout="wide")
    X = np.linspace(0, 1, 1001)[:, None, None]
    assert np.abs(net(X) - np.sqrt(X)).max() <= 1 / 3


def test_the_papers_channels_reproduce_layers_that_do_not_interfere():
    layers = [layer for stack in quantizer(Grid(2, 2, 2), RATIONALS) for layer in stack]
    X = RATIONALS.array(np.random.default_rng(2).integers(100, 300, (5, 2, 2))) / 100
    in_channels = run_in_channels([[layer] for layer in layers], X, RATIONALS)
    assert np.array_equal(in_channels, run(layers, X, RATIONALS))


def test_the_pictures_data():
    for width in figures.WIDTHS:
        modules = figures.neurons_by_module(width)
        assert list(map(sum, modules)) == [24, 6, 128, 2]
        assert sum(map(len, modules)) == depth_at_width(figures.GRID, width)
    curves = figures.slices(Grid(1, 2, 2), np.array([0.1, 0.7, 7 / 16]))
    assert curves["deep"] == pytest.approx([0, 0.25, 1])
    assert curves["two blocks"] == pytest.approx([0, 0.25, 0.25])


@pytest.mark.parametrize(("d", "L", "M", "W"), [(1, 3, 2, 4), (2, 1, 2, 13)])
def test_the_trade_passes_at_other_sizes_and_can_still_fail(d, L, M, W):
    check("H-4.3", d=d, L=L, M=M, W=W)
    found = claims.both_networks_meet_the_error_bound(Fraction(1, 100), d=d, L=L, M=M, W=W)
    assert found.outcome == "fail"


def test_networks_that_differ_anywhere_are_not_the_same_function():
    grid = Grid(1, 1, 2)
    encoder, table = radix_encoder(grid, RATIONALS), scrambled_table(grid)
    deep, net = deep_network(encoder, table, 1), network_of_width(encoder, table, 1, 8)
    assert prove_same_function(net, deep)
    (head,) = net.stages["attend"]
    for positional, layers in [
        (net.positional + 1, net.layers),
        (net.positional, net.layers[:-1]),
        (net.positional, [*net.layers, net.layers[-1]]),
        (net.positional, nudged(net.layers, Fraction(1, 10**9), head, "WO")),
    ]:
        assert prove_same_function(lf.Transformer(positional, layers), deep).outcome == "fail"


def test_a_merged_network_names_its_stages():
    grid = Grid(1, 2, 2)
    net = network_of_width(radix_encoder(grid), grid.points(), 1, 32)
    assert "2 to quantize, 1 to attend, 2 to map values" in repr(net)


def test_layer_norm_on_a_token_with_a_rational_spread():
    terms = Terms()
    found = layer_norm(terms.array([[7], [1]]), 16, terms)
    wanted = terms.array([[Fraction(3, 5)], [Fraction(-3, 5)]])
    assert prove_formula(all_equal(found, wanted), terms=terms, detail="")


def wrong_through_points(p, y):
    """Forgets the residual connection."""
    turns = np.diff(np.diff(y) / np.diff(p), prepend=0)
    return lf.FeedForward(W1=np.ones((len(p) - 1, 1)), b1=-p[:-1], W2=[turns], b2=[y[0]])


def joining(turns=lambda slopes: np.diff(slopes, prepend=0), extra=0):
    def answer(p, y):
        y -= p
        weights = [*turns(np.diff(y) / (np.diff(p) + 1e-10)), *[0] * extra]
        kinks = p[: len(weights)]
        return lf.FeedForward([[1]] * len(weights), (-kinks).tolist(), [weights], [y[0]])

    return answer


def solving_from_the_right(p, y):
    features = np.column_stack([np.maximum(p[1:] - p[:, None], 0), np.ones(len(p))])
    *weights, bias = np.linalg.solve(features, y - p)
    return lf.FeedForward(-np.ones((len(p) - 1, 1)), p[1:], [weights], [bias])


WRONG_ANSWERS = {
    "fewest-neurons": [
        wrong_through_points,
        joining(turns=lambda slopes: slopes),
        joining(extra=1),
        lambda p, y: joining()(np.linspace(p[0], p[-1], len(p)), y),
    ]
}
RIGHT_ANSWERS = {"fewest-neurons": [joining(), solving_from_the_right]}
