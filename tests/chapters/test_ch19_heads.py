import itertools
import math

import numpy as np
import pytest
import torch
from flint import arb

from lemmabook import check
from lemmabook.ch17_rademacher.printed import printed_head_bound, printed_mhsa_bound
from lemmabook.ch17_rademacher.rademacher import finite_complexity
from lemmabook.ch19_heads import claims, figures, mhsa_claims
from lemmabook.ch19_heads.contraction_failures import (
    squared_growth_by_copying,
    squared_growth_by_norm,
)
from lemmabook.ch19_heads.enumeration import complexity_ceiling
from lemmabook.ch19_heads.exact_block import exact_block, norm_at_most, run_exactly
from lemmabook.ch19_heads.head_complexity import (
    choice_sample,
    estimate_head,
    estimate_mhsa,
    head,
    head_bound,
    mhsa_bound,
    multi_head,
    one_token_mhsa_complexity,
    orthonormal_head_complexity,
)
from lemmabook.ch19_heads.one_token import head_facing, heads_facing, score
from lemmabook.ch19_heads.pre_ln_block import PreLNBlock
from lemmabook.checking.signs import all_signs
from lemmaformer.network.balls import Balls

UNIT = {"n": 1, "L": 1, "B_W": 1, "B_X": 1}


def test_multi_head_matches_stock_pytorch():
    generator = torch.Generator().manual_seed(0)
    block = PreLNBlock(6, H=2, m=3).randomize(generator, scale=3)
    X = torch.randn(4, 6, 5, generator=generator, dtype=torch.float64)
    stock, _ = block.to_stock().self_attn(X.mT, X.mT, X.mT)
    weights = [W[h] for h in range(2) for W in (block.WQ, block.WK, block.WV)]
    assert torch.allclose(multi_head(X, torch.cat(list(block.WO), dim=1), *weights), stock.mT)


def test_formulas_by_hand():
    assert printed_head_bound(m=64, **UNIT) == 7.5
    assert printed_mhsa_bound(m=64, H=8, **UNIT) == 60
    sizes = {"n": 16, "L": 4, "m": 4, "B_W": 2, "B_X": 3, "sample_norm": 8}
    assert printed_head_bound(**sizes) == 146 * 6
    assert head_bound(kind=1, **sizes) == 145
    assert head_bound(kind=2, **sizes) == pytest.approx(40 * math.sqrt(math.pi))
    assert mhsa_bound(kind=1, d=9, H=4, **sizes) == 4 * 145
    assert mhsa_bound(kind=2, d=9, H=4, **sizes) == pytest.approx(4 * 42 * math.sqrt(math.pi))


def test_our_bounds_imply_the_printed_ones_with_the_stated_changes():
    for L, m, d, H, B_W in itertools.product((1, 50), (1, 900), (1, 900), (1, 7), (0.01, 1, 30)):
        sizes = {"n": 3, "L": L, "m": m, "B_W": B_W, "B_X": 2}
        one, many = printed_head_bound(**sizes), printed_mhsa_bound(H=H, **sizes)
        root_L_term = 6 * B_W * math.sqrt(L) * 2 * math.sqrt(L / 3)
        assert head_bound(kind=1, **sizes) <= one
        assert head_bound(kind=2, **sizes) <= one + (math.sqrt(m) - 1) * root_L_term
        assert mhsa_bound(kind=1, d=d, H=H, **sizes) <= many
        widening = H * B_W * (math.sqrt(d) - 1) * root_L_term
        assert mhsa_bound(kind=2, d=d, H=H, **sizes) <= many + widening


@pytest.mark.parametrize(("d", "fails"), [(323, False), (325, True)])
def test_one_head_of_size_one_beats_the_printed_bound_as_the_erratum_says(d, fails):
    signs = np.random.default_rng(0).choice([-1, 1], d)
    fit = score(heads_facing(signs, m=1, H=1), signs)
    assert (fit > printed_mhsa_bound(m=1, H=1, **UNIT)) == fails


@pytest.mark.parametrize("kind", [1, 2])
def test_ascent_finds_the_closed_forms(kind):
    tokens = torch.eye(4, dtype=torch.float64)[:, :, None]
    one = estimate_head(tokens, kind=kind, m=3, B_W=2, draws=4)
    assert one.mean == pytest.approx(orthonormal_head_complexity(kind=kind, n=4, m=3, B_W=2))
    many = estimate_mhsa(tokens[:1], kind=kind, m=2, H=3, B_W=2, draws=4)
    exact = one_token_mhsa_complexity(kind=kind, d=4, H=3, B_W=2)
    assert many.mean == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [1, 2])
def test_estimates_respect_the_bounds_on_random_samples(kind, seed):
    rng = np.random.default_rng(seed)
    n, d, L, m, H = (int(size) for size in rng.integers(1, 4, 5))
    X = torch.from_numpy(rng.normal(size=(n, d, L)))
    B_W = 0.2 * 3**seed
    sizes = {"n": n, "L": L, "B_X": float(X.norm(dim=1).max()), "sample_norm": float(X.norm())}
    shared = {"kind": kind, "m": m, "B_W": B_W}
    assert 0 < estimate_head(X, draws=8, **shared).mean <= head_bound(**shared, **sizes)
    many = estimate_mhsa(X, H=H, draws=8, **shared)
    assert 0 < many.mean <= mhsa_bound(d=d, H=H, **shared, **sizes)


def test_facing_blocks_meet_the_closed_forms_on_every_pattern():
    for signs in all_signs(5):
        assert score(head_facing(signs), signs) == pytest.approx(math.sqrt(5))
        assert score(heads_facing(signs, m=2, H=3), signs) == pytest.approx(math.sqrt(15))


def test_growth_factors_match_enumeration():
    n, p, copies = 5, 3, 4
    diagonals = (all_signs(n) + 1) / 2  # the lengths of W e_i; the supremum is at a vertex
    assert squared_growth_by_norm(n) == pytest.approx(n * finite_complexity(diagonals, kind=1) ** 2)
    constants = np.concatenate([np.eye(p), -np.eye(p)])[:, None]
    copied = constants.repeat(copies, axis=-1) / math.sqrt(copies)
    growth = finite_complexity(copied, kind=2) / finite_complexity(constants, kind=2)
    assert squared_growth_by_copying(p, copies) == pytest.approx(growth**2)


def test_keys_and_queries_store_signs_as_the_exercise_says():
    signs, B = torch.tensor([1.0, -1, -1, 1], dtype=torch.float64), 1.5
    read = B * torch.eye(5, dtype=torch.float64)[:1]
    ask = B * torch.cat([signs.new_zeros(1), signs / 2])[None]
    outputs = head(choice_sample(4), ask, read, read)
    fit = (signs[:, None, None] * outputs).mean(dim=0).norm()
    assert fit == pytest.approx(B * math.tanh(B**2 / 4))


def test_the_pictured_crossing_and_estimates():
    assert [figures.first_failing_head_size(B_W) for B_W in (0.01, 1)] == [37, 58]
    per_unit = np.divide([found.mean for found in figures.measured(1)], figures.RADII)
    assert per_unit[0] == pytest.approx(1 / 4, rel=0.05)
    assert 0.95 < per_unit[-1] <= math.sqrt(2)


def test_choice_sample_has_unit_tokens():
    assert np.allclose(choice_sample(5).norm(dim=1), 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: head_facing([1, 0]), "signs must be"),
        (lambda: multi_head(*torch.ones(4, 2, 2)), "each head needs"),
        (lambda: head_bound(kind=0, m=1, **UNIT), "kind must be"),
        (lambda: printed_head_bound(m=1, sample_norm=2, **UNIT), "impossible"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def random_block(H: int, m: int, eps: float, seed: int = 0) -> PreLNBlock:
    generator = torch.Generator().manual_seed(seed)
    block = PreLNBlock(H * m, H=H, m=m, W=7, eps=eps)
    return block.assign(
        **{
            name: torch.randn(weight.shape, generator=generator, dtype=torch.float64)
            for name, weight in block.named_parameters()
        }
    )


def tokens(*shape: int) -> torch.Tensor:
    return torch.randn(shape, generator=torch.Generator().manual_seed(1), dtype=torch.float64)


@pytest.mark.parametrize(("H", "m", "eps"), [(1, 2, 1.0), (2, 3, 1e-5), (3, 2, 0.1)])
def test_block_agrees_with_stock_pytorch(H, m, eps):
    block, X = random_block(H, m, eps), tokens(4, H * m, 5)
    torch.testing.assert_close(block(X), block.to_stock()(X.mT).mT, rtol=1e-11, atol=1e-11)


def test_new_block_is_the_identity():
    X = tokens(3, 4)
    assert torch.equal(PreLNBlock(3)(X), X)


def test_leading_axes_are_independent_samples():
    block, X = random_block(2, 2, 1e-5), tokens(2, 3, 4, 5)
    torch.testing.assert_close(block(X)[1, 2], block(X[1, 2]))


def test_randomize_is_seeded_and_within_its_limits():
    first, second = (
        PreLNBlock(16, H=2, m=2, W=9).randomize(torch.Generator().manual_seed(3)) for _ in range(2)
    )
    assert torch.equal(first.W2, second.W2)
    for weight, limit in [(first.WQ, 1 / 4), (first.WO, 1 / 2), (first.W2, 1 / 3)]:
        assert 0.8 * limit < weight.abs().max() <= limit


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: PreLNBlock(0), "d must be a whole number"),
        (lambda: PreLNBlock(2, eps=0), "eps"),
        (lambda: PreLNBlock(2)(tokens(5, 3, 2)), "columns"),
        (lambda: PreLNBlock(2).assign(W3=[1.0]), "no weight"),
        (lambda: PreLNBlock(2).assign(b2=[1.0]), "shape"),
        (lambda: PreLNBlock(2).to_stock(), "H·m = d"),
    ],
)
def test_bad_input_names_its_cause(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


@pytest.mark.parametrize(("d", "H", "m", "L"), [(1, 1, 1, 1), (3, 2, 4, 2), (4, 3, 1, 3)])
@torch.no_grad()
def test_the_block_in_balls_is_the_block_in_floats(d, H, m, L):
    generator, block = torch.Generator().manual_seed(d), PreLNBlock(d, H=H, m=m, W=5, eps=0.3)
    for weight in block.parameters():
        weight.normal_(generator=generator)
    X = torch.randn(2, d, L, generator=generator, dtype=torch.float64)
    with Balls(128) as balls:
        Z = run_exactly(block, X, balls, times=2)
    assert all(ball.rad() < 1e-25 for ball in Z.flat)
    np.testing.assert_allclose(Z.astype(float), block(block(X)), rtol=1e-10)
    assert isinstance(block.WQ, torch.Tensor)


def test_an_exact_block_refuses_a_rounded_root():
    with pytest.raises(ValueError, match="must be a square"):
        exact_block(PreLNBlock(2, m=2), Balls(64))


def test_norms_are_compared_without_rounding():
    assert norm_at_most(torch.tensor([3.0, 4.0]), 5)
    assert not norm_at_most(torch.tensor([3.0, 4.0, 1e-12], dtype=torch.float64), 5)


@pytest.mark.parametrize("kind", [1, 2])
def test_the_ceiling_is_exact_on_single_tokens(kind):
    found = complexity_ceiling(np.eye(2)[..., None], kind=kind, rows=3, largest_score=arb(1))
    assert float(found) == pytest.approx(math.sqrt((1 if kind == 1 else 3) / 2))


@pytest.mark.parametrize(("kind", "B_W"), [(1, 0.5), (1, 3.0), (2, 0.5), (2, 3.0)])
def test_real_heads_come_near_the_ceiling_and_stay_below(kind, B_W):
    X = choice_sample(2)
    draws = torch.from_numpy(np.random.default_rng(0).normal(size=(3, 3000, 1, 1, 3)))
    outputs = head(X, *(B_W * draws / draws.norm(dim=-1, keepdim=True))).numpy()
    ceiling = complexity_ceiling(X.numpy(), kind=kind, rows=1, largest_score=arb(B_W**2))
    assert 0.7 <= finite_complexity(outputs, kind=kind) / (B_W * float(ceiling)) <= 1


def test_the_claims_and_mutations_at_other_sizes():
    check("R-head", n=3, m=1, d=2, L=3)
    check("R-mhsa", H=2)
    assert claims.ascent_stays_below_head_bounds(scores=0, n=4, m=1).outcome == "fail"
    assert mhsa_claims.heads_cost_root_h(power=1, H=2).outcome == "fail"


def wrong_best_values(signs, mixed, B_W):
    # Scales by the operator norm, which leaves the Frobenius ball.
    T = np.einsum("iml,idl->md", signs, mixed)
    return B_W * T / np.linalg.norm(T, ord=2)


def scaled(scale, samples=slice(None)):
    def answer(signs, mixed, B_W):
        return scale(sum(s @ m.T for s, m in zip(signs[samples], mixed[samples], strict=True)), B_W)

    return answer


def as_lists(signs, mixed, B_W):
    mixed *= 7
    T = np.tensordot(signs, mixed, axes=([0, 2], [0, 2])).astype(np.float32)
    return (B_W * T / np.sqrt((T * T).sum())).tolist()


WRONG_ANSWERS = {
    "value-matrix": [
        wrong_best_values,
        scaled(lambda T, B: T / np.linalg.norm(T)),
        scaled(lambda T, B: B * T / max(B, np.linalg.norm(T))),
        scaled(lambda T, B: B * np.sign(T) / T.size**0.5),
        scaled(lambda T, B: B * T.T / np.linalg.norm(T)),
        scaled(lambda T, B: B * T / (np.linalg.norm(T) + 1e-8), samples=slice(1)),
        scaled(lambda T, B: 0.99997 * B * T / np.linalg.norm(T)),
    ]
}
RIGHT_ANSWERS = {
    "value-matrix": [as_lists, scaled(lambda T, B: B * T / (np.linalg.norm(T) + 1e-8))]
}
