"""Evaluate a wide layer by sorting its kinks, when its neurons read only a few directions."""

import numpy as np

from lemmaformer.network.layers import FeedForward
from lemmaformer.network.numbers import Array

NEURONS_PER_DIRECTION = 32  # with fewer, multiplying the matrices is as quick


class Breakpoints:
    """Neurons that read one number add up to a piecewise-linear function of it, for any weights."""

    def __init__(self, layer: FeedForward, directions: Array, groups: Array) -> None:
        self.directions, self.bias = directions, layer.b2[:, None]
        self.pieces = []
        ends = np.cumsum(np.bincount(groups))
        for members in np.split(np.argsort(groups, kind="stable"), ends[:-1]):
            neurons = members[np.argsort(-layer.b1[members])]
            kinks, slopes = -layer.b1[neurons], np.cumsum(layer.W2[:, neurons], axis=1)
            rises = np.pad(slopes[:, :-1] * np.diff(kinks), [(0, 0), (1, 0)])
            self.pieces.append((kinks, slopes, np.cumsum(rises, axis=1)))

    @classmethod
    def of(cls, layer: FeedForward) -> "Breakpoints | None":
        """None if the layer has too many directions to gain anything."""
        probe = np.cos(np.arange(layer.W1.shape[1]))  # sorting whole rows is slow, so look first
        if len(np.unique((layer.W1 * probe).sum(axis=1))) * NEURONS_PER_DIRECTION > len(layer.b1):
            return None
        directions, groups = np.unique(layer.W1, axis=0, return_inverse=True)
        worthwhile = len(layer.b1) >= NEURONS_PER_DIRECTION * len(directions)
        return cls(layer, directions, groups.ravel()) if worthwhile else None

    def __call__(self, tokens: Array) -> Array:
        output = tokens
        for read, (kinks, slopes, values) in zip(
            self.directions @ tokens, self.pieces, strict=True
        ):
            piece = np.maximum(np.searchsorted(kinks, read) - 1, 0)
            output = output + (
                values[:, piece] + slopes[:, piece] * np.maximum(read - kinks[piece], 0)
            )
        return output + self.bias
