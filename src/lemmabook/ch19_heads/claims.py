"""Chapter 19: the Rademacher complexity of one attention head."""

import math
from fractions import Fraction

import numpy as np
import torch
from flint import arb
from numpy.typing import ArrayLike

from lemmabook.ch17_rademacher.printed import (
    printed_head_bound,
    printed_linear_bound,
)
from lemmabook.ch17_rademacher.rademacher import KINDS
from lemmabook.ch19_heads import head_complexity as heads
from lemmabook.ch19_heads.contraction_failures import (
    squared_growth_by_copying,
    squared_growth_by_norm,
)
from lemmabook.ch19_heads.enumeration import complexity_ceiling
from lemmabook.ch19_heads.exact_block import enclosed, exceeds
from lemmabook.ch19_heads.one_token import head_facing, score
from lemmabook.checking.findings import Finding, all_at_most, decide
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.signs import sign_patterns
from lemmabook.checking.sizes import Sizes

HEAD = Claim(
    id="R-head",
    title="The complexity of one head",
    source="Paper R, Section 3.3",
    chapter="book/19-heads.ipynb",
    verdict="repaired",
    summary=(
        "The paper does not define the complexity of matrix outputs. With one random sign for "
        "each sample (ℜ₁) its bound is true, by a different proof. With one for each entry (ℜ₂) it "
        "is false for a large head size m, and true once its term √L is replaced by √(mL)."
    ),
    uses=("R-attention-lipschitz",),
    note=(
        "The printed proof quotes two lemmas, and no one definition makes both true. Contraction "
        "of vector-valued classes with the factor 2λ is false under ℜ₁ and under ℜ₂. The bound "
        "B_W·‖S‖/n for linear maps is true under ℜ₁, and false under ℜ₂ from m = 2 on: on "
        "orthonormal tokens ℜ₂ is √m times as large."
    ),
    erratum=Erratum(
        printed=(
            "On n sequences of L tokens of length at most B_X, heads with weights of Frobenius "
            "norm at most B_W have complexity at most (√L + 2L·B_X²·B_W²/√m)·6·B_W·‖S‖/n. Here "
            "‖S‖² is the tokens' total squared length. The proof uses that a λ-Lipschitz map "
            "multiplies the complexity of a vector-valued class by at most 2λ."
        ),
        instance=(
            "With n = L = B_W = B_X = 1 and m = 64, ℜ₂ is 8 and the bound is 7.5. The contraction "
            "step is false under both definitions: taking the length of a vector can more than "
            "double ℜ₁, and an isometry that copies each entry can more than double ℜ₂."
        ),
        repair=(
            "With τ = B_W²·B_X²/√m, a Gaussian comparison gives ℜ₁ ≤ B_W·(1 + 2Lτ)·‖S‖/n, which "
            "implies the printed bound, and ℜ₂ ≤ √π·B_W·(√(mL) + Lτ/2)·‖S‖/n."
        ),
    ),
)

ROUNDING = 1e-9


@HEAD.check(
    "exact",
    mutations={"a bound that ignores the scores": {"scores": 0}, "no √m": {"rows": 1}},
    scope="instance",
    covers={"lem-mix-then-project": "instance"},
)
def two_samples_obey_head_bounds(scores: int = 1, rows: int | None = None) -> Finding:
    """Over all signs, a ceiling on what any weights can earn lies below both bounds."""
    choices = np.array([[[1, -1], [1, 1], [0, 0]], [[1, -1], [0, 0], [1, 1]]])
    ratios = []
    for X, m, B_W in ((choices, 2, 2.0), (choices, 2, 0.25), (np.eye(2)[..., None], 4, 0.25)):
        n, _, L = X.shape
        tau = B_W**2 * float((X**2).sum(axis=1).max()) / math.sqrt(m)
        for kind in KINDS:
            ceiling = complexity_ceiling(X, kind=kind, rows=m, largest_score=enclosed(tau))
            factor = heads.mixing_factor(kind=kind, L=L, rows=rows or m, largest_score=scores * tau)
            ratios.append(ceiling / enclosed(factor * math.sqrt((X**2).sum()) / n))
    largest = max(map(float, ratios))
    detail = (
        f"on two sequences of one or two tokens, the ceiling is at most {largest:.2f} of its bound"
    )
    return decide(all_at_most(ratios, 1), detail)


@HEAD.check(
    "sampled",
    mutations={"a bound that ignores the scores": {"scores": 0.0}, "no √m": {"rows": 1}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("(n + 4) ** 2 * (m + 4) <= 150_000"),
)
def ascent_stays_below_head_bounds(
    scores: float = 1.0, rows: int | None = None, *, n: int = 8, m: int = 2
) -> Finding:
    """Ascent does not beat either bound, on a sample of choices and on one of single tokens."""
    single_tokens = torch.eye(4, dtype=torch.float64)[:, :, None]
    ratios = []
    for X, size, B_W in ((heads.choice_sample(n), m, 3.0), (single_tokens, 16, 0.25)):
        L, tau = X.shape[-1], scores * B_W**2 / math.sqrt(size)
        for kind in KINDS:
            found = heads.estimate_head(X, kind=kind, m=size, B_W=B_W, draws=16)
            factor = heads.mixing_factor(kind=kind, L=L, rows=rows or size, largest_score=tau)
            ratios.append(found.mean / (B_W * factor * float(X.norm()) / len(X)))
    return decide(
        max(ratios) <= 1,
        f"the estimates reach {max(ratios[:2]):.2f} of a bound on choices, "
        f"and {max(ratios[2:]):.2f} on single tokens",
    )


@HEAD.check(
    "sampled",
    mutations={"0.49 for softmax": {"softmax": 0.49}, "no √L": {"power_of_L": 0.0}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("d <= 500 and L <= 500"),
)
def a_head_is_jointly_lipschitz(
    softmax: float = 0.5, power_of_L: float = 0.5, *, d: int = 5, L: int = 5
) -> Finding:
    """Changing C and Ω moves a head's output by at most √L·‖ΔC X‖ + ½·‖X‖·‖XᵀΔΩ X‖."""

    def ratio(*arrays: ArrayLike) -> float:
        X, C, dC, omega, d_omega = (torch.tensor(a, dtype=torch.float64) for a in arrays)
        (d, L), C = X.shape, C / C.norm()
        WK = math.sqrt(d) * torch.eye(d, dtype=torch.float64)  # so that Ω is W_Q
        change = heads.head(X, omega + d_omega, WK, C) - heads.head(X, omega, WK, C + dC)
        allowed = L**power_of_L * (dC @ X).norm() + softmax * X.norm() * (X.T @ d_omega @ X).norm()
        return float(change.norm() / allowed)

    ratios = [
        ratio([[1, -1]], [[1]], [[0]], [[0]], [[0.01]]),  # a tie between opposite values
        ratio([[1, 0.01, 0.01]], [[1]], [[1]], [[1e4]], [[0]]),  # every query picks one token
    ]
    rng = np.random.default_rng(0)
    for rows, length in rng.integers(1, [d + 1, L + 1], (300, 2)):
        shapes = (rows, length), (2, rows), (2, rows), (rows, rows), (rows, rows)
        ratios.append(ratio(*(rng.normal(size=s) * 10.0 ** rng.integers(-2, 2) for s in shapes)))
    largest = max(ratios)
    return decide(largest <= 1 + ROUNDING, f"the largest change is {largest:.2f} of its bound")


@HEAD.witness(
    "sampled", mutations={"a head of size 57": {"m": 57}}, scope="instance", on_weights=True
)
def one_token_beats_printed_head(m: int = 64) -> Finding:
    """On one token, a real head of norm 1 scores √m against each of 16 random sign patterns."""
    fit = math.inf
    for signs in np.random.default_rng(0).choice([-1, 1], (16, m)):
        block = head_facing(signs)
        if block.WV.norm() > 1 + ROUNDING:
            return decide(False, "W_V is outside the class")
        fit = min(fit, score(block, signs))
    printed = printed_head_bound(n=1, L=1, m=m, B_W=1, B_X=1)
    return decide(fit > printed, f"a head of size {m} scores {fit:.4g}; printed {printed:.4g}")


@HEAD.witness(
    "exact",
    mutations={"ten samples": {"n": 10}, "twenty entries": {"p": 20}},
    scope="steps",
    covers={"prop-no-vector-contraction": "instance"},
)
def factor_two_contraction_fails(n: int = 11, p: int = 21) -> Finding:
    """Under each definition, a 1-Lipschitz map that fixes 0 more than doubles a complexity."""
    first, second = squared_growth_by_norm(n), squared_growth_by_copying(p, copies=5)
    return decide(
        min(first, second) > Fraction(2) ** 2,
        f"ℜ₁ grows by a factor {math.sqrt(first):.3f}, and ℜ₂ by {math.sqrt(second):.3f}",
    )


@HEAD.witness("exact", mutations={"a single row": {"m": 1}}, scope="steps")
def linear_bound_needs_root_m(m: int = 4) -> Finding:
    """On one unit token, W = Ξ/√m has norm 1 and earns √m against each pattern Ξ of signs."""
    earned = [int(signs @ signs) / arb(m).sqrt() for signs in sign_patterns(m)]
    R_2, printed = sum(earned) / len(earned), printed_linear_bound(n=1, B_W=1, sample_norm=1)
    detail = f"at m = {m}, linear maps have ℜ₂ ≥ {float(R_2):g}; printed {printed:g}"
    return decide(exceeds(R_2, arb(printed)), detail)
