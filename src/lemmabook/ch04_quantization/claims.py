"""Chapter 4: the quantizer snaps cells to corners, in many layers or in one."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import z3

import lemmaformer as lf
from lemmabook.ch04_quantization.merging import merge, one_layer_quantizer
from lemmabook.checking.corruption import CORRUPTED, nudged
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import all_equal, prove_formula
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.quantization import quantizer, ramp_layers
from lemmaformer.network.forward import run
from lemmaformer.network.numbers import RATIONALS, Array
from lemmaformer.network.terms import Terms

QUANTIZER = Claim(
    id="H-4.7",
    title="The quantizer",
    source="Paper H, Lemma 4.7",
    chapter="book/04-quantization.ipynb",
    verdict="holds",
    summary="dLM feed-forward layers send every input in a cell to that cell's corner, plus E.",
)
ONE_LAYER = Claim(
    id="H-B.3",
    title="The quantizer in one layer",
    source="Paper H, Remark B.3",
    chapter="book/04-quantization.ipynb",
    verdict="holds",
    summary="The quantizer's neurons compute the same function when put in a single layer.",
    uses=("H-4.7",),
)

ETA = Fraction(1, 4)
SIZES = Sizes("d * L * M <= 80 and L <= 12 and eta >= 1e-9", needed="eta < 1")


@QUANTIZER.check(
    "symbolic", CORRUPTED, scope="steps", on_weights=True, covers={"lem-ramp": "statement"}
)
def ramp_has_three_pieces(nudge: Fraction = Fraction(0)) -> Finding:
    """One layer, whose weights are formulas in the unknowns a, δ and δ*."""
    terms = Terms()
    x, a, delta, gap = z3.Reals("x a delta gap")
    layer = nudged(ramp_layers([a], delta, gap, [1], terms), by=nudge)
    output = run(layer, [[x]], terms).item()

    h, t = delta + gap, x - a
    in_gap = a + h * (t - delta) / gap
    wanted = z3.If(z3.Or(t <= 0, t >= h), x, z3.If(t <= delta, a, in_gap))
    stays = z3.Implies(z3.And(t >= 0, t < h), z3.And(a <= output, output <= x, output < a + h))
    goal = z3.And(output == wanted, stays)
    detail = "one layer has the three pieces, for all x, a, δ > 0 and δ* > 0"
    return prove_formula(goal, given=[delta > 0, gap > 0], terms=terms, detail=detail)


@QUANTIZER.check(
    "symbolic",
    CORRUPTED | {"cells too wide": {"side": Fraction(3, 10)}},
    scope="instance",
    on_weights=True,
    sizes=SIZES,
)
def cells_snap_to_corners(
    nudge: Fraction = Fraction(0),
    side: Fraction | None = None,
    *,
    d: int = 2,
    L: int = 2,
    M: int = 3,
    eta: Fraction = ETA,
) -> Finding:
    """All dLM layers, on every input in the cube. A cell is taken to have this `side`, or δ."""
    grid = Grid(d, L, M, eta)
    E = grid.positional(RATIONALS)
    net = lf.Transformer(E, nudged(quantizer(grid, RATIONALS), by=nudge))

    def goal(X: Array, Y: Array) -> Iterator[Any]:
        x, y = X, Y - E
        yield (y >= 0) & (y <= 1)
        for corner in (k * grid.h for k in range(M)):
            outside = (x < corner) | (x > corner + (side or grid.delta))
            yield outside | (y == corner)

    detail = "every real input stays in range, and every cell goes to its corner"
    return decide(lf.prove(net, goal, budget=10**9), detail)


@ONE_LAYER.check("symbolic", CORRUPTED, scope="instance", on_weights=True, sizes=SIZES)
def one_layer_equals_many(
    nudge: Fraction = Fraction(0), *, d: int = 2, L: int = 2, M: int = 3, eta: Fraction = ETA
) -> Finding:
    """Both networks on one unknown token, whose entries may be any real numbers."""
    grid, terms = Grid(d, L, M, eta), Terms()
    token = terms.unknowns("x", d, 1)
    deep = run(nudged(quantizer(grid, RATIONALS), by=nudge), token, terms)
    wide = run(one_layer_quantizer(grid, RATIONALS), token, terms)
    detail = "the stack of layers and the single layer agree on every real token"
    return prove_formula(all_equal(deep, wide), terms=terms, detail=detail)


@ONE_LAYER.check(
    "symbolic",
    {"overlapping ramps": {"spacing": Fraction(1, 2)}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("M <= 10**6", needed="eta < 1"),
)
def separate_ramps_add(
    spacing: Fraction = Fraction(1), *, M: int = 3, eta: Fraction = ETA
) -> Finding:
    """Two ramps whose starts are `spacing` steps apart, in sequence and side by side."""
    grid, terms = Grid(1, 1, M, eta), Terms()
    starts = np.array([0, spacing * grid.h])
    pair = ramp_layers(starts, grid.delta, grid.gap, [1], RATIONALS)
    x = terms.unknowns("x", 1, 1)
    (merged,) = merge(pair, 2)
    same = run(pair, x, terms).item() == run(merged, x, terms).item()
    found = prove_formula(
        same, terms=terms, detail=f"two ramps {spacing}·h apart may share a layer"
    )
    # Solvers pick different counterexamples, so take the first kink that is one.
    kinks = (starts[:, None] + np.array([0, grid.delta, grid.h])).reshape(1, -1)
    wrong = kinks[run(pair, kinks, RATIONALS) != run(merged, kinks, RATIONALS)]
    return replace(found, counterexample=min(wrong, default=None))
