"""What float64 or memory cannot do, and what has two meanings, is refused with its cause."""

import tracemalloc
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pytest
import torch

import lemmaformer as lf
from tests.library.frames import Frame, Series

CANCELLING = lf.FeedForward([[1], [1]], [2**60, 2**60 - 1], [[1, -1]], [0])
HEAD = lf.Attention(*np.ones((4, 1, 1, 1)))


@pytest.fixture
def peak_bytes():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("net", "X", "wanted"),
    [
        (lf.Transformer([[0]], [CANCELLING]), [[0.25]], 1.25),
        (lf.Transformer([[2**60 + 1]], []), [[-(2.0**60)]], 1),
        (lf.VectorTransformer([[1]], lf.Transformer([[0]], [CANCELLING]), [[1]]), [0.25], 1.25),
        (
            lf.VectorTransformer([[2**60 + 1, -(2**60)]], lf.Transformer([[0]], []), [[1]]),
            [1, 1],
            1,
        ),
    ],
)
def test_exact_weights_that_float64_would_spoil(net, X, wanted):
    for use in (net, net.trace, lambda X: net.to_torch()):
        with pytest.raises(ValueError, match=r"net\.exact"):
            use(X)
    assert net.exact(X).item() == wanted


LONG = [2**60, 2**60 - 1]


@pytest.mark.parametrize(
    "biases",
    [
        np.array(LONG),
        list(np.array(LONG)),
        list(map(np.array, LONG)),
        np.array(list(np.array(LONG)), dtype=object),
        np.array(list(map(Decimal, LONG))),
        torch.tensor(LONG),
        list(torch.tensor(LONG)),
        range(2**60, 2**60 - 2, -1),
        Series(a=LONG[0], b=LONG[1]),
    ],
)
def test_no_container_rounds_a_long_integer(biases):
    net = lf.Transformer([[0]], [lf.FeedForward([[1], [1]], biases, [[1, -1]], [0])])
    assert net.exact([[0.25]]) == 1.25
    with pytest.raises(ValueError, match=r"net\.exact"):
        net([[0.25]])
    rows = lf.FeedForward([biases], [0], [[1], [1]], [0, 0])
    assert rows.W1.tolist() == [LONG]


@pytest.mark.parametrize("method", ["__call__", "trace", "attention", "exact"])
def test_too_many_tokens_are_refused_before_the_scores_are_made(method, peak_bytes):
    net = lf.Transformer(np.zeros((1, 30_000)), [HEAD])
    with pytest.raises(ValueError, match="the limit is.*fewer tokens"):
        getattr(net, method)(net.positional)
    assert peak_bytes() < 30e6


def test_an_interpolant_refuses_a_long_trace_before_it_lengthens_the_tokens(peak_bytes):
    net = lf.interpolate(np.sin, dx=2, dy=2, M=30)
    with pytest.raises(ValueError, match="pass fewer inputs"):
        net.trace(np.broadcast_to(0.5, (3_000_000, 2)))
    assert peak_bytes() < 30e6


def test_attention_takes_memory_in_proportion_to_its_result(peak_bytes):
    net = lf.interpolate(np.sin, d=1, L=2, M=30)
    (weights,) = net.attention(np.random.default_rng(0).random((100, 200, 1, 2)))
    assert weights.shape == (100, 200, 1, 2, 2) and (weights == 0.5).all()
    assert peak_bytes() < 20 * weights.nbytes


def test_pieces_of_a_batch_are_joined_in_order(monkeypatch):
    net, X = lf.Transformer([[0, 1]], [HEAD, HEAD]), np.random.default_rng(0).random((3, 5, 1, 2))
    whole = [*net.trace(X), *net.attention(X)]
    monkeypatch.setattr("lemmaformer.models.states.NUMBERS_AT_ONCE", 8)
    assert all(map(np.array_equal, whole, [*net.trace(X), *net.attention(X)]))


@pytest.mark.parametrize(
    "use",
    [
        lambda: lf.Transformer(None, []),
        lambda: lf.Transformer([[0]], None),
        lambda: lf.Transformer([[0]], [None]),
        lambda: lf.Transformer([[0]], []).trace(None),
        lambda: lf.Transformer([[0, 0]], [])([[1, None]]),
        lambda: lf.FeedForward([[1]], None, [[1]], [0]),
        lambda: lf.FeedForward([[1]], np.array([None]), [[1]], [0]),
        lambda: lf.fit([0.5], None, K=1, M=2),
        lambda: lf.interpolate(lambda x: None, dx=1, dy=1, M=2),
    ],
)
def test_none_is_called_none(use):
    with pytest.raises((ValueError, TypeError), match="None"):
        use()


@pytest.mark.parametrize("build", [lf.approximate, lf.interpolate])
def test_a_target_with_two_meanings_needs_batched(build):
    def f(X):
        return X[:, ::-1]

    request = {"d": 1, "L": 2, "M": 2} | ({"K": 1} if build is lf.approximate else {})
    with pytest.raises(ValueError, match="batched=False"):
        build(f, **request)
    assert build(f, **request, batched=False)([[0, 0.5]])[0] == pytest.approx([0.5, 0], abs=1e-6)
    assert build(f, **request, batched=True)([[0, 0.5]])[0] == pytest.approx([0, 0.5], abs=1e-6)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("size", [{"K": 1, "M": 16}, {"K": 1, "M": 32}, {"eps": 0.02}])
def test_two_meanings_are_noticed_where_they_differ_only_in_a_corner(size, axis):
    def f(X):
        return np.maximum(abs(X - np.flip(X, axis)) - 0.9, 0)

    build = lf.approximate if "K" in size else lf.interpolate
    with pytest.raises(ValueError, match="batched=False"):
        build(f, d=2 - axis, L=1 + axis, **size)


def test_a_target_gets_tensors_whatever_its_complaint_about_arrays():
    def f(x):
        assert torch.is_tensor(x)
        return x.square()

    assert lf.interpolate(f, dx=1, dy=1, M=2)([0.5]) == pytest.approx([0.25])


def test_columns_are_never_matched_by_position_against_their_names():
    age, dose = np.random.default_rng(0).random((2, 200))
    net = lf.fit(Frame(age=age, dose=dose), age, K=1, M=2)
    row = namedtuple("Row", ["dose", "age"])(0.1, 0.9)
    for wrong in (Frame(Dose=dose, Age=age), Series(Dose=0.1, Age=0.9), row, [row]):
        with pytest.raises(ValueError, match=r"fitted to the columns \['age', 'dose'\]"):
            net(wrong)
    for right in (Series(age=0.9, dose=0.1), Series(**{"0": 0.9, "1": 0.1})):
        assert net(right) == net([0.9, 0.1])

    net, column = lf.fit(Frame(age=age), age, K=1, M=2), Series(**{"7": 0.9, "8": 0.1})
    column.name = "age"
    assert (net(column) == net([0.9, 0.1])).all()
    column.name = "dose"
    for wrong in (column, Series(dose=0.9)):
        with pytest.raises(ValueError, match=r"but got \['dose'\]"):
            net(wrong)
    assert lf.fit(column, [1, 0], K=1, M=2).columns == ("dose",)


@pytest.mark.parametrize("stages", [{"a": range(1)}, {"b": range(1, 2), "a": range(1)}, {"a": 2}])
def test_stages_must_cover_the_layers_in_order(stages):
    with pytest.raises(ValueError, match="cover the 2 layers"):
        lf.Transformer([[0]], [HEAD, HEAD], stages)
