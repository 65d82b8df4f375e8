"""Chapter 20's formulas, its memorizing block and its figures."""

import math

import numpy as np
import pytest
import torch

from lemmabook import check
from lemmabook.ch17_rademacher.rademacher import finite_complexity
from lemmabook.ch19_heads.pre_ln_block import PreLNBlock
from lemmabook.ch20_block import choosing, claims, ffn_claims, figures
from lemmabook.ch20_block.block_bounds import block_bound, ffn_bound
from lemmabook.ch20_block.block_complexity import estimate_block, estimate_ffn, unit_tokens
from lemmabook.ch20_block.memorizing import inputs_at, memorizing_block, memorizing_class, positions
from lemmabook.ch20_block.printed_stack import BlockClass, printed_ffn_bound
from lemmabook.checking.signs import all_signs

LAYER = {"n": 4, "L": 9, "d": 16, "B_1": 2.0, "B_2": 3.0}


def test_printed_formulas_by_hand():
    assert printed_ffn_bound(n=4, L=9, B_1=2, B_2=3, B_Y=2) == 36
    # One token and unit norms: attention's term is 18 and the layer's is 2·B_2. L_LN is 4.
    norms = BlockClass(H=1, m=1, B_W=1, B_1=1, B_2=5, eps_ln=0.25)
    assert norms.printed_bound(n=1, L=1, B_X=1, B_Y=1) == 5 * 18 + 4 * 10


def test_corrected_formulas_by_hand():
    assert ffn_bound(kind=1, B_Y=1, **LAYER) == pytest.approx(9 * math.sqrt(2))
    assert ffn_bound(kind=2, B_Y=1, B_b=2, **LAYER) == pytest.approx(4 * (18 + 3))
    rest = {"eps_ln": 0.25, "attention": 3, "first_half": 7, "B_beta": 1}
    Q = 2 * 3 + 5 * 6
    assert block_bound(kind=1, **LAYER, **rest) == pytest.approx(7 + 4 * 9 * 6 * Q)
    assert block_bound(kind=2, **LAYER, **rest) == pytest.approx(7 + 4 * 16 * 6 * Q)


@pytest.mark.parametrize(("kind", "exact"), [(1, 1.0), (2, 3.0)])
def test_ascent_finds_the_complexity_of_one_token(kind, exact):
    assert 0.9 * exact < estimate_ffn(unit_tokens(1, 9, 1), kind=kind, W=6).mean <= exact + 1e-9


def test_ascent_through_a_block_finds_the_complexity_of_a_bias():
    X = torch.zeros(1, 4, 1, dtype=torch.float64)
    found = estimate_block(PreLNBlock(4), X, {"b2": 3.0}, kind=2)
    assert found.mean == pytest.approx(3 * math.sqrt(4), rel=0.01)


@torch.no_grad()
def test_memorizing_blocks_fit_every_pattern_within_their_norms():
    n, B = 4, 10.0
    X, norms, outputs = inputs_at(positions(n)), memorizing_class(n, B), []
    for signs in all_signs(n):
        block = memorizing_block(signs, B)
        outputs.append(block(X).numpy())
        np.testing.assert_allclose(outputs[-1][:, :, 0], np.outer(signs, [1, -1]) * (4 / 3 + 4))
        heads = torch.cat([block.WQ, block.WK, block.WV]).norm(dim=-1)
        assert max(heads.max(), block.WO.norm()) <= norms.B_W
        assert (block.W1.norm(), block.W2.norm()) == (norms.B_1, norms.B_2)
    assert min(finite_complexity(outputs, kind=kind) for kind in (1, 2)) >= 0.4 * B


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: memorizing_block([1, 0], 1), "signs"),
        (lambda: memorizing_block([1], -1), "B"),
        (lambda: ffn_bound(kind=3, B_Y=1, **LAYER), "kind"),
        (lambda: block_bound(kind=1, eps_ln=0, attention=1, first_half=1, **LAYER), "eps_ln"),
    ],
)
def test_bad_input_names_its_cause(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_a_shift_stretches_the_set_only_when_it_comes_first():
    plain, after, before = (finite_complexity(s, kind=2) for s in figures.value_sets(1.0))
    squashed = 0.8 / math.hypot(0.8, 1)
    assert plain == pytest.approx(0.8 / math.sqrt(2))
    assert after == pytest.approx(finite_complexity(figures.value_sets(0.0)[1], kind=2))
    assert after < plain < before == pytest.approx((squashed + 1) / math.sqrt(2))


def test_the_box_has_a_perimeter_proportional_to_the_complexity():
    for outline in figures.value_sets(0.6):
        perimeter = np.linalg.norm(np.diff(figures.tilted_box(outline), axis=0), axis=1).sum()
        assert perimeter == pytest.approx(8 * math.sqrt(2) * finite_complexity(outline, kind=2))


def test_each_head_fits_one_more_sample():
    for heads in range(9):
        written = figures.written_by_heads(heads, positions(8))
        assert np.allclose(written[:heads], 4 / 3 * np.array(figures.SIGNS[:heads]), atol=1e-3)
    assert np.allclose(figures.written_by_heads(0, positions(8)), inputs_at(positions(8))[:, 0, 0])


def test_measured_ffn_complexity_crosses_the_printed_bound_only_under_the_second_definition():
    first, second = ([e.mean for e in figures.ffn_measurements(kind)] for kind in (1, 2))
    assert max(first) < 1 and second[0] < 1 < second[-1]


@torch.no_grad()
def test_two_runs_of_the_choosing_block_stand_for_every_sample_and_pattern():
    n, B, d = 3, 10.0, 10
    X = torch.stack([choosing.choice_input(n, i) for i in range(1, n + 1)])
    z, b = float(choosing.enclosed_margin(n, B)), choosing.direction(n, 0)
    outputs = [choosing.choosing_block(signs, B)(X) for signs in all_signs(n)]
    for signs, Z in zip(all_signs(n), outputs, strict=True):
        added = z * np.multiply.outer(signs, np.outer(b, [1, 1]))
        np.testing.assert_allclose(Z - X, added, atol=1e-10)
    theta = math.tanh(d / (4 * math.sqrt(n)))
    assert z == pytest.approx(theta * math.sqrt(d) / 2 * (1 + B / 2 / math.sqrt(2 + theta**2 / 4)))
    assert z >= B * math.sqrt(d) / 7 and X.norm(dim=1).max() <= math.sqrt(d)
    written = np.array(outputs)[:, :, :2]  # the other rows do not depend on the signs
    assert finite_complexity(written, kind=1) == pytest.approx(math.sqrt(2) * z)
    assert finite_complexity(written, kind=2) == pytest.approx(1.5 / math.sqrt(2) * z)


@torch.no_grad()
def test_the_longest_raw_token_is_reached_and_not_passed():
    X, generator = choosing.choice_input(2, 1), torch.Generator().manual_seed(0)
    block, token = PreLNBlock(8, eps=1.0), X[:, 0] / X[:, 0].norm()

    def longest(X):
        return float((X + block.attention(block.norm1(X))).norm(dim=0).max())

    for _ in range(100):
        for weight in (block.WQ, block.WK, block.WV, block.WO):
            weight.normal_(generator=generator).div_(weight.norm())
        assert longest(X) <= choosing.longest_raw_token(2)
    block.assign(WV=token[None, None], WO=token[None, :, None])
    assert longest(X[:, :1]) == pytest.approx(choosing.longest_raw_token(2))


def test_the_claims_and_mutations_at_other_sizes():
    check("R-ffn", n=2, d=1, L=3)
    check("R-block", d=3, L=1, n=3400)
    assert ffn_claims.ascent_stays_below_ffn_bound(False, n=2, d=9, L=1).outcome == "fail"
    assert claims.a_neuron_is_jointly_lipschitz(kappa=1, d=2).outcome == "fail"


def wrong_second_layer(hidden, signs, B_2):
    # Scales by the operator norm, so the Frobenius norm is too large.
    direction = signs @ hidden.T
    return B_2 * direction / np.linalg.norm(direction, ord=2)


def guarded(otherwise, silent=lambda hidden, T: not T.any(), norm="fro"):
    def answer(hidden, signs, B_2):
        T = signs @ hidden.T
        return otherwise(T, B_2) if silent(hidden, T) else B_2 * T / np.linalg.norm(T, norm)

    return answer


def token_by_token(hidden, signs, B_2):
    hidden *= B_2
    T = sum(np.outer(s, h) for s, h in zip(signs.T, hidden.T, strict=True))
    return (B_2 * T / (np.linalg.norm(T) + 1e-8)).tolist()


WRONG_ANSWERS = {
    "best-second-layer": [
        wrong_second_layer,
        guarded(lambda T, B: 0),
        guarded(lambda T, B: T, norm=2),
        guarded(lambda T, B: T + B),
        guarded(lambda T, B: T, silent=lambda hidden, T: not hidden.any()),
    ]
}
RIGHT_ANSWERS = {"best-second-layer": [token_by_token, guarded(lambda T, B: T + B / T.size**0.5)]}
