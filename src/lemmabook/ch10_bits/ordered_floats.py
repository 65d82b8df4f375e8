"""Floats that round alike on every processor, for experiments whose subject is rounding.

A matrix library adds in an order of its own, and may fuse a product with a sum. Exponentials
differ between processors too. Here each operation is rounded once, in a stated order.
"""

from typing import Any

import numpy as np

from lemmaformer.network.balls import Balls
from lemmaformer.network.layers import Stack
from lemmaformer.network.numbers import Array, Floats
from lemmaformer.support.progress import with_progress


def product_in_order(A: Any, B: Any) -> Array:
    """A @ B, with the terms of each entry added from first to last."""
    A, B = np.asarray(A), np.asarray(B)
    if A.ndim == 1:
        return product_in_order(A[None], B).take(0, axis=-min(B.ndim, 2))
    if B.ndim == 1:
        return product_in_order(A, B[:, None])[..., 0]
    if A.shape[-1] != B.shape[-2]:
        raise ValueError(f"shapes {A.shape} and {B.shape} cannot be multiplied")
    if A.shape[-1] == 1:
        return A * B
    return np.add.accumulate(A[..., None] * B[..., None, :, :], axis=-2)[..., -1, :]


class _InOrder(np.ndarray):
    def __matmul__(self, other: Any) -> Any:
        return product_in_order(self, other).view(_InOrder)

    def __rmatmul__(self, other: Any) -> Any:
        return product_in_order(other, self).view(_InOrder)


class OrderedFloats(Floats):
    """One of NumPy's formats. The forward pass rounds the weights to it too."""

    def __init__(self, dtype: type = np.float32) -> None:
        self.dtype = dtype

    def array(self, values: Any) -> Array:
        return np.asarray(values, dtype=self.dtype).view(_InOrder)

    def exp(self, x: Array) -> Array:
        distinct, places = np.unique(np.asarray(x), return_inverse=True)
        with Balls(128) as balls:
            nearest = [float(ball) for ball in balls.exp(balls.array(distinct))]
        return self.array(nearest)[places].reshape(x.shape)


ORDERED = OrderedFloats(np.float64)


def run_in_order(layers: Stack, x: Array, numbers: OrderedFloats) -> Array:
    """The forward pass on a row x of tokens with one entry, in the format of `numbers`.

    It rounds as `run` does on ordered floats, to the last bit. A value map has up to half a million
    tiny layers, on which `run` spends most of its time in wrapping arrays.
    """
    x, W1, b1, W2, b2 = (np.asarray(numbers.array(array)) for array in (x, *layers.weights))
    if x.ndim != 1 or W1.shape[-1] != 1:
        raise ValueError("run_in_order takes tokens of one entry, in a row: use run for others")
    zero, later = np.zeros((W1.shape[1], len(x)), x.dtype), range(1, W1.shape[1])
    weights = zip(with_progress(W1, "layers"), b1[..., None], W2.mT, b2[:, 0], strict=True)
    for read, bias, write, shift in weights:
        terms = write * np.maximum(read * x + bias, zero)
        total = terms[0]
        for neuron in later:
            total = total + terms[neuron]
        x = x + total + shift
    return x
