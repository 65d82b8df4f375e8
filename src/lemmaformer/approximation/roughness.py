"""Hold a table to the Hölder constant that was declared. This can refute, and never confirm."""

import decimal
from collections.abc import Iterator

import numpy as np

from lemmaformer.approximation.costs import Plan
from lemmaformer.network.numbers import Array, Scalar
from lemmaformer.support.tabulation import SLACK


def require_as_smooth_as_declared(table: Array, plan: Plan) -> None:
    if plan.alpha is None or plan.M == 1:
        return
    needed = max(
        np.max((change - SLACK * plan.K) / (cells / plan.M) ** plan.alpha)
        for change, cells in _changes(table.reshape(len(table), -1), plan.M, plan.dx)
    )
    if needed > plan.K:
        raise ValueError(
            f"f's values on the grid need K ≥ {rounded_up(needed):g} as a Hölder constant for "
            f"alpha = {plan.alpha:g}, so with K = {plan.K:g} the error bound would be false. Raise "
            "K or lower alpha. The deep and wide layouts also take M alone, with no bound."
        )


def rounded_up(K: float) -> float:
    return float(decimal.Context(3, decimal.ROUND_UP).create_decimal(K))


def _changes(values: Array, M: int, axes: int) -> Iterator[tuple[Array, Scalar]]:
    """How much the outputs change, and over how many cells' sides."""
    for axis in range(axes):
        lines = values.reshape(M**axis, M, -1)
        for cells in 2 ** np.arange((M - 1).bit_length()):
            yield np.abs(lines[:, cells:] - lines[:, :-cells]).max(), cells
    # Then across each cell, along the diagonal on which each output climbs most.
    corners = np.arange(len(values)).reshape((M,) * axes)[(slice(-1),) * axes].ravel()
    top, bottom, sides = corners[:, None], corners[:, None], np.zeros(1, dtype=int)
    for stride in M ** np.arange(axes):
        rise = values[corners + stride] - values[corners]  # (cells, outputs)
        top, bottom = top + stride * (rise > 0), bottom + stride * (rise < 0)
        sides = sides + (rise != 0)
    change = np.take_along_axis(values, top, 0) - np.take_along_axis(values, bottom, 0)
    yield np.abs(change), np.sqrt(np.maximum(sides, 1))
