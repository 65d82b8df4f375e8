"""Chapter 23: Lipschitz constants and norm growth of stock Pre-LN layers."""

import copy
import dataclasses
from collections.abc import Callable
from itertools import product

import torch
from flint import arb
from torch import nn

from lemmabook.ch22_bound.lookup_task import stock_encoder
from lemmabook.ch22_bound.weight_sensitivity import amplifier, sharp_block
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes
from lemmaformer.auditing.audit import audit
from lemmaformer.auditing.layer_bounds import lipschitz_bound
from lemmaformer.auditing.local_slope import local_slopes
from lemmaformer.auditing.plain_network import GELU, Activation, Affine, Layer

AUDIT = Claim(
    id="book-audit",
    title="Layer-by-layer bounds for stock Pre-LN models",
    source="This book",
    chapter="book/23-audit.ipynb",
    verdict="holds",
    summary=(
        "Each layer of a stock Pre-LN model, with biases, gains, ReLU or GELU and any mask, has a "
        "Lipschitz constant and a growth in norm that its weights bound. The exact evidence is "
        "for one step, that GELU's slope is below 1.13; the layers' bounds are only sampled."
    ),
    uses=("R-layernorm", "book-bound"),
)


def gelu_derivative(t: arb) -> arb:
    return (1 + (t / arb(2).sqrt()).erf()) / 2 + t * (-t * t / 2).exp() / (2 * arb.pi()).sqrt()


def tanh_gelu_derivative(t: arb) -> arb:
    scale, cubic = (8 / arb.pi()).sqrt(), arb("0.044715")
    S = 1 / (1 + (-scale * (t + cubic * t * t * t)).exp())
    return S + t * scale * (1 + 3 * cubic * t * t) * S * (1 - S)


def stays_below(f: Callable[[arb], arb], limit: float, low: float, high: float) -> bool | None:
    """Whether f < limit on all of [low, high], by bisecting until each ball decides."""
    pending = [(low, high)]
    while pending:
        left, right = pending.pop()
        middle = (left + right) / 2
        if f(arb(middle)) > limit:
            return False
        if not f(arb(left).union(arb(right))) < limit:
            if right - left < 2**-20:
                return None
            pending += [(left, middle), (middle, right)]
    return True


@AUDIT.check(
    "exact",
    mutations={"the slope of ReLU": {"limit": 1.0}},
    scope="steps",
    covers={"lem-gelu": "steps"},
)
def gelu_slopes_are_bounded(limit: float = GELU.slope) -> Finding:
    """Ball arithmetic bounds the derivatives of both GELUs at every real t in [0, 4]."""
    answers = [stays_below(f, limit, 0, 4) for f in (gelu_derivative, tanh_gelu_derivative)]
    holds = False if False in answers else None if None in answers else True
    return decide(holds, f"both derivatives stay below {limit} on [0, 4]")


@AUDIT.check(
    "sampled",
    mutations={"gains left out of the bounds": {"count_gains": False}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("D <= 32 and D * (d + L) ** 2 <= 300_000"),
)
def measurements_stay_below_bounds(
    count_gains: bool = True, *, d: int = 4, L: int = 4, D: int = 2
) -> Finding:
    """On stock encoders with random gains and biases, no measurement exceeds its bound."""
    generator = torch.Generator().manual_seed(0)
    layers = exceeded = 0
    for seed, (activation, causal) in enumerate(product(("relu", "gelu"), (False, True))):
        model, _ = stock_encoder(
            d=d, D=D, H=1 if d % 2 else 2, W=8, seed=seed, activation=activation
        )
        for weight in model.parameters():
            if weight.ndim == 1:
                nn.init.normal_(weight, std=2.0, generator=generator)
        X = torch.randn(3, L, d, generator=generator) * torch.tensor([1e-3, 1, 10])[:, None, None]
        measured = bounded = audit(model, X, causal=causal)
        if not count_gains:
            bounded = audit(without_gains(model), X, causal=causal)
        for found, bound in zip(measured.layers, bounded.layers, strict=True):
            assert bound.local_bound and bound.token_norm_bound
            slope_holds = found.measured <= bound.local_bound  # never above the global bound
            exceeded += not (slope_holds and found.token_norm <= bound.token_norm_bound)
            layers += 1
    return decide(exceeded == 0, f"{exceeded} of {layers} layers exceed a bound")


def without_gains(model: nn.Module) -> nn.Module:
    model = copy.deepcopy(model)
    for module in model.modules():
        if isinstance(module, nn.LayerNorm):
            nn.init.ones_(module.weight)
    return model


@AUDIT.check(
    "sampled",
    mutations={
        "GELU given slope 1": {"slope": 1.0},
        "the length left out": {"length": 1},
        "attention weights held fixed": {"count_scores": False},
    },
    scope="instance",
    on_weights=True,
)
def steep_layers_stay_below_bounds(
    slope: float = GELU.slope, length: int = 3, count_scores: bool = True
) -> Finding:
    """Three layers on three tokens, each built to be steep for a different reason."""
    ((uniform, feed_forward),) = amplifier(D=1).blocks
    causal = dataclasses.replace(uniform, causal=True)
    at_steepest = Affine(feed_forward.first.W, torch.full((2,), 2**0.5, dtype=torch.float64))
    gelu = dataclasses.replace(
        feed_forward, first=at_steepest, activation=Activation(GELU.function, slope)
    )
    (sharp, _), X = sharp_block(B=3)
    blunt = dataclasses.replace(sharp, K=uniform.K)

    def ratio(layer: Layer, tokens: torch.Tensor, bounded_as: Layer | None = None) -> float:
        bound = lipschitz_bound(bounded_as or layer, length)
        return float(local_slopes(layer, tokens[None])) / bound

    ratios = (
        ratio(causal, 0 * X),
        ratio(sharp, X, None if count_scores else blunt),
        ratio(gelu, 0 * X),
    )
    detail = "measured / bound: causal mask {:.3f}, sharp attention {:.3f}, GELU {:.3f}"
    return decide(max(ratios) <= 1, detail.format(*ratios))
