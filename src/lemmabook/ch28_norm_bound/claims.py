"""Chapter 28: a bound from norms. Only the last two checks need PyTorch."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
from flint import arb

from lemmabook.ch17_rademacher.rademacher import finite_complexity
from lemmabook.ch28_norm_bound.bounds import confidence, levels, norm_complexity, rate
from lemmabook.ch28_norm_bound.chaining import chaining_bound, chains, covers
from lemmabook.ch28_norm_bound.maurey import chances, mean_square_error, whole_points
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim
from lemmabook.checking.signs import all_signs
from lemmabook.checking.sizes import Sizes
from lemmaformer.auditing.covering_bound import PreLNShape, log_sensitivity
from lemmaformer.network.numbers import Array

NORM_BOUND = Claim(
    id="book-norm-bound",
    title="A Rademacher bound from norms",
    source="This book",
    chapter="book/28-norm-bound.ipynb",
    verdict="holds",
    summary=(
        "Deep Pre-LN networks with bounded weights, within ℓ¹ distance S of a start fixed before "
        "the data, have complexity of order ΛS·√(log ω)·log n/√n, whatever the sequence length. "
        "The count ω of parameters enters by a logarithm, but Λ is exponential in the depth and "
        "grows with the token dimension, so the bound is vacuous at ordinary sizes."
    ),
    uses=("R-layernorm", "R-generalization"),
)


@NORM_BOUND.check(
    "exact",
    mutations={
        "every coordinate equally likely": {"weighted": False},
        "one draw used k times": {"independent": False},
    },
    sizes=Sizes("omega <= 30 and k * omega * (omega + 1) ** k <= 1_000_000"),
    covers={"lem-maurey": "instance"},
)
def copies_have_the_stated_error(
    weighted: bool = True, independent: bool = True, *, omega: int = 4, k: int = 3
) -> Finding:
    """Over every outcome of the k draws, in fractions, the mean squared error is the lemma's."""
    v = np.array([Fraction((-1) ** i, i + 1) for i in range(omega)])
    S = abs(v).sum() + Fraction(1, 2)
    chance = chances(v, S) if weighted else np.full(omega + 1, Fraction(1, omega + 1))
    spikes = np.vstack([np.diag([S if entry > 0 else -S for entry in v]), 0 * v])
    mean = Fraction(0)
    for drawn in product(range(omega + 1), repeat=k if independent else 1):
        error = spikes[list(drawn)].sum(axis=0) / Fraction(len(drawn)) - v
        mean += math.prod(chance[i] for i in drawn) * (error @ error)
    stated = mean_square_error(v, S, k)
    detail = f"the mean squared error is {float(mean / stated):.4g} times the formula"
    return decide(mean == stated <= S**2 / k, detail)


@NORM_BOUND.check(
    "exact",
    mutations={"signs not counted": {"signs": 1}, "the zero spike not counted": {"zeros": 0}},
)
def copies_are_few(signs: int = 2, zeros: int = 1) -> Finding:
    """For ω, k ≤ 4, the sums of k spikes are the whole points, and number at most (2ω + 1)^k."""
    largest = Fraction(0)
    for omega, k in product(range(1, 5), repeat=2):
        spikes = np.vstack([np.eye(omega), -np.eye(omega), np.zeros(omega)])
        sums = {tuple(np.sum(drawn, axis=0)) for drawn in product(spikes, repeat=k)}
        if sums != set(whole_points(omega, k)):
            return decide(False, f"for ω = {omega} and k = {k}, the sums are other points")
        largest = max(largest, Fraction(len(sums), (signs * omega + zeros) ** k))
    return decide(largest <= 1, f"the count reaches {float(largest):.3g} times its bound")


@NORM_BOUND.check(
    "exact",
    mutations={"centres left where they fall": {"move": False}, "a radius of S/k": {"power": 2}},
    covers={"lem-sparse-cover": "steps"},
)
def centres_cover_the_class(move: bool = True, power: int = 1) -> Finding:
    """For six diagonal weights, the moved copies lie in the class, and cover its whole points.

    There |θ| is the largest entry, so the nearest point of the class is found by clipping.
    """
    omega, k, S, B = 6, 3, 6, 4
    start = np.array([3, -1, 0, 0, 0, 0])
    points = start + np.array(list(whole_points(omega, S)))
    points = points[abs(points).max(axis=1) <= B]
    copies = start + S // k * np.array(list(whole_points(omega, k)))
    centres = copies.clip(-B, B) if move else copies
    outside = (abs(centres).max(axis=1) > B) | (abs(centres - start).sum(axis=1) > S)
    if outside.any():
        return decide(False, f"{outside.sum()} of {len(centres)} centres lie outside the class")
    nearest = np.full(len(points), 4 * S**2)
    for copy, centre in zip(copies, centres, strict=True):
        before, after = (((points - c) ** 2).sum(axis=1) for c in (copy, centre))
        if (after > before).any():
            return decide(False, "moving a centre took it away from a point of the class")
        nearest = np.minimum(nearest, after)
    ratio = Fraction(int(nearest.max()) * k**power, S**2)
    detail = f"the farthest of {len(points)} points is at {math.sqrt(ratio):.2f} of the radius"
    return decide(ratio <= 1, detail)


def small_classes() -> list[Array]:
    """Classes on 8 samples, each led by the zero function, with whole values from -8 to 8."""
    cube, half = all_signs(8), all_signs(4)
    two_scales = np.array([[*(8 * coarse), *fine] for coarse, fine in product(half, half)])
    steps = 8.0 * np.tri(8)
    ramps = np.clip(np.arange(-8.0, 17)[:, None] - 2 * np.arange(8), -8, 8)
    return [np.vstack([np.zeros(8), rows]) for rows in (8 * cube, two_scales, steps, ramps)]


def massart_in_balls(mean_square: float, count: int, n: int, constant: int = 2) -> arb:
    return (constant * arb(mean_square) * arb(count).log() / n).sqrt()


@NORM_BOUND.check(
    "exact",
    mutations={"no factor 2 under the root": {"constant": 1}},
    covers={"lem-massart": "instance"},
)
def finite_classes_obey_massart(constant: int = 2) -> Finding:
    """Four classes obey the lemma. On 8 samples with whole values, floats make no error."""
    ratios = [
        finite_complexity(values, kind=2)
        / massart_in_balls((values**2).mean(axis=1).max(), len(values), 8, constant)
        for values in small_classes()
    ]
    detail = f"the complexity reaches {max(map(float, ratios)):.2f} of its bound"
    return decide(all(ratio < 1 for ratio in ratios), detail)


@NORM_BOUND.check(
    "exact",
    mutations={
        "links as short as the finer radius": {"finer": True},
        "the remainder dropped": {"remainder": False},
    },
    covers={"lem-chaining": "instance"},
)
def chains_bound_the_complexity(finer: bool = False, remainder: bool = True) -> Finding:
    """On the same classes, the links are as few and as short as claimed, and the bound holds."""
    ratios = []
    ladders = [(8, 0), (8, 6), (8, 1, 0), (8, 4, 2), (8, 4, 2, 1, 0)]
    for values, radii in product(small_classes(), ladders):
        centres = covers(values, radii)
        *links, rest = (child - parent for parent, child in pairwise(chains(values, centres)))
        left = radii[-1] if remainder else 0
        if finite_complexity(rest, kind=2) > left:
            return decide(False, f"the remainders have a complexity above {left}")
        bound = arb(left)
        for j, level in enumerate(links, start=1):
            length = radii[j if finer else j - 1]
            if (level**2).mean(axis=1).max() > length**2:
                return decide(False, f"a link of level {j} is longer than {length}")
            if len(np.unique(level, axis=0)) > len(centres[j]):
                return decide(False, f"level {j} has more links than centres")
            bound += massart_in_balls(length**2, len(centres[j]), 8)
        ratios.append(finite_complexity(values, kind=2) / bound)
    largest = max(map(float, ratios))
    detail = f"on {len(ratios)} chains, the complexity reaches {largest:.2f} of its bound"
    return decide(all(ratio < 1 for ratio in ratios), detail)


@NORM_BOUND.check("sampled", mutations={"one level not paid for": {"unpaid": 1}})
def levels_add_up_to_the_rate(unpaid: int = 0) -> Finding:
    """The chaining bound, on covers with k = 1, 4, 16, ... draws, is at most the theorem's Ψ."""
    largest = 0.0
    for omega, n in product((1, 317, 10**9), (2, 4, 5, 1000, 4**8, 10**10)):
        draws = [4**j for j in range(levels(n) + 1 + unpaid)]
        log_counts = [0, *(k * math.log(2 * omega + 1) for k in draws[1:])]
        chained = chaining_bound([k**-0.5 for k in draws], log_counts, n)
        largest = max(largest, chained / rate(omega, n))
    return decide(largest <= 1 + 1e-12, f"the sum over the levels reaches {largest:.3f} of Ψ")


@NORM_BOUND.check("sampled", mutations={"no union bound over the distance": {"pay_for_T": False}})
def failures_add_up_to_delta(pay_for_T: bool = True) -> Finding:
    """The chances of failure that Chapter 17's theorem gives 100 × 100 classes total at most δ."""
    n, delta, total = 1000, 0.05, 0.0
    for B, T in product(range(1, 101), repeat=2):
        allowance = confidence(B, T if pay_for_T else 1, n, delta) / 3
        total += 2 * math.exp(-2 * n * allowance**2)
    return decide(total <= delta, f"the chances of failure add up to {total / delta:.2f} δ")


@NORM_BOUND.check(
    "sampled",
    mutations={"distance measured by the largest entry": {"order": math.inf}},
    on_weights=True,
    sizes=Sizes("d <= 128 and W <= 2000", "d >= 2"),
)
def scores_follow_the_distance(order: float = 2, *, d: int = 4, W: int = 8) -> Finding:
    """Steep nudges of real networks move the score by at most Λ times their Euclidean length."""
    import torch

    from lemmabook.ch22_bound.weight_sensitivity import random_network
    from lemmabook.ch28_norm_bound.networks import weights, with_weights

    generator, largest = torch.Generator().manual_seed(0), 0.0
    for seed, (D, B) in enumerate(product((1, 2, 3), (0.01, 0.1, 1.0))):
        network = random_network(d, D, 1, W, B / 2, seed, eps=1)
        X = 10 * torch.randn(d, 3, generator=generator, dtype=torch.float64)
        theta = weights(network).requires_grad_()
        (slope,) = torch.autograd.grad(with_weights(network, theta).score(X), theta)
        sensitivity = math.exp(log_sensitivity(PreLNShape.of(network), B))
        for direction in (slope, slope.sign()):
            nudge = B / 2 * direction / direction.norm()  # short enough to keep |θ| ≤ B
            change = with_weights(network, theta.detach() + nudge).score(X) - network.score(X)
            largest = max(largest, float(change.abs() / (sensitivity * nudge.norm(order))))
    return decide(largest <= 1, f"the change in the score reaches {largest:.1f} of its bound")


@NORM_BOUND.check(
    "sampled",
    mutations={
        "a factor linear in the depth": {"compound": False},
        "the mean of |Z| taken for √n": {"divisor": 2},
    },
    on_weights=True,
    sizes=Sizes("D <= 14 and n <= 100_000"),
)
def amplifier_needs_the_slope(
    compound: bool = True, divisor: int = 6, *, D: int = 12, n: int = 64
) -> Finding:
    """Two nudged amplifiers have a complexity between the proposition's bound and the theorem's."""
    from lemmabook.ch28_norm_bound.networks import amplifier_complexity

    shape, S = PreLNShape.standard(d=2, D=D, H=1, W=2, eps=1), 4.0**-D / 100
    found = amplifier_complexity(D, S, n)
    stated = 2 ** (2 * D - 1) * S / math.sqrt(divisor * n)
    bound = norm_complexity(shape, 1, S, n)
    if not compound:
        bound = D * norm_complexity(replace(shape, D=1), 1, S, n)
    detail = f"the complexity is {found / stated:.2f} times its floor, and {found / bound:.2g}"
    return decide(stated <= found <= bound, f"{detail} times the bound")
