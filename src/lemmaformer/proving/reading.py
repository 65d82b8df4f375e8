"""Turn a goal written in Python and NumPy into a formula, and hold the two against each other.

The function is called on unknowns. Whenever Python needs a truth value, as `and`, `if` and `max`
do, the function is run again for each answer, and the formula joins all the runs.
"""

import dis
import math
from collections.abc import Iterable, Iterator
from contextvars import copy_context
from fractions import Fraction
from inspect import getclosurevars
from itertools import pairwise
from numbers import Integral
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from lemmaformer.proving import numpy_functions  # noqa: F401  (what an unknown allows)
from lemmaformer.proving.budget import Undecided
from lemmaformer.proving.formulas import COMPARISONS, Formulas
from lemmaformer.proving.solver import Values
from lemmaformer.proving.unknowns import READING, Kind, Unknown, Unreadable, lifted, uncaught
from lemmaformer.support.arrays import Array

MAX_RUNS, MAX_QUESTIONS = 2_000, 500  # of one function, and of truth values in one run
TYPE_TESTS = [("LOAD_GLOBAL", name) for name in ("isinstance", "isscalar", "type", "id", "hasattr")]
TYPE_TESTS += [("LOAD_ATTR", "isscalar"), ("LOAD_METHOD", "isscalar")]
FEWER_BRANCHES = (
    "Join conditions with &, | and ~, or use np.stack, np.maximum, np.where and np.sort"
)
NO_STATE = "It must not test types, use up an iterator, draw random numbers or keep state"


class Statement:
    """A function of X and Y, and the `formula` which says that all its `conditions` are true."""

    def __init__(self, function: Any, name: str, formulas: Formulas, shapes: Any) -> None:
        self.function, self.name, self.formulas, self.conditions = function, name, formulas, 0
        self.branches: list[tuple[list[int], list[int]]] = []  # each one's path and conditions
        try:
            _refuse_type_tests(function)
            self.formula = formulas.make("or", *self._branches(shapes))
        except Undecided:
            raise
        except (Unreadable, Exception) as error:  # on some branch, which no input may ever take
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise ValueError(
                f"{name} cannot be read as a formula: {cause}. help(lf.prove) lists what it may use"
            ) from error

    def _branches(self, shapes: Any) -> Iterator[int]:
        make, (inputs, outputs) = self.formulas.make, map(math.prod, shapes)
        entries = np.array([make("entry", n) for n in range(inputs + outputs)])
        waiting: list[dict[int, bool]] = [{}]
        for _ in range(MAX_RUNS):
            X, Y = map(np.reshape, np.split(entries.copy(), [inputs]), shapes)
            path, parts = copy_context().run(self._run, X, Y, fixed := waiting.pop())
            if path[: len(fixed)] != list(fixed.items()):
                raise Unreadable(f"called again for another branch, it did otherwise. {NO_STATE}")
            self.conditions += len(parts)
            self.branches.append(([q if yes else make("not", q) for q, yes in path], parts))
            yield make("and", *self.branches[-1][0], *parts)
            waiting += [
                dict([*path[:n], (path[n][0], False)]) for n in range(len(fixed), len(path))
            ]
            if not waiting:
                return
        raise Unreadable(f"it has more than {MAX_RUNS:,} branches. {FEWER_BRANCHES}")

    def _run(self, X: Array, Y: Array, fixed: dict[int, bool]) -> tuple[list[Any], list[int]]:
        """The questions asked, with answers that are True unless fixed, and the conditions."""
        answers: dict[int, bool] = {}

        def answer(question: int) -> bool:
            self.formulas.budget.spend(10, "reading the goal")
            if len(answers) > MAX_QUESTIONS:
                raise Unreadable(f"it branches {MAX_QUESTIONS} times in a row. {FEWER_BRANCHES}")
            return answers.setdefault(question, fixed.get(question, True))

        READING.set((self.formulas, answer))
        found = conditions(self.function, Unknown(X, Kind.REAL), Unknown(Y, Kind.REAL))
        return list(answers.items()), [int(lifted(part).formulas) for part in found]

    def shortfall(self, values: Values) -> Fraction:
        """The most that one of its comparisons is missed by, or 0 if that has no meaning."""
        taken = (parts for path, parts in self.branches if all(map(values.holds, path)))
        waiting, gaps = list(next(taken, [])), [Fraction(0)]
        while waiting:
            operation, operands = self.formulas.parts[n := waiting.pop()]
            if operation == "and":
                waiting += operands
            elif operation in COMPARISONS and not values.holds(n):
                gaps.append(abs(values.of(operands[0]) - values.of(operands[1])))
        return max(gaps)

    def is_true(self, X: Array, Y: Array) -> bool | None:
        with np.errstate(all="ignore"):
            return on_arrays(self.function, self.name, X, Y)

    def require_agreement(self, X: Array, Y: Array, ranges: list[Array]) -> None:
        """Compare the function with its formula, on each pair where rounding cannot matter."""
        for x, y, low, high in zip(X, Y, *ranges[self.formula], strict=True):
            if (plain := self.is_true(x, y)) is not None and not low <= plain <= high:
                raise ValueError(
                    f"{self.name} is {plain} at X = {x.tolist()}, Y = {y.tolist()}, but the "
                    f"formula read from it is {not plain}. {NO_STATE}"
                )


def on_arrays(function: Any, name: str, X: Array, Y: Array) -> bool | None:
    """What a function says of ordinary arrays, or None if its arithmetic fails."""
    try:
        return all(conditions(function, X.copy(), Y.copy()))
    except ArithmeticError:
        return None
    except (Unreadable, Exception) as error:
        cause = error if str(error) else cause_of(error)
        raise ValueError(
            f"{name} does not run on ordinary arrays, such as X = {X.tolist()}: {cause}"
        ) from error


def cause_of(error: BaseException) -> str:
    if isinstance(error, StopIteration):
        return f"an iterator is empty. {NO_STATE}"
    return str(error) if isinstance(error, Unreadable) else f"{type(error).__name__}: {error}"


def conditions(function: Any, X: Any, Y: Any) -> list[Any]:
    """The single conditions in what a function returns."""
    return uncaught(lambda: list(_conditions(function(X, Y))))


def _conditions(result: Any) -> Iterator[Any]:
    if isinstance(result, Unknown) and result.kind != Kind.TRUTH and result.size:
        raise Unreadable("expected a condition, such as Y[0, 0] <= 1, but got a number")
    if isinstance(result, np.ndarray):
        is_plain = type(result) is np.ndarray and result.dtype == bool and result.size
        result = result.all() if is_plain else result.tolist()
    if isinstance(result, bool | np.bool_) or (isinstance(result, Unknown) and not result.ndim):
        yield result
    elif isinstance(result, Iterable) and not isinstance(result, str | dict):
        for part in result:
            yield from _conditions(part)
    else:
        hint = ". Use `not` on Python's own bool, since ~True is -2" * isinstance(result, Integral)
        raise Unreadable(f"expected a condition, such as Y[0, 0] <= 1, but got {result!r}{hint}")


def _refuse_type_tests(function: Any) -> None:
    """These tell an unknown from a number without asking it, so it cannot refuse them itself."""
    function = getattr(function, "func", function)  # of a partial
    function = function if hasattr(function, "__code__") else type(function).__call__
    for code in _code_of(getattr(function, "__func__", function)):
        for before, step in pairwise(dis.get_instructions(code)):
            # Python 3.14 compiles all(... for ...) with an `is` of its own.
            harmless = before.argrepr == "None" or before.opname == "LOAD_COMMON_CONSTANT"
            if step.opname == "IS_OP" and not harmless:
                raise Unreadable(f"{code.co_name} uses `is`, so write == or the condition itself")
            if (step.opname, step.argval) in TYPE_TESTS:
                raise Unreadable(f"{code.co_name} uses {step.argval}, so test types beforehand")


def _code_of(function: Any) -> set[CodeType]:
    """A function's code, and that of the functions in its own module that it names."""
    found, waiting = set[CodeType](), [function]
    while waiting:
        item = waiting.pop()
        if isinstance(item, FunctionType) and item.__globals__ is function.__globals__:
            if item.__code__ not in found:
                waiting += [*getclosurevars(item).nonlocals.values(), item.__code__]
        elif isinstance(item, CodeType) and item not in found:
            found.add(item)
            waiting += [*item.co_consts, *map(function.__globals__.get, item.co_names)]
    return found
