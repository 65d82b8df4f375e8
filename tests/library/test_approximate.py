import math
import re
import subprocess
import sys

import numpy as np
import pytest
import torch

import lemmaformer as lf
from tests.reference import inputs_of_every_kind, mixing_target, plain_numpy

SMALL = {"d": 1, "L": 2, "K": 1, "M": 4}
RNG = np.random.default_rng(0)


@pytest.mark.parametrize("head", ["radix", "boltzmann"])
@pytest.mark.parametrize("layout", ["deep", "wide"])
@pytest.mark.parametrize(("d", "L", "M"), [(1, 1, 1), (1, 2, 7), (3, 1, 3), (2, 2, 3), (1, 4, 2)])
def test_table_on_cells_within_k_elsewhere_and_counts_as_planned(d, L, M, layout, head):
    rng = np.random.default_rng(M)
    request = {"d": d, "L": L, "K": 0.5, "M": M, "layout": layout}
    net = lf.approximate(mixing_target, head=head, **request)
    corners = rng.integers(0, M, (60, d, L)) / M
    X = corners + rng.integers(0, 4, corners.shape) / 3 * float(net.plan.grid.delta)
    np.testing.assert_allclose(plain_numpy(net, X), mixing_target(corners), rtol=0, atol=1e-7)
    assert np.abs(net(inputs_of_every_kind(rng, net.plan.grid))).max() <= 0.5 + 1e-9

    plan = lf.plan(**request) if head == "radix" else net.plan
    arrays = [net.positional, *(array for layer in net.layers for array in layer.weights)]
    assert plan.parameters == net.parameters == sum(array.size for array in arrays)
    assert plan.bytes == sum(array.nbytes for array in arrays)
    assert plan.blocks == net.blocks == sum(isinstance(x, lf.FeedForward) for x in net.layers)
    assert plan.width == net.width


@pytest.mark.parametrize(("eps", "alpha"), [(0.1, 1), (0.6, 0.5), (9, 1), (0.01, 1)])
def test_eps_gives_the_closed_form_grid_and_is_met(eps, alpha):
    net = lf.approximate(mixing_target, d=1, L=2, K=1, eps=eps, alpha=alpha)
    assert math.ceil(math.sqrt(2) * (2 / eps) ** (1 / alpha)) == net.plan.M
    X = np.random.default_rng(0).random((20_000, 1, 2))
    error = np.sqrt(((net(X) - mixing_target(X)) ** 2).sum(axis=(1, 2)).mean())
    assert error < net.plan.error_bound < eps


@pytest.mark.parametrize("layout", ["deep", "wide"])
@pytest.mark.parametrize(("dx", "dy", "L"), [(1, 3, None), (3, 1, None), (2, 5, 2), (3, 2, 1)])
def test_vector_functions(dx, dy, L, layout):
    rng = np.random.default_rng(dx)
    A = rng.normal(size=(dx, dy))
    request = {"dx": dx, "dy": dy, "L": L, "K": 1, "M": 5, "layout": layout}
    net = lf.approximate_vector(lambda x: np.sin(x @ A), **request)
    corners = rng.integers(0, 5, (40, dx)) / 5
    np.testing.assert_allclose(net(corners + 0.1), np.sin(corners @ A), atol=1e-7)
    np.testing.assert_allclose(
        net.to_torch()(torch.tensor(corners)).detach(), net(corners), atol=1e-6
    )
    assert net(corners[0]).shape == (dy,) and net([]).shape == (0, dy)
    assert lf.plan(**request).parameters == net.transformer.parameters


def test_a_scalar_target_may_drop_its_last_axis():
    for f in (lambda x: x[:, 0] * x[:, 1], lambda x: math.prod(map(float, x))):
        net = lf.approximate_vector(f, dx=2, dy=1, K=1, M=4)
        np.testing.assert_allclose(net([0.6, 0.3]), [0.5 * 0.25])


def test_input_as_people_bring_it():
    net, X = lf.approximate(mixing_target, **SMALL), np.array([[[0.0, 0.625]], [[0.125, 0.5]]])
    tensor = torch.tensor(X, dtype=torch.float32, requires_grad=True)
    for form in (X.tolist(), X.astype(np.float32), tensor, tensor.bfloat16(), list(tensor)):
        np.testing.assert_array_equal(net(form), net(X))
    np.testing.assert_array_equal(net(X[0]), net(X)[0])
    np.testing.assert_array_equal(net(X[None]), net(X)[None])
    np.testing.assert_array_equal(net([[0, 0]]), net(np.zeros((1, 2))))
    assert net([]).shape == net(X[:0]).shape == (0, 1, 2)


@pytest.mark.parametrize(
    "f",
    [
        lambda X: [[math.sin(X[0][0] + X[0][1]) / 2] * 2],
        lambda X: torch.tensor(mixing_target(X)),
        lambda X: mixing_target(X).astype(np.float32),
        lambda X: np.multiply(mixing_target(X), 1, out=X),
    ],
)
def test_targets_as_people_write_them(f):
    X = np.random.default_rng(0).random((20, 1, 2))
    wanted = lf.approximate(mixing_target, **SMALL)(X)
    np.testing.assert_allclose(lf.approximate(f, **SMALL)(X), wanted, atol=1e-6)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([0.1, 0.2], r"shape \(..., d, L\)"),
        ([[0.1, np.nan]], "NaN"),
        ([[0.1, 1j]], "real numbers"),
        ([["a", "b"]], "real numbers"),
        ([[0.1, None]], "NaN|real numbers"),
        ([[[0.1, 0.2]], [[0.1]]], "rectangular"),
        (np.ma.masked_equal([[0.1, 0.2]], 0.2), "masked"),
        ([np.ma.masked_equal([0.1, 0.2], 0.2)], "masked"),
        ([(np.ma.masked_equal([0.1, 0.2], 0.2),)], "masked"),
        ([[0.1, np.ma.masked]], "masked"),
    ],
)
def test_bad_inputs_are_named(X, message):
    with pytest.raises(ValueError, match=message):
        lf.approximate(mixing_target, **SMALL)(X)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"f": lambda X: X[..., 0]}, "returned shape"),
        ({"f": lambda X: X * np.nan}, "NaN"),
        ({"f": lambda X: 2 * X}, r"at most K = 1, but is 1.5 at \[\[0.0, 0.75\]\]"),
        ({"f": lambda X: X - X.mean()}, "rest of the batch"),
        ({"f": lambda X: 1e4 + X - X.mean(), "K": 2e4}, "rest of the batch"),
        ({"f": lambda X: X * [1e5, 1] - [0, X.mean()], "K": 1e5}, "rest of the batch"),
        ({"f": lambda X: X - X.mean(), "batched": True}, "rest of the batch"),
        ({"f": lambda X, rng=RNG: rng.random(X.shape)}, "random"),
        ({"f": lambda X, rng=RNG: rng.random((1, 2))}, "random"),
        ({"f": lambda X, rng=RNG: 1e4 + rng.random((1, 2)), "K": 2e4}, "random"),
        ({"f": lambda X: list(np.ma.masked_less(X, 0.1))}, "masked"),
        ({"f": lambda X: [[X[0, 1], X[0, 0]]], "batched": True}, "On a batch"),
        ({"f": lambda X: X[:, :, ::-1], "batched": False}, "On one input"),
        ({"batched": "no"}, "batched must be"),
        ({"alpha": 0}, r"\(0, 1\]"),
        ({"alpha": 1.5}, r"\(0, 1\]"),
        ({"eps": 0.1}, "exactly one"),
        ({"M": None}, "exactly one"),
        ({"M": None, "eps": 0.1}, "needs alpha"),
        ({"M": 2.5}, "M must be a whole number"),
        ({"K": math.inf}, "K must be a finite"),
        ({"d": 0}, "d must be"),
        ({"eta": 1}, "eta"),
        ({"layout": "tall"}, "layout"),
        ({"head": "hardmax"}, "head"),
        ({"scale": 2}, "boltzmann"),
        ({"head": "boltzmann", "scale": 0, "L": 3}, "collide"),
        ({"head": "boltzmann", "scale": 100}, "collide"),
    ],
)
def test_bad_requests_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        lf.approximate(**{"f": mixing_target} | SMALL | change)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"M": 10**4}, "20,808,000,264 bytes.*smaller M"),
        ({"M": None, "eps": 1e-300, "alpha": 1e-3, "d": 999, "L": 999}, r"e\+\d+ bytes"),
        ({"M": None, "eps": 1e-9, "alpha": 1e-300}, "Infinity bytes"),
        ({"M": 2, "L": 14}, r"about \d\d bits.*float64 has 53"),
        ({"M": 400, "head": "boltzmann"}, "limited to"),
    ],
)
def test_what_is_out_of_reach_is_refused_before_f_is_called(change, message):
    calls = []
    with pytest.raises(ValueError, match=message):
        lf.approximate(calls.append, **SMALL | change)
    assert not calls


@pytest.mark.parametrize(
    ("d", "L", "M"), [(1, 2, 30), (1, 3, 8), (2, 2, 4), (1, 1, 300), (6, 1, 3), (8, 1, 3)]
)
@pytest.mark.parametrize("layout", ["deep", "wide"])
def test_the_estimate_of_bits_covers_the_rounding_seen(d, L, M, layout):
    def rough(X):
        return np.sin(1e4 * X * X[..., ::-1, ::-1])

    net = lf.approximate(rough, d=d, L=L, K=1, M=M, layout=layout)
    corners = np.random.default_rng(0).integers(0, M, (20, d, L)) / M
    corners[0] = 0  # its id can be a power of two, where rounding changes its step
    seen = np.abs(plain_numpy(net, corners) - rough(corners)).max()
    assert seen <= 1e-3 * 2.0 ** (net.plan.bits - 53)


def test_a_parked_column_does_not_drift():
    net = lf.approximate(np.zeros_like, d=1, L=2, K=1, M=100)
    assert np.abs(plain_numpy(net, np.zeros((1, 1, 2)))).max() <= 1e-3 * 2.0 ** (net.plan.bits - 53)


def constants_named(f, **request):
    """The least K and the one to try, from the refusal of K = 1."""
    with pytest.raises(ValueError, match="need K ≥ .* try K = ") as caught:
        lf.approximate(f, K=1, batched=True, **request)
    return map(float, re.findall(r"(?:need K ≥|try K =) ([\d.]+)", str(caught.value)))


@pytest.mark.parametrize(
    ("f", "alpha", "least", "most"),
    [
        (lambda X: np.sin(40 * X), 1, 37, 40),
        (lambda X: np.where(X < 0.5, -1.0, 1.0), 0.5, 10.8, np.inf),
        (lambda X: X - X[..., ::-1], 1, 1.41, 1.42),  # only a diagonal shows it
        (lambda X: X + X[..., ::-1] - 1, 1, 1.41, 1.42),
        (lambda X: np.sin(58 * np.pi * X), 1, 150, 183),  # zero at every grid point
        (lambda X: 20 * np.maximum(X - 28 / 29, 0), 1, 19, 20),  # and so is this
    ],
)
def test_a_target_that_contradicts_k_is_refused_with_a_k_that_serves(f, alpha, least, most):
    request = {"M": 29, "alpha": alpha}
    needed, _ = constants_named(f, d=1, L=2, **request)
    assert least <= needed <= most
    lf.approximate(f, d=1, L=2, K=needed, batched=True, **request)
    with pytest.raises(ValueError, match="need K ≥"):
        lf.approximate_vector(f, dx=2, dy=2, K=1.4, batched=True, **request)


@pytest.mark.parametrize("frequency", [3, 7, 40, 30 * np.pi, 100])
def test_the_k_to_try_serves_on_the_finer_grid_that_eps_then_asks_for(frequency):
    def wave(X):
        return np.sin(frequency * X)

    request, X = {"d": 1, "L": 1, "eps": 0.1, "alpha": 1}, np.linspace(0, 1, 999)[:, None, None]
    _, K = constants_named(wave, **request)
    assert np.abs(lf.approximate(wave, K=K, **request)(X) - wave(X)).max() < 0.1


def test_a_cusp_whose_input_is_rounded_to_float32_is_served():
    def cusp(X):
        return np.abs(X.astype(np.float32) - 0.3) ** 0.3

    net = lf.approximate(cusp, d=1, L=1, K=1, M=20_000, alpha=0.3)
    assert net([[0.8]]) == pytest.approx(0.5**0.3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("alpha", [1, 0.5])
def test_a_target_that_attains_k_is_served(alpha, dtype):
    def cone(x):
        return (np.linalg.norm(x - 0.5, axis=-1) ** alpha).astype(dtype)

    net = lf.approximate_vector(cone, dx=3, dy=1, K=1, M=8, alpha=alpha)
    assert net([0.5, 0.5, 0.75]) == pytest.approx(0.25**alpha)


@pytest.mark.parametrize("outside", [1.00001, -1e-5, 2, -1e300])
@pytest.mark.parametrize("kind", ["deep", "wide", "digits", "eta", "vector", "fit"])
def test_an_input_outside_the_cube_is_refused(kind, outside):
    change = {"eta": 0.1} if kind == "eta" else {"layout": kind}
    if kind == "vector":
        net = lf.approximate_vector(np.sin, dx=2, dy=2, K=1, M=3)
    elif kind == "fit":
        net = lf.fit([[0.1, 0.2]], [1], K=1, M=3)
    else:
        net = lf.approximate(mixing_target, alpha=1, **SMALL | change)
    X = np.array([[[0.3, 0.3]], [[outside, 0.3]]])
    for method in (net, net.exact, net.trace, net.attention):
        with pytest.raises(ValueError, match=r"1 of 2 inputs lie outside.*np\.clip"):
            method(X)
    assert np.array_equal(net([[1 + 2**-23, -(2**-24)]]).round(6), net([[1, 0]]).round(6))


def test_plans_print_their_figures():
    plan = lf.plan(d=1, L=2, K=1, M=100, alpha=1)
    assert all(f"{plan.blocks:,}" in text for text in (repr(plan), plan._repr_html_()))
    assert lf.plan(**SMALL).error_bound is None


def test_importing_loads_no_heavy_package():
    code = "import sys, lemmaformer; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "matplotlib", "z3", "flint", "sympy", "scipy", "tqdm"} & set(loaded)
