"""A Transformer in plain form: affine maps, and LayerNorms without gain or shift.

Every layer that the audit bounds equals one of these (chapter 23). Tokens are columns: X is
(..., d, L).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional


class Activation(NamedTuple):
    """A function with |function(t)| <= |t| whose Lipschitz constant is at most `slope`."""

    function: Callable[[Tensor], Tensor]
    slope: float


RELU = Activation(torch.relu, 1.0)
GELU = Activation(functional.gelu, 1.13)
TANH_GELU = Activation(partial(functional.gelu, approximate="tanh"), 1.13)


def normalize(X: Tensor, eps: float) -> Tensor:
    """Centre each column of X and divide it by sqrt(its variance + eps)."""
    centred = X - X.mean(dim=-2, keepdim=True)
    return centred * torch.rsqrt(centred.square().mean(dim=-2, keepdim=True) + eps)


def operator_norm(W: Tensor) -> Tensor:
    """The largest singular value of each matrix, from the smaller Gram matrix for speed."""
    gram = W @ W.mT if W.shape[-2] <= W.shape[-1] else W.mT @ W
    return torch.linalg.eigvalsh(gram)[..., -1].sqrt()


def token_norm(X: Tensor) -> float:
    """The Euclidean length of the longest column."""
    return float(X.norm(dim=-2).max())


@dataclass(frozen=True, eq=False)
class Affine:
    """The map z -> W z + b, applied to each column."""

    W: Tensor
    b: Tensor

    def __call__(self, Z: Tensor) -> Tensor:
        return (Z.mT @ self.W.T + self.b).mT  # one matrix product for the whole batch

    def after(self, inner: "Affine") -> "Affine":
        return Affine(self.W @ inner.W, self.W @ inner.b + self.b)

    @cached_property
    def slope(self) -> float:
        return float(operator_norm(self.W.detach()))

    @property
    def shift(self) -> float:
        return float(self.b.detach().norm())

    @property
    def size(self) -> float:
        return max(self.slope, self.shift)


class Residual(ABC):
    """Pre-LN, X + branch(ν(X)), or if there is a map `after`, Post-LN: after(ν(X + branch(X)))."""

    eps: float
    after: Affine | None

    @abstractmethod
    def branch(self, Z: Tensor) -> Tensor: ...

    def __call__(self, X: Tensor) -> Tensor:
        if self.after is None:
            return X + self.branch(normalize(X, self.eps))
        return self.after(normalize(X + self.branch(X), self.eps))

    @property
    def gain(self) -> dict[str, Affine]:
        return {} if self.after is None else {"gain": self.after}


@dataclass(frozen=True, eq=False)
class AttentionLayer(Residual):
    """The branch is O(heads), where the rows of Q, K and V are split evenly among H heads.

    Token j may not see token l if `mask[j, l]` is True, or if `causal` and l comes after j.
    """

    Q: Affine
    K: Affine
    V: Affine
    O: Affine
    H: int
    eps: float
    causal: bool = False
    mask: Tensor | None = None
    after: Affine | None = None

    @property
    def m(self) -> int:
        return len(self.Q.b) // self.H

    @property
    def maps(self) -> dict[str, Affine]:
        return {"W_Q": self.Q, "W_K": self.K, "W_V": self.V, "W_O": self.O} | self.gain

    @cached_property
    def head_sizes(self) -> list[tuple[Tensor, Tensor]]:
        """For Q, K and V: the operator norm of each head's rows, and the length of its bias."""
        split = (self.H, self.m)
        return [
            (operator_norm(A.W.unflatten(0, split)), A.b.unflatten(0, split).norm(dim=1))
            for A in (self.Q, self.K, self.V)
        ]

    def hidden(self, L: int) -> Tensor:
        """Entry (j, l) is True if token j may not see token l."""
        later = torch.full((L, L), self.causal).triu(1)
        return later if self.mask is None else later | self.mask

    def heads(self, Z: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Queries, keys and values as (..., H, m, L), and column j's weights on the L tokens."""
        q, k, v = (A(Z).unflatten(-2, (self.H, self.m)) for A in (self.Q, self.K, self.V))
        scores = k.mT @ q / math.sqrt(self.m)
        return q, k, v, scores.masked_fill(self.hidden(Z.shape[-1]).T, -math.inf).softmax(dim=-2)

    def branch(self, Z: Tensor) -> Tensor:
        *_, v, weights = self.heads(Z)
        return self.O((v @ weights).flatten(-3, -2))


@dataclass(frozen=True, eq=False)
class FeedForwardLayer(Residual):
    """The branch is second(activation(first(Z)))."""

    first: Affine
    second: Affine
    activation: Activation
    eps: float
    after: Affine | None = None

    @property
    def maps(self) -> dict[str, Affine]:
        return {"W_1": self.first, "W_2": self.second} | self.gain

    def branch(self, Z: Tensor) -> Tensor:
        return self.second(self.activation.function(self.first(Z)))


@dataclass(frozen=True, eq=False)
class Readout:
    """An affine map of each normalized token: a final LayerNorm, perhaps with a head."""

    out: Affine
    eps: float

    @property
    def maps(self) -> dict[str, Affine]:
        return {"gain": self.out}

    def __call__(self, X: Tensor) -> Tensor:
        return self.out(normalize(X, self.eps))

    def then(self, head: Affine) -> "Readout":
        return Readout(head.after(self.out), self.eps)


Layer = AttentionLayer | FeedForwardLayer | Readout
