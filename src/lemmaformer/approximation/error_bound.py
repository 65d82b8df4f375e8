"""The error bound, and the grid that meets a tolerance. The formulas take numbers or symbols.

`axes` and `outputs` count the entries of an input and of an output. For sequences both are d0.

The bound, with the paper's δ = (1 − η)/M, holds for a `ClosedGrid` too. Call an entry near if it
lies in a cell, at most δ from that cell's grid point. With the margin s ≤ δ, the first cell has at
least δ − s of near entries in [0, 1], the last δ + s, and each other δ: Mδ = 1 − η in all. Inputs
whose entries are all near give the cells' term. The rest have volume at most axes·η, and there
each output is off by at most 2K. A `Seal` makes every gap far thinner, and starts each cell less
than 3/(16M) ≤ δ below its grid point, so the same count holds.
"""

from lemmaformer.network.numbers import Scalar


def squared_error_bound(
    axes: Scalar, outputs: Scalar, K: Scalar, alpha: Scalar, delta: Scalar, eta: Scalar
) -> Scalar:
    """The squared L² error is at most a term for the cells plus a term for the gaps."""
    return outputs * K**2 * ((axes * delta**2) ** alpha + 4 * axes * eta)


def squared_cells_needed(
    axes: Scalar, outputs: Scalar, K: Scalar, alpha: Scalar, eps: Scalar
) -> Scalar:
    """When M² is at least this, the cells' term is below ε²/2."""
    return axes * (2 * outputs * K**2 / eps**2) ** (1 / alpha)


def gap_share_allowed(axes: Scalar, outputs: Scalar, K: Scalar, eps: Scalar) -> Scalar:
    """When η is at most this, the gaps' term is at most ε²/2."""
    return eps**2 / (8 * axes * outputs * K**2)
