"""The audit on this library's networks, whose tokens are columns."""

import numpy as np
import pytest
import torch

import lemmaformer as lf
from tests.library.audited import slope


def written(d, L):
    normal = np.random.default_rng(0).normal
    attention = lf.Attention(*normal(size=(3, 1, 2, d)), normal(size=(1, d, 2)))
    feed_forward = lf.FeedForward(*(normal(size=size) for size in [(5, d), 5, (d, 5), d]))
    return lf.Transformer(normal(size=(d, L)), [attention, feed_forward])


def steepest(net, inputs):
    return max(slope(net.to_torch(), x) for x in torch.tensor(inputs))


@pytest.mark.parametrize(("d", "L", "batch"), [(4, 3, (2,)), (4, 3, ()), (2, 2, (2, 2))])
def test_tokens_are_counted_and_measured_as_columns(d, L, batch):
    net, X = written(d, L), np.random.default_rng(1).random((*batch, d, L))
    report, inputs = lf.audit(net, X), X.reshape(-1, d, L)
    assert report.remarks[0].startswith(f"Inputs: {len(inputs)} sequence")
    assert report.remarks[0].endswith(f" {L} tokens.")
    assert report.measured == pytest.approx(steepest(net, inputs))
    longest = [np.linalg.norm(state, axis=-2).max() for state in net.trace(X)[1:]]
    assert [row.token_norm for row in report.layers] == pytest.approx(longest)
    module = net.to_torch()
    assert lf.audit(module, torch.tensor(X)) == lf.audit(module, {"X": X.tolist()}) == report
    assert lf.audit(net, X, layers="").layers[0].token_norm == pytest.approx(longest[-1])


def test_integers_are_numbers_and_zeros_are_no_padding():
    net, X = written(2, 3), np.array([[0, 1, 1], [0, 0, 1]])
    assert lf.audit(net, X) == lf.audit(net, 1.0 * X) and "padded" not in str(lf.audit(net, X))


def test_what_a_call_refuses_the_audit_refuses():
    net = written(4, 3)
    for model in (net, net.to_torch()):
        with pytest.raises(ValueError, match=r"shape.*4, 3\)"):
            lf.audit(model, np.zeros((2, 3, 4)))
    with pytest.raises(ValueError, match="domain"):
        lf.audit(lf.interpolate(lambda x: 3 * x, dx=1, dy=1, M=2), [0.5, 2.0])


def test_an_interpolant_has_the_slope_of_its_target():
    report = lf.audit(lf.interpolate(lambda x: 3 * x, dx=1, dy=1, M=2), np.linspace(0.1, 0.8, 3))
    assert report.measured == pytest.approx(3) and report.remarks[0] == "Inputs: 3 vectors."


@pytest.mark.parametrize(
    ("build", "inputs"),
    [
        (lambda: lf.approximate(lambda X: X, d=1, L=2, K=1, M=2), [[[0.1, 0.7]]]),
        (lambda: lf.fit([0.1, 0.9], [0.0, 0.5], K=1, M=2), [0.2]),
    ],
)
def test_a_network_that_is_constant_on_cells_is_flat(build, inputs):
    net = build()
    report = lf.audit(net, inputs)
    assert len(report.layers) == len(getattr(net, "transformer", net).layers)
    assert report.measured < 1e-6
