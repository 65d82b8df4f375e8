"""Chapter 9: the error falls as D^(−α/d0), at a width that does not grow."""

import math
from dataclasses import fields
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

import numpy as np

from lemmabook.ch02_holder.targets import holder_target, smooth_target
from lemmabook.ch03_cells.measured_error import measure_error
from lemmabook.ch08_value_map.labelling import printed_network
from lemmabook.ch08_value_map.rational_ids import rational_encoder
from lemmabook.ch08_value_map.stage_proofs import prove_table_by_stages
from lemmabook.ch08_value_map.table_search import scrambled_table
from lemmabook.ch09_approximation.error_curves import SIZES, error_curve
from lemmabook.ch09_approximation.paper_network import approximate_with_gaps
from lemmabook.ch09_approximation.reversal import reversal, squared_error_ceiling
from lemmabook.checking.corruption import CORRUPTED, nudged
from lemmabook.checking.findings import Finding, all_at_most, decide
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.assembly import deep_network
from lemmaformer.approximation.error_bound import gap_share_allowed, squared_error_bound
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.planning import plan
from lemmaformer.models.transformer import Transformer
from lemmaformer.network.balls import Balls
from lemmaformer.network.forward import forward
from lemmaformer.network.layers import Attention
from lemmaformer.network.numbers import RATIONALS

BOUNDED_WIDTH = Claim(
    id="H-4.2",
    title="Bounded width",
    source="Paper H, Remark 4.2",
    chapter="book/09-approximation.ipynb",
    verdict="holds",
    summary="One head of size 1 and max(4, 2d) neurons in a layer are enough, whatever ε and α.",
    uses=("H-4.7", "H-4.10", "H-4.11", "H-4.12"),
)
THEOREM = Claim(
    id="H-4.1",
    title="The approximation theorem",
    source="Paper H, Theorem 4.1",
    chapter="book/09-approximation.ipynb",
    verdict="repaired",
    summary="D narrow blocks approximate any Hölder function to within 9·d₀·K·D^(−α/d₀) in L², "
    "so O(ε^(−d₀/α)) blocks reach the error ε.",
    uses=("H-4.2", "H-4.12"),
    erratum=Erratum(
        printed="The network of Appendix B has error below ε with O(ε^(−d₀/α)) blocks.",
        instance="For f ≡ K = 2 at d = 1, L = 2, the printed value map after an averaging head has "
        "the errors 9.0, 21.2 and 38.2 on the cells alone, for M = 2, 3 and 4.",
        repair="The statement is true. Its proof needs a repaired value map and narrower gaps, "
        "and then also covers d₀ ≤ 2α.",
    ),
)


def depth(d: int, L: int, M: int) -> int:
    return d * L * M + L * M ** (d * L) + 1


@BOUNDED_WIDTH.check(
    "exact", mutations={"the two-block layout": {"layout": "wide"}}, scope="instance"
)
def only_the_depth_grows(layout: str = "deep") -> Finding:
    """Count blocks, neurons and heads in the arrays of real networks."""
    shapes = list(product((1, 2, 3), (1, 2), (1, 2, 3)))
    right = []
    for d, L, M in shapes:
        net = approximate_with_gaps(
            smooth_target, d=d, L=L, K=1, M=M, head="boltzmann", layout=layout
        )
        heads = [run.WV.shape[:2] for run in net.layers.runs if isinstance(run, Attention)]
        right.append((net.blocks, net.width, heads) == (depth(d, L, M), max(4, 2 * d), [(1, 1)]))
    detail = f"{sum(right)} of {len(shapes)} networks have the stated depth, width and head"
    return decide(all(right), detail)


@BOUNDED_WIDTH.check(
    "exact",
    mutations={"another K as well": {"other_K": 2}},
    scope="instance",
    sizes=Sizes(
        affordable="L * M**(d * L) <= 5000 and d * L <= 16 and (d == 1 or M**d <= 64)",
        needed="L * M >= 2",
    ),
)
def only_output_weights_hold_the_table(
    other_K: int = 1, *, d: int = 2, L: int = 2, M: int = 2
) -> Finding:
    """Compare every array of two networks, whose tables differ in every entry."""
    grid = Grid(d, L, M)
    encoder, table = rational_encoder(grid), scrambled_table(grid)
    one, other = deep_network(encoder, table, 1), deep_network(encoder, (table + 2) / 4, other_K)
    changed = [
        field.name
        for a, b in zip(one.layers, other.layers, strict=True)
        for field in fields(a)
        if not np.array_equal(getattr(a, field.name), getattr(b, field.name))
    ]
    detail = f"a new table changes {len(changed)} arrays, of which {changed.count('W2')} are a W2"
    return decide(changed == ["W2"] * grid.L * grid.M**grid.axes, detail)


@THEOREM.check(
    "symbolic",
    mutations=CORRUPTED | {"gaps as wide as cells": {"eta": Fraction(1, 2)}},
    scope="instance",
    on_weights=True,
    sizes=Sizes(
        affordable="d * L * (1.5 * d * L / eps + 1)**(d * L) <= 800 and eps >= 0.02",
        needed="eps <= 1",
    ),
)
def error_is_certified_below_eps(
    nudge: Fraction = Fraction(0),
    eta: Fraction | None = None,
    *,
    d: int = 1,
    L: int = 2,
    eps: Fraction = Fraction(1, 3),
) -> Finding:
    """The integral over the whole cube, for the target that reverses the tokens.

    z3 and exact runs show that the weights give the table on each cell, and stay within 1 in the
    gaps. The integral is then at most a sum of fractions.
    """
    planned = plan(d=d, L=L, K=1, alpha=1, eps=float(eps)).grid
    grid = Grid(d, L, planned.M, eta or planned.eta)
    table = reversal(grid.points(RATIONALS))
    built = deep_network(rational_encoder(grid), table, 1)
    net = Transformer(built.positional, nudged(built.layers, by=nudge), built.stages)
    if not (found := prove_table_by_stages(net, grid, table, 1, "")):
        return found
    square = squared_error_ceiling(grid, table)
    allowed = net.blocks <= (9 * grid.axes / eps) ** grid.axes
    error = math.ceil(1000 * square**0.5) / 1000
    detail = f"{net.blocks} blocks have an L² error of at most {error:.3f}, gaps included"
    return decide(allowed and square < eps**2, detail)


@THEOREM.check("exact", mutations={"a smaller constant": {"constant": 4}}, scope="steps")
def constant_is_large_enough(constant: int = 9) -> Finding:
    """For each M, take the largest depth D for which the proof chooses that M.

    M = 0 stands for the depths below 3·d0, where the network is the clip alone.
    """
    cases = list(product((1, 2, 3), (1, 2, 4), (0, 1, 2, 3, 10, 100), (1, 0.5, 0.125)))
    ratios, fits = [], True
    with Balls(128) as balls:
        for d, L, M, exponent in cases:
            d0, D = d * L, 3 * d * L * (M + 1) ** (d * L) - 1
            alpha, n = balls.array([exponent, d0])
            if M == 0:
                bound = 2 * n.sqrt()
            else:
                eta = gap_share_allowed(n, n, 1, (2 * n).sqrt() * (n.sqrt() / M) ** alpha)
                bound = squared_error_bound(n, n, 1, alpha, 1 / balls.scalar(M), eta).sqrt()
                fits &= depth(d, L, M) <= 3 * d0 * M**d0
            ratios.append(bound * D ** (alpha / n) / (constant * n))
        holds = fits and all_at_most(ratios, 1)
        largest = constant * max(map(float, ratios))
    detail = f"over {len(cases)} cases, the largest bound is {largest:.2f}·d₀·K·D^(−α/d₀)"
    return decide(holds, detail)


@THEOREM.check(
    "sampled",
    mutations={"gaps four times as wide as cells": {"eta": 0.8}},
    scope="instance",
    on_weights=True,
)
def error_is_below_eps(eta: float | None = None) -> Finding:
    """Networks built for a tolerance, with each head. Gaps are sampled separately."""
    shares, largest = [], 0.0
    cases = [(1, 2, 1, 0.1), (1, 2, 0.5, 0.4), (1, 3, 1, 0.5), (2, 1, 1, 0.3)]
    for (d, L, alpha, eps), head in product(cases, ["boltzmann", "radix"]):
        f, request = holder_target(alpha), dict[str, Any](d=d, L=L, K=1, head=head)
        net = approximate_with_gaps(f, eps=eps, alpha=alpha, batched=True, **request)
        if eta is not None:
            net = approximate_with_gaps(f, M=net.plan.M, eta=eta, batched=True, **request)
        error = measure_error(f, net, net.plan.grid)
        shares.append((error.total + 5 * error.standard_error) / eps)
        largest = max(largest, error.largest_output)
    detail = (
        f"{len(shares)} estimates, plus five standard errors, are at most {max(shares):.2f}·ε; "
        f"the largest output is {largest:.3f}·K"
    )
    return decide(max(shares) < 1 and largest <= 1 + 1e-9, detail)


@THEOREM.check("sampled", mutations={"the printed order of δ*": {"printed": True}}, on_weights=True)
def slopes_match_the_exponent(printed: bool = False) -> Finding:
    """Six networks for each d0 and α. η sets the gaps' slope, so the cells alone are fitted too."""
    misses = []
    for d0, alpha in product(SIZES, (1, 0.5)):
        curve = error_curve(d0, alpha, printed=printed)
        slopes = [curve.slope(curve.errors), curve.slope(curve.on_cells)]
        misses += [abs(slope + alpha / d0) for slope in slopes]
    detail = f"{len(misses)} measured slopes are at most {max(misses):.3f} from −α/d₀"
    return decide(max(misses) < 0.05, detail)


@THEOREM.witness("exact", mutations={"Repair B instead": {"build": deep_network}}, on_weights=True)
def printed_network_gets_worse(build: Any = printed_network) -> Finding:
    """f ≡ K = 2. The network is constant on each cell, so its error there is a finite sum."""
    squares = []
    for grid in (Grid(d=1, L=2, M=M) for M in (2, 3, 4)):
        corners = grid.points(RATIONALS)
        table = 0 * corners + 2
        output = forward(build(rational_encoder(grid), table, 2), corners, RATIONALS)
        squares.append(grid.delta**grid.axes * np.sum((output - table) ** 2))
    errors = ", ".join(f"{square**0.5:.1f}" for square in squares)
    detail = f"for a constant target and M = 2, 3, 4, the error on the cells is {errors}"
    return decide(all(a < b for a, b in pairwise(squares)), detail)
