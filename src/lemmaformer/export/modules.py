"""A network as a PyTorch module. Its `state_dict` keys are a stored format: do not rename them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from lemmaformer.export.rounding import (
    RoundingChecked,
    is_recording,
    is_transformed,
    warn_if_float64_differs,
)
from lemmaformer.network.forward import Weights
from lemmaformer.network.layers import Attention, FeedForward
from lemmaformer.network.numbers import FLOATS, Array
from lemmaformer.support.inputs import real_array, require_columns
from lemmaformer.support.progress import with_progress

MAX_LAYERS = 200_000  # PyTorch takes some 10 kB for each
HIDDEN_AT_ONCE = 2**22  # bounds the memory that a wide layer, or attention's scores, take


def _parameter(array: Array) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(FLOATS.array(array).copy()))


def linear(weight: Array, bias: Array | None = None) -> nn.Linear:
    # The meta device skips the random start, which would disturb the caller's seed.
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias is not None, device="meta")
    layer.weight = _parameter(weight)
    if bias is not None:
        layer.bias = _parameter(bias)
    return layer


def as_input(X: Any, like: Tensor) -> Tensor:
    tensor = X if isinstance(X, Tensor) else torch.tensor(real_array(X, "X").copy())
    if tensor.is_complex():
        raise ValueError(f"X must hold real numbers, but its type is {tensor.dtype}")
    return tensor.to(like.dtype)


def _in_pieces(
    layer: nn.Module, change: Callable[[Tensor], Tensor], x: Tensor, axes: int, hidden_each: int
) -> Tensor:
    """x + change(x), where `change` acts on the last `axes` axes, and holds `hidden_each` numbers.

    A graph that is being recorded, and a hook that watches activations, get the batch whole.
    """
    if (
        is_recording()
        or x.shape[:-axes].numel() * hidden_each <= HIDDEN_AT_ONCE
        or any(map(_is_hooked, layer.children()))
    ):
        return x + change(x)
    # Autograd would keep every piece's activations, so have it compute them again when it needs
    # them. The transforms of torch.func do not allow that.
    if torch.is_grad_enabled() and not is_transformed():
        change = partial(checkpoint, change, use_reentrant=False, preserve_rng_state=False)
    pieces = x.reshape(-1, *x.shape[-axes:]).split(-(-HIDDEN_AT_ONCE // hidden_each))
    return x + torch.cat([change(piece) for piece in pieces]).reshape(x.shape)


def _is_hooked(part: nn.Module) -> bool:
    return bool(part._forward_hooks or part._forward_pre_hooks or part._backward_hooks)


class TorchFeedForward(nn.Module):
    """Eq. 2, with tokens as rows."""

    def __init__(self, layer: FeedForward) -> None:
        super().__init__()
        self.hidden, self.relu = linear(layer.W1, layer.b1), nn.ReLU()
        self.output = linear(layer.W2, layer.b2)

    def forward(self, x: Tensor) -> Tensor:
        return _in_pieces(self, self._change, x, 1, self.hidden.out_features)

    def _change(self, x: Tensor) -> Tensor:
        return self.output(self.relu(self.hidden(x)))


class TorchAttention(nn.Module):
    """Eq. 1, with tokens as rows. nn.MultiheadAttention would tie the head size to d."""

    def __init__(self, layer: Attention) -> None:
        super().__init__()
        heads, m, d = layer.WK.shape
        self.key, self.query, self.value = (linear(W.reshape(-1, d)) for W in layer.weights[:3])
        self.output = linear(layer.WO.transpose(1, 0, 2).reshape(d, -1))
        self.split, self.softmax = nn.Unflatten(-1, (heads, m)), nn.Softmax(dim=-1)

    def forward(self, x: Tensor) -> Tensor:
        (heads, m), L = self.split.unflattened_size, x.shape[-2]
        return _in_pieces(self, self._change, x, 2, heads * L * max(L, m))

    def _change(self, x: Tensor) -> Tensor:
        k, q, v = (self.split(W(x)).transpose(-2, -3) for W in (self.key, self.query, self.value))
        return self.output((self.softmax(q @ k.mT) @ v).transpose(-2, -3).flatten(-2))


class TorchTransformer(RoundingChecked):
    """Eq. 3, from (..., d, L) to (..., d, L)."""

    def __init__(self, net: Weights) -> None:
        super().__init__()
        if len(net.layers) > MAX_LAYERS:
            raise ValueError(
                f"{len(net.layers):,} layers are more than the {MAX_LAYERS:,} that to_torch "
                'exports. Use layout="wide" or a smaller M.'
            )
        self.positional = _parameter(net.positional)
        modules = [
            TorchAttention(layer) if isinstance(layer, Attention) else TorchFeedForward(layer)
            for layer in with_progress(net.layers, "exporting layers")
        ]
        self.layers = nn.Sequential(*modules)

    def forward(self, X: Tensor) -> Tensor:
        X = as_input(X, self.positional)
        if X.shape[-2:] != self.positional.shape:
            shape = tuple(self.positional.shape)
            raise ValueError(f"X must end in the shape (d, L) = {shape}, not {tuple(X.shape)}")
        self._try_autocast()
        return self.layers((X + self.positional).mT).mT

    def _encoding(self) -> Tensor:
        return self.positional

    def _input_shape(self) -> tuple[int, ...]:
        return tuple(self.positional.shape)


class TorchVectorTransformer(RoundingChecked):
    """Eq. 4, from (..., dx) to (..., dy)."""

    columns: tuple[str, ...] | None = None  # of the data frame that it was fitted to

    def __init__(
        self, E_in: Array, inner: Weights, E_out: Array, columns: tuple[str, ...] | None
    ) -> None:
        super().__init__()
        self.columns = columns
        self.embed, self.unembed = linear(E_in), linear(E_out)
        self.split = nn.Unflatten(-1, inner.positional.shape[::-1])
        self.transformer = TorchTransformer(inner)
        self.transformer._is_inner = True

    def forward(self, x: Tensor) -> Tensor:
        if self.columns is not None and not isinstance(x, Tensor):
            require_columns(x, self.columns)
        x, dx = as_input(x, self.embed.weight), self.embed.in_features
        if x.shape[-1:] != (dx,):
            raise ValueError(f"x must have shape (..., dx) = (..., {dx}), not {tuple(x.shape)}")
        self._try_autocast()
        X = self.split(self.embed(x)).mT
        return self.unembed(self.transformer(X).mT.flatten(-2))

    def _encoding(self) -> Tensor:
        return self.transformer.positional

    def _input_shape(self) -> tuple[int, ...]:
        return (self.embed.in_features,)


def cast(
    module: RoundingChecked,
    dtype: Any,
    reference: Callable[[Array], Array],
    input_shape: tuple[int, ...],
) -> nn.Module:
    """Convert to `dtype`, and warn if the module and `net` differ on random inputs in the cube."""
    dtype = torch.float64 if dtype is None else dtype
    if not (isinstance(dtype, torch.dtype) and dtype.is_floating_point):
        raise ValueError(f"dtype must be a floating torch.dtype, not {dtype!r}")
    if dtype == torch.float64:
        warn_if_float64_differs(module, input_shape, reference)
    return module.to(dtype)
