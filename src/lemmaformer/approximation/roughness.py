"""Hold a target to the Hölder constant that was declared. This can refute, and never confirm."""

from collections.abc import Iterator

import numpy as np

from lemmaformer.approximation.costs import Plan
from lemmaformer.network.numbers import Array, Scalar
from lemmaformer.support.counts import rounded_up
from lemmaformer.support.tabulation import SLACK, Target, tabulate

FEWEST_PROBES, MOST_PROBES = 32, 1024
FLOAT32_STEP = 2.0**-23  # a target may round its input by this much


def smooth_table(
    f: Target, points: Array, shape: tuple[int, ...], plan: Plan, batched: bool | None
) -> Array:
    """f at the grid's points, unless it is seen to be larger or rougher than the plan says."""
    read, table = tabulate(f, points, shape, plan.K, batched)
    if plan.alpha is None:
        return table
    on_grid = _between_cells(table, plan.M, plan.dx) if plan.M > 1 else []
    needed = max(
        np.max((change - SLACK * plan.K) / (cells / plan.M + FLOAT32_STEP) ** plan.alpha)
        for change, cells in [_inside_cells(read, points, table, plan), *on_grid]
    )
    if needed > plan.K:
        raise ValueError(
            f"f's values need K ≥ {rounded_up(needed):g} as a Hölder constant for alpha = "
            f"{plan.alpha:g}, so with K = {plan.K:g} the error bound would be false. A finer grid "
            f"may show more, so try K = {rounded_up(1.1 * needed):g}, or lower alpha. The deep and "
            "wide layouts also take M alone, with no bound."
        )
    return table


def _inside_cells(f: Target, points: Array, table: Array, plan: Plan) -> tuple[Array, Array]:
    """Changes beyond a cell's error, which the grid misses if it keeps time with a wave."""
    count = np.clip(len(points), FEWEST_PROBES, MOST_PROBES)
    cells = np.linspace(0, len(points) - 1, count).round().astype(int)
    shares = np.random.default_rng(0).random((count, *points.shape[1:]))
    change = np.abs(f(points[cells] + shares / plan.M) - table[cells]).reshape(count, -1).max(1)
    beyond = change > plan.K * (plan.dx**0.5 / plan.M) ** plan.alpha
    return change * beyond, np.linalg.norm(shares.reshape(count, -1), axis=1)


def _between_cells(table: Array, M: int, axes: int) -> Iterator[tuple[Array, Scalar]]:
    """How much the outputs change, and over how many cells' sides."""
    values = table.reshape(len(table), -1)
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
