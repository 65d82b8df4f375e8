"""Chapter 14: the excess risk is at most a statistical, an approximation and a solver's error."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import z3

from lemmabook.ch14_three_errors.every_sample import (
    EVERY_SAMPLE,
    constant_on_cells,
    exact_errors,
    ramp_problem,
)
from lemmabook.ch14_three_errors.three_errors import (
    EARLY_STOP,
    errors_of_the_mean,
    repeated_errors,
    strips_variance,
)
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim, Erratum

DECOMPOSITION = Claim(
    id="H-D.1",
    title="Three sources of error",
    source="Paper H, Lemma D.1",
    chapter="book/14-three-errors.ipynb",
    verdict="repaired",
    summary="If the inputs have a density of at most ρ, the expected excess risk is at most the "
    "statistical error, plus 2ρ times the squared approximation error, plus twice the solver's.",
    erratum=Erratum(
        printed="The bound has no ρ, for any distribution of inputs. Its proof equates the L² norm "
        "over the cube with the L² norm under that distribution.",
        instance="The proof uses nothing about the class. For the constants, with x equally "
        "likely to be 0 or 1, y = x and two samples, it gives 3/8 ≤ 7/24.",
        repair="Assume a density of at most ρ, and multiply the approximation term by ρ. "
        "For uniform inputs the lemma stands as printed.",
    ),
)

LIPSCHITZ_VARIANCE = Fraction(1, 12)  # the largest for a 1-Lipschitz function on [0, 1]
GRIDS = (1, 2, 4, 8, 16, 32)


@DECOMPOSITION.check(
    "exact",
    mutations={
        "no statistical term": {"without": "statistical"},
        # Only a sample that crowds its cells can show that the class is too coarse.
        "no approximation term": {"without": "approximation", "L": 1, "n": 8},
        "no optimization term": {"without": "optimization"},
    },
    scope="instance",
    on_weights=True,
    sizes=EVERY_SAMPLE,
    covers={"lem-table-network": "steps"},
)
def every_sample_is_accounted_for(
    without: str | None = None, *, d: int = 1, L: int = 2, M: int = 2, n: int = 3
) -> Finding:
    """Table networks fitted to every sample, by a solver that finishes and one that stops early.

    x has the density ρ on the cells, so the approximation term used here, the least excess risk,
    is at most ρ times the squared L² distance from f*. Both inequalities follow.
    """
    problem, shown, held = ramp_problem(d, L, M), [], True
    if not (constant := constant_on_cells(problem.grid)):
        return constant
    for progress in (Fraction(1), Fraction(1, 4)):
        errors = exact_errors(problem, n, progress)
        held &= errors.approximation == problem.variance  # no function constant on cells has less
        errors = replace(errors, **{without: 0}) if without else errors
        held &= errors.excess <= errors.bound
        shown.append(f"{float(errors.excess):.3f} against {float(errors.bound):.3f}")
    return decide(held, f"excess risk and bound: {shown[0]} if solved, {shown[1]} if stopped early")


@DECOMPOSITION.check("symbolic", {"no density factor": {"with_density": False}}, scope="steps")
def constants_obey_the_bound(with_density: bool = True) -> Finding:
    """The formulas for constants, with y = x and x uniform on two strips of any width w."""
    w, n = z3.Reals("w n")
    rho = 1 / (2 * w) if with_density else z3.RealVal(1)
    errors = errors_of_the_mean(strips_variance(w), n, rho * z3.RealVal(LIPSCHITZ_VARIANCE))
    detail = "constants obey the bound, for every width of strip and every sample size"
    return prove_formula(
        errors.excess <= errors.bound, given=[w > 0, 2 * w <= 1, n >= 1], detail=detail
    )


@DECOMPOSITION.check(
    "sampled",
    mutations={
        f"no {term} term": {"without": term}
        for term in ("statistical", "approximation", "optimization")
    },
    scope="instance",
    on_weights=True,
)
def networks_obey_the_bound(without: str | None = None) -> Finding:
    """Fitted networks on six grids, solved exactly and stopped early.

    The lemma is about means, so a case may fall short by three standard errors.
    """
    held = []
    for M, steps in product(GRIDS, (None, EARLY_STOP)):
        runs = [replace(e, **{without: 0}) if without else e for e in repeated_errors(M, steps)]
        room = np.array([errors.bound - errors.excess for errors in runs])
        held.append(room.mean() >= -3 * room.std(ddof=1) / len(room) ** 0.5)
    return decide(all(held), f"the measured terms obey it in {sum(held)} of {len(held)} cases")


@DECOMPOSITION.witness("exact", mutations={"a single sample": {"n": 1}}, scope="steps")
def two_points_break_the_printed_bound(n: int = 2) -> Finding:
    """x is 0 or 1, y = x, and the best constant is fitted to each possible sample."""
    excess = statistical = Fraction(0)
    for sample in product([0, 1], repeat=n):
        f = Fraction(sum(sample), n)
        risk = (f**2 + (f - 1) ** 2) / 2  # all of it is excess, as there is no noise
        excess += risk / 2**n
        statistical += (risk - 2 * sum((f - y) ** 2 for y in sample) / n) / 2**n
    printed = statistical + 2 * LIPSCHITZ_VARIANCE
    return decide(excess > printed, f"the excess risk is {excess}, and the printed bound {printed}")
