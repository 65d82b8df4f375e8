"""The building brick of every construction: a layer that adds one piecewise-linear function."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmaformer.network.layers import Stack
from lemmaformer.network.numbers import Numbers


def ridge_layers(read: Any, kinks: Any, slopes: Any, write: Any, numbers: Numbers) -> Stack:
    """One layer for each row of `kinks`: x ↦ x + write · Σ_r slopes_r · relu(read·x − kinks_r).

    `read` is a d-vector. `slopes` and `write` are shared, or have one row for each layer.
    """
    read, kinks, slopes, write = map(numbers.array, (read, kinks, slopes, write))
    (count, width), d = kinks.shape, len(read)
    return Stack(
        W1=np.broadcast_to(read, (count, width, d)),
        b1=-kinks,
        W2=np.broadcast_to(write[..., :, None] * slopes[..., None, :], (count, d, width)),
        b2=np.broadcast_to(numbers.array(0), (count, d)),
    )


def side_by_side(stacks: Sequence[Stack]) -> Stack:
    """Put the neurons of equally long stacks next to each other, so that their effects add."""
    return Stack(
        W1=np.concatenate([stack.W1 for stack in stacks], axis=1),
        b1=np.concatenate([stack.b1 for stack in stacks], axis=1),
        W2=np.concatenate([stack.W2 for stack in stacks], axis=2),
        b2=np.sum([stack.b2 for stack in stacks], axis=0),
    )
