"""Chapter 6: different sets of well-spaced scores have different Boltzmann values."""

from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np
import z3
from flint import arb

from lemmabook.ch06_boltzmann.means import (
    GUARD_BITS,
    LOWER,
    UPPER,
    bits_for_scores,
    boltzmann,
    first_difference,
    gap_bound,
    printed_gap_bound,
    printed_spacing,
)
from lemmabook.checking.findings import Finding, all_at_most, decide
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes
from lemmaformer.network.balls import Balls

BOLTZMANN = Claim(
    id="H-B.7",
    title="Boltzmann separation",
    source="Paper H, Lemma B.7",
    chapter="book/06-boltzmann.ipynb",
    verdict="repaired",
    summary="Different sets of L well-spaced scores in [−κ, κ] have softmax-weighted means "
    "(Boltzmann values) more than (log L)²·exp(−2κ) apart. The printed constant has room to spare.",
    erratum=Erratum(
        printed="The gap is promised for any two different vectors of scores.",
        instance="(0, 5) and (5, 0) meet every hypothesis and have the same Boltzmann value.",
        repair="Ask that the sets of entries differ. The paper uses the lemma only in that case.",
    ),
)

ENDINGS = {True: "", False: "; some gap breaks its bound", None: "; some balls overlap"}

# Neighbours are at least 1 apart. Multiplying by Δ gives a ladder with spacing Δ.
EVEN_LADDER = tuple(Fraction(n) for n in range(8))
UNEVEN_LADDER = tuple(Fraction(n, 10) for n in (0, 10, 24, 34, 53, 65, 75, 90))


@BOLTZMANN.check(
    "exact",
    mutations={
        "crowded scores": {"spacing": Fraction(1, 2)},
        "a constant 20 times as large": {"factor": 20},
    },
    scope="instance",
    sizes=Sizes(
        "rungs <= 18 or (rungs <= 200 and (3 * rungs / L) ** L <= 10**6)", needed="L < rungs"
    ),
)
def all_sets_are_separated(
    spacing: Any = None, factor: int = 1, bits: int = 0, *, L: int = 11, rungs: int = 12
) -> Finding:
    """For each size up to L, all sets from a ladder with the paper's spacing, in balls."""
    count, needed, found = 0, [], []
    for size in range(1, L + 1):
        steps = np.array(list(combinations(range(rungs), size))) - (rungs - 1) / 2
        rough_kappa = float(spacing or printed_spacing(size)) * steps.max()
        with Balls(bits or bits_for_scores(rough_kappa)) as numbers:
            delta = printed_spacing(size) if spacing is None else numbers.scalar(spacing)
            kappa = delta * float(steps.max())
            values = boltzmann(numbers.array(steps) * delta, numbers)
            # If neighbours in this order are surely far enough apart, then so is every pair.
            gaps = abs(np.diff(sorted(values, key=arb.mid)))
            bound = factor * gap_bound(delta, kappa)
            needed += [bound] * len(gaps) + [printed_gap_bound(size, kappa)] * len(gaps)
            found += [*gaps, *gaps]
            if size > 1:  # a lone entry is its own value, and balls cannot confirm an equality
                needed += [*abs(values)]
                found += [kappa] * len(values)
        count += len(values)
    detail = f"{count:,} sets, each against all others of its size, with both bounds"
    holds = all_at_most(needed, found)
    return decide(holds, detail + ENDINGS[holds])


@BOLTZMANN.check(
    "exact",
    mutations={
        "crowded scores": {"spacing": Fraction(3, 2)},
        "repeated scores": {"repeats": True},
    },
    scope="steps",
    sizes=Sizes("L <= 200"),
    covers={"thm-boltzmann-gap": "instance"},
)
def gaps_follow_the_depth(
    spacing: Any = 3, repeats: bool = False, bits: int = 0, *, L: int = 8
) -> Finding:
    """Both sides of the gap theorem, for all pairs of sets of up to L rungs from two ladders."""
    choose: Any = combinations_with_replacement if repeats else combinations
    sets = [A for size in range(min(L, 3) if repeats else L) for A in choose(range(8), size + 1)]
    pairs = [(A, B) for A, B in combinations(sets, 2) if set(A) != set(B)]
    small, large = [], []
    for ladder in (EVEN_LADDER, UNEVEN_LADDER):
        with Balls(bits or bits_for_scores(spacing * ladder[-1])) as numbers:
            rungs = numbers.array([spacing * rung for rung in ladder])
            values = {A: boltzmann(rungs[list(A)], numbers) for A in sets}
            lower, upper, least = numbers.array([LOWER, UPPER, Fraction(17, 18) * spacing])
            for A, B in pairs:
                below, sign = first_difference(A, B)
                gap = sign * (values[A] - values[B])
                if below == 0:
                    small.append(least)
                    large.append(gap)
                else:
                    s = rungs[A[-1]] - rungs[A[-1] - below]
                    small += [lower * s * (-s).exp(), -gap]
                    large += [-gap, upper * s * (-s).exp()]
    detail = f"{2 * len(pairs):,} pairs of sets against the gap theorem, with Δ = {spacing}"
    holds = all_at_most(small, large)
    return decide(holds, detail + ENDINGS[holds])


@BOLTZMANN.check(
    "exact",
    mutations={"crowded scores": {"spacing": Fraction(29, 10)}},
    scope="steps",
    covers={"lem-lower-rungs": "instance"},
)
def lower_rungs_are_light(spacing: Any = 3) -> Finding:
    """The lemma's two sums and the range of the value, for all sets of two or more rungs."""
    ladders = (EVEN_LADDER, UNEVEN_LADDER)
    sets = [A for ladder in ladders for size in range(2, 9) for A in combinations(ladder, size)]
    small, large = [], []
    with Balls(bits_for_scores(spacing * UNEVEN_LADDER[-1])) as numbers:
        for A in sets:
            depths = numbers.array([spacing * (A[-1] - rung) for rung in A])
            weights, drop = numbers.exp(-depths)[:-1], -boltzmann(-depths, numbers)
            small += [19 * weights.sum(), 18 * depths[:-1] @ weights, 18 * drop, 0]
            large += [1, *numbers.array([spacing, spacing]), drop]
    holds = all_at_most(small, large)
    detail = f"{len(sets)} sets against the lemma on lower rungs, with Δ = {spacing}"
    return decide(holds, detail + ENDINGS[holds].replace("gap", "sum"))


@BOLTZMANN.check(
    "symbolic",
    mutations={"scores only log 10 apart": {"ratio": Fraction(1, 10)}},
    scope="steps",
    covers={"thm-boltzmann-gap": "steps"},
)
def the_constants_add_up(ratio: Fraction = Fraction(1, 20)) -> Finding:
    """The last step of the gap theorem's proof, with q = exp(−Δ) as an unknown."""
    q, delta, s, u = z3.Reals("q delta s u")
    plain, weighted = q / (1 - q), q / (1 - q) ** 2  # the sums of q^k and of k·q^k
    tail = u * plain + delta * weighted
    lower, upper, limit = (z3.RealVal(str(number)) for number in (LOWER, UPPER, ratio))
    given = [q > 0, q <= limit, delta >= 3, s >= delta, u <= s, u >= s - delta * weighted]
    goal = z3.And(u >= 1, (1 - q) * (u - tail) >= lower * s, u + tail <= upper * s)
    detail = f"the constants 3/4 and 9/8 follow for all q ≤ {ratio} and s ≥ Δ ≥ 3"
    return prove_formula(goal, given=given, detail=detail)


@BOLTZMANN.witness("exact", mutations={"different sets": {"other": (5, -5)}}, scope="instance")
def order_is_invisible(other: tuple[int, int] = (5, 0)) -> Finding:
    """Two different vectors that meet the printed hypotheses and miss the printed gap."""
    with Balls(GUARD_BITS) as numbers:
        first, second = boltzmann([(0, 5), other], numbers)
        promised = printed_gap_bound(2, 5)
        missed = all_at_most([printed_spacing(2), abs(first - second)], [5, promised])
    values = f"{float(first):.6f} and {float(second):.6f}"
    return decide(missed, f"(0, 5) and {other} give {values}; promised gap {float(promised):.1e}")
