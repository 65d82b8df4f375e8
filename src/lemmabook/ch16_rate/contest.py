"""Built against trained: both learn from the same samples. See Chapter 16."""

from dataclasses import dataclass

import numpy as np

from lemmabook.ch09_approximation.paper_network import plan_with_gaps
from lemmabook.ch14_three_errors.problems import Problem
from lemmabook.ch14_three_errors.rates import BALANCED, risk_by_depth, risk_by_samples
from lemmabook.ch16_rate.training import STEPS, trained
from lemmaformer.network.numbers import Array

SEEDS, SIZES, FIXED_SIZE = 2, (2**8, 2**11, 2**14, 2**17), 2**14
TOKEN_SIZES, USUAL_TOKEN_SIZE, CELLS = (4, 8, 32), 8, (2, 3, 4, 6, 8, 12, 16, 24)
LONG_STEPS = 5 * STEPS


@dataclass(frozen=True, eq=False)
class Results:
    """Excess risks, with one row for each seed and one column for each entry of `x`."""

    x: Array
    risks: Array

    @property
    def mean(self) -> Array:
        return self.risks.mean(axis=0)


def _trained_risks(problem: Problem, runs: list[tuple[int, int]]) -> Array:
    seeds = range(SEEDS)
    return np.array([[trained(problem, n, d, seed).excess_risk for n, d in runs] for seed in seeds])


def by_samples(problem: Problem) -> tuple[Results, Results]:
    """(built, trained). The built network grows with n, and the trained one keeps its size."""
    built = risk_by_samples(problem, BALANCED, SIZES, SEEDS)
    runs = [(n, USUAL_TOKEN_SIZE) for n in SIZES]
    return Results(built.sizes, built.risks), Results(built.sizes, _trained_risks(problem, runs))


def by_parameters(problem: Problem) -> tuple[Results, Results]:
    """(built, trained), on FIXED_SIZE samples. Every stored weight counts, fitted or not."""
    stored = [plan_with_gaps(d=1, L=problem.d0, K=1, M=M).parameters for M in CELLS]
    built = Results(np.array(stored), risk_by_depth(problem, FIXED_SIZE, CELLS, SEEDS).risks)
    learned = [trained(problem, FIXED_SIZE, d, 0).parameters for d in TOKEN_SIZES]
    runs = [(FIXED_SIZE, d) for d in TOKEN_SIZES]
    return built, Results(np.array(learned), _trained_risks(problem, runs))


def trained_longer(problem: Problem) -> float:
    """The excess risk of one longer run on the largest sample."""
    return trained(problem, SIZES[-1], USUAL_TOKEN_SIZE, 0, LONG_STEPS).excess_risk
