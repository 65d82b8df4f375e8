import math
from fractions import Fraction

import numpy as np
import pytest
import torch
from torch.nn import functional

from lemmabook import check
from lemmabook.ch17_rademacher.printed import (
    printed_attention_lipschitz,
    printed_layernorm_lipschitz,
)
from lemmabook.ch18_lipschitz import claims, figures, layernorm
from lemmabook.ch18_lipschitz.attention import (
    attend,
    attention_lipschitz,
    attention_slope,
    slope,
    steepest_points,
    tied_keys,
)
from lemmabook.ch18_lipschitz.layernorm import layernorm_lipschitz, layernorm_slope
from lemmaformer.auditing.plain_network import normalize


def normal(seed, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)


def largest_norm(*matrices):
    return float(torch.linalg.matrix_norm(torch.stack(matrices), ord=2).max())


def test_attend_matches_stock_pytorch():
    Q, K, V = normal(0, 3, 2, 4, 5)
    stock = functional.scaled_dot_product_attention(Q.mT, K.mT, V.mT).mT
    assert torch.allclose(attend(Q, K, V), stock)


@pytest.mark.parametrize("seed", range(20))
def test_no_pair_of_points_beats_the_constant(seed):
    L, m = 1 + seed % 5, 1 + seed % 3
    first = normal(seed, 3, m, L) * (1 + seed % 4)
    second = first + normal(seed + 100, 3, m, L) / (1 + seed)
    B = largest_norm(*first, *second)
    quotient = (attend(*first) - attend(*second)).norm() / (first - second).norm()
    assert quotient <= attention_lipschitz(L=L, m=m, B=B)
    assert attention_lipschitz(L=L, m=m, B=B) <= printed_attention_lipschitz(L=L, m=m, B=B)


@pytest.mark.parametrize(("L", "m"), [(2, 2), (3, 4), (8, 2)])
def test_tied_keys_are_admissible_and_nearly_attain_the_constant(L, m):
    point = tied_keys(L=L, m=m, B=20)
    assert largest_norm(*point) == pytest.approx(20)
    assert 0.9999 < attention_slope(*point) / attention_lipschitz(L=L, m=m, B=20) <= 1


def test_ascent_rediscovers_the_tie():
    (point,) = steepest_points(L=2, m=2, bounds=[3])
    assert largest_norm(*point) <= 3 + 1e-9
    assert attention_slope(*point) == pytest.approx(math.sqrt(1 + 3**4 / 4), rel=1e-3)


@pytest.mark.parametrize("d", [2, 3, 8])
def test_layernorm_slope_matches_stock_pytorch_and_a_closed_form(d):
    x, gamma, ones = normal(d, d), normal(d + 1, d), torch.ones(d, dtype=torch.float64)
    stock = slope(lambda y: functional.layer_norm(y, (d,), gamma, eps=0.3), x)
    assert layernorm_slope(x, gamma, 0.3) == pytest.approx(stock)
    s = math.sqrt(x.var(correction=0) + 0.3)
    assert layernorm_slope(x, ones, 0.3) == pytest.approx(0.3 / s**3 if d == 2 else 1 / s)
    assert layernorm_slope(ones, 3 * ones, 0.25) == pytest.approx(6)


@pytest.mark.parametrize(("L", "m", "B"), [(2, 2, 1.0), (5, 3, 2.0), (8, 2, 4.0)])
def test_tied_keys_are_as_steep_as_the_proposition_says(L, m, B):
    share = 2 / (2 + (L - 2) * math.exp(-(B**2) / math.sqrt(2 * L * m)))
    assert attention_slope(*tied_keys(L=L, m=m, B=B)) >= share * B**2 / math.sqrt(2 * m)


@pytest.mark.parametrize("scores", figures.SCORES)
def test_the_pictured_image_stays_within_half_the_radius(scores):
    centre = figures.PLANE @ torch.tensor(scores, dtype=torch.float64).softmax(0).numpy()
    reach = np.linalg.norm(figures.softmax_of_circle(scores) - centre, axis=1)
    assert 0 < reach.max() <= figures.RADIUS / 2


def test_the_pictured_search_lies_under_the_constant_and_nears_it():
    constants = [attention_lipschitz(L=4, m=2, B=B) for B in figures.SEARCHED_BOUNDS]
    shares = np.divide(figures.searched_slopes(4), constants)
    assert shares.max() <= 1 and shares[-1] > 0.95


def test_constants_by_hand():
    assert attention_lipschitz(L=5, m=2, B=2) == 3
    assert printed_attention_lipschitz(L=9, m=4, B=2) == 7
    assert layernorm_lipschitz(eps_ln=0.25, B_gamma=3) == 6
    assert printed_layernorm_lipschitz(eps_ln=0.25, B_gamma=3) == 12


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tied_keys(L=1, m=2, B=1), "a tie needs"),
        (lambda: layernorm_lipschitz(eps_ln=0), "eps_ln"),
        (lambda: layernorm_slope(torch.ones(2), torch.ones(3), 1), "one length"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(("d", "L", "m"), [(1, 1, 1), (3, 3, 2)])
def test_the_claims_hold_at_other_sizes(d, L, m):
    check("R-layernorm", d=d)
    check("R-attention-lipschitz", L=L, m=m)


def test_mutations_fail_at_other_sizes():
    assert claims.layernorm_gram_matrix(kept=Fraction(1, 2), d=2).outcome == "fail"
    assert claims.no_jacobian_exceeds_the_constant(overshoot=1.1, L=2, m=3).outcome == "fail"


@pytest.mark.parametrize(
    "wrong",
    [
        lambda X, eps: normalize(X, eps / 2),
        lambda X, eps: normalize(X, eps) * 2,
        lambda X, eps: X * torch.rsqrt(X.square().mean(dim=-2, keepdim=True) + eps),
    ],
    ids=["half the epsilon", "a gain", "no centring"],
)
def test_the_symbolic_check_reads_the_layernorm_in_use(monkeypatch, wrong):
    monkeypatch.setattr(layernorm, "normalize", wrong)
    assert claims.layernorm_gram_matrix(d=2).outcome == "fail"


def wrong_stretch(x, eps):
    # Right for d >= 3 only.
    return 1 / np.sqrt(x.var() + eps)


def from_scale(scale):
    return lambda x, eps: eps / scale(x, eps) ** 3 if len(x) == 2 else 1 / scale(x, eps)


def from_eigenvalues(x, eps):
    x -= x.mean()
    d = len(x)
    square = sum(x * x) / d + eps
    return max([0, (1 - x @ x / (d * square)), *[1] * (d - 2)]) / square**0.5


WRONG_ANSWERS = {
    "layernorm-stretch": [
        wrong_stretch,
        lambda x, eps: eps**-0.5,
        lambda x, eps: eps / (x.var() + eps) ** 1.5,
        from_scale(lambda x, eps: np.sqrt(x.var(ddof=1) + eps)),
        from_scale(lambda x, eps: x.std() + eps),
    ]
}
RIGHT_ANSWERS = {
    "layernorm-stretch": [
        from_eigenvalues,
        from_scale(lambda x, eps: np.sqrt(x.var() + eps) + 1e-8),
    ]
}
