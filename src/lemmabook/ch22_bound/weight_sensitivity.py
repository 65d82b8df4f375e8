"""How fast a network's score moves with its weights, and networks to measure that on."""

import copy
import math
from dataclasses import replace

import torch
from torch import Tensor

from lemmabook.ch22_bound.plain_network import Block, PlainNetwork
from lemmaformer.auditing.plain_network import (
    RELU,
    Activation,
    Affine,
    AttentionLayer,
    FeedForwardLayer,
    Readout,
    operator_norm,
)


def weight_slope(network: PlainNetwork, X: Tensor) -> float:
    """The steepest rate of change of the score at X when every affine map moves at unit speed.

    The nuclear norm is dual to the operator norm, so this is exact: no direction is searched for.
    """
    network = copy.deepcopy(network)
    matrices = [A.W.requires_grad_() for A in network.maps]
    biases = [A.b.requires_grad_() for A in network.maps]
    gradients = torch.autograd.grad(network.score(X), matrices + biases)
    return sum(float(g.norm() if g.ndim == 1 else torch.linalg.svdvals(g).sum()) for g in gradients)


def random_network(
    d: int,
    D: int,
    H: int,
    W: int,
    B: float,
    seed: int,
    eps: float = 1e-5,
    activation: Activation = RELU,
    causal: bool = False,
) -> PlainNetwork:
    """A scalar network whose Gaussian matrices and biases are all rescaled to norm B."""
    generator = torch.Generator().manual_seed(seed)

    def draw(rows: int, columns: int) -> Affine:
        both = torch.randn(rows, columns + 1, generator=generator, dtype=torch.float64)
        matrix, bias = both[:, 1:], both[:, 0]
        return Affine(B * matrix / operator_norm(matrix), B * bias / bias.norm())

    def block() -> Block:
        attention = AttentionLayer(draw(d, d), draw(d, d), draw(d, d), draw(d, d), H, eps, causal)
        return attention, FeedForwardLayer(draw(W, d), draw(d, W), activation, eps)

    return PlainNetwork(tuple(block() for _ in range(D)), Readout(draw(1, d), eps))


def amplifier(D: int, B: float = 1.0, eps: float = 1e-5) -> PlainNetwork:
    """A network with d = 2 that fixes X = 0, where each layer has slope 1 + B² / sqrt(eps)."""

    def scaling(factor: float, bias: float = 0.0) -> Affine:
        identity = torch.eye(2, dtype=torch.float64)
        return Affine(factor * identity, bias * identity.diagonal())

    def block() -> Block:
        attention = AttentionLayer(scaling(0), scaling(0), scaling(B), scaling(B), 1, eps)
        # The first bias keeps both neurons active, and the second cancels it.
        return attention, FeedForwardLayer(scaling(B, 1 / 2), scaling(B, -B / 2), RELU, eps)

    w = torch.tensor([[1, -1]], dtype=torch.float64) * B / math.sqrt(2)
    return PlainNetwork(tuple(block() for _ in range(D)), Readout(Affine(w, w.new_zeros(1)), eps))


def sharp_block(B: float) -> tuple[Block, Tensor]:
    """The amplifier's block with live queries and keys, and tokens on which its scores matter.

    The first token is 0, so its query is 0 and moves fast. It is torn between two opposite tokens.
    """
    ((attention, feed_forward),) = amplifier(1, B).blocks
    X = torch.tensor([[0, 1, -1], [0, -1, 1]], dtype=torch.float64)
    return (replace(attention, Q=attention.V, K=attention.V), feed_forward), X
