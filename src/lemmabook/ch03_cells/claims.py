"""Chapter 3: the error of a table, and the volume of the gaps."""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import product

import sympy
import z3

from lemmabook.ch02_holder.targets import Target, holder_target, rough_target
from lemmabook.ch03_cells.cells import (
    boxes,
    exact_errors,
    gap_volume,
    printed_gap_volume,
    step_function,
)
from lemmabook.ch03_cells.measured_error import measure_error
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.error_bound import (
    gap_share_allowed,
    squared_cells_needed,
    squared_error_bound,
)
from lemmaformer.approximation.grid import Grid
from lemmaformer.network.numbers import Array, Scalar

TABLE = Claim(
    id="H-4.6",
    title="The error of a table",
    source="Paper H, Lemma 4.6",
    chapter="book/03-cells.ipynb",
    verdict="repaired",
    summary=(
        "Cut the cube into cells of side δ, with gaps that take a share η of each axis. A function "
        "that equals a Hölder target's corner value on each cell, and stays within K, has squared "
        "L² error at most d₀K²(√d₀·δ)^(2α) + 4d₀²K²η."
    ),
    uses=("H-B.2",),
    erratum=Erratum(
        printed=(
            "With M cells of side δ along each axis, eq. 21 gives the gaps between them the volume "
            "(1 − Mδ)^d₀, and eq. 22 chooses their width δ* from that."
        ),
        instance=(
            "For f ≡ 1, K = α = 1, d₀ = 4, ε = 1/4, δ = 99/6400 and δ* = 1/6400, every printed "
            "condition holds, and the error is 2√(1 − 0.99⁴) = 0.397."
        ),
        repair=(
            "Only the proof fails. The volume is 1 − (Mδ)^d₀. Take δ + δ* = 1/M, and δ* of order "
            "ε²/M. The number of cells keeps its order, and d₀ > 2α is not needed."
        ),
    ),
)

Volume = Callable[[Grid], Scalar]
PRINTED_VOLUME = {"the printed volume": {"formula": printed_gap_volume}}
SIZES = Sizes("d * L <= 100 and M <= 10**4")


class AnyGrid(Grid):
    """A grid whose sizes are symbols, which cannot be compared or made into a Fraction."""

    def __post_init__(self) -> None:
        pass

    @property
    def h(self) -> Scalar:
        return 1 / self.M


def constant_target(X: Array) -> Array:
    return X * 0 + 1


def mixing_target(X: Array) -> Array:
    """Each entry moves halfway to the mean of all. It has K = 1 for every α."""
    return (X + X.mean(axis=(-2, -1), keepdims=True)) / 2


AFFINE_TARGETS = [mixing_target, constant_target]
NOT_AFFINE = "the integrals are exact only for affine targets"


def is_affine(f: Target, d: int, L: int) -> bool:
    """On a matrix of symbols, each output is a sum of constants and multiples of one symbol."""
    outputs = f(sympy.symarray("x", (d, L)))
    terms = {term for y in outputs.flat for term in sympy.Add.make_args(y)}
    return all(term.is_number or term.as_coeff_Mul()[1].is_Symbol for term in terms)


def error_bound(grid: Grid, alpha: Scalar) -> Scalar:
    """The lemma's bound on the squared error, for K = 1."""
    return squared_error_bound(grid.axes, grid.axes, 1, alpha, grid.delta, grid.eta)


def with_one_more_axis(grid: Grid, volume: Scalar) -> Scalar:
    """Either the new entry is in a gap, or it is in a cell and one of the old ones is not."""
    return grid.M * grid.gap + grid.M * grid.delta * volume


@TABLE.check(
    "symbolic", mutations=PRINTED_VOLUME, scope="steps", covers={"lem-gap-volume": "steps"}
)
def volume_by_induction(formula: Volume = gap_volume) -> Finding:
    """Induction on the number k of axes. With none, there are no gaps."""
    k, M, eta = sympy.symbols("k M eta", positive=True)
    line, old, new = (AnyGrid(axes, 1, M, eta) for axes in (1, k, k + 1))
    start = formula(line) - with_one_more_axis(line, 0)
    step = formula(new) - with_one_more_axis(line, formula(old))
    as_stated = formula(old) - (1 - (1 - eta) ** k)
    holds = all(sympy.simplify(difference) == 0 for difference in (start, step, as_stated))
    verb = "is" if holds else "is not"
    return decide(holds, f"the formula {verb} the volume 1 − (1 − η)^k, for every k, M and η")


@TABLE.check(
    "symbolic",
    mutations=PRINTED_VOLUME,
    scope="steps",
    sizes=Sizes("(2 * M) ** (d * L) <= 10**6 and M <= 10**4"),
    covers={"lem-gap-volume": "instance"},
)
def gap_boxes_add_up(
    formula: Volume = gap_volume, *, d: int = 1, L: int = 2, M: int = 3
) -> Finding:
    """Add the volumes of all boxes that are not cells, with η left as a symbol."""
    eta = 1 / (1 + sympy.Symbol("s", positive=True))  # any number between 0 and 1
    grid = Grid(d, L, M, eta)
    gaps = (sides for _, sides, is_cell in boxes(grid) if not is_cell)
    shapes = Counter(tuple(sorted(sides.flat, key=hash)) for sides in gaps)
    total = sum(count * math.prod(sides) for sides, count in shapes.items())
    if sympy.cancel(total - formula(grid)) != 0:
        return decide(False, "the boxes do not add up to the formula")
    between = all(sympy.cancel(room).is_nonnegative for room in (total - eta, d * L * eta - total))
    detail = f"for every η, {shapes.total():,} boxes add up to the formula, between η and d₀η"
    return decide(between, detail)


@TABLE.check(
    "symbolic",
    mutations={"later axes add half as much": {"share": Fraction(1, 2)}},
    scope="steps",
    covers={"lem-gap-volume": "steps"},
)
def each_axis_adds_at_most_eta(share: Fraction = Fraction(1)) -> Finding:
    """The same induction for the two bounds. `volume` is that of the gaps with k axes."""
    k, M, eta, volume = z3.Reals("k M eta volume")
    line = AnyGrid(1, 1, M, eta)

    def bounded(volume: Scalar, axes: Scalar) -> Scalar:
        return z3.And(eta <= volume, volume <= eta + (axes - 1) * eta * share)

    start = bounded(with_one_more_axis(line, 0), 1)
    step = z3.Implies(bounded(volume, k), bounded(with_one_more_axis(line, volume), k + 1))
    detail = "the volume is between η and kη for one axis, and stays so with each further one"
    return prove_formula(
        z3.And(start, step), given=[k >= 1, M >= 1, eta > 0, eta < 1], detail=detail
    )


@TABLE.check(
    "exact", mutations={"unbounded in the gaps": {"in_gaps": -2}}, scope="instance", sizes=SIZES
)
def affine_targets_obey_the_bound(
    in_gaps: int = -1, *, d: int = 1, L: int = 2, M: int = 5
) -> Finding:
    """Exact integrals for two targets with α = K = 1, when g is `in_gaps` on the gaps."""
    if not all(is_affine(f, d, L) for f in AFFINE_TARGETS):
        return decide(None, NOT_AFFINE)
    grids = [Grid(d, L, M, Fraction(1, n)) for n in (4, 64)]
    share = max(
        sum(exact_errors(f, grid, in_gaps)) / error_bound(grid, alpha=1)
        for f, grid in product(AFFINE_TARGETS, grids)
    )
    detail = f"in 4 cases, the squared error is at most {float(share):.3f} times the bound"
    return decide(share <= 1, detail)


@TABLE.check(
    "sampled",
    mutations={"rougher than claimed": {"target": lambda _: rough_target}},
    scope="instance",
    sizes=SIZES,
)
def examples_obey_the_table_bound(
    target: Callable[[float], Target] = holder_target, *, d: int = 1, L: int = 2, M: int = 30
) -> Finding:
    """Estimated integrals for the example targets, with M cells and with 100 times as many."""
    shares = []
    for alpha, steps in product([0.25, 0.5, 1], [M, 100 * M]):
        f, grid = target(alpha), Grid(d, L, steps, Fraction(1, 1 + steps**2))
        error = measure_error(f, step_function(f, grid, in_gaps=-1), grid, samples=500).total
        shares.append(error**2 / float(error_bound(grid, alpha)))
    detail = f"in {len(shares)} cases, the estimate is at most {max(shares):.2g} times the bound"
    return decide(max(shares) <= 1, detail)


@TABLE.check(
    "exact",
    mutations={"gaps of order ε, not ε²": {"power": 1}},
    scope="instance",
    sizes=Sizes("d * L <= 100"),
)
def chosen_grids_meet_the_tolerance(power: int = 2, *, d: int = 2, L: int = 2) -> Finding:
    """The lemma's M and η for K = 1: its bound, and the exact errors of two targets."""
    if not all(is_affine(f, d, L) for f in AFFINE_TARGETS):
        return decide(None, NOT_AFFINE)
    d0, met = d * L, []
    for root, n in product([1, 2], [4, 100]):
        alpha, eps = sympy.Rational(1, root), Fraction(1, n)
        M = math.ceil(sympy.sqrt(squared_cells_needed(d0, d0, 1, alpha, sympy.Rational(eps))))
        grid = Grid(d, L, M, gap_share_allowed(d0, d0, 1, eps) * eps ** (power - 2))
        errors = [sum(exact_errors(f, grid, in_gaps=-1)) for f in AFFINE_TARGETS]
        met.append(all(square < eps**2 for square in [error_bound(grid, alpha), *errors]))
    detail = f"the bound and the exact errors are below ε on {sum(met)} of {len(met)} chosen grids"
    return decide(all(met), detail)


def printed_conditions_hold(grid: Grid, eps: Fraction) -> bool:
    """The conditions on δ and δ* around eq. 22, for α = K = 1, decided exactly."""
    d0, delta, gap, tolerance = map(sympy.Rational, (grid.axes, grid.delta, grid.gap, eps))
    c2 = (tolerance / (2 * sympy.sqrt(d0))) ** (2 / d0)
    return bool(d0 > 2 and delta < tolerance / (2 * d0) and gap < (c2 - delta) * delta / 2)


@TABLE.witness("exact", mutations={"a thinner gap": {"eta": Fraction(1, 1000)}}, scope="steps")
def printed_conditions_miss_the_tolerance(eta: Fraction = Fraction(1, 100)) -> Finding:
    """f ≡ 1 with K = α = 1, d0 = 4, M = 64 and ε = 1/4."""
    grid, eps = Grid(d=2, L=2, M=64, eta=eta), Fraction(1, 4)
    allowed = printed_conditions_hold(grid, eps)
    # f_δ equals f on the cells. On the gaps it is 0, so each of the d0 entries is off by 1.
    squared_error = grid.axes * gap_volume(grid)
    detail = (
        f"the printed conditions {'hold' if allowed else 'do not hold'} for ε = {eps}, "
        f"and the error is {math.sqrt(squared_error):.3f}"
    )
    return decide(allowed and squared_error > eps**2, detail)
