"""`exact`, `trace` and `attention`, and the names of a built network's stages."""

import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest

import lemmaformer as lf
from tests.reference import mixing_target, plain_numpy, random_network

STAGES = ["seal gaps", "quantize", "attend", "map values"]
THIRD = Fraction(1, 3)


def built(layout="deep"):
    return lf.approximate(mixing_target, d=1, L=2, K=1, M=3, layout=layout)


def first_layers(net, count):
    return lf.Transformer(net.positional, net.layers[:count])


@pytest.mark.parametrize("seed", range(3))
def test_each_state_of_a_trace_is_the_output_of_the_layers_before_it(seed):
    rng = np.random.default_rng(seed)
    net, X = random_network(rng), rng.normal(size=(5, 3, 4))
    wanted = [plain_numpy(first_layers(net, n), X) for n in range(len(net.layers) + 1)]
    np.testing.assert_allclose(net.trace(X), wanted, atol=1e-9)
    np.testing.assert_allclose(net.trace(X[0]), np.array(wanted)[:, 0], atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_attention_has_a_column_of_weights_for_each_head_and_token(seed):
    rng = np.random.default_rng(seed)
    net, X = random_network(rng), rng.normal(size=(5, 3, 4))
    for n, batch, single in zip([0, 2, 4], net.attention(X), net.attention(X[0]), strict=True):
        layer, Z = net.layers[n], plain_numpy(first_layers(net, n), X)
        scores = np.einsum("hma,nai,hmb,nbj->nhij", layer.WK, Z, layer.WQ, Z)
        powers = np.exp(scores - scores.max(axis=2, keepdims=True))
        np.testing.assert_allclose(batch, powers / powers.sum(axis=2, keepdims=True), atol=1e-9)
        assert single.shape == (len(layer.WK), 4, 4)
        np.testing.assert_allclose(single, batch[0], atol=1e-9)


def test_attention_survives_large_scores_and_is_empty_without_heads():
    one = [[[1]]]
    sharp = lf.Transformer([[0, 0]], [lf.Attention([[[1e6]]], one, one, one)])
    assert sharp.attention([[-1, 2]])[0].tolist() == [[[1, 0], [0, 1]]]
    assert first_layers(sharp, 0).attention([[-1, 2]]) == []


def test_fractions_stay_exact():
    ramp = lf.FeedForward([[THIRD]], [-Fraction(1, 7)], [[THIRD]], [0])
    mean = lf.Attention([[[0]]], [[[1]]], [[[1]]], [[[THIRD]]])
    net = lf.Transformer([[THIRD, 0]], [ramp, mean])
    a, b = Fraction(2, 3) + (Fraction(2, 9) - Fraction(1, 7)) / 3, Fraction(1, 5)
    for same in (net, pickle.loads(pickle.dumps(net))):
        Y = same.exact([[THIRD, b]])
        assert Y.tolist() == [[a + (a + b) / 6, b + (a + b) / 6]]
        assert {type(y) for y in Y.flat} == {Fraction}


def test_exact_takes_a_float_at_its_binary_value_and_never_rounds():
    net = lf.Transformer([[1e20]], [])
    assert net.exact([[0.1]])[0, 0] == 10**20 + Fraction(0.1)
    assert net.exact(np.float32([[0.1]]))[0, 0] == 10**20 + Fraction(float(np.float32(0.1)))


@pytest.mark.parametrize("layout", ["deep", "wide"])
def test_exact_agrees_with_plain_numpy_on_a_batch(layout):
    net, X = built(layout), np.random.default_rng(0).random((6, 1, 2))
    np.testing.assert_allclose(net.exact(X).astype(float), plain_numpy(net, X), atol=1e-5)


def test_exact_refuses_a_real_softmax():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="irrational"):
        random_network(rng).exact(rng.normal(size=(3, 4)))


def test_a_vector_network_shows_the_states_of_its_transformer():
    rng = np.random.default_rng(0)
    inner, E_in, x = random_network(rng), rng.normal(size=(12, 2)), rng.normal(size=2)
    net, X = lf.VectorTransformer(E_in, inner, np.ones((1, 12))), (E_in @ x).reshape(4, 3).T
    np.testing.assert_allclose(net.trace(x), inner.trace(X), atol=1e-9)
    np.testing.assert_allclose(net.attention(x)[-1], inner.attention(X)[-1], atol=1e-9)
    shift = lf.VectorTransformer([[THIRD], [1]], lf.Transformer([[1, 0]], []), [[1, THIRD]])
    assert shift.exact([THIRD]).tolist() == [Fraction(11, 9)]


@pytest.mark.parametrize("method", ["exact", "trace", "attention"])
@pytest.mark.parametrize(("X", "cause"), [([[0], [1]], "shape"), ([[0, np.nan]], "finite")])
def test_a_bad_input_is_refused_with_the_cause(method, X, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(built(), method)(X)


def test_a_trace_that_is_too_large_or_overflows_is_refused():
    with pytest.raises(ValueError, match="fewer inputs"):
        lf.approximate(mixing_target, d=1, L=2, K=1, M=30).trace(np.zeros((10**5, 1, 2)))
    steep = lf.Transformer([[0]], [lf.FeedForward([[1e200]], [0], [[1e200]], [0])])
    with pytest.raises(OverflowError):
        steep.trace([[1]])


@pytest.mark.parametrize("layout", ["deep", "wide"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_built_network_and_its_copies_name_their_stages(layout, clone):
    net = built(layout)
    assert list(net.stages) == STAGES
    assert [n for span in net.stages.values() for n in span] == list(range(len(net.layers)))
    assert isinstance(net.layers[net.stages["attend"][0]], lf.Attention)
    states = net.trace([[0.5, 0.1]])
    assert list(dict.fromkeys(states.stages)) == ["X + E", *STAGES]
    assert all(name in repr(net) and name in repr(states) for name in STAGES)
    assert clone(net).stages == net.stages and repr(clone(net)) == repr(net)
    assert repr(clone(net).trace([[0.5, 0.1]])) == repr(clone(states)) == repr(states)


def test_a_fitted_network_names_them_too():
    net = pickle.loads(pickle.dumps(lf.fit([0.2, 0.7], [0.25, 0.75], K=1, M=2)))
    assert all(name in repr(net) and name in repr(net.trace([0.2])) for name in STAGES)


def test_other_networks_name_the_kinds_of_their_layers():
    net = random_network(np.random.default_rng(0))
    assert net.stages == {}
    assert net.trace(np.zeros((3, 4))).stages == ["X + E", *["attention", "feed-forward"] * 3]
