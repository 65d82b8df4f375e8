"""Chapter 21: what depth does to complexity."""

import math

import torch
import z3
from flint import arb

from lemmabook.ch17_rademacher.rademacher import estimate_complexity
from lemmabook.ch19_heads.exact_block import enclosed, exceeds, run_exactly
from lemmabook.ch19_heads.pre_ln_block import PreLNBlock
from lemmabook.ch20_block.block_bounds import ffn_bound, largest_step, telescoping_bound
from lemmabook.ch20_block.block_complexity import unit_tokens
from lemmabook.ch20_block.choosing import enclosed_margin, longest_raw_token, printed_for_chooser
from lemmabook.ch20_block.memorizing import AXIS
from lemmabook.ch20_block.printed_stack import printed_deep_bound
from lemmabook.ch21_depth.doubling_balls import enclosed_complexity, enclosed_printed_sum
from lemmabook.ch21_depth.doubling_stack import (
    HEAD,
    TABLE_NORM,
    doubling_block,
    exact_complexity,
    printed_terms,
    run_stack,
)
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes
from lemmaformer.network.terms import Terms

DEEP = Claim(
    id="R-deep",
    title="The complexity of a deep stack",
    source="Paper R, Section 3.6",
    chapter="book/21-depth.ipynb",
    verdict="refuted",
    summary=(
        "Every Pre-LN stack is norm-stable, but that does not make complexities add: under ℜ₁ and "
        "ℜ₂ alike, each further block can nearly double the complexity."
    ),
    uses=("R-block",),
    note=(
        "The theorem has two displays, and both are false. The first, with a product of Lipschitz "
        "constants, fails already at D = 1, whether its terms are true complexities or the paper's "
        "formulas for them. Every witness charges the feed-forward term for the longest token, "
        "raw or normalized, that its class can produce."
    ),
    erratum=Erratum(
        printed=(
            "ℜ(model) ≤ ℜ(embedding) + Σ c_k·ℜ(block k) + ℜ(head), where c_k is the product of the "
            "Lipschitz constants after block k. For norm-stable blocks, ℜ(model) ≈ ℜ(embedding) + "
            "D·ℜ(block) + ℜ(head)."
        ),
        instance=(
            "With d = 2, ε_LN = 1 and zero attention, a block can send (u, −u) to (g, −g), where "
            "g = u + u/√(u² + 1). On 2³⁰ distinct words, 16 such blocks after an embedding table "
            "of norm √2 have complexity above 1.6, and the printed sum is below 0.2. With "
            "ε_LN = 10⁻⁵, one such block on 1024 words has complexity above 1, and the display "
            "with the product is below 0.32."
        ),
        repair=(
            "For fixed blocks, multiply the embedding's term too by the product of the Lipschitz "
            "constants. For trained blocks, Chapter 22 puts the product inside a logarithm, at the "
            "price of a parameter count (book-bound). Chapter 28 keeps the product, and pays only "
            "the logarithm of that count (book-norm-bound)."
        ),
    ),
)


@DEEP.check(
    "symbolic",
    mutations={"half the gain": {"B_2": 1.0}, "more gain": {"B_2": 3.0}},
    scope="steps",
    on_weights=True,
    covers={"thm-doubling": "steps"},
)
def a_block_is_stable_and_expands(B_2: float = 2.0) -> Finding:
    """On every real token the block's own weights compute g, which is stable and expands."""
    terms, (mu, u, scale) = Terms(), z3.Reals("mu u scale")
    x = [[mu + u], [mu - u]]
    step = (run_exactly(doubling_block(B_2), x, terms) - x)[:, 0]
    goals = [
        z3.And(step[0] == scale * u, step[1] == -scale * u),
        z3.Abs(step[0]) < 1,
        z3.Implies(z3.And(u >= 0, u <= 1), 10 * (u + step[0]) >= 17 * u),
    ]
    inverse_root = [scale > 0, scale * scale * (u * u + 1) == 1]  # so that g(u) = u + scale·u
    detail = "on all real tokens the block computes g; |g(u) − u| < 1; g(u) ≥ 1.7u on [0, 1]"
    return prove_formula(z3.And(goals), given=inverse_root, terms=terms, detail=detail)


@DEEP.check(
    "sampled",
    mutations={"half the step": {"share": 0.5}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("(d + L) * L <= 50_000"),
)
@torch.no_grad()
def columns_move_a_bounded_step(share: float = 1.0, *, d: int = 2, L: int = 3) -> Finding:
    """Random blocks move no column further than their largest step, on small or huge inputs."""
    generator = torch.Generator().manual_seed(0)
    X = unit_tokens(200, d, L) * torch.logspace(-3, 3, 200)[:, None, None]
    blocks = [PreLNBlock(d, H=2, W=2).randomize(generator, scale=3) for _ in range(40)]
    ratio = max(float((f(X) - X).norm(dim=1).max()) / (share * largest_step(f)) for f in blocks)
    return decide(ratio <= 1, f"40 random blocks reach {ratio:.2f} of their largest step")


@DEEP.check(
    "sampled",
    mutations={"errors that only add": {"lipschitz": 1.0}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("D <= 500"),
)
@torch.no_grad()
def errors_telescope(lipschitz: float = 2.0, D: int = 8, error: float = 1e-6) -> Finding:
    """Nudging every block's bias moves the output by at most the telescoping bound."""
    nudged = doubling_block().assign(b2=error * AXIS / math.sqrt(2))
    X = unit_tokens(200, 2, 1) * torch.logspace(-6, 1, 200)[:, None, None]
    before, after = (torch.nn.Sequential(*[f] * D)(X) for f in (doubling_block(), nudged))
    bound = telescoping_bound([error] * D, [lipschitz] * D)
    ratio = float((after - before).norm(dim=1).max()) / bound
    return decide(
        ratio <= 1 + 1e-6, f"{D} nudged blocks reach {ratio:.3f} of the telescoping bound"
    )


@DEEP.check(
    "sampled", mutations={"one block too few": {"formula_depth": 2}}, scope="steps", on_weights=True
)
def ascent_finds_exact_complexity(formula_depth: int = 3) -> Finding:
    """Gradient ascent on the embedding table, through three real blocks, meets the closed form."""
    n = 16
    found = estimate_complexity(
        lambda table: run_stack(table, 3), [(n, 2)], [TABLE_NORM], kind=2, draws=4, restarts=1
    )
    exact = exact_complexity(n, formula_depth)
    return decide(
        0.99 * exact <= found.mean <= exact + 1e-9,
        f"on {n} words, ascent finds {found.mean:.2f} and the closed form is {exact:.2f}",
    )


@DEEP.witness(
    "exact",
    mutations={"a shallow stack": {"D": 8}, "half the gain": {"B_2": 1.0}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("D <= 500", "1000 * D**4 <= n <= 4**D"),
    covers={"thm-doubling": "steps"},
)
def doubling_beats_linear_depth(n: int = 2**30, D: int = 16, B_2: float = 2.0) -> Finding:
    """Through real blocks, in balls, the model beats the printed sum on its kindest reading."""
    earned, printed = enclosed_complexity(n, D, doubling_block(B_2)), enclosed_printed_sum(n, D)
    return decide(
        exceeds(earned, printed),
        f"the model earns {float(earned):.3f} against any signs; "
        f"the printed sum is {float(printed):.3f}",
    )


@DEEP.witness(
    "exact", mutations={"a gentle LayerNorm": {"eps": 1.0}}, scope="instance", on_weights=True
)
def one_steep_block_beats_product_form(n: int = 1024, eps: float = 1e-5) -> Finding:
    """At D = 1 the model beats the display, with a true bound on each part's complexity in it."""
    layer = ffn_bound(kind=2, n=n, L=1, d=2, B_1=1, B_2=2, B_Y=math.sqrt(2))
    terms = printed_terms(n, 1, generous=True)
    display = printed_deep_bound(
        embedding=terms["embedding"],
        blocks=[TABLE_NORM / math.sqrt(n) + layer],  # the residual and the layer, under ℜ₁ or ℜ₂
        head=terms["head"],
        block_lipschitz=[0.0],  # the first block's constant does not enter the display
        head_lipschitz=float(HEAD.norm()),
    )
    earned = enclosed_complexity(n, 1, doubling_block(eps=eps))
    return decide(
        exceeds(earned, enclosed(display)),
        f"on {n} words, one block with ε_LN = {eps:g} earns {float(earned):.3f}; "
        f"the display with the product gives {display:.2f}",
    )


@DEEP.witness(
    "exact", mutations={"too few samples": {"n": 1024}}, scope="instance", on_weights=True
)
def choosing_beats_product_form(n: int = 4096, B: float = 1e8) -> Finding:
    """So does Chapter 20's choosing block, with the printed block formula on the raw Y in it."""
    root_d = math.sqrt(2 * n + 4)
    longest_output = longest_raw_token(n) + B * root_d  # over the whole class
    display = printed_deep_bound(
        embedding=root_d * math.sqrt(2 / n),
        blocks=[printed_for_chooser(n, B)],
        head=longest_output * math.sqrt(2 / n),
        block_lipschitz=[0.0],
        head_lipschitz=1.0,
    )
    earned = arb(2).sqrt() * enclosed_margin(n, B)  # a unit head reads b/√2 from both tokens
    return decide(
        exceeds(earned, enclosed(display)),
        f"at D = 1 and B = {B:g} the model earns {float(earned) / (B * root_d):.3f}·B·√d; "
        f"the display with the product gives {display / (B * root_d):.3f}·B·√d",
    )
