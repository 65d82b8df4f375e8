"""Real networks near a starting point θ₀: trained on a task, or fitted to coin flips."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lemmabook.ch17_rademacher.rademacher import Estimate, mean_absolute_sum
from lemmabook.ch22_bound.lookup_task import lookup_sample, margins
from lemmabook.ch22_bound.plain_network import PlainNetwork
from lemmabook.ch22_bound.weight_sensitivity import amplifier, random_network
from lemmaformer.auditing.plain_network import Affine


def weights(network: PlainNetwork) -> Tensor:
    """The vector θ: each map's matrix, and then its bias."""
    return torch.cat([part.flatten() for A in network.maps for part in (A.W, A.b)])


def with_weights(network: PlainNetwork, theta: Tensor) -> PlainNetwork:
    """The same architecture, with θ for its weights."""
    parts = iter(theta.split([part.numel() for A in network.maps for part in (A.W, A.b)]))

    def new(A: Affine) -> Affine:
        return Affine(next(parts).reshape(A.W.shape), next(parts))

    blocks = tuple(
        (
            replace(heads, Q=new(heads.Q), K=new(heads.K), V=new(heads.V), O=new(heads.O)),
            replace(neurons, first=new(neurons.first), second=new(neurons.second)),
        )
        for heads, neurons in network.blocks
    )
    readout = network.readout and replace(network.readout, out=new(network.readout.out))
    return PlainNetwork(blocks, readout)


@dataclass(frozen=True)
class Trained:
    start: PlainNetwork
    move: Tensor  # θ - θ₀

    @property
    def S(self) -> float:
        return float(self.move.abs().sum())

    def moved_by(self, move: Tensor) -> PlainNetwork:
        return with_weights(self.start, weights(self.start) + move)

    @property
    def network(self) -> PlainNetwork:
        return self.moved_by(self.move)

    @property
    def test_error(self) -> float:
        return float((margins(self.network, *lookup_sample(2000, seed=1)) <= 0).double().mean())


BATCH, STEPS = 64, 300


@cache
def trained(W: int, pull: float = 0.0) -> Trained:
    """One pass of Adam over Chapter 22's task. Each step also pulls every weight back to θ₀."""
    start = random_network(d=4, D=2, H=2, W=W, B=1, seed=0)
    X, y = lookup_sample(BATCH * STEPS, seed=0)
    origin = weights(start)
    move = torch.zeros_like(origin, requires_grad=True)
    optimizer = torch.optim.Adam([move])
    for step, (inputs, labels) in enumerate(zip(X.split(BATCH), y.split(BATCH), strict=True)):
        size = optimizer.param_groups[0]["lr"] = 0.03 * (1 - step / STEPS)
        optimizer.zero_grad()
        scores = with_weights(start, origin + move).score(inputs.double())
        torch.autograd.backward(functional.softplus(-labels * scores).mean())
        optimizer.step()
        with torch.no_grad():
            move.copy_(functional.softshrink(move, pull * size))
    return Trained(start, move.detach())


def fit_signs(start: PlainNetwork, S: float, X: Tensor, totals: Tensor, steps: int) -> Tensor:
    """For each row of totals, the best θ found for Σ totals[i] f(X[i]) within S of the start.

    Each step goes part of the way to a corner of the ℓ¹ ball, so no step can leave the ball.
    """

    def fit(move: Tensor, total: Tensor) -> Tensor:
        return total @ with_weights(start, origin + move).score(X)

    origin = weights(start)
    moves = origin.new_zeros(len(totals), len(origin))
    best, best_moves = origin.new_full((len(totals),), -math.inf), moves
    for step in range(steps + 1):
        slopes, fits = torch.vmap(torch.func.grad_and_value(fit))(moves, totals)
        best_moves = torch.where((fits > best)[:, None], moves, best_moves)
        best = torch.maximum(best, fits)
        steepest = functional.one_hot(slopes.abs().argmax(dim=1), len(origin))
        moves = torch.lerp(moves, S * slopes.sign() * steepest, 2 / (step + 2))
    return origin + best_moves


def measured_complexity(
    start: PlainNetwork, S: float, X: Tensor, repeats: int, draws: int = 24, steps: int = 6
) -> Estimate:
    """From below, for ‖θ - θ₀‖₁ ≤ S, on the sample that holds each X[i] `repeats` times.

    Every network tried has |θ| ≤ |θ₀| + S. Only the total of each input's signs matters.
    """
    heads = np.random.default_rng(0).binomial(repeats, 0.5, (draws, len(X)))
    totals = torch.from_numpy(2.0 * heads - repeats)
    found = fit_signs(start, S, X, totals, steps)
    scores = torch.stack([with_weights(start, theta).score(X) for theta in found])
    # The start's own fit has mean zero, so taking it off removes noise and nothing else.
    gains = (totals * (scores - start.score(X))).sum(dim=1) / (repeats * len(X))
    return Estimate(float(gains.mean()), float(gains.std()) / math.sqrt(draws))


def amplifier_complexity(D: int, S: float, n: int) -> float:
    """On n copies of X = 0, the complexity of two amplifiers, with one bias nudged either way.

    Here ε_LN = 1. For S ≤ 1 both have |θ| = 1, and lie at ℓ¹ distance S from the amplifier.
    """
    scores = []
    for sign in (1, -1):
        network = amplifier(D, eps=1)
        network.blocks[0][0].O.b.add_(sign * S / 2 * torch.tensor([1.0, -1.0]).double())
        scores.append(float(network.score(torch.zeros(2, 1).double())))
    return abs(scores[0] - scores[1]) / 2 * float(mean_absolute_sum(n) / n)
