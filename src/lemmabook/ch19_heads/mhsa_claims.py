"""Chapter 19: the Rademacher complexity of many attention heads."""

import math

import numpy as np
import z3
from flint import arb

from lemmabook.ch17_rademacher.printed import (
    printed_mhsa_bound,
)
from lemmabook.ch17_rademacher.rademacher import KINDS
from lemmabook.ch18_lipschitz.exact_tensors import entries, exact_tensor
from lemmabook.ch19_heads import head_complexity as heads
from lemmabook.ch19_heads.exact_block import enclosed, exact_block, exceeds
from lemmabook.ch19_heads.one_token import heads_facing, score
from lemmabook.ch19_heads.pre_ln_block import PreLNBlock
from lemmabook.checking.findings import Finding, decide, worst
from lemmabook.checking.formulas import all_equal, prove_formula, search
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.signs import sign_patterns
from lemmabook.checking.sizes import Sizes
from lemmaformer.network.terms import Terms

MHSA = Claim(
    id="R-mhsa",
    title="The complexity of many heads",
    source="Paper R, Section 3.4",
    chapter="book/19-heads.ipynb",
    verdict="repaired",
    summary=(
        "With one random sign for each sample (ℜ₁) the printed bound for H heads is true, by a "
        "different proof, and √H can replace H. With one for each entry (ℜ₂) it is false for a "
        "large token dimension d, and true once its term √L is replaced by √(dL)."
    ),
    uses=("R-head", "R-attention-lipschitz"),
    erratum=Erratum(
        printed=(
            "H heads and an output matrix have complexity at most H·B_W times the bound for one "
            "head, whose symbols (see R-head) apply here. The proof rests on that bound, ends at "
            "twice the stated one, and treats the trained W_O as a fixed map."
        ),
        instance=(
            "With n = L = B_W = B_X = 1, d = 512, m = 64 and H = 8, ℜ₂ is 64 and the bound is 60. "
            "With d = 325 and m = H = 1, ℜ₂ is √325 and the bound is 18."
        ),
        repair=(
            "Maximize over W_O in closed form. With τ = B_W²·B_X²/√m, this gives "
            "ℜ₁ ≤ √H·B_W²·(1 + 2Lτ)·‖S‖/n and ℜ₂ ≤ √(πH)·B_W²·(√(dL) + Lτ/2)·‖S‖/n."
        ),
    ),
)

ROUNDING = 1e-9


@MHSA.check(
    "symbolic",
    mutations={"growth like H": {"power": 2}, "no growth": {"power": 0}},
    scope="instance",
    on_weights=True,
    covers={"prop-heads-one-token": "instance"},
)
def all_heads_on_one_token(power: int = 1) -> Finding:
    """With unknown weights of norm at most 1, the outputs reach length √H and never exceed it."""
    findings = []
    for d, H in ((1, 1), (1, 2), (2, 1)):
        terms, length = Terms(), z3.Real("length")
        WQ, WK, WV = (terms.unknowns(name, H, 1, d) for name in "QKV")
        WO = terms.unknowns("O", H, d, 1)
        block = exact_block(PreLNBlock(d, H=H), terms, WQ=WQ, WK=WK, WV=WV, WO=WO)
        y = entries(block.attention(exact_tensor(np.eye(d, 1), terms))).ravel()
        given = [(W * W).sum() <= 1 for W in (WO, *WQ, *WK, *WV)]
        detail = "over all weights, ℜ₁ = √H and ℜ₂ = √(Hd) on one token, for Hd ≤ 2"
        findings.append(prove_formula(y @ y <= H**power, given=given, terms=terms, detail=detail))
        for signs in sign_patterns(d):
            facing = all_equal(y, terms.array(signs) * length)
            answer = search([*given, facing, length > 0, y @ y == H**power], terms)
            reached = None if answer == z3.unknown else answer == z3.sat
            findings.append(decide(reached, f"some weights reach the length at d = {d}, H = {H}"))
        for kind, squared in zip(KINDS, (H**power, d * H**power), strict=True):
            bound = heads.mhsa_bound(kind=kind, n=1, d=d, L=1, m=1, H=H, B_W=1, B_X=1)
            below = exceeds(enclosed(bound), arb(squared).sqrt())
            findings.append(decide(below, "the complexities lie below the theorem's bounds"))
    return worst(findings)


@MHSA.check(
    "sampled",
    mutations={"growth like H": {"power": 1.0}, "no growth": {"power": 0.0}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("H <= 32"),
)
def heads_cost_root_h(power: float = 0.5, *, H: int = 4) -> Finding:
    """With W_O trained too, H heads fit √H times as well as one, and stay below the bounds."""
    X, B_W = heads.choice_sample(4), 0.5
    n, d, L = X.shape
    growth, ratios = [], []
    for kind in KINDS:
        one, many = (
            heads.estimate_mhsa(X, kind=kind, m=2, H=count, B_W=B_W, draws=8).mean
            for count in (1, H)
        )
        growth.append(many / one)
        ratios.append(many / heads.mhsa_bound(kind=kind, n=n, d=d, L=L, m=2, H=H, B_W=B_W, B_X=1))
    return decide(
        max(ratios) <= 1 and all(math.isclose(g, H**power, rel_tol=0.02) for g in growth),
        f"{H} heads multiply ℜ₁ by {growth[0]:.1f} and ℜ₂ by {growth[1]:.1f}; "
        f"the largest estimate is {max(ratios):.2f} of its bound",
    )


@MHSA.witness(
    "sampled", mutations={"tokens of dimension 449": {"d": 449}}, scope="instance", on_weights=True
)
def one_token_beats_printed_mhsa(d: int = 512, m: int = 64, H: int = 8) -> Finding:
    """On one token, real heads of norm 1 score √(Hd) against each of 16 random sign patterns."""
    fit = math.inf
    for signs in np.random.default_rng(0).choice([-1, 1], (16, d)):
        block = heads_facing(signs, m=m, H=H)
        if any(W.norm() > 1 + ROUNDING for W in (block.WO, *block.WV)):
            return decide(False, "W_O or some W_V is outside the class")
        fit = min(fit, score(block, signs))
    printed = printed_mhsa_bound(n=1, L=1, m=m, H=H, B_W=1, B_X=1)
    return decide(fit > printed, f"{H} heads score {fit:.4g} at d = {d}; printed {printed:.4g}")
