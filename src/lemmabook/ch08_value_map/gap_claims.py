"""Chapter 8: what a value map does to the columns that are not ids."""

from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
import z3

from lemmabook.ch08_value_map import labelling
from lemmabook.ch08_value_map.rational_ids import rational_encoder, running_encoder
from lemmabook.ch08_value_map.table_search import scrambled_table
from lemmabook.checking.corruption import CORRUPTED, nudged
from lemmabook.checking.findings import Finding, decide, worst
from lemmabook.checking.formulas import all_equal, prove_formula
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.assembly import deep_network
from lemmaformer.approximation.grid import RUNNING_EXAMPLE, Grid, running_target
from lemmaformer.approximation.value_map import repair_b
from lemmaformer.network.forward import feed_forward, forward, run, trace
from lemmaformer.network.numbers import RATIONALS, Array
from lemmaformer.network.sequence import Layers
from lemmaformer.network.terms import Terms

BETWEEN_IDS = Claim(
    id="H-B.8",
    title="Between the ids",
    source="Paper H, Remark B.8",
    chapter="book/08-value-map.ipynb",
    verdict="repaired",
    summary="The repaired value map moves any column, id or not, at most once, and keeps it "
    "within K.",
    uses=("H-4.11",),
    erratum=Erratum(
        printed="A column that is close to no id is unchanged. Section B.4 goes on to bound "
        "outputs in the gaps by 2√d₀·(4d₀ + K).",
        instance="With an averaging head at (d, L, M) = (1, 2, 2), an input in a gap gives a "
        "column just too far from an id to count as close, and it moves. At (1, 2, 4) with "
        "f ≡ K = 2, an output in a gap has norm 91.6 against 28.3.",
        repair="Allow a third case, in which a column makes part of a move, and end with a clip. "
        "Every output entry is then within K.",
    ),
)


def _clipped(x: Array) -> Array:
    """c(x + K) for K = 1, written without ReLU."""
    return np.array([z3.If(t + 1 > 1, 1, z3.If(t + 1 < -1, -1, t + 1)) for t in x])


def _share(t: Any, s: Any) -> Any:
    """How much of its move a column makes, at the distance t from an id."""
    return z3.If(t <= s / 4, 1, z3.If(t >= s / 2, 0, 2 - 4 * t / s))


@BETWEEN_IDS.check("symbolic", CORRUPTED, scope="instance", on_weights=True)
def any_column_moves_at_most_once(nudge: Fraction = Fraction(0)) -> Finding:
    """The running example's nine layers, on an unknown column anywhere on the line."""
    anchors = running_encoder().anchors(running_target(RUNNING_EXAMPLE.points(RATIONALS)))
    terms, x = Terms(), z3.Real("x")
    layers = nudged(repair_b(anchors, 1, RATIONALS), by=nudge)
    *states, output = (state.item() for state in trace(layers, [[x]], terms))

    parked, s = states[-1], terms.scalar(anchors.s)
    moved = [before != after for before, after in pairwise(states)]
    goals = [z3.AtMost(*moved, 1), output == _clipped(np.array([parked]))[0]]
    ids, values = terms.array(anchors.ids[:, 0]), terms.array(anchors.values[:, 0])
    for z, y in zip(ids, values, strict=True):
        t = z3.Abs(x - z)
        goals.append(z3.Implies(t <= s / 2, parked == x + _share(t, s) * (y - 1 - z)))
    goals.append(z3.Implies(z3.And([z3.Abs(x - z) >= s / 2 for z in ids]), parked == x))
    detail = "in the running example, every real column obeys the three cases and ends within K"
    return prove_formula(z3.And(goals), terms=terms, detail=detail)


@BETWEEN_IDS.check(
    "symbolic",
    mutations={**CORRUPTED, "ids served in descending order": {"order": -1}},
    scope="steps",
    on_weights=True,
    sizes=Sizes(affordable="d <= 4 and L * M**(d * L) <= 400 and M <= 60", needed="L * M >= 2"),
)
def no_move_reaches_a_later_layer(
    nudge: Fraction = Fraction(0), order: int = 1, *, d: int = 2, L: int = 2, M: int = 2
) -> Finding:
    """Each layer by itself, on an unknown column. The lemma follows by taking them in turn."""
    grid, terms = Grid(d, L, M), Terms()
    anchors = rational_encoder(grid).anchors(scrambled_table(grid))
    *layers, last = nudged(repair_b(anchors, 1, RATIONALS), by=nudge)
    layers, p = layers[::order], anchors.p[::order]
    moves = terms.array(anchors.values - 1 - anchors.ids)[::order]
    x, w, s = terms.unknowns("x", d), terms.array(anchors.w), terms.scalar(anchors.s)

    def after(layer: Any) -> Array:
        return feed_forward(layer, x[:, None], terms)[:, 0]

    goals = [all_equal(after(last), _clipped(x))]
    for i, layer in enumerate(layers):
        t, y = z3.Abs(w @ x - terms.scalar(p[i])), after(layer)
        goal = all_equal(y, x + moves[i] * _share(t, s))
        if len(later := p[i + 1 :]):
            start = terms.scalar(later.min()) - s / 2  # of the lowest window that is still to come
            goal = z3.And(goal, z3.Implies(t < s / 2, z3.And(w @ x < start, w @ y < start)))
        goals.append(goal)
    detail = "each layer makes the stated share of its move, and stays below all later windows"
    return worst([prove_formula(goal, detail=detail) for goal in goals])


@BETWEEN_IDS.witness(
    "exact",
    mutations={"beyond the ramp": {"along": Fraction(2)}},
    scope="instance",
    on_weights=True,
)
def far_column_is_changed(along: Fraction = Fraction(1, 2)) -> Finding:
    """An input in a gap, whose first column is `along` the ramp of the first id's label."""
    grid, encoder = RUNNING_EXAMPLE, rational_encoder(RUNNING_EXAMPLE)
    c = labelling.paper_constants(grid, labelling.column_separation(encoder.ids), numbers=RATIONALS)
    # The gap is stretched by 1/η, and the head then adds half its gain times the same offset.
    stretch = (1 + encoder.head.WO.item() / 2) / grid.eta
    X = [[grid.delta + (c.gamma1 + along * c.gamma2) / 2 / stretch, 0]]
    before = forward(encoder.followed_by([]), X, RATIONALS)[:, :1]

    table = running_target(grid.points(RATIONALS))
    *subunits, _ = labelling.printed_value_map(encoder.ids, table, 1, c, RATIONALS)
    after = run(Layers(subunits), before, RATIONALS)
    far = np.abs(encoder.ids - before).min() > c.gamma1 / 2
    detail = f"a column close to no id goes from {float(before.item()):.3f}"
    return decide(far and after != before, f"{detail} to {float(after.item()):.3f}")


@BETWEEN_IDS.witness(
    "exact", mutations={"Repair B instead": {"build": deep_network}}, scope="steps", on_weights=True
)
def printed_bound_in_the_gaps_fails(build: Any = labelling.printed_network) -> Finding:
    """Section B.4's bound, for f ≡ K = 2 at (1, 2, 4), just inside the first gap."""
    grid, K = Grid(d=1, L=2, M=4), 2
    encoder = rational_encoder(grid)
    X = [[grid.delta + grid.gap / 1000, 0]]
    output = forward(build(encoder, 0 * encoder.ids + K, K), X, RATIONALS)

    squared, bound = (output**2).sum(), 4 * grid.axes * (4 * grid.axes + K) ** 2
    detail = f"an output in a gap has norm {squared**0.5:.1f}, and the bound is {bound**0.5:.1f}"
    return decide(squared > bound, detail)
