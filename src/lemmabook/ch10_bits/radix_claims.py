"""Chapter 10: the mixed-radix head keeps ids (2M)^−d0 apart, and its network meets the bound."""

from fractions import Fraction
from typing import Any

import numpy as np
import z3

from lemmabook.ch02_holder.targets import holder_target
from lemmabook.ch03_cells.measured_error import measure_error
from lemmabook.ch08_value_map.stage_proofs import prove_table_by_stages, up_to
from lemmabook.ch08_value_map.table_search import scrambled_table
from lemmabook.ch09_approximation.paper_network import approximate_with_gaps
from lemmabook.ch09_approximation.reversal import THIN_GAPS, meets_the_error_bound, reversal
from lemmabook.checking.corruption import CORRUPTED, nudged
from lemmabook.checking.findings import Finding, decide, worst
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation import radix
from lemmaformer.approximation.assembly import deep_network, radix_encoder
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.quantization import quantizer
from lemmaformer.models.transformer import Transformer
from lemmaformer.network.forward import attend, forward, run
from lemmaformer.network.numbers import RATIONALS, Array
from lemmaformer.network.terms import Terms

RADIX = Claim(
    id="book-radix",
    title="The mixed-radix network",
    source="This book",
    chapter="book/10-bits.ipynb",
    verdict="holds",
    summary="L more layers and a head with equal scores put the ids (2M)^−d₀ apart. The network "
    "then has the same error bound as the one with the paper's head.",
    uses=("H-4.6", "H-4.7", "H-4.11", "H-B.8"),
)

GRID_SIZES = Sizes("d <= 4 and L * M**(d * L) <= 400 and d * L * M <= 60", needed="M >= 2")


def radix_separation(grid: Grid) -> Fraction:
    """(2M)^−d0: the entry sums of different ids are at least this far apart."""
    return Fraction(1, (2 * grid.M) ** grid.axes)


def radix_sums(grid: Grid, base: int | None = None) -> Array:
    """p = 1ᵀid for each cell's top corner, through the real layers in fractions: (M^d0, L)."""
    squeeze, head = radix.squeeze_layers(grid, RATIONALS, base), radix.summing_head(grid, RATIONALS)
    net = Transformer(grid.positional(RATIONALS), [*quantizer(grid, RATIONALS), squeeze, head])
    return forward(net, grid.points(RATIONALS) + grid.delta, RATIONALS).sum(axis=1)


@RADIX.check(
    "symbolic",
    mutations=CORRUPTED,
    scope="steps",
    on_weights=True,
    sizes=Sizes("d * L <= 6 and M <= 60", needed="M >= 2"),
    covers={"lem-squeeze": "instance"},
)
def squeeze_rescales_each_entry(
    nudge: Fraction = Fraction(0), *, d: int = 2, L: int = 2, M: int = 3
) -> Finding:
    """All the squeeze layers, on an unknown token and for an unknown base."""
    grid, terms, b = Grid(d, L, M), Terms(), z3.Real("b")
    x = terms.unknowns("x", d, 1)
    output = run(nudged(radix.squeeze_layers(grid, terms, b), by=nudge), x, terms)

    goals, last_corner = [], terms.scalar(1 - grid.h)
    for i, (before, after) in enumerate(zip(x.flat, output.flat, strict=True), start=1):
        goals.append(z3.Implies(z3.Or(before <= 1, before >= L + 1), after == before))
        for j in range(1, L + 1):
            t, n = before - j, (j - 1) * d + i
            rescaled = (after - j) * z3.Product([b] * n) == M * t
            goals.append(z3.Implies(z3.And(t >= 0, t <= last_corner), rescaled))
            goals.append(z3.Implies(z3.And(t >= 0, t <= 1), z3.And(after >= j, after <= j + 1)))
    detail = "for all b ≥ M, j + t stays in [j, j + 1], and goes to j + Mt·b^−n if t ≤ 1 − h"
    return prove_formula(z3.And(goals), given=[b >= M], terms=terms, detail=detail)


@RADIX.check(
    "symbolic",
    mutations={"base 2M − 2": {"shortfall": 2}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("d * L <= 6"),
)
def first_differing_digit_decides(shortfall: int = 0, *, d: int = 2, L: int = 2) -> Finding:
    """The real head on unknown digits, with M unknown too: the shape is covered for every M.

    Digits are real numbers in [0, M − 1]. Two sequences agree before place n and are 1 apart there.
    """
    M, terms = z3.Real("M"), Terms()
    grid = Grid(d, L, 1)  # only its shape is used
    places = radix.place_values(grid, terms, base=2 * M - shortfall)
    k = terms.unknowns("k", 2, d, L)
    ids = attend(radix.summing_head(grid, terms), grid.positional(terms) + k * places, terms)
    (p, q), s = ids.sum(axis=1), places[-1, -1]

    given = [M >= 2, *(z3.And(digit >= 0, digit <= M - 1) for digit in k.flat)]
    steps = (k[0] - k[1]).T.ravel()
    cases: list[tuple[list[Any], Any]] = [
        ([], z3.And([q[j + 1] - p[j] >= s for j in range(L - 1)]))
    ]
    for n, step in enumerate(steps):
        first = [*(earlier == 0 for earlier in steps[:n]), step >= 1]
        cases.append((first, z3.And([gap >= s for gap in p - q])))
    detail = "for all M ≥ 2, ids are b^−d₀ apart"
    return worst([prove_formula(goal, given=given + case, detail=detail) for case, goal in cases])


@RADIX.check(
    "exact",
    mutations={"base 2M − 2": {"shortfall": 2}},
    scope="steps",
    on_weights=True,
    sizes=GRID_SIZES,
)
def ids_are_as_far_apart_as_stated(
    shortfall: int = 0, *, d: int = 2, L: int = 2, M: int = 3
) -> Finding:
    """Every id of the grid. For L ≥ 2 the least gap must equal the bound."""
    grid = Grid(d, L, M)
    p = np.sort(radix_sums(grid, 2 * M - shortfall), axis=None)
    gap, bound = np.diff(p).min(), radix_separation(grid)
    detail = f"the least gap among {len(p)} ids is {gap}, and the bound is {bound}"
    return decide(gap == bound if L > 1 else gap >= bound, detail)


@RADIX.check("symbolic", CORRUPTED, scope="steps", on_weights=True, sizes=GRID_SIZES)
def radix_network_equals_its_table(
    nudge: Fraction = Fraction(0), *, d: int = 1, L: int = 2, M: int = 3
) -> Finding:
    """The whole network on every real input, for a table with no pattern."""
    grid = Grid(d, L, M)
    table = scrambled_table(grid)
    net = deep_network(radix_encoder(grid, RATIONALS), table, 1)
    net = Transformer(net.positional, nudged(net.layers, by=nudge, layer=d * L * M), net.stages)
    detail = "every real input of a cell gets its value, and all others stay within K"
    return prove_table_by_stages(net, grid, table, 1, detail)


def _stated_sums(grid: Grid) -> Array:
    """Part 1 of the theorem for each token of each cell, with no help from the construction."""
    d, L, b = grid.d, grid.L, Fraction(2 * grid.M)
    places = np.array([[b ** -(j * d + i + 1) for j in range(L)] for i in range(d)])
    own = (grid.digits() * places).sum(axis=1)
    return d * np.arange(1, L + 1) + d * L * (L + 1) // 2 + own.sum(axis=1, keepdims=True) + own


@RADIX.check(
    "symbolic",
    mutations={
        **CORRUPTED,
        "built for a constant": {"built_for": lambda G: 0 * G + Fraction(1, 2)},
    },
    scope="instance",
    on_weights=True,
    sizes=GRID_SIZES,
)
def radix_network_meets_the_error_bound(
    nudge: Fraction = Fraction(0), built_for: Any = reversal, *, d: int = 1, L: int = 2, M: int = 6
) -> Finding:
    """All three parts, for the target that reverses a sequence, with α = K = 1 and thin gaps."""
    grid, N = Grid(d, L, M, THIN_GAPS), L * M ** (d * L)
    table = built_for(grid.points(RATIONALS))
    net = deep_network(radix_encoder(grid, RATIONALS), table, 1)
    net = Transformer(net.positional, nudged(net.layers, by=nudge, layer=-1), net.stages)

    ids = up_to("attend", net).exact(grid.points(RATIONALS))
    p = ids.sum(axis=1)
    as_stated = [
        ids.min() >= 1 and (p == _stated_sums(grid)).all(),
        np.diff(np.sort(p, axis=None)).min() >= Fraction(1, 2 * M) ** (d * L),
        net.blocks == d * L * M + L + N + 1 and net.width <= max(4, 3 * d),
    ]
    return worst(
        [
            meets_the_error_bound(grid, table),
            decide(all(as_stated), "the ids and the size are as stated"),
            prove_table_by_stages(net, grid, table, 1, "the network equals its table"),
        ]
    )


@RADIX.check("sampled", {"built for 20ε": {"slack": 20}}, scope="instance", on_weights=True)
def default_network_meets_its_tolerance(slack: int = 1) -> Finding:
    """`approximate` with its default head, in float64. The gaps are sampled separately."""
    shares = []
    for d, L, alpha, eps in [(1, 2, 1, 0.05), (1, 2, 0.5, 0.4), (1, 3, 1, 0.5), (2, 2, 1, 1)]:
        f = holder_target(alpha)
        net = approximate_with_gaps(f, d=d, L=L, K=1, alpha=alpha, eps=slack * eps, batched=True)
        error = measure_error(f, net, net.plan.grid)
        shares.append((error.total + 5 * error.standard_error) / eps)
    detail = f"four estimates, plus five standard errors, are at most {max(shares):.2f}·ε"
    return decide(max(shares) < 1, detail)
