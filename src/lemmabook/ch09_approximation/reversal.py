"""A target whose L² distance from a table is a fraction: the sequence read backwards.

Each output is one of the inputs, so the target is in the Hölder class with α = K = 1.
"""

from fractions import Fraction

from lemmabook.checking.findings import Finding, decide
from lemmaformer.approximation.grid import Grid
from lemmaformer.network.numbers import RATIONALS, Array

THIN_GAPS = Fraction(1, 1000)  # at η = 1/4, even the zero function would meet the error bound


def reversal(X: Array) -> Array:
    return X[..., ::-1]


def squared_error_ceiling(grid: Grid, table: Array) -> Fraction:
    """For any function that equals the table on the cells, and is within 1 in the gaps."""
    # Over a cell an output of the target is uniform, with this mean and the variance δ²/12.
    means = reversal(grid.points(RATIONALS) + grid.delta / 2)
    on_cells = ((means - table) ** 2 + grid.delta**2 / 12).sum() * grid.delta**grid.axes
    gaps = 1 - (1 - grid.eta) ** grid.axes
    return on_cells + 4 * grid.axes * gaps


def meets_the_error_bound(grid: Grid, table: Array) -> Finding:
    """Against d₀K²(√d₀/M)^2α + 4d₀²K²η, for α = K = 1."""
    error = squared_error_ceiling(grid, table)
    bound = (grid.axes * grid.h) ** 2 + 4 * grid.axes**2 * grid.eta
    ceiling = -(-error * 1000 // 1) / 1000
    detail = f"the squared L² error is at most {ceiling:.3f}, and the bound is {float(bound):.3f}"
    return decide(error < bound, detail)
