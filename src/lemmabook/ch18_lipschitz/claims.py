"""Chapter 18: the Lipschitz constants of attention and LayerNorm."""

from fractions import Fraction
from typing import Any

import sympy
import torch
import z3

from lemmabook.ch18_lipschitz.attention import (
    attend,
    attention_lipschitz,
    attention_slope,
    steepest_points,
    tied_keys,
)
from lemmabook.ch18_lipschitz.exact_tensors import Expressions, entries, exact_tensor
from lemmabook.ch18_lipschitz.layernorm import (
    has_expected_gram_matrix,
    layernorm_lipschitz,
    layernorm_slope,
)
from lemmabook.checking.findings import Finding, decide, worst
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes

ATTENTION = Claim(
    id="R-attention-lipschitz",
    title="Attention is Lipschitz on bounded inputs",
    source="Paper R, Section 3.2",
    chapter="book/18-lipschitz.ipynb",
    verdict="holds",
    summary=(
        "On L queries, keys and values of size m, in matrices of operator norm at most B, "
        "attention has Lipschitz constant at most √(L + B⁴/(2m)). That is below the printed "
        "√L + 2B²/√m. For L, m ≥ 2 it is sharp as B grows."
    ),
)

LAYERNORM = Claim(
    id="R-layernorm",
    title="LayerNorm is Lipschitz",
    source="Paper R, Section 3.5",
    chapter="book/18-lipschitz.ipynb",
    verdict="holds",
    summary=(
        "With gains of size at most B_γ, LayerNorm has Lipschitz constant B_γ/√ε_LN. That is half "
        "the printed constant. With all gains of that size, it is attained at tokens of two or "
        "more equal entries."
    ),
)

ROUNDING = 1e-9


@ATTENTION.check(
    "symbolic",
    mutations={"a constant of 0.49": {"constant": Fraction(49, 100)}},
    scope="steps",
    covers={"lem-softmax-half": "steps"},
)
def softmax_is_half_lipschitz(constant: Fraction = Fraction(1, 2)) -> Finding:
    """For L = 2, 3, 4 and all scores, the Jacobian is diag(p) − ppᵀ and its rows are small."""
    findings = []
    for L in (2, 3, 4):
        scores = sympy.Matrix(sympy.symbols(f"s:{L}", real=True))
        exponentials = scores.applyfunc(sympy.exp)
        weights = exponentials / sum(exponentials)
        error = weights.jacobian(scores) - (sympy.diag(*weights) - weights * weights.T)
        if not error.applyfunc(sympy.together).expand().is_zero_matrix:
            return decide(False, f"the Jacobian is not diag(p) − ppᵀ at L = {L}")
        p = z3.RealVector("p", L)
        row = [p[0] - p[0] * p[0], *(-p[0] * other for other in p[1:])]
        findings.append(
            prove_formula(
                z3.Sum([z3.Abs(entry) for entry in row]) <= z3.RealVal(constant),
                given=[z3.Sum(p) == 1, *(weight >= 0 for weight in p)],
                detail=f"the Jacobian's absolute row sums are at most {constant}, for L = 2, 3, 4",
            )
        )
    return worst(findings)


@ATTENTION.check("symbolic", mutations={"B⁴/(4m)": {"divisor": 4}}, scope="steps")
def three_changes_combine(divisor: int = 2) -> Finding:
    """The last step of the proof, and the comparison with the printed constant, for all sizes."""
    root_L, c, dQ, dK, dV = z3.Reals("root_L c dQ dK dV")  # c is B²/√m
    change = root_L * dV + c * (dQ + dK) / 2
    squared_constant = root_L**2 + c**2 / divisor
    return prove_formula(
        z3.And(
            change**2 <= squared_constant * (dQ**2 + dK**2 + dV**2),
            squared_constant <= (root_L + 2 * c) ** 2,
        ),
        given=[root_L >= 1, c >= 0],
        detail=f"the terms combine to √(L + B⁴/({divisor}m)), which is at most √L + 2B²/√m",
    )


@ATTENTION.check(
    "symbolic", mutations={"inputs of norm 2·B": {"norm": 2}}, scope="instance", on_weights=True
)
def two_tokens_obey_the_constant(norm: int = 1) -> Finding:
    """For L = 2, m = 1 and B = 1, even the Frobenius norm of the Jacobian is below the constant."""
    q, k, v = (sympy.symbols(f"{name}:2", real=True) for name in "qkv")
    output = attend(*(exact_tensor([row], Expressions()) for row in (q, k, v)))
    J = sympy.Matrix(entries(output).ravel()).jacobian([*q, *k, *v])

    def squared_norm(queries: Any, key_gap: Any, value_gap: Any, spreads: Any) -> Any:
        """From the squares of these, and each query's product w ≤ 1/4 of its two weights."""
        pairs = zip(queries, spreads, strict=True)
        return sum(1 - 2 * w + w * w * value_gap * (key_gap + 2 * query) for query, w in pairs)

    powers = {sympy.exp(key * query): sympy.Dummy() for query in q for key in k}
    a, b, c, e = powers.values()
    powers |= {power**2: name**2 for power, name in powers.items()}
    spreads = [a * b / (a + b) ** 2, c * e / (c + e) ** 2]
    expected = squared_norm([x**2 for x in q], (k[0] - k[1]) ** 2, (v[0] - v[1]) ** 2, spreads)
    field = sympy.QQ.frac_field(*q, *k, *v, a, b, c, e)
    if sum(field(entry.xreplace(powers)) ** 2 for entry in J) != field(expected):
        return decide(False, "the Jacobian's Frobenius norm is not the expected one")

    queries, gaps, w = (z3.RealVector(name, 2) for name in ("query", "gap", "w"))
    return prove_formula(
        squared_norm(queries, gaps[0], gaps[1], w) <= z3.Q(5, 2),  # L + B⁴/(2m)
        given=[
            z3.Sum(queries) <= norm**2,
            *(gap <= 2 * norm**2 for gap in gaps),
            *(4 * spread <= 1 for spread in w),
            *(unknown >= 0 for unknown in (*queries, *gaps, *w)),
        ],
        detail=f"for L = 2 and m = 1, the slope is at most √(5/2) at all inputs of norm ≤ {norm}",
    )


@ATTENTION.check(
    "sampled",
    mutations={
        "inputs of norm 1.1·B": {"overshoot": 1.1},
        "a constant 1% smaller": {"share": 0.99},
    },
    scope="instance",
    on_weights=True,
    sizes=Sizes("L * m <= 512 and L <= 128"),
)
def no_jacobian_exceeds_the_constant(
    overshoot: float = 1.0, share: float = 1.0, *, L: int = 4, m: int = 2
) -> Finding:
    """Autograd's Jacobians stay below the constant, at searched points and at tied keys."""
    bounds = [1.0, 2.0, 4.0]  # for much larger B, rounding decides where ascent ends
    searched = steepest_points(L=L, m=m, bounds=[overshoot * B for B in bounds])
    tied = [(B, tied_keys(L=L, m=m, B=overshoot * B)) for B in (*bounds, 12.0) if min(L, m) > 1]
    largest = max(
        attention_slope(*point) / (share * attention_lipschitz(L=L, m=m, B=B))
        for B, point in (*zip(bounds, searched, strict=True), *tied)
    )
    return decide(largest <= 1 + ROUNDING, f"the largest slope is {largest:.4f} of the constant")


@LAYERNORM.check(
    "symbolic",
    mutations={
        "ε halved inside the root": {"kept": Fraction(1, 2)},
        "a constant 1% smaller": {"share": Fraction(99, 100)},
    },
    scope="instance",
    on_weights=True,
    sizes=Sizes("d <= 14"),
)
def layernorm_gram_matrix(
    kept: Fraction = Fraction(1), share: Fraction = Fraction(1), *, d: int = 4
) -> Finding:
    """With unit gains, for all tokens and all ε: the bounds on slope and size, and the equality."""
    if not has_expected_gram_matrix(d, kept):
        return decide(False, "I/s² − JᵀJ is not the expected sum of squares")
    # So the slope is at most 1/s, and for d ≥ 2 it is 1/s at flat tokens, where var = 0.
    variance, eps = z3.Reals("variance eps")
    s2, share_squared = variance + z3.RealVal(kept) * eps, z3.RealVal(share**2)
    constant = "1/√ε_LN" if share == 1 else f"{float(share):g}/√ε_LN"
    return prove_formula(
        z3.And(1 / s2 <= share_squared / eps, d * variance / s2 <= d),
        given=[variance >= 0, eps > 0],
        detail=f"at every token the slope is at most {constant}, and the length at most √d",
    )


@LAYERNORM.check(
    "sampled",
    mutations={"a gain above B_γ": {"excess_gain": 1.01}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("d <= 1000"),
)
def layernorm_attains_its_constant(excess_gain: float = 1.0, *, d: int = 16) -> Finding:
    """Autograd's Jacobians stay below the constant at random tokens, and meet it at flat ones."""
    generator = torch.Generator().manual_seed(0)
    ratios = []
    for size in (2, 3, d):
        for eps in (1e-5, 1.0):
            gamma = 3 * excess_gain * (-1.0) ** torch.arange(size, dtype=torch.float64)
            for spread in (0, 0.01, 1, 100):
                x = 1 + spread * torch.randn(size, generator=generator, dtype=torch.float64)
                constant = layernorm_lipschitz(eps_ln=eps, B_gamma=3)
                ratios.append(layernorm_slope(x, gamma, eps) / constant)
    largest = max(ratios)
    return decide(abs(largest - 1) <= ROUNDING, f"the largest slope is {largest:.4f} of B_γ/√ε_LN")
