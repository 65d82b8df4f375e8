"""Chapter 7: one attention head gives every token of every context an id of its own."""

from fractions import Fraction
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from lemmabook.ch07_context.id_certificate import (
    certify_ids,
    every_pair,
    pairs_that_differ,
    together,
)
from lemmabook.ch07_context.separation import (
    bits_to_separate,
    corrected_constants,
    distances,
    head_constants,
    id_gap_bound,
    least_safe_scale,
    printed_constants,
)
from lemmabook.checking.findings import Finding, all_at_most, decide
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.context import rank_one_head, safe_gain, token_direction, vocabulary
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.projection import find_direction
from lemmaformer.approximation.value_map import columns
from lemmaformer.network.balls import Balls
from lemmaformer.network.forward import attend
from lemmaformer.network.numbers import RATIONALS

ONE_HEAD = Claim(
    id="H-B.4",
    title="One head tells contexts apart",
    source="Paper H, Lemma B.4",
    chapter="book/07-context.ipynb",
    verdict="holds",
    summary="One softmax head of size one sends tokens to different ids whenever the tokens, or "
    "the sets of tokens around them, differ.",
    uses=("H-B.6", "H-B.7"),
)
GRID_IDS = Claim(
    id="H-4.10",
    title="The contextual mapping",
    source="Paper H, Lemma 4.10",
    chapter="book/07-context.ipynb",
    verdict="repaired",
    summary="One head gives every token of every grid point its own id. Ids are bounded and have "
    "positive entries, but may be extremely close together.",
    uses=("H-B.4",),
    erratum=Erratum(
        printed="On a grid with M steps of length h = δ + δ* along each axis, different tokens "
        "are at least √d·h apart. The proof counts L·M^(dL) of them.",
        instance="At (d, L, M) = (2, 2, 2) there are 8 tokens, not 32, and (1, 1) and (1, 3/2) "
        "are 0.5 apart, not 0.707.",
        repair="Use the distance h and the count L·M^d. That head still meets the printed bound r "
        "on the length of ids, and γ on their distance. For L = 1 the printed γ is 0, and h/2 "
        "holds.",
    ),
)

# With two tokens or more, the first product is proportional to the bits that the head needs.
GRID_SIZES = Sizes(
    affordable="d <= 4 and (d**1.5 * M * (L * M**d + 1)**4 * L**2 <= 300_000 "
    "or L == 1 and M**d <= 64)",
    needed="L * M >= 2",
)


@ONE_HEAD.check(
    "exact",
    mutations={
        "uniform attention": {"scale": 0, "d": 1},
        "too much gain": {"gain": 1, "scale": 10, "d": 1},
        "order counts as context": {"pairs": every_pair, "scale": 10, "d": 1},
    },
    scope="instance",
    on_weights=True,
    sizes=Sizes(affordable="d <= 4 and n <= 7", needed="L <= n and n >= 2"),
)
def contexts_are_told_apart(
    pairs: Any = pairs_that_differ, *, d: int = 2, L: int = 3, n: int = 5, **changes: Any
) -> Finding:
    """Every L of n tokens, forwards and backwards. The tokens are ±1, ±2, … times a unit vector."""
    axes = np.vstack([np.eye(d, dtype=int), -np.eye(d, dtype=int)])
    tokens = [(1 + k // len(axes)) * axes[k % len(axes)] for k in range(n)]
    X = RATIONALS.array([chosen[::way] for chosen in combinations(tokens, L) for way in (1, -1)]).mT
    r_max = int(np.abs(tokens).max()) + Fraction(1, 8)  # balls cannot confirm an exact tie
    constants = partial(head_constants, n, r_min=1, r_max=r_max, beta=1, d=d, L=L)
    return certify_ids(X, find_direction([*tokens, [0] * d]), constants, pairs, **changes)


@GRID_IDS.check(
    "exact",
    mutations={
        "uniform attention": {"shapes": [(1, 3, 2)], "scale": 0},
        "no positional encoding": {"shapes": [(1, 2, 2)], "encoded": False},
        "a large negative gain": {"shapes": [(1, 2, 2)], "gain": -0.25},
        "twice the gain": {"shapes": [(1, 2, 2)], "gain": 1 / 12},
    },
    scope="instance",
    on_weights=True,
    sizes=GRID_SIZES,
)
def every_pair_of_ids_is_apart(
    shapes: Any = None, encoded: bool = True, *, d: int = 2, L: int = 2, M: int = 2, **changes: Any
) -> Finding:
    """The lemma's own head and constants, on every grid point. `shapes` may list several grids."""
    results = {}
    for shape in shapes or [(d, L, M)]:
        grid = Grid(*shape)
        X = grid.points(RATIONALS) + (grid.positional(RATIONALS) if encoded else 1)
        v, constants = token_direction(grid), partial(corrected_constants, grid)
        results[str(shape)] = certify_ids(
            X, v, constants, every_pair, entries=(1 - grid.h / 4, grid.L + 1), **changes
        )
    return together(results)


@GRID_IDS.check(
    "exact",
    mutations={"a bound 100 times as large": {"factor": 100}},
    scope="steps",
    on_weights=True,
    sizes=GRID_SIZES,
    covers={"prop-id-gap": "instance"},
)
def a_small_scale_is_enough(factor: int = 1, *, d: int = 1, L: int = 3, M: int = 3) -> Finding:
    """Every pair of ids against the sharper bound, at the least scale that it allows."""
    grid = Grid(d, L, M)
    X, v = grid.points(RATIONALS) + grid.positional(RATIONALS), token_direction(grid)
    p, gain = vocabulary(grid) @ v, safe_gain(grid)
    scale, (first, second) = least_safe_scale(p), every_pair(X).T
    with Balls(bits_to_separate(p, scale, gain)) as numbers:
        ids = columns(attend(rank_one_head(v, scale, gain, numbers), numbers.array(X), numbers))
        bound, gaps = factor * id_gap_bound(p, scale, gain), distances(ids[first], ids[second])
    return decide(
        all_at_most(bound, gaps), f"{len(gaps):,} pairs of ids, against the sharper bound"
    )


@GRID_IDS.check("exact", mutations={"a single cell": {"sizes": [1]}}, scope="steps")
def printed_constants_follow(sizes: Any = range(2, 7)) -> Finding:
    """On small grids with d, L, M ≥ 2, the proved γ and r are at least as good as printed."""
    grids = [Grid(*shape) for shape in product((2, 3, 4), (2, 3, 4), sizes)]
    with Balls(1024):  # κ has up to 200 bits before the point, and exp(−2κ) needs all of them
        both = [(corrected_constants(grid), printed_constants(grid)) for grid in grids]
    small = [ball for ours, printed in both for ball in (printed.gamma, ours.r)]
    large = [ball for ours, printed in both for ball in (ours.gamma, printed.r)]
    detail = f"in {len(grids)} shapes with d, L, M > 1, the proved r and γ against the printed ones"
    return decide(all_at_most(small, large), detail)


@GRID_IDS.witness("exact", mutations={"one entry in a token": {"d": 1}}, scope="steps")
def tokens_are_closer_than_printed(d: int = 2) -> Finding:
    """List the tokens of every grid point at L = M = 2, and measure the closest two."""
    grid = Grid(d, L=2, M=2)
    X = grid.points(RATIONALS) + grid.positional(RATIONALS)
    tokens = np.array(sorted(set(map(tuple, columns(X)))))
    closest = min((x - y) @ (x - y) for x, y in combinations(tokens, 2))
    printed = d * grid.h**2
    detail = (
        f"at ({d}, 2, 2), {len(tokens)} tokens are {closest**0.5:.3f} apart; "
        f"printed: {grid.L * grid.M ** (d * grid.L)} tokens, {printed**0.5:.3f} apart"
    )
    return decide(closest < printed, detail)
