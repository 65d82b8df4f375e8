"""Chapter 20: the complexity of a Pre-LN block."""

import math
from functools import cache

import numpy as np
import torch

from lemmabook.ch17_rademacher.rademacher import Kind, finite_complexity
from lemmabook.ch19_heads.exact_block import enclosed, exceeds
from lemmabook.ch19_heads.head_complexity import mhsa_bound
from lemmabook.ch19_heads.pre_ln_block import PreLNBlock
from lemmabook.ch20_block.block_bounds import block_bound
from lemmabook.ch20_block.block_complexity import estimate_block, unit_tokens
from lemmabook.ch20_block.choosing import enclosed_margin, printed_for_chooser
from lemmabook.ch20_block.memorizing import inputs_at, memorizing_block, memorizing_class, positions
from lemmabook.ch20_block.printed_stack import BlockClass
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.signs import all_signs
from lemmabook.checking.sizes import Sizes

BLOCK = Claim(
    id="R-block",
    title="The complexity of a block",
    source="Paper R, Section 3.5",
    chapter="book/20-block.ipynb",
    verdict="refuted",
    summary=(
        "A block's complexity is not a weighted sum of its sublayers' complexities, under ℜ₁ or "
        "ℜ₂. A valid bound multiplies the attention term by the feed-forward layer's norms."
    ),
    uses=("R-ffn", "R-layernorm", "R-mhsa"),
    note=(
        "The paper asks only that the feed-forward layer's input be “appropriately bounded”, and "
        "its proof charges that term on the raw Y, before LayerNorm. The exact witness charges "
        "each term for the longest token, raw or normalized, that any block of its class can "
        "produce, and adds the residual. So the verdict does not turn on the reading."
    ),
    erratum=Erratum(
        printed="ℜ(block) ≤ (1 + L_LN)·ℜ(MHSA) + L_LN·ℜ(FFN), with L_LN = 2/√ε_LN.",
        instance=(
            "The input X = 0 with d = 2, a LayerNorm shift e₁ and a zero feed-forward layer gives "
            "ℜ₁ ≥ 1 and ℜ₂ ≥ √2 against a bound of 0. With no shift, d = 8196 and the term charged "
            "on the raw Y, one head of norm 1 that memorizes 4096 signs, followed by ‖W₂‖ = B, "
            "gives at least 0.166·B·√d against 0.151·B·√d plus a constant."
        ),
        repair=(
            "Evaluate attention on the normalized sample, count the residual under ℜ₁, and add a "
            "term in B₁B₂·ℜ₂(MHSA)/√ε_LN. The order 1/√n survives; the additive form does not."
        ),
    ),
)


@BLOCK.check(
    "sampled",
    mutations={"LayerNorm taken as 1-Lipschitz": {"kappa": 1.0}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("d <= 256"),
)
@torch.no_grad()
def a_neuron_is_jointly_lipschitz(kappa: float = 10.0, *, d: int = 3) -> Finding:
    """|Δσ(w·LN(y))| ≤ r|Δw| + κ|Δy| on random nearby pairs, at many scales, for ε_LN = 0.01."""
    pairs = 20_000
    w, dw, y, dy = unit_tokens(4, d, pairs)
    y, dy = y * torch.logspace(-3, 1, pairs), dy / 1000
    dw = (w + dw / 1000) / 1.001 - w  # stays inside the unit ball
    norm = PreLNBlock(d, eps=0.01).norm2
    change = ((w + dw) * norm(y + dy)).sum(dim=0).relu() - (w * norm(y)).sum(dim=0).relu()
    ratio = float((change.abs() / (math.sqrt(d) * dw.norm(dim=0) + kappa * dy.norm(dim=0))).max())
    return decide(ratio <= 1, f"{pairs:,} pairs reach {ratio:.2f} of the bound on one neuron")


@cache
def _fitted_block(kind: Kind, n: int, d: int, L: int, B_W: float, B_2: float) -> float:
    radii = dict.fromkeys(["WQ", "WK", "WV", "WO"], B_W) | {"W1": 1.0, "W2": B_2}
    return estimate_block(PreLNBlock(d, W=2, eps=1.0), unit_tokens(n, d, L), radii, kind=kind).mean


@BLOCK.check(
    "sampled",
    mutations={"no feed-forward term": {"B_1": 0.0}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("(d + L) * L <= 8000"),
)
def ascent_stays_below_block_bound(B_1: float = 1.0, *, d: int = 2, L: int = 2) -> Finding:
    """Real blocks, with all six matrices fitted to random signs, do not beat the book's bound."""
    n, B_W, B_2 = 6, 0.5, 10.0
    A_1, A_2 = (
        mhsa_bound(kind=kind, n=n, d=d, L=L, m=1, H=1, B_W=B_W, B_X=math.sqrt(d)) for kind in (1, 2)
    )
    first_half: dict[Kind, float] = {1: math.sqrt(L / n) + A_1, 2: A_2}
    ratio = max(
        _fitted_block(kind, n, d, L, B_W, B_2)
        / block_bound(
            kind=kind, n=n, L=L, d=d, B_1=B_1, B_2=B_2, eps_ln=1, attention=A_2, first_half=half
        )
        for kind, half in first_half.items()
    )
    return decide(ratio <= 1, f"gradient ascent reaches {ratio:.2f} of the bound on the block")


@BLOCK.witness("sampled", mutations={"no shift": {"shift": 0.0}}, scope="instance", on_weights=True)
@torch.no_grad()
def a_shift_beats_printed_block(shift: float = 1.0) -> Finding:
    """On the zero input the printed bound is 0, yet attention can amplify LayerNorm's shift."""
    block = PreLNBlock(2).assign(beta1=[shift, 0], WV=[[[1, 0]]])
    X = torch.zeros(1, 2, 1, dtype=torch.float64)
    outputs = np.array([block.assign(WO=signs / math.sqrt(2))(X) for signs in all_signs(1, 2, 1)])
    R_1, R_2 = (finite_complexity(outputs, kind=kind) for kind in (1, 2))
    norms = BlockClass(H=1, m=1, B_W=1, B_1=0, B_2=0, eps_ln=block.eps)
    printed = norms.printed_bound(n=1, L=1, B_X=float(X.norm()), B_Y=math.sqrt(2))
    return decide(
        min(R_1, R_2) > printed,
        f"ℜ₁ ≥ {R_1:.3f} and ℜ₂ ≥ {R_2:.3f}; the printed bound is {printed:g}",
    )


@cache
@torch.no_grad()
def memorized_fit(n: int, B: float) -> float:
    """The smallest signed output of a real memorizing block, on one draw of n signs."""
    signs = torch.from_numpy(np.random.default_rng(0).choice([-1.0, 1.0], n))
    return float((memorizing_block(signs, B)(inputs_at(positions(n)))[:, 0, 0] * signs).min())


def printed_for_memorizer(n: int, B: float) -> float:
    """The printed block formula at the largest norms of the normalized tokens, 2 and √2."""
    return memorizing_class(n, B).printed_bound(n=n, L=2, B_X=2, B_Y=math.sqrt(2))


@BLOCK.witness("sampled", mutations={"too few samples": {"n": 64}}, scope="steps", on_weights=True)
def memorizing_beats_printed_block(n: int = 512, B: float = 1e40) -> Finding:
    """On one draw of signs, with both printed terms charged for normalized tokens only."""
    fit, printed = memorized_fit(n, B), printed_for_memorizer(n, B)
    return decide(
        fit > printed,
        f"at n = {n} and B = {B:g} the block fits every sign with margin {fit / B:.3f}·B; "
        f"on normalized tokens the printed bound is {printed / B:.3f}·B",
    )


@BLOCK.witness(
    "exact",
    mutations={"too few samples": {"n": 1024}, "too little amplification": {"B": 1000.0}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("n <= 200_000", "n >= 3400"),
    covers={"prop-raw-block": "steps"},
)
def choosing_beats_printed_block(n: int = 4096, B: float = 1e8) -> Finding:
    """In balls, for all signs, with the feed-forward term charged for the longest raw Y."""
    margin, printed = enclosed_margin(n, B), printed_for_chooser(n, B)
    unit = B * math.sqrt(2 * n + 4)
    rounded_down = math.floor(1000 * float(margin) / unit) / 1000
    return decide(
        exceeds(margin, enclosed(printed)),
        f"at B = {B:g}, ℜ₁ and ℜ₂ are at least {rounded_down}·B·√d; "
        f"on the raw Y the printed bound is {printed / unit:.3f}·B·√d",
    )
