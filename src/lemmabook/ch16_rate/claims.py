"""Chapter 16: how fast the excess risk falls, for the whole class and for the fitted table."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import sympy

from lemmabook.ch13_lower_bound import hats
from lemmabook.ch14_three_errors import every_sample
from lemmabook.ch14_three_errors.rates import (
    BALANCED,
    PAPER,
    PROBLEMS,
    expected_risk,
    predicted_slope,
    rate_exponent,
    risk_by_samples,
)
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim, Erratum
from lemmaformer.approximation.regression import box_index, box_means

RATE = Claim(
    id="H-6.2",
    title="The excess-risk rate",
    source="Paper H, Theorem 6.2",
    chapter="book/16-rate.ipynb",
    verdict="repaired",
    summary="For a bounded y and a bounded density, least squares over clipped Transformers of "
    "bounded width and the right depth has excess risk at most of order n^(−α/(2d₀ + α))·log n. "
    "Fitting only the value table of a deeper network gives n^(−2α/(d₀ + 2α)).",
    uses=("H-D.1", "H-6.1", "H-4.1"),
    erratum=Erratum(
        printed="Every minimizer of the training error over Transformers of the given depth has "
        "this rate, with no bound on outputs, responses or width.",
        instance="For y = 0, a hat of height n between two samples has no training error, and an "
        "excess risk that grows with n.",
        repair="Assume |y| ≤ K and a bounded density, clip the outputs to K and bound the width. "
        "The exponent is unchanged.",
    ),
)


@RATE.check("symbolic", mutations={"a pseudo-dimension of D²": {"power": 2}}, scope="steps")
def printed_depth_balances_the_terms(power: int = 4) -> Finding:
    """The exponents of n in D^power/n and D^(−2α/d0), at the paper's depth."""
    alpha, d0 = sympy.symbols("alpha d0", positive=True)
    depth, printed = d0 / (4 * d0 + 2 * alpha), -alpha / (2 * d0 + alpha)
    exponents = [power * depth - 1, -2 * alpha / d0 * depth, rate_exponent(alpha, d0, power)]
    equal = all(sympy.cancel(exponent - printed) == 0 for exponent in exponents)
    return decide(equal, "both terms have the exponent −α/(2d₀ + α), for all α and d₀")


@RATE.check(
    "exact",
    mutations={
        "a corrupted weight": {"nudge": Fraction(1, 100)},
        "the boxes' cost left out": {"boxes": 0},
    },
    scope="steps",
    on_weights=True,
    sizes=every_sample.EVERY_SAMPLE,
    covers={"thm-table-rate": "steps"},
)
def fitted_networks_have_the_predicted_risk(
    nudge: Fraction = Fraction(0), boxes: int = 1, *, d: int = 1, L: int = 2, M: int = 2, n: int = 3
) -> Finding:
    """A table network for every sample, against the formula in the proof of the table's rate."""
    problem = every_sample.ramp_problem(d, L, M)
    if not (constant := every_sample.constant_on_cells(problem.grid)):
        return constant
    risk = every_sample.exact_errors(problem, n, nudge=nudge).excess
    formula = boxes * problem.variance + every_sample.sample_cost(problem, n)
    detail = f"the networks' mean excess risk is {risk}; the formula gives {formula}"
    return decide(risk == formula, detail)


@RATE.check("sampled", mutations={"the noise left out": {"noise_share": 0}}, scope="steps")
def formula_equals_the_average_over_all_samples(noise_share: float = 1) -> Finding:
    """Three boxes with two inputs each, a noise of ±1/4, and every sample of size three."""
    inputs = (np.arange(6)[:, None] + 0.5) / 6
    truth, noise, n = inputs**2 - 0.25, 0.25, 3
    x, y = np.tile(inputs, (2, 1)), np.vstack([truth + noise, truth - noise])
    tables = [box_means(x[[*rows]], y[[*rows]], 3) for rows in product(range(len(x)), repeat=n)]
    average = np.mean((np.array(tables)[:, box_index(inputs, 3)] - truth) ** 2)
    boxes = truth.reshape(3, 2)
    formula = sum(expected_risk(boxes.mean(axis=1), boxes.var(axis=1), noise_share * noise**2, n))
    detail = f"the {len(tables):,} samples average {average:.6f}; the formula gives {formula:.6f}"
    return decide(abs(average - formula) < 1e-12, detail)


@RATE.check(
    "sampled",
    mutations={"the noise overstated threefold": {"times": 3}},
    scope="steps",
    on_weights=True,
)
def measured_slopes_follow_the_formula(times: float = 1) -> Finding:
    """The four measured slopes, against the exact formula at the same sample sizes and grids."""
    worst = max(
        abs(
            risk_by_samples(problem, schedule).slope
            - predicted_slope(replace(problem, noise=times * problem.noise), schedule)
        )
        for problem, schedule in product(PROBLEMS, (BALANCED, PAPER))
    )
    return decide(worst <= 0.02, f"the worst of four slopes is {worst:.3f} from the formula's")


@RATE.check(
    "sampled",
    mutations={"the schedules' exponents exchanged": {"exchanged": True}},
    scope="steps",
    on_weights=True,
)
def measured_slopes_match(exchanged: bool = False) -> Finding:
    """The same slopes against their limits. The match depends on the noise and the factors."""
    predictors = (PAPER, BALANCED) if exchanged else (BALANCED, PAPER)
    worst = max(
        abs(risk_by_samples(problem, schedule).slope - predictor.exponent(problem))
        for problem in PROBLEMS
        for schedule, predictor in zip((BALANCED, PAPER), predictors, strict=True)
    )
    return decide(worst <= 0.05, f"the worst of four slopes is {worst:.3f} from its exponent")


@RATE.witness("exact", mutations={"hats within K": {"tall": False}}, scope="steps", on_weights=True)
def an_exact_minimizer_gets_worse(tall: bool = True) -> Finding:
    """y = 0, and a hat of height n in the widest opening between n samples."""
    sizes = (10, 100, 1000)
    pairs = [hats.hidden_hat_risks(hats.rational_sample(n), n if tall else 1) for n in sizes]
    on_sample, risks = zip(*pairs, strict=True)
    shown = ", ".join(f"{float(risk):,.1f}" for risk in risks)
    detail = f"with no training error, n = 10, 100 and 1,000 give excess risks of {shown}"
    return decide(not any(on_sample) and risks[0] < risks[1] < risks[2], detail)
