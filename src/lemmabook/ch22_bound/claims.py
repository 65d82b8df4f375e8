"""Chapter 22: a generalization bound for deep Pre-LN Transformers."""

import dataclasses
import math
from fractions import Fraction
from itertools import product

import numpy as np
import sympy
import torch
import z3
from torch.autograd.functional import jvp

from lemmabook.ch18_lipschitz.exact_tensors import Expressions
from lemmabook.ch22_bound.lookup_task import certify
from lemmabook.ch22_bound.plain_network import PlainNetwork
from lemmabook.ch22_bound.weight_sensitivity import (
    amplifier,
    random_network,
    sharp_block,
    weight_slope,
)
from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.formulas import prove_formula
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes
from lemmaformer.auditing.covering_bound import PreLNShape, log_block_constants, log_sensitivity
from lemmaformer.auditing.plain_network import Affine, Readout, token_norm

BOUND = Claim(
    id="book-bound",
    title="A generalization bound for deep Pre-LN Transformers",
    source="This book",
    chapter="book/22-bound.ipynb",
    verdict="holds",
    summary=(
        "With a fixed embedding, a scalar head and blocks of a fixed size, the generalization gap "
        "is at most of order D/√n, up to logarithms, whatever the sequence length. The bound "
        "counts parameters, so it says nothing when there are far more weights than samples."
    ),
    uses=("R-layernorm",),
)

RISK_OF_COIN_TOSSES = 0.5  # the ramp losses of one score against +1 and -1 add up to at least 1


@BOUND.check(
    "symbolic",
    mutations={"a smaller constant": {"constant": Fraction(99, 100)}},
    scope="steps",
    covers={"lem-softmax-speed": "instance"},
)
def two_weights_move_no_faster(constant: Fraction = Fraction(1)) -> Finding:
    """On two tokens, for all scores and velocities, softmax's speed obeys the lemma."""
    scores = sympy.symbols("s:2", real=True)
    first, second = Expressions().softmax(np.array(scores)[:, None])[:, 0]
    J = sympy.Matrix([first, second]).jacobian(scores)
    if not sympy.simplify(J - first * second * sympy.Matrix([[1, -1], [-1, 1]])).is_zero_matrix:
        return decide(False, "the Jacobian of softmax is not the expected one")
    p, q, u, v = z3.Reals("p q u v")  # the two weights, and the velocities of their scores
    return prove_formula(
        (2 * p * q * (u - v)) ** 2 <= z3.RealVal(constant**2) * (p * u**2 + q * v**2),
        given=[p > 0, q > 0, p + q == 1],
        detail="on two tokens, the speed never exceeds its bound",
    )


@BOUND.check(
    "sampled",
    mutations={"a smaller constant": {"constant": 0.9}},
    scope="steps",
    sizes=Sizes("L <= 2000"),
)
def softmax_moves_no_faster_than_its_scores(constant: float = 1.0, *, L: int = 64) -> Finding:
    """By autograd, softmax's speed is at most the root mean square of its scores' velocities."""
    generator, lengths, largest = torch.Generator().manual_seed(0), (2, 3, L), 0.0
    for length in lengths:
        scores, velocity = torch.randn(2, 5000, length, generator=generator, dtype=torch.float64)
        p, moved = jvp(torch.nn.Softmax(dim=1), scores, velocity)
        bound = constant * (p * velocity**2).sum(dim=1).sqrt()
        largest = max(largest, float((moved.abs().sum(dim=1) / bound).max()))
    detail = f"on up to {max(lengths)} tokens, the speed reaches {largest:.2f} of its bound"
    return decide(largest <= 1, detail)


@BOUND.check(
    "sampled",
    mutations={"attention weights held fixed": {"count_scores": False}},
    scope="steps",
    on_weights=True,
)
def a_block_magnifies_by_at_most_rho(count_scores: bool = True, B: float = 3.0) -> Finding:
    """A block whose attention weights swing with its input magnifies a nudge by at most ρ."""
    block, X = sharp_block(B)
    nudge = torch.zeros_like(X)
    nudge[:, 0] = torch.tensor([1e-12, -1e-12])
    network, shape = PlainNetwork((block,), None), PreLNShape.of(amplifier(D=1))
    if not count_scores:
        shape = dataclasses.replace(shape, m=10**30)  # scores are divided by √m, so a = 1
    rho = math.exp(log_block_constants(shape, B)[0])
    ratio = token_norm(network(X + nudge) - network(X)) / (rho * token_norm(nudge))
    return decide(ratio <= 1, f"a block with sharp attention reaches {ratio:.2f} of ρ")


@BOUND.check(
    "sampled",
    mutations={"errors add but never compound": {"compound": False}},
    scope="steps",
    on_weights=True,
    sizes=Sizes("D <= 16 and D * (d + L) ** 2 <= 300_000"),
)
def gradients_stay_below_lambda(
    compound: bool = True, *, d: int = 4, L: int = 5, D: int = 3
) -> Finding:
    """The exact slope in the weights is at most Λ on random networks and on the amplifier."""
    generator = torch.Generator().manual_seed(0)
    trials = [(amplifier(depth), 1.0, torch.zeros(2, 3).double()) for depth in (1, 2, 4, 8)]
    settings = product((1, D), (0.1, 1.0, 3.0), (1e-5, 1.0), (1e-3, 1.0, 1e3), (False, True))
    for seed, (depth, B, eps, scale, causal) in enumerate(settings):
        X = scale * torch.randn(d, L, generator=generator, dtype=torch.float64)
        H = 1 if d % 2 else 2
        trials.append((random_network(d, depth, H, 6, B, seed, eps, causal=causal), B, X))

    largest = 0.0
    for network, B, X in trials:
        shape = PreLNShape.of(network)
        log_bound = log_sensitivity(shape, B)
        if not compound:
            log_bound = math.log(shape.D) + log_sensitivity(dataclasses.replace(shape, D=1), B)
        largest = max(largest, weight_slope(network, X) / math.exp(log_bound))
    return decide(largest <= 1, f"on {len(trials)} networks, slope / Λ is at most {largest:.2g}")


def coin_tosses(n: int, generator: torch.Generator) -> torch.Tensor:
    return 2.0 * torch.randint(2, (n,), generator=generator).double() - 1


@BOUND.check(
    "sampled",
    mutations={"no union bound over the weights": {"count_weights": False}},
    scope="steps",
    on_weights=True,
)
def memorized_noise_is_not_certified(count_weights: bool = True) -> Finding:
    """A head fitted to 96 coin tosses has no training loss, yet its bound stays above its risk."""
    d, n, generator = 128, 96, torch.Generator().manual_seed(0)
    X = torch.randn(n, d, 2, generator=generator, dtype=torch.float64)
    y = coin_tosses(n, generator)
    blocks = random_network(d, 1, 2, 8, B=0.5, seed=0).blocks
    identity = Affine(torch.eye(d).double(), torch.zeros(d).double())
    features = PlainNetwork(blocks, Readout(identity, 1e-5))
    w = torch.linalg.pinv(features(X)[..., -1], rtol=1e-9) @ (y / 5)
    found = certify(features.with_head(Affine(w[None], w.new_zeros(1))), X, y)
    hoeffding_alone = math.sqrt(math.log(1 / 0.05) / (2 * n))
    bound = found.risk_bound if count_weights else found.empirical_risk + hoeffding_alone
    detail = f"training loss {found.empirical_risk:.2f}, bound {bound:.2f}, risk at least 0.5"
    return decide(found.empirical_risk < 0.01 and bound >= RISK_OF_COIN_TOSSES, detail)


@BOUND.check(
    "sampled",
    mutations={"an embedding that has seen the labels": {"peek": True}},
    scope="steps",
    on_weights=True,
)
def noise_is_not_certified_by_a_small_network(peek: bool = False) -> Finding:
    """With 20,000 coin tosses the gap is small, so the training loss must be large."""
    n, generator = 20_000, torch.Generator().manual_seed(0)
    y, unrelated = coin_tosses(n, generator), coin_tosses(n, generator)
    # Sample i is a word of its own, embedded as ±(1, -1).
    X = (y if peek else unrelated)[:, None, None] * torch.tensor([[1.0], [-1.0]])
    found = certify(amplifier(D=1, B=0.9), X, y)
    detail = (
        f"training loss {found.empirical_risk:.2f}, bound {found.risk_bound:.2f}, risk at least 0.5"
    )
    return decide(found.risk_bound >= RISK_OF_COIN_TOSSES, detail)
