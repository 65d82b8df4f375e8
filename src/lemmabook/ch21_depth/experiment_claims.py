"""Chapter 21: paper R's Figure 1, and what it is evidence for."""

from dataclasses import replace
from itertools import pairwise

import torch

from lemmabook.ch21_depth.copy_task import Condition, Copier, dominant_term, run
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.sizes import Sizes

FIGURE_1 = Claim(
    id="R-figure-1",
    title="The rising curve of Figure 1",
    source="Paper R, Section 4",
    chapter="book/21-depth.ipynb",
    verdict="refuted",
    summary=(
        "The curve reproduces, but it does not validate the bound: it rises for untrained weights "
        "too, and barely tells a model that generalizes from one that memorizes."
    ),
    uses=("R-deep",),
    erratum=Erratum(
        printed="The formula rises with the depth of trained models, which validates the theory.",
        instance=(
            "The formula has the depth as a factor, and rises without any training. It exceeds 10⁸ "
            "where the gap is at most 1, and changes by less than a factor 2 when random labels "
            "take the measured gap from about 0 to above 0.5."
        ),
        repair="Compare a bound with the measured gap, and include controls.",
    ),
)


@FIGURE_1.check(
    "sampled",
    mutations={"no training": {"condition": "untrained"}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("D <= 8", "D >= 2"),
)
def the_curve_reproduces(condition: Condition = "trained", *, D: int = 6) -> Finding:
    """Trained until the loss is flat, deeper copiers have a larger formula and still no gap."""
    depths = sorted({1, D // 2, D})
    runs = [run(condition, depth, 0) for depth in depths]
    rises = all(low.printed < high.printed for low, high in pairwise(runs))
    learnt = all(model.true_error < 0.05 for model in runs)
    return decide(
        rises and learnt,
        f"at depths {', '.join(map(str, depths))} the formula "
        f"{'rises' if rises else 'does not rise'}, and the true error is "
        f"{'below' if learnt else 'not always below'} 0.05",
    )


@FIGURE_1.witness(
    "sampled",
    mutations={"weights that shrink with depth": {"shrink": 0.5}},
    scope="instance",
    sizes=Sizes("D <= 8", "D >= 2"),
)
def untrained_curves_rise(shrink: float = 0.0, seeds: int = 10, *, D: int = 6) -> Finding:
    """The curve rises at every step for weights that have never seen data."""

    def formula(D: int, seed: int) -> float:
        norms = Copier(D, torch.Generator().manual_seed(100 * seed + D)).smallest_class()
        return dominant_term(replace(norms, B_W=norms.B_W / D**shrink), D)

    curves = [[formula(depth, seed) for depth in range(1, D + 1)] for seed in range(seeds)]
    rising = sum(all(low < high for low, high in pairwise(curve)) for curve in curves)
    return decide(rising == seeds, f"{rising} of {seeds} untrained curves rise at every step")


@FIGURE_1.witness(
    "sampled",
    mutations={"no memorizing": {"control": "untrained"}},
    scope="instance",
    on_weights=True,
)
def formula_misses_memorizing(control: Condition = "random labels") -> Finding:
    """Random labels open a wide gap, and the formula hardly notices."""
    honest, other = run("trained", 3, 0), run(control, 3, 0)
    opened = other.gap - honest.gap > 0.5
    similar = 1 / 2 < other.printed / honest.printed < 2
    return decide(
        opened and similar and honest.printed > 1e8,
        f"with {control} the gap grows by {'more' if opened else 'less'} than 0.5, and the formula "
        f"changes by {'less' if similar else 'more'} than a factor 2",
    )
