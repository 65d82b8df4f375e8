"""Chapter 5: one direction keeps all tokens apart, and one scale spreads out their scores."""

from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
import z3

from lemmabook.ch05_projection.scores import exact_scores
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.context import rank_one_head, separating_scale, vocabulary
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.projection import (
    PI_FROM_BELOW,
    find_direction,
    keeps_apart,
    promised_share_squared,
)
from lemmaformer.network.numbers import RATIONALS

PROJECTION = Claim(
    id="H-B.5",
    title="A direction that keeps points apart",
    source="Paper H, Lemma B.5",
    chapter="book/05-projection.ipynb",
    verdict="holds",
    summary="Any n points in d dimensions project onto some line so that every distance keeps "
    "at least the share √(8/(πd))/n² of its length.",
)
SCORES = Claim(
    id="H-B.6",
    title="Scores that are far apart",
    source="Paper H, Lemma B.6",
    chapter="book/05-projection.ipynb",
    verdict="holds",
    summary="With keys and queries of rank one and a large enough scale, every token gives "
    "different tokens scores that are as far apart as we wish.",
    uses=("H-B.5",),
)

ROW = [(0, 1), (1, 1), (2, 1)]


@PROJECTION.check("symbolic", mutations={"twice the share": {"factor": 2}}, scope="steps")
def bad_directions_leave_room(factor: int = 1) -> Finding:
    """The union bound's arithmetic, with n, d and π as unknowns."""
    n, d, pi = z3.Reals("n d pi")
    share_squared = factor**2 * promised_share_squared(n, d, pi)
    pairs = n * (n - 1) / 2
    chance_squared = pairs**2 * share_squared * 2 * d / pi
    goal = z3.And(share_squared * d < 1, chance_squared < 4 / pi**2, chance_squared < 1)
    detail = "for all n ≥ 2 and d ≥ 1, the pairs' chances of failure add up to less than 2/π"
    return prove_formula(goal, given=[n >= 2, d >= 1, pi >= float(PI_FROM_BELOW)], detail=detail)


@PROJECTION.check(
    "exact",
    mutations={"the first axis": {"along_axis": True}},
    scope="instance",
    sizes=Sizes("d <= 50 and d * (n**2 + (L * M**d) ** 2) <= 10**6"),
)
def found_directions_keep_points_apart(
    along_axis: bool = False, *, d: int = 2, L: int = 3, M: int = 4, n: int = 30
) -> Finding:
    """Every pair in a grid's vocabulary, and every pair of n random points, in rationals."""
    clouds = [vocabulary(Grid(d, L, M)), np.random.default_rng(5).integers(-99, 100, size=(n, d))]
    good = 0
    for points in clouds:
        v = np.eye(d, dtype=int)[0] if along_axis else find_direction(points)
        good += bool(v @ v == 1 and keeps_apart(v, points))
    detail = f"in {good} of {len(clouds)} sets of points, every pair keeps the promised share"
    return decide(good == len(clouds), detail)


@SCORES.check("symbolic", mutations={"a third of the scale": {"divisor": 3}}, scope="steps")
def the_scale_pays_for_two_shadows(divisor: int = 1) -> Finding:
    """The last step of the proof, with the scale that heads are built with."""
    n, d, pi, spacing, beta, r_min = z3.Reals("n d pi spacing beta r_min")
    scale = separating_scale(n, d, spacing, beta, r_min) / divisor
    goal = scale * promised_share_squared(n + 1, d, pi) * r_min * beta >= spacing
    given = [n >= 1, d >= 1, pi > 3, pi < 4, spacing > 0, beta > 0, r_min > 0]
    detail = "for all n, d, β, r_min and Δ, the scale lifts the promised shares to a gap of Δ"
    return prove_formula(goal, given=given, detail=detail)


@SCORES.check(
    "exact",
    mutations={
        "a direction that ignores the origin": {"tokens": ROW, "direction": (1, 0)},
        "no scaling": {"scale": 1},
    },
    scope="instance",
    on_weights=True,
    sizes=Sizes("d <= 50 and d * (L * M**d) ** 2 <= 10**6", needed="L * M >= 2"),
)
def scores_are_far_apart(
    tokens: Any = None,
    direction: Any = None,
    scale: Any = None,
    *,
    d: int = 2,
    L: int = 3,
    M: int = 4,
) -> Finding:
    """Every query and pair of keys, through the head. The tokens are by default a grid's."""
    tokens = vocabulary(Grid(d, L, M)) if tokens is None else RATIONALS.array(tokens)
    (n, d), spacing = tokens.shape, Fraction(5)
    # A vector is at least as long as its largest entry, which is a fraction.
    r_min = min(max(abs(x)) for x in tokens)
    beta = min(max(abs(x - y)) for x, y in combinations(tokens, 2))
    v = find_direction([*tokens, [0] * d]) if direction is None else RATIONALS.array(direction)
    scale = separating_scale(n, d, spacing, beta, r_min) if scale is None else scale
    scores = exact_scores(rank_one_head(v, scale, 0, RATIONALS), tokens.T)

    closest = np.diff(np.sort(scores, axis=0), axis=0).min()
    long_shadows = np.all((tokens @ v) ** 2 * (n + 1) ** 4 * d >= (tokens**2).sum(axis=1))
    detail = f"{n} tokens: the closest scores are {float(closest):.4g} apart, and Δ = {spacing}"
    return decide(v @ v == 1 and closest >= spacing and long_shadows, detail)
