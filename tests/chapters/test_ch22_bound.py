import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from flint import arb

from lemmabook import check
from lemmabook.ch22_bound import claims, figures
from lemmabook.ch22_bound.lookup_task import (
    certify,
    lookup_sample,
    margins,
    plain_form,
    ramp_loss,
    stock_encoder,
)
from lemmabook.ch22_bound.plain_network import PlainNetwork
from lemmabook.ch22_bound.weight_sensitivity import amplifier, random_network, weight_slope
from lemmaformer.auditing.covering_bound import (
    PreLNShape,
    gap_bound,
    log_block_constants,
    log_sensitivity,
    weight_bound,
)
from lemmaformer.auditing.plain_network import GELU, token_norm

SMALL = PreLNShape.standard(d=4, D=2, H=2, W=8)


def sensitivity_step_by_step(shape, B):
    """The proof's inequalities in order, with tau = 1, in balls that cannot overflow."""
    B, s, r = arb(B), arb(shape.s), arb(shape.d).sqrt() + 1
    kappa, root_H = 1 / arb(shape.eps).sqrt(), arb(shape.H).sqrt()
    error = arb(0)
    for _ in range(shape.D):
        moved = B * kappa * error + r
        scores = 2 * B * r * moved / arb(shape.m).sqrt()
        heads = root_H * (moved + scores * B * r)
        error += B * heads + root_H * B * r + 1
        hidden = s * (B * kappa * error + r)
        error += B * hidden + s * B * r + 1
    return B * kappa * error + r


@pytest.mark.parametrize("D", [1, 2, 7, 500])
@pytest.mark.parametrize("B", [1, 3, 10**200])
def test_log_space_agrees_with_the_proof_in_ball_arithmetic(D, B):
    shape = PreLNShape(d=6, D=D, H=3, m=2, omega=1000, eps=1e-3, s=1.13)
    sensitivity, n, delta, slope = sensitivity_step_by_step(shape, B), 10**6, 0.01, 5
    assert log_sensitivity(shape, B) == pytest.approx(float(sensitivity.log()), rel=1e-11)
    logs = (
        shape.omega * (1 + 2 * B * slope * n * sensitivity).log() + (arb(B) * (B + 1) / delta).log()
    )
    expected = 2 / n + float((logs / (2 * n)).sqrt())
    assert gap_bound(shape, B, n, delta, slope) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("seed", range(20))
def test_a_block_obeys_its_recurrence_for_finite_moves(seed):
    B, eps = (0.3, 1.0, 2.0)[seed % 3], (1.0, 100.0)[seed % 2]
    one, other = (random_network(4, 1, 2, 5, B, seed + k, eps, GELU, True) for k in (0, 100))
    tau = max(
        max(float(torch.linalg.matrix_norm(A.W - C.W, 2)), float((A.b - C.b).norm()))
        for A, C in zip(one.maps, other.maps, strict=True)
    )
    X, Y = 30 * torch.randn(2, 4, 9, generator=torch.Generator().manual_seed(seed)).double()
    rho, c = map(math.exp, log_block_constants(PreLNShape.of(one), B))
    one, other = PlainNetwork(one.blocks, None), PlainNetwork(other.blocks, None)
    assert token_norm(one(X) - other(X)) <= c * tau
    assert token_norm(one(X) - one(Y)) <= rho * token_norm(X - Y)


def test_weight_slope_is_attained_by_moving_the_weights():
    network = random_network(4, 2, 2, 5, 1.0, seed=0, eps=0.1, activation=GELU)
    X = torch.randn(4, 3, generator=torch.Generator().manual_seed(0)).double()
    slope, tau = weight_slope(network, X), 1e-7
    tensors = [T.requires_grad_() for A in network.maps for T in (A.W, A.b)]
    before = network.score(X)
    with torch.no_grad():
        for T, g in zip(tensors, torch.autograd.grad(before, tensors), strict=True):
            U, _, Vh = torch.linalg.svd(torch.atleast_2d(g), full_matrices=False)
            T += tau * (U @ Vh).reshape(T.shape)
        assert float(network.score(X) - before) / tau == pytest.approx(slope, rel=1e-4)


@pytest.mark.parametrize(("D", "B"), [(1, 1), (3, 2)])
def test_the_amplifier_has_the_stated_slope(D, B):
    network, kappa = amplifier(D, B, eps=0.25), 2
    bias = network.blocks[0][0].O.b.requires_grad_()
    (gradient,) = torch.autograd.grad(network.score(torch.zeros(2, 3).double()), bias)
    assert float(gradient.norm()) == pytest.approx(B * kappa * (1 + kappa * B**2) ** (2 * D - 1))
    assert max(A.size for A in network.maps) == pytest.approx(B)


def test_the_three_limits():
    log_rho, _ = log_block_constants(SMALL, 2)
    deep, n = PreLNShape.standard(d=4, D=20_000, H=2, W=8), 10**6
    per_block = SMALL.omega - PreLNShape.standard(d=4, D=1, H=2, W=8).omega
    limit = math.sqrt(per_block * log_rho / (2 * n))
    assert gap_bound(deep, 2, n) / deep.D == pytest.approx(limit, rel=1e-3)
    B = 10**10_000
    limit = math.sqrt(((6 * SMALL.D + 1) * SMALL.omega + 2) / (2 * n))
    assert gap_bound(SMALL, B, n) / math.sqrt(math.log(B)) == pytest.approx(limit, rel=1e-3)
    n = 10**300
    scaled = gap_bound(SMALL, 2, n) * math.sqrt(n / math.log(n))
    assert scaled == pytest.approx(math.sqrt(SMALL.omega / 2), rel=0.05)


def test_the_certificate_is_computed_from_the_stock_model():
    encoder, head = stock_encoder(d=4, D=2, H=2, W=8, seed=0)
    with torch.no_grad():
        encoder.layers[1].linear2.bias.copy_(torch.tensor([0, 0, 3.3, 4.4]))
    X, y = lookup_sample(2000, seed=0)
    network = plain_form(encoder, head)
    stock = (y * head(encoder(X.mT)[:, -1])[:, 0]).detach().double()
    assert torch.allclose(margins(network, X, y), stock, atol=1e-5)
    found = certify(network, X, y)
    gains_and_shifts = 5 * 2 * 4
    stock_count = sum(w.numel() for w in [*encoder.parameters(), *head.parameters()])
    assert found.shape == SMALL and stock_count - gains_and_shifts == SMALL.omega
    assert found.B == weight_bound(network) == 6
    assert found.gap == gap_bound(SMALL, 6, 2000, loss_lipschitz=10)
    assert found.empirical_risk >= float((stock <= 0).double().mean())


def test_labels_and_loss():
    X, y = lookup_sample(200, seed=1)
    assert y.tolist() == [max(zip(x[0].tolist(), x[1].tolist(), strict=True))[1] for x in X]
    assert ramp_loss(torch.tensor([-1, 0, 0.25, 0.5, 2]), 0.5).tolist() == [1, 1, 0.5, 0, 0]


@pytest.mark.parametrize(
    ("name", "value"),
    [("B", 1.5), ("B", 0), ("n", 0), ("n", 2.5), ("delta", 1), ("loss_lipschitz", math.nan)],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        gap_bound(SMALL, **{"B": 1, "n": 10} | {name: value})


def test_bad_architectures_are_refused():
    with pytest.raises(ValueError, match="eps must"):
        replace(SMALL, eps=0.0)
    with pytest.raises(ValueError, match="scalar head"):
        PreLNShape.of(PlainNetwork(amplifier(1).blocks, None))


def test_figure_data():
    logs = figures.slopes_by_depth(range(1, 4))
    assert np.all(logs["random"].max(axis=1) < logs["amplifier"])
    assert np.all(logs["amplifier"] < logs["bound"])
    assert np.diff(logs["amplifier"]) == pytest.approx(2 * math.log10(1 + 1e5**0.5), rel=1e-3)
    n = figures.samples_needed(SMALL, 1, 0.5)
    assert gap_bound(SMALL, 1, n) <= 0.5 < gap_bound(SMALL, 1, n - 1)


def test_the_claim_and_a_mutation_at_other_sizes():
    check("book-bound", d=3, L=1, D=2)
    assert claims.softmax_moves_no_faster_than_its_scores(0.9, L=5).outcome == "fail"


def wrong_log_powers(log_rho, D):
    return math.log(sum(math.exp(j * log_rho) for j in range(D)))


def closed_form(log_rho, D):
    if log_rho < 1e-12:
        return math.log(D)
    return (D - 1) * log_rho + math.log((1 - math.exp(-D * log_rho)) / (1 - math.exp(-log_rho)))


WRONG_ANSWERS = {
    "log-powers": [
        wrong_log_powers,
        lambda log_rho, D: np.log(np.exp(log_rho * np.arange(D)).sum()),
        lambda log_rho, D: closed_form(log_rho, D + 1),
        lambda log_rho, D: (D - 1) * log_rho if log_rho else math.log(D),
        lambda log_rho, D: (D - 1) * log_rho if D * log_rho > 700 else closed_form(log_rho, D),
    ]
}
RIGHT_ANSWERS = {
    "log-powers": [closed_form, lambda log_rho, D: np.logaddexp.reduce(log_rho * np.arange(D))]
}
