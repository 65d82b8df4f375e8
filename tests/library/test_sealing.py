"""By default no float lies in a gap, however the network is run."""

import io
import pickle
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch

import lemmaformer as lf
from tests.reference import plain_numpy

pytestmark = pytest.mark.filterwarnings("error")
LAYOUTS = pytest.mark.parametrize("layout", ["deep", "wide"])
RELEASED = Path(__file__).parent / "released"


def reversal(X):
    return X[..., ::-1]


def thresholds(run, M):
    """The first float at which `run` jumps to each of some cells, found from its outputs alone."""
    k = np.unique(np.linspace(1, M - 1, 6).round())
    low, high = (k - 0.5) / M, (k + 0.5) / M
    for _ in range(60):
        above = run(middle := (low + high) / 2) > (k - 0.5) / M
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return high


def around(x, M, rng):
    """Neighbouring floats, and inputs at every scale from there up to a cell."""
    steps = np.spacing(x)[:, None] * np.arange(-8, 9)
    further = rng.choice([-1, 1], (len(x), 40)) * 2 ** rng.uniform(-52, 0, (len(x), 40)) / M
    return np.append(x[:, None] + np.hstack([steps, further]), [0, 1]).clip(0, 1)


def assert_in_own_cells(found, x, M):
    """`found` is a grid point, and is x's own unless x is within 2^−20 below the next."""
    k = np.round(np.asarray(found, float) * M)
    np.testing.assert_allclose(np.asarray(found, float), k / M, rtol=0, atol=1e-5)
    assert ((k / M - 2**-20 <= x) & ((x < (k + 1) / M - 2**-22) | (k == M - 1))).all()


@LAYOUTS
@pytest.mark.parametrize(
    ("d", "L", "size"),
    [
        (1, 2, {"M": 2}),
        (1, 2, {"eps": 0.1, "alpha": 1}),
        (2, 2, {"M": 3}),
        (1, 3, {"M": 7}),
        (1, 1, {"M": 300}),
        (2, 1, {"M": 10, "head": "boltzmann"}),
        (1, 2, {"M": 5, "head": "boltzmann"}),
    ],
)
def test_the_floats_round_each_threshold_get_a_cell(d, L, size, layout):
    net = lf.approximate(reversal, d=d, L=L, K=1, layout=layout, **size)
    M, rng = net.plan.M, np.random.default_rng(0)
    edges = thresholds(lambda x: net(np.tile(x[:, None, None], (d, L)))[:, 0, 0], M)
    x = around(edges, M, rng)
    X = np.stack([rng.permutation(x) for _ in range(d * L)], axis=1).reshape(-1, d, L)
    quick = net(X)
    assert_in_own_cells(reversal(quick), X, M)
    for found in (plain_numpy(net, X), net.to_torch()(X).detach()):
        np.testing.assert_allclose(found, quick, rtol=0, atol=1e-5)


@LAYOUTS
@pytest.mark.parametrize(("dx", "dy", "L"), [(1, 1, None), (1, 40, None), (3, 1, 2), (2, 7, 3)])
def test_so_do_those_of_vectors(dx, dy, L, layout):
    def f(x):
        return x[..., np.arange(dy) % dx]

    net = lf.approximate_vector(f, dx=dx, dy=dy, L=L, K=1, M=6, layout=layout, batched=True)
    rng = np.random.default_rng(0)
    x = around(thresholds(lambda x: net(np.tile(x[:, None], dx))[:, 0], 6), 6, rng)
    x = np.stack([rng.permutation(x) for _ in range(dx)], axis=1)
    for found in (net(x), net.to_torch()(x).detach()):
        assert_in_own_cells(found, f(x), 6)


@LAYOUTS
def test_a_fit_gives_each_sample_on_an_edge_the_mean_that_it_counted_towards(layout):
    rng, grid = np.random.default_rng(0), np.arange(7) / 7
    edges = thresholds(lf.fit(grid, grid, K=1, M=7, layout=layout), 7)
    x = rng.permutation(around(edges, 7, rng))[:500].reshape(-1, 1, 1)
    for X in (x, np.concatenate([x, x[::-1]], axis=2)):
        y = rng.uniform(-1, 1, X.shape)
        found = lf.fit(X, y, K=1, M=7, layout=layout)(X)[:, 0, 0].round(6)
        for value in np.unique(found):
            assert y[found == value, 0, 0].mean() == pytest.approx(value, abs=1e-5)


@LAYOUTS
@pytest.mark.parametrize(("L", "M"), [(1, 2), (2, 3), (7, 2), (1, 997)])
def test_the_passes_make_no_rounding_error_in_any_order(L, M, layout):
    net = lf.approximate(reversal, d=1, L=L, K=1, M=M, layout=layout)
    rng, stage = np.random.default_rng(0), net.stages["seal gaps"]
    x = np.append(
        rng.choice(net.plan._seal.edges()[1:-1], 3) - net.plan._seal.step * np.arange(3), 1
    )
    tokens = (x[:, None] + net.positional).ravel()
    for layer in net.layers[: stage.stop // net.plan._seal.passes][:40]:
        terms = layer.W2 * np.maximum(tokens[:, None] + layer.b1, 0)
        exact = [
            sum(map(Fraction, row), Fraction(token))
            for token, row in zip(tokens, terms, strict=True)
        ]
        for ordered in (np.sort(terms), rng.permuted(terms, axis=1)):
            assert (tokens + np.cumsum(ordered, axis=1)[:, -1]).tolist() == exact
        tokens = np.array(exact, float)


@LAYOUTS
@pytest.mark.parametrize(
    ("dx", "dy", "L", "M"),
    [(1, 1, 1, 2), (1, 1, 1, 5000), (8, 1, 8, 2), (3, 30, 10, 3), (1, 60, 60, 2)],
)
def test_the_weights_meet_the_condition_of_the_proposition(dx, dy, L, M, layout):
    request = {"dx": dx, "dy": dy, "L": L, "K": 1, "M": M, "layout": layout, "batched": True}
    net = lf.approximate_vector(lambda x: np.zeros((len(x), dy)), **request).transformer
    seal = net.plan._seal
    for layer in net.layers[: net.stages["seal gaps"].stop // seal.passes]:
        top = net.positional.max() + seal.edges()[-1]
        steep, starts = layer.W2[:, 1::3], -layer.b1[::3]
        assert (top + steep @ (top - starts)).max() <= 2**53 * seal.step


@LAYOUTS
def test_in_fractions_no_float_is_in_a_gap_and_a_fraction_there_is_refused(layout):
    net = lf.approximate(np.positive, d=1, L=1, K=1, M=5, layout=layout)
    ends = np.array(net._cracks)
    assert_in_own_cells(net.exact(ends.reshape(-1, 1, 1)), ends.astype(float).reshape(-1, 1, 1), 5)
    np.testing.assert_allclose(np.diff(net.exact(ends[..., None, None]).astype(float), axis=1), 0.2)
    with pytest.raises(ValueError, match="lies in a gap.*Pass floats"):
        net.exact([[ends[0].mean()]])


def test_the_input_that_once_gave_one_and_one():
    net = lf.approximate(reversal, d=1, L=2, K=1, eps=0.1, alpha=1)
    np.testing.assert_allclose(net([[0.3103403364285561, 0.5]]), [[14 / 29, 8 / 29]])
    X = np.random.default_rng(0).random((100_000, 1, 2))
    assert_in_own_cells(reversal(net(X)), X, 29)


@LAYOUTS
def test_an_explicit_eta_keeps_the_gaps_and_the_size(layout):
    sealed, kept = (lf.plan(d=1, L=2, K=1, M=4, eta=eta, layout=layout) for eta in (None, 1 / 64))
    assert kept.blocks == {"deep": 8 + 2 + 32 + 1, "wide": 2}[layout]
    assert sealed.blocks - kept.blocks == {"deep": 3 * 8, "wide": 3}[layout]


@LAYOUTS
def test_a_copy_is_sealed_too(layout, tmp_path):
    net, X = lf.approximate(reversal, d=1, L=2, K=1, M=2, layout=layout), [[0.49, 0.499999]]
    net.save(tmp_path / "net.npz")
    for copy in (pickle.loads(pickle.dumps(net)), lf.load(tmp_path / "net.npz")):
        assert copy.plan == net.plan and np.array_equal(copy(X), net(X))


def test_no_shorter_type_is_exported():
    with pytest.raises(ValueError, match="need about 53 bits"):
        lf.approximate(np.zeros_like, d=1, L=1, K=1, M=2, layout="wide").to_torch(torch.float32)


@pytest.mark.parametrize("assign", [False, True])
@pytest.mark.parametrize("folder", ["format1", "format2"])
def test_an_older_state_loads_inside_a_parent_and_can_be_saved_again(folder, assign):
    def blank():
        return torch.nn.Sequential(lf.approximate(np.zeros_like, d=1, L=2, K=1, M=3).to_torch())

    entry = pickle.loads((RELEASED / folder / "networks.pickle").read_bytes())["deep"]
    stored = torch.load(RELEASED / folder / "state_dicts.pt")["deep"]
    state = {f"0.{name}": weight for name, weight in stored.items()}
    first, second = pickle.loads(pickle.dumps(blank())), blank()
    first.load_state_dict(state, assign=assign)
    assert list(state) == [f"0.{name}" for name in stored]
    torch.save(first.state_dict(), file := io.BytesIO())
    second.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    for module in (first, second):
        assert module(entry["X"]).detach().numpy() == pytest.approx(entry["Y"], abs=1e-9)


def test_a_state_of_another_size_is_still_refused():
    stored = torch.load(RELEASED / "format2/state_dicts.pt")["deep"]
    with pytest.raises(RuntimeError, match="Missing key"):
        lf.approximate(np.zeros_like, d=1, L=2, K=1, M=4).to_torch().load_state_dict(stored)


@pytest.mark.parametrize("moved", [(0, 1, 0), (1, 0, 0), (-1, 0, 0), (-2, -2, -2), (2, 2, 2)])
def test_kinks_moved_by_a_float_or_two_are_not_skipped(moved):
    net = lf.approximate(reversal, d=1, L=2, K=1, M=4)
    layers, seal = list(net.layers[:8]), net.plan._seal
    layers[2] = replace(layers[2], b1=layers[2].b1 + np.multiply(moved, seal.step))
    x = seal.edges()[:, None] + seal.step * np.arange(-3, 4)
    changed, X = lf.Transformer(net.positional, layers), np.tile(x.reshape(-1, 1, 1), 2)
    assert np.array_equal(changed(X), plain_numpy(changed, X))
