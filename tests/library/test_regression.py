"""`fit`, against a general least-squares solver and the plain forward pass."""

import pickle
import subprocess
import sys
import tracemalloc
from itertools import product

import numpy as np
import pytest
from scipy.optimize import lsq_linear

import lemmaformer as lf
from lemmaformer.approximation import regression
from lemmaformer.approximation.regression import fit
from lemmaformer.network.forward import forward
from tests.library.frames import Frame

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("layout", ["deep", "wide"])
@pytest.mark.parametrize(("d", "L", "M"), [(1, 1, 5), (1, 3, 2), (2, 2, 2), (3, 1, 3)])
def test_it_solves_the_bounded_least_squares_problem(d, L, M, layout):
    rng = np.random.default_rng(M)
    X = rng.random((300, d, L))
    Y = 1.3 * X[:, ::-1, ::-1] + rng.normal(0, 0.3, X.shape)
    net = fit(X, Y, K=1, M=M, layout=layout)
    assert isinstance(net, lf.Transformer)
    assert (net.blocks, net.parameters) == (net.plan.blocks, net.plan.parameters)

    corners = np.floor(X * M).reshape(len(X), -1)
    design = np.all(corners[:, None] == np.unique(corners, axis=0), axis=2).astype(float)
    output = forward(net, X)
    for i, j in np.ndindex(d, L):
        best = design @ lsq_linear(design, Y[:, i, j], bounds=(-1, 1), method="bvls").x
        np.testing.assert_allclose(output[:, i, j], best, atol=1e-5)


@pytest.mark.parametrize(("dx", "dy"), [(1, 3), (3, 1), (2, 2)])
def test_vectors_keep_their_axes_apart(dx, dy):
    x = np.random.default_rng(0).random((400, dx))
    y = (x > 0.5) @ np.arange(1, dx * dy + 1).reshape(dx, dy) / 10
    np.testing.assert_allclose(fit(x, y, K=1, M=2)(x), y, atol=1e-6)


def test_an_empty_box_gets_the_overall_mean():
    net = fit([0.1, 0.2, 0.9], [0.2, 0.4, 0.9], K=1, M=3)
    np.testing.assert_allclose(net([[0.3], [0.5], [0.7]])[:, 0], [0.3, 0.5, 0.9], atol=1e-8)


@pytest.mark.parametrize(
    ("n", "d0", "alpha", "M"), [(6, 2, 1, 2), (81, 2, 1, 3), (625, 3, 0.5, 5), (1000, 1, 1, 10)]
)
def test_alpha_picks_the_balanced_grid(n, d0, alpha, M):
    X = np.random.default_rng(0).random((n, 1, d0))
    assert fit(X, X, K=1, alpha=alpha).plan.M == M


def test_decimals_on_a_corner_are_binned_as_the_network_bins_them():
    x = np.arange(100)[:, None] / 100
    np.testing.assert_allclose(fit(x, x, K=1, M=100)(x), x, atol=1e-8)


@pytest.mark.parametrize("method", ["__call__", "exact"])
def test_numbers_in_give_numbers_out(method):
    x = [0.1, 0.2, 0.7]
    one = getattr(fit(x, [1, 0, -1], K=1, M=2), method)
    two = getattr(fit(x, [[1, 0], [0, 0], [-1, 1]], K=1, M=2), method)
    for found, wanted in [
        (one(x), [0.5, 0.5, -1]),
        (one(np.c_[x]), [[0.5], [0.5], [-1]]),
        (one(0.7), [-1.0]),
        (two(x), [[0.5, 0], [0.5, 0], [-1, 1]]),
        (two([0.7]), [-1.0, 1]),
    ]:
        np.testing.assert_allclose(found.astype(float), wanted, atol=1e-6, strict=True)


def test_a_network_holds_frames_to_the_columns_that_it_was_fitted_to():
    a, b = [0.1, 0.9], [0.9, 0.1]
    net = pickle.loads(pickle.dumps(fit(Frame(a=a, b=b), [0, 1], K=1, M=2)))
    for same in (Frame(a=a, b=b), np.c_[a, b]):
        np.testing.assert_allclose(net(same), [[0], [1]], atol=1e-8)
    for method in (net, net.exact, net.trace, net.attention):
        with pytest.raises(ValueError, match=r"columns \['a', 'b'\], but got \['b', 'a'\]"):
            method(Frame(b=b, a=a))
    with pytest.raises(ValueError, match=r"but got \['a', 'c'\]"):
        net(Frame(a=a, c=b))
    with pytest.raises(ValueError, match=r"but got \['a', 'b', 'c'\]"):
        net(Frame(a=a, b=b, c=a))


class Row(list):
    """One row of a data frame: a list of numbers that have names."""

    def __init__(self, **entries):
        super().__init__(entries.values())
        self.keys = entries.keys


def test_so_does_its_export():
    a, b = [0.1, 0.7], [0.8, 0.2]
    module = lf.fit(Frame(a=a, b=b), [1, -1], K=1, M=2).to_torch()
    assert module(Frame(a=a, b=b)).detach().numpy().round(6).tolist() == [[1], [-1]]
    with pytest.raises(ValueError, match="Select them by those names"):
        module(Frame(b=b, a=a))
    with pytest.raises(ValueError, match=r"must end in the shape \(2,\)"):
        module([0.1, 0.2, 0.3])


def test_rows_of_a_frame_are_held_to_its_columns_too():
    net = fit(Frame(a=[0.1, 0.9], b=[0.9, 0.1]), [0, 1], K=1, M=2)
    right, swapped = Row(a=0.9, b=0.1), Row(b=0.1, a=0.9)
    np.testing.assert_allclose(net([right, right]), [[1], [1]], atol=1e-8)
    for rows in (swapped, [right, swapped]):
        with pytest.raises(ValueError, match=r"but got \['b', 'a'\]"):
            net(rows)


@pytest.mark.parametrize("n", [2, 10, 30, 1000])
def test_means_far_past_k_are_refused_with_a_k_that_serves(n):
    x = np.linspace(0.05, 0.95, n)
    with pytest.raises(ValueError, match=r"need K ≥ 9\d\.?\d?: raise K") as caught:
        fit(x, 100 * x, K=1, M=10)
    K = float(str(caught.value).split("≥ ")[1].split(":")[0])
    np.testing.assert_allclose(fit(x, 100 * x, K=K, M=10)(x), 100 * x, atol=5.1)


@pytest.mark.parametrize("case", ["one output", "one end", "a fine grid", "few", "wild"])
def test_clipping_that_noise_does_not_explain_is_refused(case):
    x = np.random.default_rng(0).random(500)
    x, y, M = {
        "one output": (x, np.column_stack([x, x, 100 + x]), 8),
        "one end": (x, 3 * x**2, 8),
        "a fine grid": ([0.1, 0.9], [50, -50], 20),
        "few": ([0.1, 0.4, 0.7], [0, 0, 50], 3),
        "wild": (np.append(x, 0), np.append(3 * x**2, 1e9), 8),
    }[case]
    with pytest.raises(ValueError, match="raise K"):
        fit(x, y, K=1, M=M)


NOISES = {
    "normal": lambda rng, x: rng.normal(size=len(x)),
    "heavy tails": lambda rng, x: rng.standard_t(3, len(x)),
    "skewed": lambda rng, x: rng.exponential(size=len(x)) - 1,
    "rare": lambda rng, x: 10 * (rng.random(len(x)) < 0.02) - 0.2,
    "at one end": lambda rng, x: rng.normal(size=len(x)) * (x > 0.9),
}


@pytest.mark.parametrize("noise", NOISES)
def test_honest_noise_is_clipped_even_where_the_function_is_k(noise, monkeypatch):
    monkeypatch.setattr(regression, "from_table", lambda plan, table: table)  # building is slow
    rng = np.random.default_rng(0)
    for n, M, size, _ in product([30, 200, 3000], [1, 4, 50, 1000], [0.1, 1, 5], range(4)):
        x = rng.random(n)
        y = np.minimum(2 * x, 1) + size * NOISES[noise](rng, x)
        assert np.abs(fit(x[:, None, None], y[:, None, None], K=1, M=M)).max() <= 1


def test_ten_scattered_samples_of_a_steep_line_are_never_taken_for_noise():
    for x in np.random.default_rng(0).random((100, 10)):
        with pytest.raises(ValueError, match="raise K"):
            fit(x, 100 * x, K=1, M=10)


def test_loud_noise_is_averaged_away_if_the_boxes_hold_enough_samples():
    rng = np.random.default_rng(0)
    for _ in range(20):
        x, y = rng.random(100_000), rng.normal(1, 100, 100_000)
        assert fit(x, y, K=1, M=2)([0.2, 0.7]) == pytest.approx(1, abs=1.5)


def test_rounding_past_k_is_clipped():
    x = np.random.default_rng(0).random(500)
    assert fit(x, np.full(500, 0.1, dtype=np.float32), K=0.1, M=4)([0.3]) == pytest.approx(0.1)


def test_too_few_samples_for_two_cells_are_refused():
    x = np.random.default_rng(0).random((130, 10))  # 1.5^12 is 129.7
    with pytest.raises(ValueError, match=r"too few for two cells.*1\.5\^12"):
        fit(x[:129], x[:129, 0], K=1, alpha=1)
    assert fit(x, x[:, 0], K=1, alpha=1, layout="wide").transformer.plan.M == 2


def test_every_form_of_input_gives_the_same_weights():
    torch = pytest.importorskip("torch")
    x = np.random.default_rng(0).random((50, 1, 2), dtype=np.float32)
    y = (x > 0.4).astype(int)
    clean = list(fit(x.astype(float), y.astype(float), K=1, M=3).layers)
    tensors = torch.tensor(x, requires_grad=True), torch.tensor(y)
    for X, Y in [(x, y), (x.tolist(), y.tolist()), tensors, (list(tensors[0]), y > 0)]:
        net = fit(X, Y, K=1, M=3)
        assert list(net.layers) == clean == list(pickle.loads(pickle.dumps(net)).layers)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"X": [0.1, np.nan]}, "X must be finite"),
        ({"y": [np.inf, 0]}, "y must be finite"),
        ({"y": [1e308, -1e308]}, "too large to average"),
        ({"y": [0, 1, 0]}, "same length, not 2 and 3"),
        ({"X": [], "y": []}, "no samples"),
        ({"X": [0.5, 1.01]}, "unit cube"),
        ({"X": [-1e-6, 0.5]}, "unit cube"),
        ({"X": list(np.ma.masked_less([[0.1], [0.9]], 0.5))}, "X has masked"),
        ({"y": [0, np.ma.masked]}, "y has masked"),
        ({"X": 0.5}, "one row for each sample"),
        ({"X": np.zeros((2, 1, 2))}, "flatten X"),
        ({"X": np.zeros((2, 0))}, "no axis empty"),
        ({"X": [[0.1], [0.1, 0.2]]}, "rectangular"),
        ({"M": None}, "exactly one"),
        ({"alpha": 1}, "exactly one"),
        ({"M": None, "alpha": 2}, "alpha must lie"),
        ({"M": 2.5}, "whole number"),
        ({"K": 0}, "K must be"),
        ({"layout": "tall"}, "layout"),
        ({"M": 10**12}, "Use M ≤"),
        ({"X": np.zeros((2, 10)), "M": 3}, "Use M ≤ 2,"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        fit(**({"X": [0.1, 0.9], "y": [0, 1], "K": 1, "M": 2} | changes))


def test_a_million_samples_need_a_few_copies_of_themselves():
    x = np.random.default_rng(0).random((10**6, 2))
    tracemalloc.start()
    net = fit(x, x[:, 0], K=1, alpha=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * x.nbytes
    assert net([0.51, 0.2]) == pytest.approx(16.5 / 32, abs=2e-3)


def test_importing_it_loads_nothing_heavy():
    heavy = "{'torch', 'matplotlib', 'scipy', 'sympy', 'z3'}"
    code = (
        f"import sys, lemmaformer.approximation.regression; assert not {heavy} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
