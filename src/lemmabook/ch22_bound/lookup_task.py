"""A task that needs attention, a small stock model that learns it, and a bound on its risk."""

from dataclasses import dataclass
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from lemmabook.ch22_bound.plain_network import PlainNetwork
from lemmaformer.auditing.covering_bound import PreLNShape, gap_bound, weight_bound
from lemmaformer.auditing.stock_models import read_model
from lemmaformer.auditing.stock_modules import read_linear


def lookup_sample(n: int, seed: int, L: int = 8) -> tuple[Tensor, Tensor]:
    """n sequences (n, 4, L) of tokens (key, value, 2, -2), with keys in (-1, 1) and values ±1.

    The label is the value of the token with the largest key.
    """
    generator = torch.Generator().manual_seed(seed)
    keys = 2 * torch.rand(n, L, generator=generator) - 1
    values = 2.0 * torch.randint(2, (n, L), generator=generator) - 1
    anchor = torch.full((n, L), 2.0)  # lets the key survive LayerNorm's centring and scaling
    labels = values.gather(1, keys.argmax(dim=1, keepdim=True))[:, 0]
    return torch.stack([keys, values, anchor, -anchor], dim=1), labels


def stock_encoder(
    d: int, D: int, H: int, W: int, seed: int, activation: str = "relu"
) -> tuple[nn.TransformerEncoder, nn.Linear]:
    """A freshly initialized Pre-LN encoder with a final LayerNorm, and a scalar head."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        layers = [
            nn.TransformerEncoderLayer(d, H, W, 0.0, activation, batch_first=True, norm_first=True)
            for _ in range(D)
        ]
        encoder = nn.TransformerEncoder(layers[0], D, nn.LayerNorm(d), enable_nested_tensor=False)
        encoder.layers = nn.ModuleList(layers)  # the constructor would clone the first D times
        return encoder, nn.Linear(d, 1)


def train(encoder: nn.Module, head: nn.Linear, X: Tensor, y: Tensor, batch: int = 512) -> None:
    """One pass of Adam over the sample, on the logistic loss."""
    optimizer = torch.optim.Adam([*encoder.parameters(), *head.parameters()])
    steps = list(zip(X.split(batch), y.split(batch), strict=True))
    for step, (inputs, labels) in enumerate(steps):
        optimizer.param_groups[0]["lr"] = 0.03 * (1 - step / len(steps))
        optimizer.zero_grad()
        scores = head(encoder(inputs.mT)[:, -1])[:, 0]
        torch.autograd.backward(functional.softplus(-labels * scores).mean())
        optimizer.step()


def plain_form(encoder: nn.Module, head: nn.Linear) -> PlainNetwork:
    *blocks, (norm,) = cast(Any, read_model(encoder).parts.values())
    return PlainNetwork(tuple(blocks), norm).with_head(read_linear(head, "head"))


def margins(network: PlainNetwork, X: Tensor, y: Tensor) -> Tensor:
    """Label times score for each sequence: positive where the prediction is right."""
    return y * torch.cat([network.score(batch.double()) for batch in X.split(1024)])


def ramp_loss(margin: Tensor, width: float) -> Tensor:
    """1 for a wrong answer, falling linearly to 0 at a margin of `width`."""
    return (1 - margin / width).clamp(0, 1)


@dataclass(frozen=True)
class Certificate:
    shape: PreLNShape
    B: int
    empirical_risk: float
    gap: float

    @property
    def risk_bound(self) -> float:
        return self.empirical_risk + self.gap


def certify(
    network: PlainNetwork, X: Tensor, y: Tensor, width: float = 0.1, delta: float = 0.05
) -> Certificate:
    """Bound the risk of the ramp loss, and so the error rate, from the training sample alone."""
    shape, B = PreLNShape.of(network), weight_bound(network)
    empirical_risk = float(ramp_loss(margins(network, X, y), width).mean())
    return Certificate(shape, B, empirical_risk, gap_bound(shape, B, len(X), delta, 1 / width))
