"""Chapter 10: balls at high precision, the true separation, certificates and the mixed radix."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import add

import numpy as np
import pytest
from flint import arb

from lemmabook import check
from lemmabook.ch07_context.separation import corrected_constants, log10, printed_constants
from lemmabook.ch08_value_map.table_search import scrambled_table
from lemmabook.ch09_approximation.certification import Trial, certify
from lemmabook.ch09_approximation.precision import (
    bits_to_resolve,
    separation_ceiling,
    true_separation,
)
from lemmabook.ch09_approximation.reversal import reversal, squared_error_ceiling
from lemmabook.ch10_bits import claims, figures, radix_claims, radix_figures, seal_claims
from lemmabook.ch10_bits.claims import SMALLEST, certified
from lemmabook.ch10_bits.ordered_floats import ORDERED, OrderedFloats, run_in_order
from lemmabook.ch10_bits.radix_claims import radix_sums
from lemmabook.ch10_bits.rounding import FORMATS, HEADS, printed_scale_encoder, rounding_error
from lemmaformer.approximation.assembly import boltzmann_encoder, radix_encoder
from lemmaformer.approximation.context import rank_one_head, token_direction
from lemmaformer.approximation.grid import RUNNING_EXAMPLE, Grid
from lemmaformer.approximation.value_map import columns
from lemmaformer.network.balls import COSTLY_BITS, Balls
from lemmaformer.network.centred_balls import CentredBalls, as_ball
from lemmaformer.network.forward import attend, forward, run
from lemmaformer.network.layers import FeedForward, Stack
from lemmaformer.network.numbers import RATIONALS, entrywise
from tests.drawn import drawn
from tests.reference import random_network


def test_a_remembered_exponential_still_depends_on_its_argument():
    with Balls(COSTLY_BITS) as balls:
        near = [arb(7) / 3 + arb(2) ** -k for k in (4000, 100, 3000)]  # one float, three numbers
        found = balls.exp(balls.array(near))
        assert all(y.overlaps(x.exp()) for x, y in zip(near, found, strict=True))
        assert found[1] > found[2] > found[0]
        (wide,) = balls.exp(balls.array([arb(near[0], 1)]))
        assert wide.contains((near[0] + 0.99).exp()) and wide.contains((near[0] - 0.99).exp())


@pytest.mark.parametrize("seed", range(8))
def test_centred_balls_contain_the_output_for_every_input_in_them(seed):
    rng = np.random.default_rng(seed)
    net, X = random_network(rng), rng.normal(size=(3, 4))
    radius = 10.0 ** -rng.integers(1, 7)
    with CentredBalls(int(rng.integers(12, 60))) as balls:
        enclosure = forward(net, entrywise(lambda x: arb(x, radius), X), balls)
        enclosure = entrywise(as_ball, enclosure)
    with Balls(300) as balls:
        for signs in rng.choice([-0.999, 0.999], size=(5, 3, 4)):
            output = forward(net, X + radius * signs, balls)
            assert all(big.contains(small) for big, small in np.broadcast(enclosure, output))


def exactly(x):
    mantissa, exponent = map(int, x.man_exp())
    return mantissa * Fraction(2) ** exponent


@pytest.mark.parametrize("bits", [3, 10, 64])
def test_centred_balls_contain_exact_outputs_when_neurons_sit_on_their_kinks(bits):
    rng = np.random.default_rng(bits)

    def draw(*shape):
        return RATIONALS.array(rng.integers(-9, 10, shape)) / 7

    for _ in range(40):
        X, layers, radius = draw(2, 1), [], Fraction(1, 2 ** int(rng.integers(30)))
        for reach in rng.choice([0, 1, 100], 3):
            W1 = draw(3, 2)
            b1 = radius * int(reach) * draw(3) - W1 @ run(layers, X, RATIONALS)[:, 0]
            layers.append(FeedForward(W1, b1, draw(2, 3), draw(2)))
        with CentredBalls(bits) as balls:
            inputs = balls.settle(balls.array(X) + arb(0, float(radius)))
            enclosure = entrywise(as_ball, run(layers, inputs, balls))
        for signs in product([-1, 0, 1], repeat=2):
            output = run(layers, X + radius * RATIONALS.array(signs)[:, None], RATIONALS)
            for ball, y in np.broadcast(enclosure, output):
                assert abs(y - exactly(ball.mid())) <= exactly(ball.rad())


@pytest.mark.parametrize("bits", [10, 64, COSTLY_BITS])
def test_centred_exponentials_contain_the_series_at_both_ends(bits):
    with CentredBalls(bits) as balls:
        for radius in (Fraction(1, 2**40), Fraction(1, 4)):  # the second reuses the first's value
            x = balls.settle(balls.array([Fraction(1, 3)]) + arb(0, float(radius)))
            ball = balls.exp(x).item()
            for end in (Fraction(1, 3) - radius, Fraction(1, 3) + radius):
                series = sum(end**n / math.factorial(n) for n in range(40))
                tail = Fraction(1, math.factorial(39))
                assert abs(series - exactly(ball.mid())) + tail <= exactly(ball.rad())


def test_centred_balls_see_cancellation_and_still_see_slopes_and_kinks():
    def radius(balls, W2, b1):
        idle = FeedForward([[0]], [0], [[0]], [0])
        with balls:
            output = run([idle, FeedForward([[1], [1]], b1, [W2], [0])], [[arb(0, 1)]], balls)
            return float(as_ball(output.item()).rad())

    assert radius(Balls(64), [50, -50], [5, 4]) == pytest.approx(101)
    assert radius(CentredBalls(64), [50, -50], [5, 4]) == pytest.approx(1)
    assert radius(CentredBalls(64), [50, -40], [5, 4]) == pytest.approx(11)
    assert radius(CentredBalls(64), [50, -50], [5, 0]) >= 26  # the true range is [199, 251]


@pytest.mark.parametrize("shape", [(1, 2, 3), (1, 3, 2), (1, 4, 2), (2, 2, 2)])
@pytest.mark.parametrize("scale", [Fraction(1, 2), 100])
def test_true_separation_equals_the_least_distance_at_full_precision(shape, scale):
    grid, gain = Grid(*shape), Fraction(1, 100)
    with Balls(4000) as balls:
        head = rank_one_head(token_direction(grid), scale, gain, balls)
        ids = columns(attend(head, grid.points(balls) + grid.positional(balls), balls))
        squares = [((a - b) ** 2).sum() for n, a in enumerate(ids) for b in ids[:n]]
        ratio = min(squares, key=arb.mid).sqrt() / true_separation(grid, scale, gain)
        assert abs(ratio - 1) < 1e-30


def test_the_printed_constants_on_the_smallest_grid():
    scale = 9**4 * (2 * math.log(2) + 3) * 2
    with Balls(192):
        c = printed_constants(RUNNING_EXAMPLE)
    s = true_separation(RUNNING_EXAMPLE, c.scale, c.gain)
    assert round(log10(c.gamma)) == -449_947
    assert bits_to_resolve(s) == pytest.approx(2.5 * scale / math.log(2) + math.log2(24))
    assert c.gamma < s < separation_ceiling(RUNNING_EXAMPLE, c.scale, c.gain)


def test_grids_outside_the_hypotheses_are_refused():
    with pytest.raises(ValueError, match="two contexts"):
        true_separation(Grid(1, 1, 4), 1, 1)
    with pytest.raises(ValueError, match="d = 1"):
        separation_ceiling(Grid(2, 2, 2), 1, 1)
    with pytest.raises(ValueError, match="positive"):
        bits_to_resolve(0)


@pytest.mark.parametrize("centred", [True, False])
def test_the_precision_is_enough_and_less_is_undecided(centred):
    trial = Trial(RUNNING_EXAMPLE, corrected_constants, centred)
    tried = [trial.bits(), trial.bits() - 100, trial.bits() // 2, 53, 2]
    assert [certified(trial, bits).outcome for bits in tried] == ["pass"] + 4 * ["undecided"]


def test_a_wrong_network_never_passes_at_any_precision():
    for bits in (53, 10_000, 19_800, 19_850, 40_000):
        assert certified(SMALLEST, bits, wrong_digit=5950).outcome != "pass"


def test_a_table_beyond_k_fails_its_certificate():
    assert certify(SMALLEST, 3 * scrambled_table(RUNNING_EXAMPLE)) is False


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 3, 1), (1, 2, 5), (2, 2, 3), (3, 1, 2)])
def test_radix_ids_follow_the_formula(shape):
    (d, L, M), sums = shape, radix_sums(Grid(*shape))
    for digits, row in zip(product(range(M), repeat=d * L), sums, strict=True):
        for j, p in enumerate(row, start=1):
            weights = [Fraction(1 + (n // d + 1 == j), (2 * M) ** (n + 1)) for n in range(d * L)]
            assert p == d * j + d * L * (L + 1) // 2 + np.dot(weights, digits)


@pytest.mark.parametrize("M", [2, 3, 4, 7])
def test_the_smallest_safe_base(M):
    gaps = [
        np.diff(np.sort(radix_sums(Grid(1, 2, M), b), None)).min() for b in (2 * M - 1, 2 * M - 2)
    ]
    assert gaps == [Fraction(1, (2 * M - 1) ** 2), 0]


def test_rounding_errors_scale_with_the_format():
    grid = Grid(1, 2, 3)
    assert forward(radix_encoder(grid).followed_by([]), [[0, 0]], FORMATS["float32"]).itemsize == 4
    for encoder in (radix_encoder(grid), boltzmann_encoder(grid)):
        single, double = (rounding_error(encoder, numbers) for numbers in FORMATS.values())
        assert 1e-5 < single < 2e-2 and 1e-15 < double < 1e-10
    assert rounding_error(printed_scale_encoder(RUNNING_EXAMPLE), FORMATS["float64"]) == math.inf


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shapes", [(3, 40, 5), (1, 4, 16), (2, 1, 2)])
def test_ordered_products_round_as_one_number_at_a_time_does(dtype, shapes):
    rng, (rows, inner, columns) = np.random.default_rng(0), shapes
    A, B = (rng.normal(size=size).astype(dtype) for size in [(rows, inner), (inner, columns)])
    wanted = [[reduce(add, map(np.multiply, a, b)) for b in B.T] for a in A]
    ordered = OrderedFloats(dtype).array
    assert (ordered(A) @ B).tolist() == (A @ ordered(B[None]))[0].tolist() == wanted
    assert (ordered(A[0]) @ B).tolist() == wanted[0]
    assert (ordered(A) @ B[:, 0]).tolist() == [row[0] for row in wanted]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [1, 4, 19])
def test_the_quick_pass_rounds_as_the_forward_pass_does(dtype, width):
    rng, numbers = np.random.default_rng(width), OrderedFloats(dtype)
    shapes = [(50, width, 1), (50, width), (50, 1, width), (50, 1)]
    layers, x = Stack(*(rng.normal(size=shape) / 3 for shape in shapes)), rng.normal(size=30)
    assert run_in_order(layers, x, numbers).tobytes() == run(layers, [x], numbers).tobytes()
    with pytest.raises(ValueError, match="one entry"):
        run_in_order(layers, x.reshape(2, -1), numbers)


def test_ordered_exponentials_are_correctly_rounded():
    x = -30 * np.random.default_rng(0).random((20, 10))
    assert ORDERED.exp(x).ravel().tolist() == [float(Decimal(t).exp()) for t in x.flat]


def test_the_error_at_the_threshold_is_the_same_to_the_last_bit():
    grid = Grid(1, 7, 3)
    assert rounding_error(HEADS["tuned scale"](grid), ORDERED) == float.fromhex(
        "0x1.1b30000000020p-3"
    )


def test_the_pictures_data():
    curves = figures.bits_by_head(3)
    assert curves["mixed radix"] == pytest.approx([3 * math.log2(2 * M) for M in figures.SIZES])
    assert all(a > b for a, b in zip(curves["printed γ"], curves["printed scale"], strict=True))
    assert curves["printed scale"][0] == pytest.approx(41_004_747, abs=3)

    plain, centred = (figures.sure_bits(kind, 160_000) for kind in (False, True))
    assert np.diff(plain)[:8] == pytest.approx([-19_780] * 8, abs=10)
    assert np.diff(centred) == pytest.approx([-19_780] + [0] * 8, abs=10)


def test_the_picture_shows_each_kind_of_ball_failing_and_then_succeeding():
    picture = figures.growing_balls()
    least, second, *_, most = figures.THOUSANDS_OF_BITS
    for thousands, plain, centred in [
        (least, "too few", "too few"),
        (second, "too few", "enough"),
        (most, "enough", "enough"),
    ]:
        (_, bars), _ = drawn(picture, thousands=thousands)
        assert [label.get_text() for label in bars.texts] == [plain, centred]


@pytest.mark.parametrize(("L", "M"), [(2, 2), (3, 3), (4, 2)])
def test_the_ceiling_holds_at_other_sizes_and_can_still_fail(L, M):
    assert claims.ids_are_below_the_ceiling(L=L, M=M)
    assert claims.ids_are_below_the_ceiling(Fraction(1, 100), L=L, M=M).outcome == "fail"
    assert claims.ids_are_below_the_ceiling(more_bits=20, L=L, M=M).outcome == "fail"


@pytest.mark.parametrize("sizes", [{"d": 1, "L": 3, "M": 2}, {"d": 2, "L": 1, "M": 3}], ids=str)
def test_the_radix_network_passes_at_other_sizes_and_can_still_fail(sizes):
    check("book-radix", **sizes)
    found = radix_claims.radix_network_meets_the_error_bound(Fraction(1, 100), **sizes)
    assert found.outcome == "fail"


def test_a_network_in_another_base_does_not_pass_for_the_theorem(monkeypatch):
    places = radix_claims.radix.place_values

    def smaller_base(grid, numbers, base=None):
        return places(grid, numbers, 2 * grid.M - 1)

    monkeypatch.setattr(radix_claims.radix, "place_values", smaller_base)
    assert radix_claims.radix_network_meets_the_error_bound(M=2).outcome == "fail"


@pytest.mark.parametrize(("d", "L", "M"), [(1, 1, 4), (1, 2, 5), (1, 3, 3), (1, 5, 2), (3, 2, 2)])
def test_the_least_gap_is_the_stated_one(d, L, M):
    assert radix_claims.ids_are_as_far_apart_as_stated(d=d, L=L, M=M)


@pytest.mark.parametrize("shape", [(1, 2, 3), (2, 2, 2)])
def test_the_error_ceiling_is_the_integral_with_the_worst_case_in_the_gaps(shape):
    grid = Grid(*shape, eta=Fraction(1, 100))
    table = scrambled_table(grid)
    X = np.random.default_rng(0).random((200_000, grid.d, grid.L))
    digits, rest = np.divmod(X * grid.M, 1)
    cells = digits.mT.reshape(len(X), -1).astype(int) @ grid.M ** np.arange(grid.axes)[::-1]
    errors = ((reversal(X) - table.astype(float)[cells]) ** 2).sum(axis=(1, 2))
    errors[(rest > 0.99).any(axis=(1, 2))] = 4 * grid.axes
    assert float(squared_error_ceiling(grid, table)) == pytest.approx(errors.mean(), rel=0.01)


def wrong_read_id(p, L, M):
    """Forgets that a token's own digit is counted twice."""
    j, rest = divmod(p - L * (L + 1) // 2, 1)
    digits = []
    for _ in range(L):
        digit, rest = divmod(rest * 2 * M, 1)
        digits.append(digit)
    return j, digits


def from_the_lowest_place(number=lambda p: p, order=-1, first_token=1):
    def answer(p, L, M):
        whole, digits = round(number(p) * (2 * M) ** L), []
        for _ in range(L):
            whole, digit = divmod(whole, 2 * M)
            digits.append(digit)
        j = whole - sum(range(L + 1))
        digits[L - j] /= 2
        return [j - 1 + first_token, np.array(digits[::order])]

    return answer


def place_by_place(p, L, M):
    j = int(p) - L * (L + 1) // 2
    return j, (int(p * (2 * M) ** n) % (2 * M) // (1 + (n == j)) for n in range(1, L + 1))


WRONG_ANSWERS = {
    "read-digits": [
        wrong_read_id,
        from_the_lowest_place(order=1),
        from_the_lowest_place(first_token=0),
        from_the_lowest_place(number=float),
    ]
}
RIGHT_ANSWERS = {"read-digits": [from_the_lowest_place(), place_by_place]}


@pytest.mark.parametrize("sizes", [{"L": 1, "M": 3}, {"L": 3, "M": 5}], ids=str)
def test_the_seal_holds_at_other_sizes_and_can_still_fail(sizes):
    check("book-sealing", **sizes)
    assert seal_claims.first_and_last_floats_agree(fewer=1, **sizes).outcome == "fail"
    assert seal_claims.float64_makes_no_error(finer=2**16, **sizes).outcome == "fail"


def test_the_pictured_gaps_shrink_until_no_input_is_in_one():
    picture = radix_figures.repeated_ramps()
    strays = [len(drawn(picture, passes=p)[0][0].lines[-1].get_xdata()) for p in range(1, 5)]
    assert strays == [9, 3, 0, 0]  # of eight inputs in a cell, 1/16, 3/16 and 5/16 from its end
