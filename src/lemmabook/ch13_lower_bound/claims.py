"""Chapter 13: narrow Transformers need many blocks to approximate every Hölder function."""

from fractions import Fraction

import numpy as np
import sympy
import z3

from lemmabook.ch02_holder.targets import smooth_target
from lemmabook.ch03_cells.measured_error import measure_error
from lemmabook.ch09_approximation.paper_network import approximate_with_gaps
from lemmabook.ch12_counting import claims as counting
from lemmabook.ch12_counting.bumps import bump_height, bumps, centres, squared_norm
from lemmabook.ch13_lower_bound.hats import values_at
from lemmabook.ch13_lower_bound.lower_bound import fewest_mean_errors
from lemmabook.ch13_lower_bound.spikes import (
    BumpRow,
    interpolating_block,
    spiked_block,
    squared_error,
)
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import all_equal, prove_formula
from lemmabook.checking.ledger import Claim, Erratum
from lemmabook.checking.signs import sign_patterns
from lemmabook.checking.sizes import Sizes
from lemmaformer.network.numbers import RATIONALS, Array, Numbers
from lemmaformer.network.terms import Terms

LOWER = Claim(
    id="H-5.3",
    title="The lower bound",
    source="Paper H, Theorem 5.3",
    chapter="book/13-lower-bound.ipynb",
    verdict="repaired",
    summary="To reach L² error ε on the whole Hölder class, depth times width must be at least of "
    "order ε^(−d₀/(4α)). The width must bound the heads' total size as well as the neurons. The "
    "paper's upper bound is ε^(−d₀/α). Chapters 24 and 25 meet at ε^(−d₀/(2α)), for d₀ ≥ 2 and a "
    "bounded number of softmax heads.",
    uses=("H-5.2",),
    note="The theorem does not mention the width. It is read as fixed, which is the natural "
    "reading: the paper's Corollary 4.3 uses the same symbol for a class of fixed width, and adds "
    "an index when the width varies. The verdict rests on the step from L² to L∞.",
    erratum=Erratum(
        printed="The proof takes the L² and L∞ errors to be equal, and so reads the signs of a "
        "bump function from its approximation. It also uses the operation count of one network "
        "for the whole class.",
        instance="A block within 1/100 of a bump function in L² can have the wrong sign at the "
        "centre of every bump.",
        repair="Shift all the centres by one offset at which few signs are wrong, and apply "
        "Sauer's lemma. Count the whole class. The exponent is unchanged.",
    ),
)

BUMPS = Sizes("M**d0 <= 25 and d0 <= 4")
TALLER = {"taller bumps": {"stretch": Fraction(101, 100)}}

# The first half of the theorem, VC ≤ C(DW)⁴, is proved in Chapter 12.
LOWER.check(
    "exact", counting.E_UNCOUNTED, scope="steps", on_weights=True, sizes=counting.ARCHITECTURES
)(counting.formulas_match_the_forward_pass)
LOWER.check("symbolic", counting.MANY_HEADS, scope="steps")(counting.costs_are_linear_in_size)
LOWER.check("sampled", {"a smaller constant": {"scale": 0.9}}, scope="steps")(
    counting.fourth_power_covers_the_bound
)


@LOWER.check("symbolic", TALLER, scope="steps", sizes=BUMPS, covers={"lem-bump-family": "steps"})
def bumps_are_in_the_class(stretch: Fraction = Fraction(1), *, d0: int = 2, M: int = 2) -> Finding:
    """Bumps with unknown signs, at two unknown points whose entries differ by at most r."""
    terms, r = Terms(), z3.Real("r")
    x, signs = terms.unknowns("x", 2, d0), [z3.Bool(f"s{i}") for i in range(M**d0)]
    height = stretch * bump_height(Fraction(M), alpha=1)
    singles = [terms.settle(bumps(x, one, M, height, terms)) for one in np.eye(M**d0, dtype=int)]
    change = sum(z3.If(s, a - b, b - a) for s, (a, b) in zip(signs, singles, strict=True))
    given = [z3.And(-r <= step, step <= r) for step in x[0] - x[1]]
    detail = "for all signs and points, f changes by at most min(r, 1/M)"
    return prove_formula(
        z3.And(change <= r, M * change <= 1), given=given, terms=terms, detail=detail
    )


@LOWER.check(
    "symbolic",
    mutations=TALLER | {"a flat top": {"cut": Fraction(1, 100)}},
    scope="steps",
    sizes=BUMPS,
    covers={"lem-bump-family": "steps"},
)
def bumps_have_the_stated_norm(
    *, stretch: Fraction = Fraction(1), cut: Fraction = Fraction(0), d0: int = 2, M: int = 2
) -> Finding:
    """z3 shows that `bumps` is linear in ρ on each cube, and SymPy integrates over the shells.

    A point is on the shell ρ if its offset from the centre has ‖u‖∞ = ρ/(2M). Here α = K = 1.
    """
    height, signs = bump_height(Fraction(M), alpha=1), np.resize([1, -1], M**d0)

    def f(x: Array, numbers: Numbers) -> Array:
        value, top = bumps(x, signs, M, stretch * height, numbers), stretch * height * (1 - cut)
        top = numbers.scalar(top)
        return value - numbers.relu(value - top) + numbers.relu(-value - top)

    terms, rho, middles = Terms(), z3.Real("rho"), centres(d0, M, RATIONALS)
    u, peaks = terms.unknowns("u", d0), f(middles, RATIONALS)
    reach = [2 * M * z3.Abs(entry) for entry in u]
    on_shell = [rho <= 1, *(r <= rho for r in reach), z3.Or([r == rho for r in reach])]
    goal = all_equal(f(terms.array(middles) + u, terms), terms.array(peaks) * (1 - rho))
    if not (shape := prove_formula(goal, given=on_shell, detail="each bump is a pyramid")):
        return shape

    r = sympy.Symbol("r")
    share = sympy.integrate((1 - r) ** 2 * sympy.diff(r**d0, r), (r, 0, 1))
    found, stated = np.mean(peaks**2) * Fraction(share.p, share.q), squared_norm(d0, height)
    return decide(found == stated, f"the bumps have ‖f‖² = {found}, and the lemma says {stated}")


@LOWER.check(
    "exact",
    mutations={"only the centres": {"offsets": 1}, "a better bound": {"factor": Fraction(9, 10)}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("M <= 8"),
    covers={"lem-good-offset": "instance"},
)
def some_offset_is_good(offsets: int = 4, factor: Fraction = Fraction(1), *, M: int = 3) -> Finding:
    """A block for each pattern on a row of M bumps: with spikes, or with one bump just reversed."""
    targets, ratios = [BumpRow(signs) for signs in sign_patterns(M)], []
    first_reversed = np.array([Fraction(-1, 100)] * 3 + [1] * (2 * M - 2))
    for nets in (
        [spiked_block(f, Fraction(1, 100)) for f in targets],
        [interpolating_block(f.kinks, first_reversed * f(f.kinks)) for f in targets],
    ):
        pairs = list(zip(targets, nets, strict=True))
        eps_squared = max(squared_error(f, net) for f, net in pairs)
        fewest = min(
            Fraction(sum(int(f.wrong_signs(net, u).sum()) for f, net in pairs), len(pairs))
            for u in (Fraction(k, 8 * M) for k in range(offsets))
        )
        ratios.append(fewest / (M * eps_squared / squared_norm(1, targets[0].height)))
    shares = " and ".join(f"{float(ratio):.2f}" for ratio in ratios)
    detail = f"at the best offset tried, the mean errors are {shares} times nε²/ν²"
    return decide(max(ratios) <= factor, detail)


@LOWER.check(
    "exact",
    mutations={"a larger share": {"share": Fraction(1, 3)}},
    scope="steps",
    covers={"lem-capacity-or-errors": "steps"},
)
def few_errors_need_capacity(share: Fraction = Fraction(1, 5)) -> Finding:
    """By counting patterns at each distance, without the proof's weights."""
    least = min(
        (V + fewest_mean_errors(n, V)) / n for n in range(1, 101) for V in range(n // 2 + 1)
    )
    detail = f"for every n ≤ 100, (V + mean errors)/n is at least {float(least):.4f}"
    return decide(least >= share, detail)


@LOWER.witness(
    "exact",
    mutations={"wide spikes": {"half_width": Fraction(1, 10)}},
    scope="steps",
    on_weights=True,
)
def close_in_l2_with_every_sign_wrong(half_width: Fraction = Fraction(3, 5000)) -> Finding:
    """One block, and four bumps of height 1/8."""
    f = BumpRow([1, -1, -1, 1])
    net = spiked_block(f, half_width)
    output = values_at(net, f.centres, RATIONALS)
    error, wrong = squared_error(f, net), np.sum(output * f.signs < 0)
    worst = np.abs(output - f(f.centres)).max()
    detail = f"the squared L² error is {error}, yet {wrong} of 4 centres are wrong, by {worst}"
    return decide(error <= Fraction(1, 100) ** 2 and wrong == 4, detail)


@LOWER.check("sampled", {"bounded width": {"layout": "deep"}}, scope="steps", on_weights=True)
def two_blocks_reach_every_tolerance(layout: str = "wide") -> Finding:
    """Why the width must count: real networks, with their errors estimated on a smooth target."""
    depths, widths, reached = [], [], True
    for eps in (0.4, 0.2, 0.1):
        net = approximate_with_gaps(
            smooth_target, d=1, L=2, K=1, eps=eps, alpha=1, layout=layout, batched=True
        )
        reached &= measure_error(smooth_target, net, net.plan.grid, samples=300).total < eps
        depths.append(net.blocks)
        widths.append(net.width)
    detail = f"for ε = 0.4, 0.2 and 0.1, the depths are {depths} and the widths {widths}"
    return decide(reached and set(depths) == {2}, detail)
