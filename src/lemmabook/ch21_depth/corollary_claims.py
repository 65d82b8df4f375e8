"""Chapter 21: paper R's end-to-end corollary."""

import numpy as np
from flint import arb

from lemmabook.ch19_heads.exact_block import exceeds
from lemmabook.ch20_block.printed_stack import printed_end_to_end_bound
from lemmabook.ch21_depth.doubling_balls import enclosed_outputs, enclosed_printed_sum
from lemmabook.ch21_depth.doubling_stack import Memorizer, doubling_block, printed_terms
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes

END_TO_END = Claim(
    id="R-end-to-end",
    title="The end-to-end generalization bound",
    source="Paper R, Section 3.7",
    chapter="book/21-depth.ipynb",
    verdict="refuted",
    summary=(
        "The final corollary fails under ℜ₁ and ℜ₂: a norm-stable model has training loss 0 and "
        "risk near 1 on every sample, while the printed bound tends to 0."
    ),
    uses=("R-deep", "R-generalization"),
    note=(
        "Section 3.8 calls this bound “nearly linear” in the sequence length L. That describes "
        "the formula only with the size ‖S‖ of the sample held fixed. The paper bounds each token, "
        "so ‖S‖ grows like √L, and the formula like L^1.5. The remark understates the growth."
    ),
    erratum=Erratum(
        printed=(
            "Risk ≤ empirical risk + 2λ·(ℜ(embedding) + D·ℜ(block) + ℜ(head)) + √(8 ln(2/δ)/n)."
        ),
        instance=(
            "Draw 2³⁰ words from 2⁴⁰. Embed those seen at ±2⁻¹⁵·(1, −1) and the rest at 0. After "
            "16 of R-deep's blocks the training ramp loss is 0 and the risk is at least 0.999, "
            "against a printed bound of 0.367 at δ = 0.05, with the feed-forward term charged on "
            "the raw Y. The paper has no formula for the embedding or the head, so both get the "
            "standard bound for a linear class."
        ),
        repair=(
            "None in this form. Chapter 22 proves a bound that is linear in the depth, and also "
            "counts parameters (book-bound). Chapter 28 proves one from norms, which has only the "
            "logarithm of that count, and is exponential in the depth (book-norm-bound)."
        ),
    ),
)


@END_TO_END.witness(
    "sampled",
    mutations={"a shallow stack": {"D": 6}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("D <= 30", "11 <= D <= 30"),
)
def memorizer_beats_corollary(D: int = 11, n: int = 2**20, vocabulary: int = 2**30) -> Finding:
    """A real sample, run through real blocks, beats the corollary on the natural reading."""
    sample = np.random.default_rng(0).integers(vocabulary, size=n)
    model = Memorizer.fit(sample, D)
    training, risk = model.ramp_loss(np.sort(sample)), model.true_risk(vocabulary)
    terms = printed_terms(n, D, generous=False)
    printed = printed_end_to_end_bound(
        empirical_risk=training, D=D, loss_lipschitz=1, n=n, delta=0.05, **terms
    )
    return decide(
        risk > printed,
        f"at D = {D}: training loss {training:.3f}, risk {risk:.3f}, printed bound {printed:.3f}",
    )


@END_TO_END.witness(
    "exact",
    mutations={"a shallow stack": {"D": 12}, "half the gain": {"B_2": 1.0}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("D <= 500", "4000 * D**4 <= n <= 4**D / 2"),
    covers={"prop-stable-overfitting": "instance"},
)
def every_sample_beats_corollary(
    D: int = 16, n: int = 2**30, vocabulary: int | None = None, B_2: float = 2.0
) -> Finding:
    """On the kindest reading too, and for every sample, since at most n words are ever seen.

    It asks for the extreme case: no loss on any word of the sample, and full loss on all others.
    """

    def ramp_loss(margin: arb) -> arb:
        return (1 - margin).max(arb(0)).min(arb(1))

    vocabulary = 2**10 * n if vocabulary is None else vocabulary
    up, down, unseen = enclosed_outputs(doubling_block(B_2), n, D)
    training, delta = ramp_loss(up).max(ramp_loss(-down)), arb("0.05")
    unseen_loss = ramp_loss(unseen).min(ramp_loss(-unseen))
    risk = (1 - arb(n) / vocabulary) * unseen_loss
    printed = training + 2 * enclosed_printed_sum(n, D) + (8 * (2 / delta).log() / n).sqrt()
    return decide(
        exceeds(risk, printed) and training == 0 and unseen_loss == 1,
        f"training loss {float(training):.3f}, risk at least {float(risk):.3f}, "
        f"printed bound {float(printed):.3f}",
    )
