"""Ask z3 about a formula of our own, whose unknowns may be weights, or have no bounds."""

from collections.abc import Iterable
from typing import Any

import z3

from lemmaformer.network.terms import Terms
from lemmaformer.proving.budget import Budget, Undecided
from lemmaformer.proving.findings import Finding
from lemmaformer.proving.solver import answer_of, solver_for
from lemmaformer.support.arrays import Array

STEPS = 500_000_000  # of z3's own count of its work, which no machine's speed changes


def search(conditions: Iterable[Any], terms: Terms | None = None, steps: int = STEPS) -> Any:
    """z3's answer to whether some real values meet all conditions."""
    solver = solver_for(z3.And(True, *(terms.definitions if terms else []), *conditions))
    budget = Budget(steps)
    try:
        return budget.run(lambda: answer_of(solver, budget))
    except Undecided:
        return z3.unknown


def prove_formula(
    goal: Any,
    *,
    given: Iterable[Any] = (),
    terms: Terms | None = None,
    detail: str,
    steps: int = STEPS,
) -> Finding:
    """Pass only if the hypotheses can be met, and no real values meet them but miss the goal.

    The counterexample is left out of the finding, because solvers may pick different ones.
    """
    given = list(given)
    possible = search(given, terms, steps=steps)
    if possible == z3.unsat:
        return Finding("fail", f"the hypotheses cannot be met in: {detail}")
    answer = search([*given, z3.Not(goal)], terms, steps=steps)
    if answer == z3.sat:
        return Finding("fail", f"z3 found a counterexample to: {detail}")
    if z3.unknown in (possible, answer):
        return Finding("undecided", f"z3 gave up on: {detail}")
    return Finding("pass", detail)


def all_equal(first: Array, second: Array) -> Any:
    """The statement that two arrays of terms agree in every entry."""
    return z3.And([a == b for a, b in zip(first.flat, second.flat, strict=True)])
