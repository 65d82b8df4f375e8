"""`interpolate`, against barycentric coordinates, closed forms, SciPy and the plain pass."""

import copy
import itertools
import math
import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import torch
from scipy.interpolate import RegularGridInterpolator

import lemmaformer as lf
from tests.library.cusps import Cusped
from tests.library.frames import Frame
from tests.reference import mixing_target, plain_numpy

pytestmark = pytest.mark.filterwarnings("error")
SMALL = {"d": 1, "L": 2, "M": 4}
SHAPES = [(1, 1, 1), (1, 1, 70), (1, 2, 7), (2, 1, 40), (1, 3, 4), (2, 2, 3), (1, 5, 1), (3, 2, 1)]


def simplicial(f, X, M, low=0.0, high=1.0):
    """Find the simplex that holds each input, and solve for its barycentric coordinates."""
    shape, width, outputs = X.shape[1:], np.subtract(high, low), []
    for u in ((X - low) / width * M).reshape(len(X), -1):
        corner = np.minimum(np.floor(u), M - 1)
        steps = np.eye(len(u))[np.argsort(corner - u)]
        vertices = np.cumsum([corner, *steps], axis=0)
        weights = np.linalg.solve(np.c_[vertices, np.ones(len(vertices))].T, [*u, 1])
        assert weights.min() > -1e-9
        outputs.append(np.tensordot(weights, f(low + vertices.reshape(-1, *shape) / M * width), 1))
    return np.array(outputs)


def inputs(shape, M=4, count=60):
    """Each entry is, at random, inside a cell, on a grid line, or on a face of the cube."""
    rng, size = np.random.default_rng(M), (count, *shape)
    kinds = [rng.random(size), rng.random(size), rng.integers(0, M + 1, size) / M, 0, 1]
    return np.choose(rng.integers(0, 5, size), kinds)


def square(side):
    return np.array(list(itertools.product(np.linspace(0, 1, side), repeat=2)))


def wavy(X):
    """No two outputs are alike, and each depends on every entry."""
    count = X[0].size
    return np.sin(
        X.reshape(-1, count) @ np.cos(np.arange(count**2)).reshape(count, -1) * 5
    ).reshape(X.shape)


def franke(points):
    x, y = 9 * points[..., 0], 9 * points[..., 1]
    return (
        0.75 * np.exp(-((x - 2) ** 2 + (y - 2) ** 2) / 4)
        + 0.75 * np.exp(-((x + 1) ** 2) / 49 - (y + 1) / 10)
        + 0.5 * np.exp(-((x - 7) ** 2 + (y - 3) ** 2) / 4)
        - 0.2 * np.exp(-((x - 4) ** 2) - (y - 7) ** 2)
    )


def close(found, wanted, atol=1e-11):
    assert np.shape(found) == np.shape(wanted)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=atol)


def with_layers(net, layers):
    return replace(net, transformer=lf.Transformer(net.transformer.positional, layers))


# What the network computes


@pytest.mark.parametrize(("d", "L", "M"), SHAPES)
def test_it_is_the_simplicial_interpolant_and_its_weights_compute_it(d, L, M):
    net, X = lf.interpolate(wavy, d=d, L=L, M=M, batched=True), inputs((d, L), M)
    wanted = simplicial(wavy, X, M)
    close(net(X), wanted)
    close(net.W_out @ net.transformer(net.W_in @ X), wanted)
    close(net.W_out @ plain_numpy(net.transformer, net.W_in @ X), wanted)
    close(net.W_out @ net.trace(X)[-1], wanted)


@pytest.mark.parametrize(("dx", "dy"), [(1, 1), (1, 3), (2, 1), (3, 2), (2, 5)])
def test_functions_of_vectors(dx, dy):
    def f(x):
        return np.sin(x @ np.arange(1, 1 + dx * dy).reshape(dx, dy))

    net, x = lf.interpolate(f, dx=dx, dy=dy, M=5), inputs((dx,), 5)
    close(net(x), simplicial(f, x, 5))
    close(net(x[0]), net(x)[0])
    close(net(x), (net.W_out @ plain_numpy(net.transformer, net.W_in @ x[..., None]))[..., 0])


def test_numbers_in_give_numbers_out():
    x, nodes = np.linspace(0, 1, 50), np.linspace(0, 1, 8)
    net = lf.interpolate(lambda x: math.exp(x[0]), dx=1, dy=1, M=7)
    close(net(x), np.interp(x, nodes, np.exp(nodes)))


@pytest.mark.parametrize("batch", [(), (0,), (1,), (3, 0), (2, 3), (9000,)])
def test_any_batch_axes(batch):
    net = lf.interpolate(lambda X: 2 * X[..., ::-1], **SMALL)
    X = np.random.default_rng(0).random((*batch, 1, 2))
    close(net(X), 2 * X[..., ::-1])


def test_in_fractions_it_has_no_rounding():
    net = lf.interpolate(lambda X: X[..., ::-1] ** 2, **SMALL)
    assert net.exact([[Fraction(1, 3), 1]]).tolist() == [[1, Fraction(1, 8)]]


@pytest.mark.parametrize(("L", "M"), [(2, 3), (2, 17), (1, 70)])
def test_every_layers_weights_reach_the_output(L, M):
    net, X = lf.interpolate(wavy, d=1, L=L, M=M, batched=True), inputs((1, L), M)
    for index, layer in enumerate(net.transformer.layers):
        for name in ["WV", "WO"] if isinstance(layer, lf.Attention) else ["W1", "W2"]:
            array, layers = getattr(layer, name).copy(), list(net.transformer.layers)
            array.flat[np.argmax(array)] /= 2
            layers[index] = replace(layer, **{name: array})
            changed = with_layers(net, layers)
            assert np.abs(changed(X) - net(X)).max() > 1e-5, (index, name)
            close(changed(X), net.W_out @ plain_numpy(changed.transformer, net.W_in @ X), 1e-9)
    close(replace(net, W_out=2 * net.W_out)(X), 2 * net(X))
    close(replace(net, W_in=net.W_in / 2)(X), net(X / 2))


@pytest.mark.parametrize("seed", range(24))
def test_a_weight_in_place_of_a_zero_is_never_skipped(seed):
    rng, M = np.random.default_rng(seed), [3, 20][seed % 2]
    net, X = lf.interpolate(mixing_target, d=1, L=2, M=M), inputs((1, 2), M)
    layers = []
    for layer in net.transformer.layers:
        names = (
            ["WK", "WQ", "WV", "WO"]
            if isinstance(layer, lf.Attention)
            else ["W1", "b1", "W2", "b2"]
        )
        arrays = {name: getattr(layer, name).copy() for name in rng.choice(names, 3)}
        for array in arrays.values():
            array.flat[rng.integers(array.size)] += 0.1
        layers.append(replace(layer, **arrays))
    changed = with_layers(net, layers)
    close(changed(X), net.W_out @ plain_numpy(changed.transformer, net.W_in @ X), 1e-9)


@pytest.mark.parametrize(("d", "L"), [(1, 2), (2, 2)])
def test_every_node_is_met_with_those_on_faces_and_corners(d, L):
    net = lf.interpolate(wavy, d=d, L=L, M=3, domain=(-0.7, 0.1), batched=True)
    nodes = np.array(list(itertools.product(np.linspace(-0.7, 0.1, 4), repeat=d * L)))
    close(net(nodes.reshape(-1, d, L)), wavy(nodes.reshape(-1, d, L)))


@pytest.mark.parametrize("M", [5, 10, 20, 40])
def test_frankes_function_is_within_three_times_scipys_error(M):
    axis, x = np.linspace(0, 1, M + 1), square(151)
    scipy = RegularGridInterpolator((axis, axis), franke(square(M + 1)).reshape(M + 1, M + 1))
    net = lf.interpolate(franke, dx=2, dy=1, M=M)
    error = np.abs(net(x)[:, 0] - franke(x)).max()
    assert error <= 3 * np.abs(scipy(x) - franke(x)).max()
    assert error <= net.error <= 1.1 * error


# Proved and measured errors


def cusp(alpha):
    """A power of the distance from a point, and its constant."""
    K = 1 if alpha <= 1 else alpha * 2 ** (2 - alpha)
    return lambda x: np.linalg.norm(x - 0.5, axis=-1) ** alpha, K


@pytest.mark.parametrize(("alpha", "eps"), [(0.5, 0.2), (1, 0.05), (1.5, 0.01), (2, 0.002)])
@pytest.mark.parametrize("domain", [(0, 1), [(-1, 2), (0.25, 0.75)]])
def test_the_proved_error_holds_with_the_fewest_cells(alpha, eps, domain):
    (f, K), request = cusp(alpha), {"dx": 2, "dy": 1, "alpha": alpha, "domain": domain}
    net = lf.interpolate(f, K=K, eps=eps, **request)
    low, high = net.domain
    x = low + square(101) * (high - low)
    assert net.error_is_proved and "proved" in repr(net)
    assert np.abs(net(x)[:, 0] - f(x)).max() <= net.error * (1 + 1e-9) < eps
    assert lf.plan_interpolation(K=K, M=net.plan.M - 1, **request).error_bound >= eps


@pytest.mark.parametrize("alpha", [0.5, 1, 2])
def test_the_bound_is_attained_at_a_cells_centre(alpha):
    f, K = cusp(alpha)
    net = lf.interpolate(f, dx=3, dy=1, M=3, K=K, alpha=alpha)
    assert net.error_is_proved
    assert net.error == pytest.approx((math.sqrt(3) / 6) ** alpha)
    assert net([0.5] * 3)[0] == pytest.approx(net.error)


@pytest.mark.parametrize(
    ("f", "K", "alpha", "reason"),
    [
        (lambda x: 3 * x[..., 0], 2.9, 1, "K of at least 3"),
        (lambda x: x[..., 1] ** 2, 1.9, 2, "K of at least (2|1.99)"),
        (lambda x: np.abs(x[..., 0] - 0.5), 1, 2, "K of at least"),
        (lambda x: 1e6 + x[..., 1] ** 2, 1.9, 2, "K of at least (2|1.99)"),
        (
            lambda x: x[..., 0] * x[..., 1],
            0.5,
            2,
            "K of at least (1|0.99)",
        ),  # straight along each axis
        (lambda x: np.sin(8 * np.pi * x[..., 0]), 1, 1, "K of at least 25"),  # zero at every node
        (lambda x: 1e15 + x[..., 0], 2, 1, "rounding moves"),
        (lambda x: np.float32(1e6 + x[..., 0]), 1, 1, "rounding moves"),
        (lambda x: np.float32(10 + x[..., 0] ** 2), 1.99, 2, "K of at least (2|1.99)"),
    ],
)
def test_a_bound_that_is_seen_to_fail_is_refused(f, K, alpha, reason):
    with pytest.raises(ValueError, match=f"{reason}.*for a measured error"):
        lf.interpolate(f, dx=2, dy=1, M=8, K=K, alpha=alpha)
    net = lf.interpolate(f, dx=2, dy=1, M=8)
    assert net.error >= np.abs(net(square(33))[:, 0] - f(square(33))).max()


def test_a_fast_wave_is_refused_with_a_constant_that_is_then_accepted():
    with pytest.raises(ValueError, match="need a K of at least") as refusal:
        lf.interpolate(lambda x: np.sin(20 * x), dx=1, dy=1, eps=0.01, K=1, alpha=2)
    K = float(str(refusal.value).split("at least ")[1].split()[0])
    assert K == 400  # the largest second derivative
    assert lf.interpolate(lambda x: np.sin(20 * x), dx=1, dy=1, eps=0.01, K=K, alpha=2).error < 0.01


@pytest.mark.parametrize(
    ("f", "eps"),
    [
        (franke, 0.01),
        (lambda x: np.abs(x[..., 0] + x[..., 1] - 0.77), 0.05),
        (lambda x: np.sqrt(x[..., 0]), 0.05),
        (lambda x: np.sin(4 * np.pi * x[..., 1]), 0.05),
    ],
)
def test_without_constants_it_refines_until_the_measured_error_is_small(f, eps):
    net, x = lf.interpolate(f, dx=2, dy=1, eps=eps), square(151)
    assert not net.error_is_proved and "only measured" in repr(net)
    assert eps / 3 < np.abs(net(x)[:, 0] - f(x)).max() <= net.error < eps


@pytest.mark.parametrize(
    ("f", "request_"),
    [
        (lambda x: np.float32(10 + x**2), {"K": 2, "alpha": 2, "M": 30}),
        (lambda x: np.float32(100 + x), {"K": 1, "alpha": 1, "M": 30}),
        (lambda x: 1e9 + x**2, {"K": 2, "alpha": 2, "M": 30}),
        (lambda x: 1e6 + x**2, {"K": 2, "alpha": 2, "eps": 1e-6}),
        (lambda x: (x - 1e9) ** 2, {"K": 2, "alpha": 2, "M": 30, "domain": (1e9, 1e9 + 1)}),
        (lambda x: np.full_like(x, 5), {"K": 1e-9, "alpha": 1, "M": 3}),
    ],
)
def test_rounding_does_not_refute_the_least_true_constant(f, request_):
    net = lf.interpolate(f, dx=1, dy=1, **request_)
    x = np.linspace(*net.domain, 9999)
    assert net.error_is_proved and np.abs(net(x) - f(x)).max() <= 1.01 * net.error


@pytest.mark.parametrize(
    ("f", "low"),
    [(lambda x: 1e12 + x**2, 0), (lambda x: np.float32(1e3 + x**2), 0), (np.sin, 1e11)],
)
def test_rounding_is_named_where_it_is_the_obstacle(f, low):
    request = {"dx": 1, "dy": 1, "domain": (low, low + 1)}
    with pytest.raises(ValueError, match="rounding moves.*take any large offset out"):
        lf.interpolate(f, M=60, K=2, alpha=2, **request)
    if not low:
        with pytest.raises(ValueError, match="out of reach: rounding moves"):
            lf.interpolate(f, eps=1e-6, **request)


def test_a_cusp_in_a_valley_of_the_smooth_error_is_found():
    def f(x):
        return np.sin(5 * x.sum(axis=-1)) + np.linalg.norm(x - [0.16, 0.15], axis=-1) ** 0.5

    net, tip = lf.interpolate(f, dx=2, dy=1, eps=0.1), np.array([0.16, 0.15])
    assert abs(net(tip)[0] - f(tip)) <= net.error < 0.1


@pytest.mark.parametrize("seed", range(105))
def test_a_measured_error_holds_at_cusps_and_kinks(seed):
    """Three requests in five name the grid, and the others an error that a coarse one can meet."""
    f, M = Cusped(seed), 2 + seed % 7
    eps = 1.5 * np.abs(f.heights) @ (0.5 / M) ** f.exponents + 0.1 * f.wave[0]
    size = {"M": M} if seed % 5 < 3 else {"eps": eps}
    net = lf.interpolate(f, dx=f.n, dy=1, batched=True, **size)
    assert f.largest_error(net) <= net.error + 1e-14 < size.get("eps", np.inf)


@pytest.mark.parametrize(("seed", "M"), [(1336, 34), (1895, 3), (5711, 14), (5926, 10)])
def test_the_worst_point_on_or_beside_a_sharp_ridge_is_found(seed, M):
    net = lf.interpolate(f := Cusped(seed), dx=f.n, dy=1, M=M, batched=True)
    assert f.largest_error(net) <= net.error


def test_a_smooth_target_is_spared_the_long_search():
    sizes = []
    net = lf.interpolate(
        lambda x: sizes.append(len(x)) or franke(x), dx=2, dy=1, eps=0.01, batched=True
    )
    assert net.plan.M <= 32 and sum(sizes) < 30_000


def test_a_linear_target_needs_one_cell():
    assert lf.interpolate(lambda X: 3 * X - 1, d=2, L=2, eps=1e-9).plan.M == 1


def test_refining_gives_up_on_a_jump():
    with pytest.raises(ValueError, match="out of reach.*jump"):
        lf.interpolate(lambda x: x[..., 0] > 0.3, dx=2, dy=1, eps=0.01)


# Domains and scales

LOW, HIGH = np.array([-2.0, 5]), np.array([3.0, 9])
LOWS = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    ("shape", "domain", "low", "high"),
    [
        ((1, 2), (-2, 3), -2, 3),
        ((1, 2), [-2, 3], -2, 3),
        ((2,), np.array([-2, 3]), -2, 3),
        ((2,), torch.tensor([-2, 3]), -2, 3),
        ((2,), (Fraction(1, 2), np.float32(3)), 0.5, 3),
        ((1,), [(-2, 3)], -2, 3),
        ((2,), [(-2, 3), (5, 9)], LOW, HIGH),
        ((2,), (LOW, HIGH), LOW, HIGH),
        ((2,), (torch.tensor(LOW), torch.tensor(HIGH)), LOW, HIGH),
        ((2,), (0, HIGH), 0, HIGH),
        ((2,), np.array([[0, 9], [2, 3]]), [0, 2], [9, 3]),
        ((3,), ([0, 1, 2], [4, 5, 6]), [0, 1, 2], [4, 5, 6]),
        ((1, 2), [(-2, 3), (5, 9)], LOW, HIGH),
        ((1, 2), (LOW, HIGH), LOW, HIGH),
        ((2, 1), [(-2, 3), (5, 9)], LOW[:, None], HIGH[:, None]),
        ((3, 2), np.stack([LOWS, 2 * LOWS + 1], axis=-1), LOWS, 2 * LOWS + 1),
        ((3, 2), (LOWS, 2 * LOWS + 1), LOWS, 2 * LOWS + 1),
    ],
)
def test_each_form_of_domain(shape, domain, low, high):
    def f(X):
        assert (low <= X).all() and (high >= X).all()
        return wavy(X / 9)

    names, sizes = (("d", "L"), shape) if len(shape) == 2 else (("dx", "dy"), 2 * shape)
    request = dict(zip(names, sizes, strict=True)) | {"M": 2}
    net = lf.interpolate(f, domain=domain, batched=True, **request)
    X = low + inputs(shape, count=20) * np.subtract(high, low)
    close(net.domain, [np.broadcast_to(end, shape) for end in (low, high)], 0)
    close(net(X), simplicial(f, X, 2, low, high))
    again = lf.plan_interpolation(domain=net.domain, **request).box
    close((again.low, again.high), net.domain, 0)


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        ((-1e308, 1e308), "a width between"),
        ([(0, 1), (2, 2)], "low < high"),
        ((1e15, 1e15 + 1), "finer than float64"),
    ],
)
def test_a_bad_domain_is_refused(domain, message):
    with pytest.raises(ValueError, match=message):
        lf.interpolate(pytest.fail, dx=2, dy=1, M=4, domain=domain)


@pytest.mark.parametrize(
    ("low", "width", "offset", "scale"),
    [
        (2.0**30, 1, 0, 1),
        (0, 1e-100, 0, 1e100),
        (-1e200, 3e200, 0, 1e-200),
        (0, 1, 1e9, 1),
        (np.array([0, -1e8]), np.array([1e-8, 1e8]), np.array([-1e12, 0]), np.array([1e12, 1e-12])),
    ],
)
def test_any_offset_and_scale_of_each_entry(low, width, offset, scale):
    def f(X):
        return offset + scale * mixing_target((X - low) / width * [1, 2])

    net = lf.interpolate(f, **SMALL, domain=(low, low + width))
    X = low + inputs((1, 2)) * width
    wanted = simplicial(f, X, 4, low, low + width)
    assert (np.abs(net(X) - wanted) <= 1e-12 * scale + 1e-15 * np.abs(offset)).all()


def test_a_constant_target_is_met_exactly():
    net = lf.interpolate(lambda X: np.full_like(X, -7.3), **SMALL)
    assert net.error == 0 and (net(inputs((1, 2))) == -7.3).all()


def test_inputs_outside_the_domain_are_refused():
    net = lf.interpolate(np.sin, **SMALL, domain=[(0, 1), (5, 9)])
    for method in (net, net.exact, net.trace, net.attention):
        with pytest.raises(ValueError, match=r"2 of 3 .* 4\.0, .* not in \[5.0, 9.0\].*np\.clip"):
            method([[[0, 4]], [[1, 9]], [[1.001, 9.001]]])


def test_rounding_at_a_face_is_not_outside():
    net = lf.interpolate(np.sin, **SMALL, domain=(0.7, 1.1))
    for X in (np.float32([[0.7, 1.1]]), np.nextafter([[0.7, 1.1]], [0, 2])):
        close(net(X), np.sin([[0.7, 1.1]]), 1e-7)


# Plans and limits


@pytest.mark.parametrize(
    "request_",
    [{"d": d, "L": L, "M": M} for d, L, M in SHAPES]
    + [{"dx": 3, "dy": 5, "M": 2}, {"dx": 7, "dy": 1, "M": 1}],
)
def test_the_plan_gives_the_built_sizes(request_):
    def f(X):
        return X if "d" in request_ else X[..., :1] * np.ones(request_["dy"])

    plan, net = lf.plan_interpolation(**request_), lf.interpolate(f, **request_)
    inner = net.transformer
    arrays = [net.W_in, net.W_out, inner.positional, *(w for x in inner.layers for w in x.weights)]
    assert plan.parameters == net.parameters == sum(array.size for array in arrays)
    assert (plan.blocks, plan.width, plan.channels) == (inner.blocks, inner.width, len(net.W_in))
    assert plan.blocks == 3 + math.ceil(math.log2(net.domain[0].size))


@pytest.mark.parametrize(
    "request_",
    [
        {"d": 1, "L": 2, "M": 1000},
        {"d": 1, "L": 1, "M": 2**16 + 1},
        {"d": 1, "L": 2, "M": 10**400},
        {"d": 64, "L": 64, "M": 1},
        {"dx": 1, "dy": 10**9, "M": 1},
        {"d": 2, "L": 3, "K": 1, "alpha": 0.001, "eps": 1e-300},
    ],
)
def test_a_request_past_the_limit_is_refused_before_f_is_called(request_):
    assert repr(lf.plan_interpolation(**request_)).endswith("can be built  no")
    with pytest.raises(ValueError, match="limit.*(M can be at most|No M is small enough)"):
        lf.interpolate(pytest.fail, **request_)


def test_a_refusal_names_the_largest_grid():
    with pytest.raises(ValueError, match=r"at most (\d+) here") as refusal:
        lf.interpolate(pytest.fail, d=2, L=2, M=100)
    M = int(str(refusal.value).split("at most ")[1].split()[0])
    below, above = (lf.plan_interpolation(d=2, L=2, M=M + more).parameters for more in (0, 1))
    assert below <= 2**25 < above


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"M": None}, "exactly one of M"),
        ({"eps": 0.1}, "exactly one of M"),
        ({"M": 2.5}, "M must be a whole"),
        ({"M": None, "eps": -1}, "eps must be a finite"),
        ({"M": None, "eps": math.nan}, "eps must be a finite"),
        ({"M": None, "eps": 0.1, "L": 40}, "No M is small enough"),
        ({"K": 1}, "both K and alpha"),
        ({"K": 0, "alpha": 1}, "K must be a finite"),
        ({"K": 1, "alpha": 3}, r"alpha must lie in \(0, 2\]"),
        ({"L": None}, "give d and L"),
        ({"dx": 2}, "give d and L"),
        ({"d": 10**9, "L": 10**9}, "a few numbers"),
        ({"batched": "no"}, "batched must be"),
    ],
)
def test_a_bad_request_is_refused_before_f_is_called(change, message):
    with pytest.raises(ValueError, match=message):
        lf.interpolate(pytest.fail, **SMALL | change)


# Bad targets and inputs


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda X: np.random.default_rng().random((1, 2)), "random"),
        (lambda X: X + np.random.default_rng().random(X.shape), "random"),
        (lambda X: 1e4 + X - X.mean(), "rest of the batch"),
        (lambda X: np.where(X == 0.25, np.nan, X), r"NaN or infinity at \[\[0.0, 0.25\]\]"),
        (lambda X: np.where(X == 1, np.inf, X), "NaN or infinity"),
        (lambda X: np.ma.masked_greater(X, 0.5), "masked"),
        (lambda X: list(np.ma.masked_greater(X, 0.5)), "masked"),
        (lambda X: X + 1j, "real numbers"),
        (lambda X: X.sum(axis=-1), "returned shape"),
        (lambda X: None, "f failed|f must be finite"),
        (lambda X: 1e305 * X, "rescale"),
    ],
)
def test_a_bad_target_is_refused(f, message):
    with pytest.raises(ValueError, match=message):
        lf.interpolate(f, **SMALL)


def test_a_table_is_not_a_target():
    with pytest.raises(TypeError, match="must be a function"):
        lf.interpolate(np.zeros((5, 5)), **SMALL)


@pytest.mark.parametrize("d", [1, 2])
def test_a_target_written_for_one_sequence(d):
    def build(**options):
        return lf.interpolate(lambda X: X[:, ::-1], d=d, L=2, M=1, **options)

    X = inputs((d, 2))
    with pytest.raises(ValueError, match="batched=False"):
        build()
    close(build(batched=False)(X), X[..., ::-1])
    close(build(batched=True)(X), X[:, ::-1])


def test_a_target_may_be_in_pytorch_or_float32_or_overwrite_its_input():
    X = inputs((1, 2))
    for f in (torch.sin, lambda X: np.sin(X, dtype=np.float32), lambda X: np.sin(X, out=X)):
        net = lf.interpolate(f, **SMALL, K=1, alpha=2)
        assert net.error_is_proved
        close(net(X), simplicial(np.sin, X, 4), 1e-6)


@pytest.mark.parametrize("dy", [1, 2])
def test_a_target_that_squeezes_its_result(dy):
    net = lf.interpolate(lambda x: np.sin(x[:, :dy]).squeeze(), dx=2, dy=dy, eps=0.01)
    close(net([0.3, 0.9]), np.sin([0.3, 0.9][:dy]), 0.01)


def test_inputs_of_any_real_type_give_the_float64_answer():
    net, x = lf.interpolate(franke, dx=2, dy=1, M=100), np.float32([[0.01, 0], [0.7, 0.3]])
    wanted = net(x.astype(float))
    frame, tensor = Frame(a=x[:, 0], b=x[:, 1]), torch.tensor(x, requires_grad=True)
    for same in (x, x.tolist(), frame, tensor, np.ma.array(x), np.asfortranarray(x)):
        close(net(same), wanted, 0)
    close(net([True, 0]), net([1.0, 0.0]), 0)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0.5, np.nan]], "must be finite"),
        ([[0.5, np.inf]], "must be finite"),
        ([[0.5, 1j]], "real numbers"),
        ([[0.5], [0.5]], "tokens as columns"),
        (np.ma.masked_greater([[0.1, 0.9]], 0.5), "masked"),
        ([np.ma.masked_greater([0.1, 0.9], 0.5)], "masked"),
    ],
)
def test_a_bad_input_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        lf.interpolate(np.sin, **SMALL)(X)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_needs_no_target_and_stays_frozen(clone):
    net = lf.interpolate(lambda X: np.sin(X[..., ::-1]), **SMALL, K=1, alpha=2, domain=(-1, 2))
    twin, X = clone(net), inputs((1, 2))
    close(twin(X), net(X), 0)
    assert repr(twin) == repr(net) and twin.error_is_proved
    for array in (twin.W_in, twin.W_out, *twin.domain):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(ValueError, match="outside the domain"):
        twin([[3, 0]])
