"""The tour's pencil arithmetic, against the weights of its network."""

from fractions import Fraction as F

import numpy as np
import pytest
import z3

from lemmabook.checking.formulas import prove_formula
from lemmabook.front import tour
from lemmaformer.approximation.grid import RUNNING_EXAMPLE as GRID
from lemmaformer.approximation.grid import running_target
from lemmaformer.network.forward import forward, run
from lemmaformer.network.numbers import RATIONALS
from lemmaformer.network.terms import Terms


def test_the_followed_input_passes_the_stops_named_in_the_text():
    states = [tuple(state[0]) for state in tour.journey(tour.FOLLOWED)]
    assert len(states) == 16
    assert states[1] == (F(13, 10), F(27, 10))
    assert states[2] == (1, F(27, 10))
    assert states[5] == (1, F(5, 2))
    assert states[6] == (F(15, 8), F(27, 8))
    assert states[8] == (F(-3, 4), F(27, 8))
    assert states[14] == (F(-3, 4), F(-5, 4))
    assert states[15] == (F(1, 4), F(-1, 4))


def test_the_first_layer_has_the_three_neurons_of_the_text():
    layer = tour.hand_network().layers[0]
    assert layer.W2.tolist() == [[-1, 4, -3]]
    assert (-1 - layer.b1).tolist() == [0, F(3, 8), F(1, 2)]


def test_the_last_layer_is_the_formula_of_the_text():
    x = np.linspace(-4, 4, 33)
    wanted = x + 1 - np.maximum(x, 0) + np.maximum(-x - 2, 0)
    np.testing.assert_array_equal(run(tour.hand_network().layers[-1:], [x])[0], wanted)


def test_the_pictured_bump_moves_one_id_of_eight():
    ids = np.array([[row[0] for row in tour.id_rows()]])
    moves = run([tour.hand_network().layers[6]], ids, RATIONALS) - ids
    assert moves.tolist() == [[0, F(-21, 8), 0, 0, 0, 0, 0, 0]]


def test_every_real_point_of_a_cell_gets_its_value_and_no_output_exceeds_one():
    terms = Terms()
    X = terms.unknowns("x", 1, 2)
    output = forward(tour.hand_network(), X, terms)
    goals = [z3.Abs(y) <= 1 for y in output.flat]
    for G in GRID.points(terms):
        inside = [z3.And(t >= 0, 8 * t <= 3) for t in (X - G).flat]
        right = [error == 0 for error in (output - running_target(G)).flat]
        goals.append(z3.Implies(z3.And(inside), z3.And(right)))
    assert prove_formula(z3.And(goals), terms=terms, detail="").outcome == "pass"


def test_twins_split_at_small_shares_and_strangers_collide_at_one():
    counts = [len(set(tour.averaged_ids(F(n, 8)).flat)) for n in range(9)]
    assert counts == [4, 8, 8, 8, 8, 8, 8, 8, 7]
    assert min(np.diff([row[0] for row in tour.id_rows()])) == F(1, 8)
    with pytest.raises(ValueError, match="collide"):
        tour.hand_network(gain=F(1))


@pytest.mark.parametrize("M", [2, 3, 8])
def test_the_pictured_mosaic_is_the_table(M):
    corners = np.random.default_rng(M).integers(0, M, (20, 1, 2)) / M
    net, outputs = tour.refined_outputs(M, corners + 0.5 / M)
    np.testing.assert_allclose(outputs, running_target(corners), atol=1e-6)
    assert net.blocks == 2 * M + 2 * M**2 + 1
