from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import lemmaformer as lf
from lemmabook import check
from lemmabook.ch08_value_map import claims, figures, gap_claims, labelling
from lemmabook.ch08_value_map.rational_ids import rational_encoder
from lemmabook.ch08_value_map.stage_proofs import prove_bounded, prove_table_by_stages
from lemmabook.ch08_value_map.table_search import (
    GRIDS,
    prove_equals_table,
    scrambled_table,
    worst_input,
    wrong_columns,
)
from lemmaformer.approximation.assembly import deep_network
from lemmaformer.approximation.grid import RUNNING_EXAMPLE, Grid
from lemmaformer.approximation.value_map import columns, repair_b, sort_anchors
from lemmaformer.models.transformer import in_stages
from lemmaformer.network.forward import run, trace
from lemmaformer.network.numbers import RATIONALS
from lemmaformer.network.sequence import Layers


def random_problem(seed):
    """Six different ids that share many entries, and values within K = 3 that may equal ids."""
    rng, d = np.random.default_rng(seed), 1 + seed % 3
    base = 8 if d == 1 else 3
    codes = rng.choice(base**d, 6, replace=False)
    ids = RATIONALS.array(codes // base ** np.arange(d)[:, None] % base + 2) / 4
    values = RATIONALS.array(rng.integers(-12, 13, ids.shape)) / 4
    return ids[None], values[None], [base**i for i in range(d)]


@pytest.mark.parametrize("seed", range(9))
def test_both_repairs_send_any_ids_to_any_values(seed):
    ids, values, w = random_problem(seed)
    d, small = len(w), Fraction(1, 8)
    c = labelling.LabelConstants(Fraction(4), small, small, labelling.root_from_above(d))
    a = Layers(labelling.repair_a(ids, values, 3, c, RATIONALS))
    b = Layers(repair_b(sort_anchors(ids, values, w, RATIONALS), 3, RATIONALS))
    for layers, count, width in [(a, 13, 4 * d), (b, 7, max(4, 2 * d))]:
        assert (run(layers, ids, RATIONALS) == values).all()
        assert (len(layers), max(len(layer.b1) for layer in layers)) == (count, width)


@pytest.mark.parametrize("seed", range(6))
def test_any_column_moves_at_most_once_and_ends_within_k(seed):
    ids, values, w = random_problem(seed)
    layers = Layers(repair_b(sort_anchors(ids, values, w, RATIONALS), 3, RATIONALS))
    noise = np.random.default_rng(seed).integers(-20, 21, (8, *ids.shape[1:]))
    *states, output = trace(layers, ids + RATIONALS.array(noise) / 128, RATIONALS)
    moves = sum(np.any(before != after, axis=1) for before, after in pairwise(states))
    assert set(moves.flat) == {0, 1}
    assert np.abs(output).max() <= 3


@pytest.mark.parametrize(
    ("ids", "w", "message"),
    [
        ([[1, 1], [2, 2]], [1, 1], "collide"),
        ([[1, 2], [2, 1]], [1, 1], "collide"),
        ([[3, 5], [1, 1]], [1, -1], "negative entry"),
        ([[-1, 2], [0, 0]], [1, 1], "positive"),
    ],
)
def test_ids_and_directions_outside_the_lemma_are_refused(ids, w, message):
    with pytest.raises(ValueError, match=message):
        sort_anchors(np.array([ids], dtype=float), np.zeros((1, 2, 2)), w)


@pytest.mark.parametrize("grid", [RUNNING_EXAMPLE, *GRIDS], ids=str)
def test_the_printed_map_is_run_on_ids_that_meet_the_papers_hypotheses(grid):
    ids = rational_encoder(grid).ids
    gamma = labelling.column_separation(ids)
    c = labelling.paper_constants(grid, gamma, numbers=RATIONALS)
    assert float(c.r) == pytest.approx(grid.d**0.5 * (grid.L + 1 + 1 / (4 * grid.M)), rel=1e-3)
    assert (columns(ids) ** 2).sum(axis=1).max() <= (c.r - c.gamma2) ** 2
    assert 0 < c.gamma1 + c.gamma2 < gamma
    assert ids.min() >= 1


@pytest.mark.parametrize(("d", "root"), [(1, 1), (4, 2)])
def test_the_printed_weights_compute_eqs_38_and_39(d, root):
    """The equations as paper H writes them. The ramps are wide, so that columns meet each piece."""
    rng, relu = np.random.default_rng(d), RATIONALS.relu
    r, g1, g2, K = Fraction(3), Fraction(2, 3), Fraction(5, 7), 2
    ids, Y = (RATIONALS.array(rng.integers(0, 9, (2, d, 2))) / 4 for _ in range(2))
    start = RATIONALS.array(rng.integers(-16, 112, (d, 60))) / 16
    X = start = np.hstack([start, *ids])

    a, b = g1 / (2 * root), (g1 + g2) / (2 * root)
    for i, k in np.ndindex(2, 2):
        t = X - ids[i, :, [k]].T
        Z = X + 2 * d * r / g2 * (relu(t + b) - relu(t + a) - relu(t - a) + relu(t - b))
        t = Z.sum(axis=0) - d * root * r
        zeta2 = (relu(t) - relu(t - g2)) / g2
        zeta3 = root * r / g2 * (relu(Z - root * r + g2) - relu(Z - root * r))
        X = Z + np.outer(Y[i, :, k] + r + K - ids[i, :, k], zeta2) - zeta3

    c = labelling.LabelConstants(r, g1, g2, Fraction(root))
    layers = Layers(labelling.printed_value_map(ids, Y, K, c, RATIONALS))
    assert len(layers) == 2 * 4 + 1
    assert (run(layers, start, RATIONALS) == X - (r + K)).all()


def test_the_printed_map_fails_alike_however_narrow_its_ramps():
    ids = rational_encoder(RUNNING_EXAMPLE).ids
    c = labelling.paper_constants(RUNNING_EXAMPLE, Fraction(1, 10**500), numbers=RATIONALS)
    assert c.gamma1 / c.gamma2 == (RUNNING_EXAMPLE.delta / RUNNING_EXAMPLE.gap) ** 2
    layers = labelling.printed_value_map(ids, figures.TABLE, 1, c, RATIONALS)
    assert (figures.paths(layers, columns(ids)) == figures.labelled_paths()[0]).all()


def test_the_printed_layers_follow_the_chapters_account_of_their_failure():
    printed, repaired, values, r = figures.labelled_paths()
    ids, x = printed[0], printed[0].copy()
    for i, (z, y) in enumerate(zip(ids, values, strict=True)):
        x[x > r] += y + 1 - z
        x[i] = y + r + 1
        np.testing.assert_allclose(printed[2 * i + 2], x)
    assert np.sum(printed[-1] != values) == 7
    assert (repaired[-1] == values).all()


def test_the_solver_finds_the_error_that_enumeration_finds():
    grid = Grid(d=1, L=1, M=3)
    table, encoder = scrambled_table(grid), rational_encoder(grid)
    net = labelling.printed_network(encoder, table, 1)
    errors = np.abs(run(net.layers, grid.points(RATIONALS) + 1, RATIONALS) - table)
    assert worst_input(net, grid, table).error == errors.max() > 0
    assert wrong_columns(net, grid, table) == np.count_nonzero(errors)


def test_the_pictured_columns_park_one_at_a_time():
    history = figures.paths(figures.LAYERS, figures.ANCHORS.ids)
    ids, values = np.array([14, 15, 19, 20, 22, 23, 27, 28]), np.array([0, 1, 1, 2, 0, 1, -1, 0])
    for count in range(9):
        wanted = np.where(np.arange(8) < count, values / 4 - 1, ids / 8)
        np.testing.assert_array_equal(history[count], wanted)
    np.testing.assert_array_equal(history[9], values / 4)


def test_parking_fails_just_when_a_column_lands_on_a_later_id():
    for shift in figures.SHIFTS:
        places = figures.VALUES + float(shift)
        clashes = [place in figures.IDS[i + 1 :] for i, place in enumerate(places)]
        assert any(clashes) == (figures.parked_at(shift)[-1] != figures.VALUES).any()


@pytest.mark.parametrize("sizes", [{"d": 1, "L": 3, "M": 2}, {"d": 3, "L": 1, "M": 2}], ids=str)
def test_the_value_map_passes_at_other_sizes_and_can_still_fail(sizes):
    check("H-4.11", "H-B.8", **sizes)
    assert claims.repair_b_equals_the_table(Fraction(3), **sizes).outcome == "fail"
    assert claims.each_cell_has_one_set_of_ids(Fraction(1, 100), **sizes).outcome == "fail"
    assert gap_claims.no_move_reaches_a_later_layer(order=-1, **sizes).outcome == "fail"


def spike(at, height):
    """A layer that moves only the tokens within 1/1000 of one place."""
    kinks = [Fraction(at) + Fraction(n, 1000) for n in (-1, 0, 1)]
    slopes = [1000 * height * n for n in (1, -2, 1)]
    return lf.FeedForward([[1]] * 3, [-kink for kink in kinks], [slopes], [0])


@pytest.mark.parametrize("prove_table", [prove_equals_table, prove_table_by_stages])
def test_a_proof_of_the_table_sees_a_fault_that_misses_every_corner(prove_table):
    grid, table = RUNNING_EXAMPLE, scrambled_table(RUNNING_EXAMPLE)
    net = deep_network(rational_encoder(grid), table, 1)
    assert prove_table(net, grid, table, 1, "")
    stages = {name: net.layers[span.start : span.stop] for name, span in net.stages.items()}
    inside_a_cell = {"quantize": [spike("11/10", Fraction(1, 2)), *stages["quantize"]]}
    beyond_k = {"map values": [*stages["map values"], spike("1/100", 2)]}
    for change in (inside_a_cell, beyond_k):
        faulty = in_stages(net.positional, stages | change)
        assert wrong_columns(faulty, grid, table) == 0
        assert prove_table(faulty, grid, table, 1, "").outcome == "fail"


def test_a_last_layer_that_bounds_only_a_lone_token_is_refused():
    subtract_the_mean = lf.Attention([[[0]]], [[[0]]], [[[1]]], [[[-1]]])
    with pytest.raises(ValueError, match="feed-forward"):
        prove_bounded(lf.Transformer([[0, 9]], [subtract_the_mean]), 1)


@pytest.mark.parametrize("build", [deep_network, labelling.printed_network])
def test_a_built_network_names_its_stages(build):
    net = build(rational_encoder(RUNNING_EXAMPLE), scrambled_table(RUNNING_EXAMPLE), 1)
    assert "4 to quantize, 1 to attend" in repr(net)


def wrong_value_map(ids, values, K):
    # Sends each id straight to its value, where a later layer may find it.
    s = np.diff([0, *sorted(ids)]).min()
    return [
        lf.FeedForward([[1]] * 3, [s - z, -z, -s - z], (y - z) / s * np.array([[1, -2, 1]]), [0])
        for z, y in zip(ids, values, strict=True)
    ]


def hats(half_width, depth=1):
    def answer(ids, values, K):
        s, layers = half_width(ids), []
        while ids:
            z, y = ids.pop(), values.pop()
            turns = np.array([[1, -2, 1]]) * (y - depth * K - z) / s
            layers.append(lf.FeedForward([[1]] * 3, [s - z, -z, -s - z], turns, [0]))
        return (*layers, lf.FeedForward([[0]], [0], [[0]], [depth * K]))

    return answer


def one_kink_at_a_time(ids, values, K):
    """No hats: raise everything, and then fold the largest id down to its value."""
    lift = 2 * K + 1
    layers = [lf.FeedForward([[0]], [0], [[0]], [lift])]
    ends = [0, *sorted(ids)]
    for below, z in reversed([*zip(ends, ends[1:], strict=False)]):
        slope = (values[ids.index(z)] - z - lift) / (z - below)
        layers.append(lf.FeedForward([[1]], [-below - lift], [[slope]], [0]))
    return layers


WRONG_ANSWERS = {
    "hat-map": [
        wrong_value_map,
        hats(lambda ids: 0.1),
        hats(lambda ids: 1e-4),
        hats(lambda ids: 2**-15),
        hats(lambda ids: min(np.diff(sorted(ids)), default=ids[0])),
        hats(lambda ids: np.abs(np.diff([0, *ids])).min()),
        lambda ids, values, K: one_kink_at_a_time(ids, values, K) * 2,
    ]
}
RIGHT_ANSWERS = {
    "hat-map": [
        one_kink_at_a_time,
        hats(lambda ids: np.diff([0, *sorted(ids)]).min() / 3),
        hats(lambda ids: np.diff([0, *sorted(ids)]).min() / 2, depth=3),
    ]
}
