"""Chapter 17: from Rademacher complexity to a bound on the risk."""

from fractions import Fraction

import z3
from flint import arb, fmpq

from lemmabook.ch17_rademacher.uniform_deviation import (
    sample_profiles,
    table_complexity,
    worst_table_gap,
)
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim

GENERALIZATION = Claim(
    id="R-generalization",
    title="The Rademacher generalization bound",
    source="Paper R, Section 3.7",
    chapter="book/17-rademacher.ipynb",
    verdict="holds",
    summary=(
        "For real-valued functions and a Lipschitz loss in [0, 1], the risk exceeds the empirical "
        "risk by at most twice the loss's Lipschitz constant times the Rademacher complexity, "
        "plus a confidence term. Three quarters of the printed confidence term is enough."
    ),
    uses=(),
)


@GENERALIZATION.check(
    "symbolic",
    mutations={"half the constant": {"share": Fraction(1, 2)}},
    scope="steps",
    covers={"lem-rademacher-contraction": "steps"},
)
def one_sign_contracts(share: Fraction = Fraction(1)) -> Finding:
    """The step of the contraction lemma that removes one Lipschitz map, for all real values."""
    a, b, u, v, phi_u, phi_v, lipschitz = z3.Reals("a b u v phi_u phi_v lipschitz")

    def twice_mean_best(first: z3.ArithRef, second: z3.ArithRef) -> z3.ArithRef:
        """Two functions score a + ξ·first and b + ξ·second. Add the best for each sign ξ."""
        pairs = [(a + sign * first, b + sign * second) for sign in (1, -1)]
        return z3.Sum([z3.If(x >= y, x, y) for x, y in pairs])

    slope = z3.RealVal(share) * lipschitz
    return prove_formula(
        twice_mean_best(phi_u, phi_v) <= twice_mean_best(slope * u, slope * v),
        given=[lipschitz >= 0, z3.Abs(phi_u - phi_v) <= lipschitz * z3.Abs(u - v)],
        detail="replacing a λ-Lipschitz φ(u) by λu, in one term, cannot lower the mean best score",
    )


@GENERALIZATION.check(
    "exact",
    mutations={"no factor 2": {"factor": 1}},
    scope="steps",
    covers={"lem-rademacher-symmetrization": "instance"},
)
def symmetrization_holds(factor: int = 2, n: int = 12) -> Finding:
    """Over every sample from the table class, the mean worst gap is at most twice the mean ℜ."""
    ratios = []
    for k in (2, 12, 200):
        profiles = list(sample_profiles(n, k))
        gap = sum(chance * worst_table_gap(counts, k) for counts, chance in profiles)
        complexity = sum(chance * table_complexity(counts) for counts, chance in profiles)
        ratios.append(gap / complexity)
    largest = max(ratios)
    return decide(largest <= factor, f"mean gap / mean ℜ reaches {float(largest):.3f}")


@GENERALIZATION.check(
    "exact",
    mutations={"no complexity term": {"factor": 0}, "no confidence term": {"confidence": 0}},
    scope="instance",
)
def bound_rarely_fails(factor: int = 2, confidence: int = 3) -> Finding:
    """The exact probability that some table breaks the bound is at most δ = 1/100."""
    delta = Fraction(1, 100)
    chances = []
    for n, k in ((200, 2), (26, 1000)):
        allowance = confidence * (_ball(2 / delta).log() / (2 * n)).sqrt()
        failing = Fraction(0)
        for counts, chance in sample_profiles(n, k):
            excess = _ball(worst_table_gap(counts, k) - factor * table_complexity(counts))
            if excess > allowance:
                failing += chance
            elif not excess <= allowance:
                return decide(None, f"the balls overlap at n = {n}, k = {k}")
        chances.append(failing)
    worst = max(chances)
    return decide(worst <= delta, f"the chance of failure is {float(worst):.2g}, against δ = 0.01")


@GENERALIZATION.check("symbolic", mutations={"4 in place of 8": {"printed": 4}}, scope="steps")
def printed_term_is_larger(printed: int = 8) -> Finding:
    """The book's confidence term is at most the printed one, for every n and δ."""
    ours, theirs, budget = z3.Reals("ours theirs budget")  # budget is ln(2/δ)/n
    return prove_formula(
        ours <= theirs,
        given=[theirs >= 0, 2 * ours**2 == 9 * budget, theirs**2 == printed * budget],
        detail=f"3·√(t/2) ≤ √({printed}t) for every t = ln(2/δ)/n",
    )


def _ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))
