"""Targets and requests at the edges of what `approximate` accepts."""

import math
import threading
import warnings

import numpy as np
import pytest
import torch

import lemmaformer as lf
from tests.reference import inputs_of_every_kind, mixing_target, plain_numpy

pytestmark = pytest.mark.filterwarnings("error")
SMALL = {"d": 1, "L": 2, "K": 1, "M": 4}
X, CORNER = np.array([[0.3, 0.6]]), np.array([[0.25, 0.5]])


def test_a_target_that_reuses_its_output_array():
    output = np.zeros((1, 2))

    def f(X):
        output[0] = math.sin(X[0][0]), math.sin(X[0][1])
        return output

    np.testing.assert_allclose(lf.approximate(f, **SMALL)(X), np.sin(CORNER))


def test_a_target_that_loops_over_its_batch():
    net = lf.approximate(lambda batch: [X[:, ::-1] for X in batch], **SMALL)
    np.testing.assert_allclose(net(X), CORNER[:, ::-1])


@pytest.mark.parametrize("d", [1, 2])
def test_batched_settles_how_a_target_is_read(d):
    def build(**options):
        return lf.approximate(lambda X: X[:, ::-1], **SMALL | {"d": d}, **options)

    corner = np.array([[0.25, 0.5], [0.75, 0]])[:d]
    with pytest.raises(ValueError, match="batched=False"):
        build()
    np.testing.assert_allclose(build(batched=False)(corner), corner[:, ::-1], atol=1e-8)
    np.testing.assert_allclose(build(batched=True)(corner), corner[::-1], atol=1e-8)


def test_a_function_of_one_vector_may_use_its_mean():
    net = lf.approximate_vector(lambda x: x - x.mean(), dx=2, dy=2, K=1, M=4, batched=False)
    np.testing.assert_allclose(net([0.3, 0.8]), [-0.25, 0.25])


def test_a_float32_target_may_round_a_batch_differently():
    def f(X):
        values = (100 + X / 100).astype(np.float32)
        return np.nextafter(values, np.float32(0)) if X.size > 2 else values

    np.testing.assert_allclose(lf.approximate(f, **SMALL | {"K": 101})(X), f(CORNER), rtol=1e-6)


def test_other_threads_keep_their_warning_filters_while_a_target_runs():
    before, seen = list(warnings.filters), []

    def f(X):
        watcher = threading.Thread(target=lambda: seen.append(list(warnings.filters)))
        watcher.start()
        watcher.join()
        return X

    lf.approximate(f, **SMALL)
    assert len(seen) > 2 and all(filters == before for filters in seen)


def test_dependence_on_the_batch_is_seen_off_the_diagonal():
    with pytest.raises(ValueError, match="rest of the batch"):
        lf.approximate(lambda X: (X - X[..., ::-1]) * X.mean(), **SMALL)


@pytest.mark.parametrize("f", [torch.sin, lambda X: X.sin()])
def test_a_pytorch_function(f):
    np.testing.assert_allclose(lf.approximate(f, **SMALL)(X), np.sin(CORNER))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_pytorch_module(dtype):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Tanh()).to(dtype)
    wanted = model(torch.tensor(CORNER, dtype=dtype)).detach()
    np.testing.assert_allclose(lf.approximate_vector(model, dx=2, dy=3, K=1, M=4)(X), wanted, 1e-5)


def test_an_exported_module_takes_arrays_and_refuses_complex_numbers():
    module = lf.approximate(np.sin, **SMALL).to_torch()
    np.testing.assert_allclose(module(X[::-1]).detach(), np.sin(CORNER))
    with pytest.raises(ValueError, match="real numbers"):
        module(torch.tensor(X + 1j))


def test_the_wide_layout_with_a_small_k():
    def build(K):
        return lf.approximate(lambda X: K * np.cos(20 * np.pi * X), K=K, **request)

    request = {"d": 1, "L": 2, "M": 20, "layout": "wide"}
    with pytest.raises(ValueError, match="Rescale f|rescale f"):
        build(1e-16)
    for K in (1e-6, 1e-4):
        net = build(K)
        X = inputs_of_every_kind(np.random.default_rng(0), net.plan.grid)
        wanted = K * np.cos(np.pi * np.minimum((X + 1e-9) * 20 // 1, 19))
        for found in (net(X), plain_numpy(net, X)):
            np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-6 * K)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"K": 10**400}, "K must be a finite"),
        ({"M": np.array([2, 3])}, "M must be a whole"),
        ({"M": np.array(2.5)}, "M must be a whole"),
        ({"head": "boltzmann", "M": 1, "L": 2000}, "limited to L = 512"),
        ({"head": "boltzmann", "eta": 1e-320}, "bits of precision"),
        ({"head": "boltzmann", "K": 1e20}, "bits of precision"),
    ],
)
def test_refusals_name_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        lf.approximate(mixing_target, **SMALL | change)


def test_embeddings_count_towards_the_limit_on_memory():
    with pytest.raises(ValueError, match="800,080,000 bytes"):
        lf.approximate_vector(np.sin, dx=1, dy=10_000, K=1, M=1, layout="wide")


@pytest.mark.parametrize(("d", "batched"), [(1, None), (2, True)])
def test_a_loop_over_the_batch(d, batched):
    """With two rows it is also a loop over the rows of one input, so it has to be declared."""
    request = SMALL | {"d": d, "batched": batched}
    net = lf.approximate(lambda batch: [X - X.mean() for X in batch], **request)
    corner = np.array([[0.25, 0.5], [0.75, 0.5]])[:d]
    np.testing.assert_allclose(net(corner + 0.1), corner - corner.mean(), atol=1e-8)


def test_a_plan_says_no_to_all_that_approximate_refuses():
    request = {"d": 1, "L": 2, "K": 1e-16, "M": 4, "layout": "wide"}
    assert repr(lf.plan(**request)).endswith("can be built  no")
    with pytest.raises(ValueError, match="too small"):
        lf.approximate(np.zeros_like, **request)
