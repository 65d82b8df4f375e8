"""A Pre-LN block's own forward pass on exact numbers, and exact comparisons for what it gives."""

import copy
import math
from typing import Any

import numpy as np
from flint import arb
from torch import Tensor

from lemmabook.ch18_lipschitz.exact_tensors import exact_tensor
from lemmabook.ch19_heads.pre_ln_block import PreLNBlock
from lemmabook.checking.findings import all_at_most
from lemmaformer.network.balls import Balls
from lemmaformer.network.numbers import Array, Numbers


def with_weights(block: PreLNBlock, **weights: Any) -> PreLNBlock:
    """A view of the block in which these weights, of any tensor-like type, hide its own."""
    view = copy.copy(block)
    vars(view).update(weights)
    return view


def exact_block(block: PreLNBlock, numbers: Numbers, **unknowns: Array) -> PreLNBlock:
    """The block with its weights, or the given arrays in their place, as exact tensors."""
    if math.isqrt(block.m) ** 2 != block.m:
        raise ValueError(f"the block rounds √m to a float, so m must be a square, not {block.m}")
    weights: dict[str, Any] = dict(block.named_parameters()) | unknowns
    return with_weights(block, **{name: exact_tensor(W, numbers) for name, W in weights.items()})


def run_exactly(block: PreLNBlock, X: Any, numbers: Numbers, times: int = 1) -> Array:
    """Apply `PreLNBlock.forward` this many times, in the given number type."""
    exact, state = exact_block(block, numbers), exact_tensor(X, numbers)
    for _ in range(times):
        state = exact(state)
    return np.asarray(state.values)


def norm_at_most(W: Tensor, bound: float) -> bool:
    """Whether the Frobenius norm is surely at most the bound."""
    with Balls(256) as balls:
        entries = balls.array(W.detach().numpy())
        return bool(all_at_most((entries * entries).sum(), arb(bound) * arb(bound)))


def enclosed(formula: float) -> arb:
    """A ball round the float value of a formula with positive terms.

    Nothing cancels in such a formula, so this radius allows for a thousand roundings.
    """
    return arb(formula, formula * 2**-40)


def exceeds(left: arb, right: arb) -> bool | None:
    """None if the balls overlap."""
    return True if left > right else False if left <= right else None
