"""Layers in PyTorch, with tokens as rows. Their `state_dict` keys are a stored format."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from lemmaformer.network.layers import Attention, FeedForward
from lemmaformer.network.numbers import FLOATS, Array

HIDDEN_AT_ONCE = 2**22  # bounds the memory that a wide layer, or attention's scores, take


def parameter(array: Array) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(FLOATS.array(array).copy()))


def linear(weight: Array, bias: Array | None = None) -> nn.Linear:
    # The meta device skips the random start, which would disturb the caller's seed.
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias is not None, device="meta")
    layer.weight = parameter(weight)
    if bias is not None:
        layer.bias = parameter(bias)
    return layer


def _in_pieces(change: Callable[[Tensor], Tensor], x: Tensor, axes: int, hidden: int) -> Tensor:
    """x + change(x), where `change` acts on the last `axes` axes, and holds `hidden` numbers."""
    is_graph = torch.jit.is_tracing() or torch.compiler.is_compiling()  # for batches of any size
    if is_graph or x.shape[:-axes].numel() * hidden <= HIDDEN_AT_ONCE:
        return x + change(x)
    pieces = x.reshape(-1, *x.shape[-axes:]).split(-(-HIDDEN_AT_ONCE // hidden))
    return x + torch.cat([change(piece) for piece in pieces]).reshape(x.shape)


class TorchFeedForward(nn.Module):
    """Eq. 2."""

    def __init__(self, layer: FeedForward) -> None:
        super().__init__()
        self.hidden, self.relu = linear(layer.W1, layer.b1), nn.ReLU()
        self.output = linear(layer.W2, layer.b2)

    def forward(self, x: Tensor) -> Tensor:
        return _in_pieces(self._change, x, 1, self.hidden.out_features)

    def _change(self, x: Tensor) -> Tensor:
        return self.output(self.relu(self.hidden(x)))


class TorchAttention(nn.Module):
    """Eq. 1. nn.MultiheadAttention would tie the head size to d."""

    def __init__(self, layer: Attention) -> None:
        super().__init__()
        heads, m, d = layer.WK.shape
        self.key, self.query, self.value = (linear(W.reshape(-1, d)) for W in layer.weights[:3])
        self.output = linear(layer.WO.transpose(1, 0, 2).reshape(d, -1))
        self.split, self.softmax = nn.Unflatten(-1, (heads, m)), nn.Softmax(dim=-1)

    def forward(self, x: Tensor) -> Tensor:
        (heads, m), L = self.split.unflattened_size, x.shape[-2]
        return _in_pieces(self._change, x, 2, heads * L * max(L, m))

    def _change(self, x: Tensor) -> Tensor:
        k, q, v = (self.split(W(x)).transpose(-2, -3) for W in (self.key, self.query, self.value))
        return self.output((self.softmax(q @ k.mT) @ v).transpose(-2, -3).flatten(-2))
