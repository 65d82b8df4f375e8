"""A target for each smoothness, with its constant K."""

from functools import cache, partial

import numpy as np

from lemmabook.ch02_holder.targets import Target, smooth_target
from lemmaformer.interpolation.interpolate import interpolate
from lemmaformer.interpolation.measuring import lattice
from lemmaformer.network.numbers import Array

SIZES = (4, 5, 8, 11, 16, 22, 32, 44, 64)  # no multiple of 3, so that TIP is never a node
TIP = 1 / 3


def bowl(X: Array) -> Array:
    """±‖X‖²/2, plus the sequence read backwards. Its second derivatives are ±I, so K = 1."""
    return (-1) ** np.arange(X.shape[-1]) * (X * X).sum(axis=(-2, -1), keepdims=True) / 2 + X[
        ..., ::-1
    ]


def cusp(X: Array, alpha: float) -> Array:
    """The distance from TIP, to a power α ≤ 1. It has K = 1, and is no smoother than that."""
    return np.linalg.norm(X - TIP, axis=(-2, -1), keepdims=True) ** alpha + 0 * X


TARGETS: dict[float, tuple[Target, float]] = {
    0.5: (partial(cusp, alpha=0.5), 1),
    1: (partial(cusp, alpha=1), 1),
    2: (smooth_target, np.pi),
}


@cache
def measured_errors(alpha: float) -> Array:
    """For each M in SIZES, the largest error at TIP, or half way along an edge of a simplex."""
    f, errors = TARGETS[alpha][0], []
    for M in SIZES:
        X = np.vstack([lattice(2 * M + 1, 2) / (2 * M), [TIP, TIP]])[:, None]
        errors.append(np.abs(interpolate(f, d=1, L=2, M=M, batched=True)(X) - f(X)).max())
    return np.array(errors)


def slope(errors: Array) -> float:
    return float(np.polyfit(np.log(SIZES), np.log(errors), 1)[0])
