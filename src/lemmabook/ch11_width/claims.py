"""Chapter 11: layers merge to any width without changing the function, down to two blocks."""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
import z3

from lemmabook.ch04_quantization.merging import merge
from lemmabook.ch08_value_map import labelling
from lemmabook.ch08_value_map.rational_ids import rational_encoder
from lemmabook.ch08_value_map.stage_proofs import prove_table_by_stages
from lemmabook.ch08_value_map.table_search import GRIDS, scrambled_table, wrong_columns
from lemmabook.ch09_approximation.reversal import THIN_GAPS, meets_the_error_bound, reversal
from lemmabook.ch11_width.channels import run_in_channels
from lemmabook.ch11_width.equivalence import prove_same_function
from lemmabook.ch11_width.normalization import layer_norm, reading
from lemmabook.ch11_width.widening import depth_at_width, network_of_width, packed
from lemmabook.checking.corruption import CORRUPTED, nudged
from lemmabook.checking.findings import Finding, decide, worst
from lemmabook.checking.formulas import all_equal, prove_formula
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.assembly import (
    deep_network,
    radix_encoder,
    three_modules,
    wide_network,
)
from lemmaformer.approximation.grid import RUNNING_EXAMPLE, Grid
from lemmaformer.approximation.value_map import Anchors, columns, trapezoid_layers
from lemmaformer.approximation.wide import interpolation_layer
from lemmaformer.models.transformer import Transformer
from lemmaformer.network.forward import run
from lemmaformer.network.layers import FeedForward
from lemmaformer.network.numbers import RATIONALS
from lemmaformer.network.sequence import Layers
from lemmaformer.network.terms import Terms

TRADE = Claim(
    id="H-4.3",
    title="Depth for width",
    source="Paper H, Corollary 4.3",
    chapter="book/11-width.ipynb",
    verdict="repaired",
    summary="The approximator can be built at any width W ≥ 4d with depth × width of order "
    "ε^(−d₀/α), down to two standard blocks, and with no extra embedding layers.",
    uses=("H-4.6", "H-4.7", "H-B.8", "book-radix"),
    note="Section B.5, which follows the proof, says that LayerNorm's rescaling can be absorbed "
    "into the neighbouring weights. It cannot: behind LayerNorm, no weights make a layer constant "
    "on a cell. No proof uses the remark, and the corollary is about networks without "
    "normalization. The same section's suggestion that the analysis covers GELU and SwiGLU is "
    "not proved.",
    erratum=Erratum(
        printed="The subunits do not interfere, so running them on n copies of each token and "
        "adding the results recovers the deep network exactly.",
        instance="The printed value map's subunits do interfere: for d = 1, L = M = 2 and f ≡ 0, "
        "the copies give the table, and the deep network differs from them on 7 of 8 ids. The "
        "copies also need tokens of n·d entries, which takes the network out of the class of "
        "eq. 4.",
        repair="Only the proof fails. The repaired value map's layers do not interfere, so their "
        "neurons can share one hidden layer. The token dimension stays d, and D ≥ 6 can be "
        "lowered to D ≥ 2.",
    ),
)
SMALL_GRID = "d <= 4 and L * M**(d * L) <= 200 and d * L * M <= 60"
GRID_SIZES = Sizes(SMALL_GRID, needed="M >= 2")
WIDTH_SIZES = Sizes(f"{SMALL_GRID} and W <= 32", needed="M >= 2 and W >= 4 * d")


@TRADE.check(
    "symbolic",
    mutations={"overlapping windows": {"spacing": Fraction(1, 2)}, "moving up": {"lowers": False}},
    scope="steps",
    on_weights=True,
    covers={"lem-merging": "steps"},
)
def two_trapezoids_may_share_a_layer(
    spacing: Fraction = Fraction(1), lowers: bool = True
) -> Finding:
    """Two layers of Repair B for d = 1. The token, both windows and both moves are unknowns."""
    terms, (s, p, q) = Terms(), z3.Reals("s p q")
    x, moves = terms.unknowns("x", 1, 1), terms.unknowns("move", 2, 1)
    pair = trapezoid_layers([p, q], s, [1], moves, terms)
    same = all_equal(run(pair, x, terms), run(merge(pair, 2)[0], x, terms))

    given = [s > 0, q >= p + terms.scalar(spacing) * s, *([moves[0, 0] <= 0] if lowers else [])]
    detail = "in sequence and side by side agree, for all tokens, windows and moves"
    return prove_formula(same, given=given, terms=terms, detail=detail)


@TRADE.check(
    "symbolic",
    mutations={"merging across modules": {"across": True}},
    scope="steps",
    on_weights=True,
    sizes=WIDTH_SIZES,
    covers={"lem-merging": "instance"},
)
def merged_layers_agree_everywhere(
    across: bool = False, *, d: int = 1, L: int = 2, M: int = 2, W: int = 32
) -> Finding:
    """Each merged layer against the layers that it replaces, for a table with no pattern."""
    grid = Grid(d, L, M)
    encoder, table = radix_encoder(grid, RATIONALS), scrambled_table(grid)
    net = network_of_width(encoder, table, 1, W)
    if across:  # treat the quantizer and the squeeze as one module
        value_map = net.layers[net.stages["map values"].start :]
        before = packed([*encoder.ramps, *encoder.squeeze], W)
        net = three_modules(net.positional, before, encoder.head, value_map)
    return prove_same_function(net, deep_network(encoder, table, 1))


@TRADE.check(
    "exact",
    mutations={"a smaller constant": {"constant": 2}},
    scope="steps",
    on_weights=True,
    sizes=GRID_SIZES,
)
def every_width_has_the_stated_depth(
    constant: int = 17, *, d: int = 2, L: int = 2, M: int = 2
) -> Finding:
    """Build each width from 4d to 4N. Count it, and run each new depth on up to 16 cells."""
    grid, N, depths = Grid(d, L, M), L * M ** (d * L), set()
    encoder, table = radix_encoder(grid, RATIONALS), scrambled_table(grid)
    cells = np.random.default_rng(0).permutation(len(table))[:16]
    corners = grid.points(RATIONALS)[cells] + grid.delta
    for W in range(4 * d, 4 * N + 1):
        net = network_of_width(encoder, table, 1, W)
        D = net.blocks
        if net.width > W or depth_at_width(grid, W) != D or constant * N + 4 * W < D * W:
            return decide(False, f"at W = {W} there are {D} blocks of width {net.width}")
        if D not in depths and (net.exact(corners) != table[cells]).any():
            return decide(False, f"at W = {W} the network misses its table")
        depths.add(D)
    detail = (
        f"D·W ≤ {constant}N + 4W at every width, and each of {len(depths)} depths is right at a "
        f"corner of {len(cells)} cells"
    )
    return decide(True, detail)


@TRADE.check(
    "symbolic", CORRUPTED, scope="steps", on_weights=True, covers={"lem-joining-dots": "instance"}
)
def one_layer_interpolates(nudge: Fraction = Fraction(0)) -> Finding:
    """The second block for d = 1 and three ids. The token, the ids and the values are unknowns."""
    terms = Terms()
    x, p, Y = terms.unknowns("x", 1, 1), terms.unknowns("p", 3), terms.unknowns("y", 3, 1)
    layer = interpolation_layer(Anchors(p[:, None], Y, terms.array([1]), p, s=None), terms)
    t, output, y = x.item(), run(nudged(layer, by=nudge), x, terms).item(), Y[:, 0]

    goals = [z3.Implies(t <= p[0], output == y[0]), z3.Implies(t >= p[-1], output == y[-1])]
    for (a, b), (left, right) in zip(pairwise(p), pairwise(y), strict=True):
        on_the_chord = output * (b - a) == left * (b - t) + right * (t - a)
        goals.append(z3.Implies(z3.And(a <= t, t <= b), on_the_chord))
    detail = "the layer joins the values by straight lines and is flat beyond the ends"
    return prove_formula(
        z3.And(goals), given=[a < b for a, b in pairwise(p)], terms=terms, detail=detail
    )


@TRADE.check("symbolic", CORRUPTED, scope="steps", on_weights=True, sizes=GRID_SIZES)
def two_blocks_equal_the_table(
    nudge: Fraction = Fraction(0), *, d: int = 1, L: int = 2, M: int = 3
) -> Finding:
    """The two-block network on every real input, for a table with no pattern."""
    grid = Grid(d, L, M)
    table = scrambled_table(grid)
    net = wide_network(radix_encoder(grid, RATIONALS), table)
    net = Transformer(net.positional, nudged(net.layers, by=nudge), net.stages)
    detail = f"{net.blocks} blocks give each cell its value, and stay within K"
    return prove_table_by_stages(net, grid, table, 1, detail)


@TRADE.check("exact", CORRUPTED, scope="steps", on_weights=True)
def two_blocks_on_larger_grids(nudge: Fraction = Fraction(0)) -> Finding:
    """The top corner of every cell, in fractions, with the stated depth and width."""
    right = []
    for grid in (*GRIDS, Grid(3, 1, 2), Grid(1, 1, 5)):
        table, (d, L, M) = scrambled_table(grid), (grid.d, grid.L, grid.M)
        net = wide_network(radix_encoder(grid, RATIONALS), table)
        net = Transformer(net.positional, nudged(net.layers, by=nudge), net.stages)
        size = 2, max(len(columns(table)) + 2 * d, 2 * d * L * M)
        right.append((net.blocks, net.width) == size and not wrong_columns(net, grid, table))
    return decide(all(right), f"{sum(right)} of {len(right)} grids are exact, at the stated size")


@TRADE.check(
    "symbolic",
    mutations={
        **CORRUPTED,
        "built for a constant": {"built_for": lambda G: 0 * G + Fraction(1, 2)},
    },
    scope="instance",
    on_weights=True,
    sizes=WIDTH_SIZES,
)
def both_networks_meet_the_error_bound(
    nudge: Fraction = Fraction(0),
    built_for: Any = reversal,
    *,
    d: int = 1,
    L: int = 2,
    M: int = 6,
    W: int = 16,
) -> Finding:
    """Both parts, for the target that reverses a sequence, with α = K = 1 and thin gaps."""
    grid, N = Grid(d, L, M, THIN_GAPS), L * M ** (d * L)
    encoder, table = radix_encoder(grid, RATIONALS), built_for(grid.points(RATIONALS))
    merged, two = network_of_width(encoder, table, 1, W), wide_network(encoder, table)
    merged = Transformer(
        merged.positional, nudged(merged.layers, by=nudge, layer=-2), merged.stages
    )

    neurons = [len(layer.b1) for layer in two.layers if isinstance(layer, FeedForward)]
    as_stated = [
        merged.width <= W and merged.blocks * W <= 17 * N + 4 * W,
        two.blocks == 2 and neurons == [2 * d * L * M, N + 2 * d],
    ]
    found = worst(
        [
            meets_the_error_bound(grid, table),
            decide(all(as_stated), "the sizes are as stated"),
            prove_same_function(merged, deep_network(encoder, table, 1)),
            prove_table_by_stages(merged, grid, table, 1, "the merged network equals its table"),
            prove_table_by_stages(two, grid, table, 1, "two blocks equal the table"),
        ]
    )
    shapes = f"with {merged.blocks} blocks of width {merged.width}, and with 2 of width {two.width}"
    return decide(True, f"{shapes}, {found.detail}") if found else found


@TRADE.witness(
    "exact",
    mutations={"Repair A instead": {"value_map": labelling.repair_a}},
    scope="steps",
    on_weights=True,
)
def printed_subunits_interfere(
    value_map: Callable[..., Any] = labelling.printed_value_map,
) -> Finding:
    """The running example with f ≡ 0: the paper's subunits in sequence, and in its channels."""
    ids = rational_encoder(RUNNING_EXAMPLE).ids
    gamma = labelling.column_separation(ids)
    constants = labelling.paper_constants(RUNNING_EXAMPLE, gamma, numbers=RATIONALS)
    *layers, last = Layers(value_map(ids, 0 * ids, 1, constants, RATIONALS))
    subunits: list[Any] = list(zip(layers[::2], layers[1::2], strict=True))

    deep = run([*layers, last], ids, RATIONALS)
    wide = run([last], run_in_channels(subunits, ids, RATIONALS), RATIONALS)
    wrong = np.count_nonzero(deep), np.count_nonzero(wide)
    detail = f"of {ids.size} ids, {wrong[0]} end wrong in sequence, and {wrong[1]} on copies"
    return decide((deep != wide).any() and not wrong[1], detail)


@TRADE.witness("symbolic", {"no LayerNorm": {"normalized": False}}, scope="steps", on_weights=True)
def no_weights_absorb_layer_norm(normalized: bool = True) -> Finding:
    """Section B.5, at d = 2: two tokens of one cell, which the quantizer sends to one corner.

    The layer has the size of the one-layer quantizer for L = M = 1. All its weights are unknowns.
    """
    terms, epsilon, d, width = Terms(), z3.Real("epsilon"), 2, 6
    shapes = {"W1": (width, d), "b1": (width,), "W2": (d, width), "b2": (d,)}
    layer = FeedForward(*(terms.unknowns(name, *shape) for name, shape in shapes.items()))
    x = terms.array([[1], [Fraction(5, 4)]])
    first, second = (
        reading(layer, token, layer_norm(token, epsilon, terms) if normalized else token, terms)
        for token in (x, x + terms.scalar(Fraction(1, 4)))
    )
    detail = "behind LayerNorm, no weights send (1, 5/4) and (5/4, 3/2) to one point"
    return prove_formula(
        z3.Not(all_equal(first, second)), given=[epsilon >= 0], terms=terms, detail=detail
    )
