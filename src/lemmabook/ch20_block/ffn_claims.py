"""Chapter 20: the complexity of a feed-forward layer."""

import math

import numpy as np
import torch
import z3

from lemmabook.ch17_rademacher.rademacher import finite_complexity
from lemmabook.ch18_lipschitz.exact_tensors import entries, exact_tensor
from lemmabook.ch19_heads.exact_block import exact_block
from lemmabook.ch19_heads.pre_ln_block import PreLNBlock
from lemmabook.ch20_block.block_bounds import ffn_bound
from lemmabook.ch20_block.block_complexity import estimate_ffn, unit_tokens
from lemmabook.ch20_block.printed_stack import printed_ffn_bound
from lemmabook.checking.findings import Finding, decide, worst
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.signs import all_signs, sign_patterns
from lemmabook.checking.sizes import Sizes
from lemmaformer.network.terms import Terms

FEED_FORWARD = Claim(
    id="R-ffn",
    title="The complexity of a feed-forward layer",
    source="Paper R, Section 3.5",
    chapter="book/20-block.ipynb",
    verdict="repaired",
    summary=(
        "A two-layer ReLU network with bounded weights and bounded biases has complexity of order "
        "B₁B₂/√n at any width. ℜ₂ costs a further factor √d."
    ),
    uses=(),
    erratum=Erratum(
        printed="ℜ ≤ 2B₁B₂·√(Σ‖Y_i‖²)/n, with no bound on the biases.",
        instance=(
            "The bias b₂ alone makes both ℜ₁ and ℜ₂ infinite. Without biases the bound holds for "
            "ℜ₁, but one unit token with B₁ = B₂ = 1 has ℜ₂ = √d, above 2 from d = 5."
        ),
        repair="Bound the biases and add their terms. For ℜ₂, multiply by √d.",
    ),
)


@FEED_FORWARD.check(
    "symbolic", mutations={"W₁ of norm 3": {"norm": 3}}, scope="instance", on_weights=True
)
def all_small_layers_obey_ffn_bound(norm: int = 1) -> Finding:
    """With unknown weights of norm at most 1 and no biases, no fit to signs beats the bound."""
    findings = []
    for tokens, W in (([[1], [-1]], 2), ([[1, 0], [0, 1]], 1)):
        terms, Y = Terms(), np.array(tokens)[..., None]
        n, d, _ = Y.shape
        W1, W2 = terms.unknowns("W1", W, d), terms.unknowns("W2", d, W)
        block = exact_block(PreLNBlock(d, W=W), terms, W1=W1, W2=W2)
        outputs = entries(block.feed_forward(exact_tensor(Y, terms))).reshape(n, d)
        first = [terms.array(signs) @ outputs for signs in sign_patterns(n)]
        second = [terms.array(signs) @ outputs.ravel() for signs in sign_patterns(n * d)]
        goals = [2 * n >= T @ T for T in first] + [2 * d * n >= T * T for T in second]  # ‖S‖² = n
        findings.append(
            prove_formula(
                z3.And(goals),
                given=[(W1 * W1).sum() <= norm**2, (W2 * W2).sum() <= 1],
                terms=terms,
                detail="on two unit tokens, all weights obey both bounds, for width·d = 2",
            )
        )
    return worst(findings)


@FEED_FORWARD.check(
    "sampled",
    mutations={"ℜ₁'s bound used for ℜ₂": {"dimension_factor": False}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("n * (d + 2) * L <= 40_000"),
)
def ascent_stays_below_ffn_bound(
    dimension_factor: bool = True, *, n: int = 6, d: int = 16, L: int = 2
) -> Finding:
    """Weights fitted to random signs do not beat the bound, with or without biases."""
    Y, ratios = unit_tokens(n, d, L), []
    for kind in (1, 2):
        for B_b in (None, 1.0):
            found = estimate_ffn(Y, kind=kind, biases=B_b is not None)
            bound = ffn_bound(
                kind=kind if dimension_factor else 1, n=n, L=L, d=d, B_1=1, B_2=1, B_Y=1, B_b=B_b
            )
            ratios.append(found.mean / bound)
    return decide(max(ratios) <= 1, f"gradient ascent reaches {max(ratios):.1f} of the bound")


@FEED_FORWARD.witness(
    "sampled", mutations={"a small bias": {"size": 1.0}}, scope="instance", on_weights=True
)
@torch.no_grad()
def a_bias_beats_printed_ffn(size: float = 100.0) -> Finding:
    """Two layers that differ only in b_2 already exceed the printed bound, under ℜ₁ and ℜ₂."""
    Y = unit_tokens(4, 2, 1)
    outputs = np.array([PreLNBlock(2).assign(b2=[b, 0]).feed_forward(Y) for b in (size, -size)])
    R_1, R_2 = (finite_complexity(outputs, kind=kind) for kind in (1, 2))
    printed = printed_ffn_bound(n=4, L=1, B_1=1, B_2=1, B_Y=1)
    return decide(
        min(R_1, R_2) > printed,
        f"b₂ = ±{size:g}·e₁ gives ℜ₁ = {R_1:g} and ℜ₂ = {R_2:g}; the printed bound is {printed:g}",
    )


@FEED_FORWARD.witness(
    "sampled", mutations={"dimension 4": {"d": 4}}, scope="instance", on_weights=True
)
@torch.no_grad()
def one_token_beats_printed_ffn(d: int = 5) -> Finding:
    """Without biases, one neuron can copy any signs to its output, so ℜ₂ reaches √d."""
    token = torch.eye(d, dtype=torch.float64)[:, :1]
    outputs = [
        PreLNBlock(d).assign(W1=token.T, W2=signs / math.sqrt(d)).feed_forward(token[None])
        for signs in all_signs(d, 1)
    ]
    R_2 = finite_complexity(np.array(outputs), kind=2)
    printed = printed_ffn_bound(n=1, L=1, B_1=1, B_2=1, B_Y=1)
    return decide(printed < R_2, f"at d = {d}, ℜ₂ ≥ {R_2:.3f}; the printed bound is {printed:g}")
