"""The quantizer of eq. 24: feed-forward layers that snap each cell to its lowest corner."""

from typing import Any

import numpy as np

from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.ridges import ridge_layers
from lemmaformer.network.layers import Stack
from lemmaformer.network.numbers import FLOATS, Numbers, Scalar


def ramp_layers(
    starts: Any, delta: Scalar, gap: Scalar, row: Any, numbers: Numbers = FLOATS
) -> Stack:
    """For each start a, one layer that snaps [a, a + δ] to a in the row that `row` picks out."""
    kinks = numbers.array(starts)[:, None] + numbers.array([0, delta, delta + gap])
    start, cell_end, gap_end = kinks.T
    # This is h/δ*. Taken from the kinks as stored, it makes the neurons cancel in floats too.
    steep = (gap_end - start) / (gap_end - cell_end)
    slopes = np.stack([np.full_like(steep, -1), steep, 1 - steep], axis=1)
    return ridge_layers(row, kinks, slopes, row, numbers)


def quantizer(grid: Grid, numbers: Numbers = FLOATS) -> list[Stack]:
    """All dLM layers: for each row, a stack with one layer for each start j + k/M."""
    starts = numbers.array(np.arange(grid.L * grid.M)) / grid.M + 1
    rows = np.eye(grid.d, dtype=int)
    return [ramp_layers(starts, grid.delta, grid.gap, row, numbers) for row in rows]
