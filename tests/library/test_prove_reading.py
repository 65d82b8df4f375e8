"""A goal is read as NumPy would run it, or refused."""

import copy
import math
import pickle
import re
from fractions import Fraction

import numpy as np
import pytest
import z3

import lemmaformer as lf
from lemmaformer.network.terms import Terms
from lemmaformer.proving import unknowns
from lemmaformer.proving.budget import Budget
from lemmaformer.proving.formulas import Formulas
from lemmaformer.proving.reading import Statement
from lemmaformer.proving.solver import as_terms


def about_identity(goal, given=None, domain=(-1, 1), L=3):
    return lf.prove(lf.Transformer([[0] * L], []), goal, given, domain)


def through_a_view(X, Y):
    row = Y[0]
    row -= 0.3
    return Y[0, 0] != 0


FALSE = {
    "diff of conditions": lambda X, Y: np.diff(Y[0] > 0).sum() <= 1,
    "deep copy": lambda X, Y: 0.3 not in copy.deepcopy(Y)[0].tolist(),
    "copy": lambda X, Y: 0.3 not in copy.copy(Y),
    "in a tuple": lambda X, Y: Y[0, 0] not in (0.3, 2),
    "view": through_a_view,
    "list of conditions": lambda X, Y: np.all([Y[0, 0] != 0.3, True]),
    "mask of constants": lambda X, Y: np.ones(3)[Y[0] == 0.3].sum() == 0,
    "Python's own truth values": lambda X, Y: sum((Y[0] == 0.3).tolist()) <= 2,
    "flat": lambda X, Y: all(y != 0.3 for y in Y.flat),
    "array of entries": lambda X, Y: all(np.array([Y[0, 0], 1]) != 0.3),
    "list of entries": lambda X, Y: np.max([Y[0, 0], Y[0, 1]]) != 0.3,
    "product of floats": lambda X, Y: np.where(Y > 0.5, 50_000.0, 0).prod() <= 10**9,
}


@pytest.mark.parametrize("goal", FALSE.values(), ids=FALSE)
def test_a_false_goal_fails_where_numpy_says_that_it_is_false(goal):
    found = about_identity(goal)
    assert found.outcome == "fail"
    assert not goal(found.counterexample.copy(), found.counterexample.copy())


def test_a_list_is_not_rounded_to_floats():
    found = about_identity(lambda X, Y: Y[0] >= [2**53 + 1, 0.5], domain=(2**53, 2**53), L=2)
    assert found.outcome == "fail" and "float64 does not show it" in found.detail


def swallowing(X, Y):
    try:
        return float(Y[0, 0]) != 0.3
    except Exception:
        return True


def into_an_ordinary_array(X, Y):
    total = np.zeros(3)
    total += Y[0]
    return total <= 1


def behind_a_view(X, Y):
    row = np.asarray(Y[0])
    Y -= 0.3
    return row != 0


def into_integers(X, Y):
    counts = 1 * (Y > 0)
    counts[0, 0] = 0.5
    return counts[0, 0] > 0


def asserting(X, Y):
    if Y[0, 0] >= 2:
        raise AssertionError
    return Y <= 1


def is_not_true(condition):
    return condition is not True


class Callable:
    def __call__(self, X, Y):
        return [is_not_true(y == 0.3) for y in Y[0].tolist()]


REFUSED = [
    (lambda Y: Y >= 0, "1 positional argument"),
    (lambda X, Y: None, "got None"),
    (lambda X, Y: 1, "got 1"),
    (lambda X, Y: Y, "got a number"),
    (lambda X, Y: [], "no condition"),
    (lambda X, Y: 0 <= Y <= 1, r"\(0 <= Y\) & \(Y <= 1\)"),
    (lambda X, Y: Y > 0 & Y, "brackets"),
    (lambda X, Y: math.exp(Y[0, 0]) > 0, "an unknown's value"),
    (lambda X, Y: Y[0, 0] not in {0.3}, "an unknown's value"),
    (lambda X, Y: pickle.loads(pickle.dumps(Y)) != 0.3, "an unknown's value"),
    (lambda X, Y: f"{Y[0, 0]}" != "0.3", "an unknown's value"),
    (Callable(), "is_not_true uses `is`"),
    (lambda X, Y: ~(Y[0, 0] <= Fraction(1, 2)) | (Y[0, 0] <= 1), "ordinary arrays.*~True is -2"),
    (swallowing, "an unknown's value"),
    (lambda X, Y: np.exp(Y) > 0, "np.exp"),
    (lambda X, Y: np.isfinite(1 / Y), "np.isfinite"),
    (lambda X, Y: np.unique(Y).size == 3, "np.unique"),
    (lambda X, Y: np.linalg.diagonal(Y) <= 1, "np.diagonal"),
    (lambda X, Y: np.add.reduce(Y) <= 1, "np.add.reduce"),
    (lambda X, Y: Y.round() <= 1, r"\.round"),
    (lambda X, Y: Y.astype(int) <= 1, "rounds to int"),
    (lambda X, Y: np.add(Y, 1, where=Y > 0) <= 2, "where="),
    (lambda X, Y: Y.sum(dtype=int) <= 3, "dtype"),
    (lambda X, Y: np.isfinite([1 / Y[0, 0]]), "isfinite"),
    (lambda X, Y: np.floor([Y[0, 0]]) <= 1, "an unknown's value"),
    (lambda X, Y: np.array([Y[0, 0], 1], dtype=int) <= 1, "an unknown's value"),
    (lambda X, Y: np.asarray(Y).fill(0) or Y != 0.3, "read-only"),
    (lambda X, Y: np.cumsum(Y, axis=1, out=Y) <= 3, "out="),
    (lambda X, Y: np.take(X, [[0, 0, 0]], out=Y) <= 3, "out="),
    (lambda X, Y: Y[0, (Y > 0).sum() - 1] <= 1, "valid indices"),
    (asserting, "AssertionError"),
    (lambda X, Y: Y - np.ma.array([1, 1, 1]) <= 0, "MaskedArray"),
    (into_an_ordinary_array, r"a = a \+ b"),
    (into_integers, "narrower type"),
    (behind_a_view, "change a copy"),
    (lambda X, Y: (Y > 0) + (X > 0) <= 1, r"True \+ True"),
    (lambda X, Y: (Y > 0) @ (X > 0).T <= 1, r"True \+ True"),
    (lambda X, Y: np.where(Y > 0.5, 50_000, 0).prod() <= 10**9, "wrap"),
    (lambda X, Y: (Y > 0) - np.uint8(1) <= 0, "wrap"),
    (lambda X, Y: not np.isscalar(Y[0, 0]) or Y[0, 0] != 0.3, "isscalar"),
    (lambda X, Y: [not isinstance(y, float) or y != 0.3 for y in Y[0]], "isinstance"),
    (lambda X, Y: not hasattr(Y, "dtype") or Y[0, 0] != 0.3, "hasattr"),
    (lambda X, Y: Y.T.flat.__setitem__(0, 1) or Y != 0.3, "read-only"),
    (lambda X, Y: (Y[0, 0].item() == 0.3) is not True, "`is`"),
    (lambda X, Y: Y[X > 0].max() <= 1, "no entries"),
    (lambda X, Y: np.linalg.norm(Y) <= 2, "square both sides"),
    (lambda X, Y: Y**0.5 <= 1, "square both sides"),
    (lambda X, Y: 2**Y <= 2, "fixed whole number"),
    (lambda X, Y: Y**10**9 <= 1, "at most 1,000"),
    (lambda X, Y: (Y**1000) ** 1000 <= 1e300, "at most 1,000"),
    (lambda X, Y: np.nan >= Y, "finite"),
    (lambda X, Y: all(Y[0, 0] > -n for n in range(1, 999)), "branches"),
]


@pytest.mark.parametrize(("goal", "cause"), REFUSED)
def test_an_unreadable_goal_is_refused_with_the_cause(goal, cause):
    with pytest.raises(ValueError, match=cause):
        about_identity(goal)


def test_a_function_that_changes_between_calls_is_refused():
    limits = iter([0.5, 0.25])
    with pytest.raises(ValueError, match=r"given cannot be read .* called again"):
        about_identity(lambda X, Y: Y >= 0, lambda X, Y: bool(X[0, 0] > next(limits)))


def is_plain(Y):
    return "__array_interface__" in dir(Y)


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (lambda X, Y: not is_plain(Y) or (Y < 1).any(), None),  # false at one corner alone
        (lambda X, Y: is_plain(Y) or Y[0, 0] != 0.3, None),  # a false counterexample
        (lambda X, Y: Y >= 0, lambda X, Y: is_plain(Y) or X >= 0),
    ],
)
def test_a_function_that_differs_from_its_formula_is_refused(goal, given):
    with pytest.raises(ValueError, match="but the formula read from it is"):
        about_identity(goal, given)


@pytest.mark.parametrize("domain", [(0.1, 0.7), (-1e300, 1e300), (0, 1e-320), (-3, 4096)])
@pytest.mark.parametrize(
    "goal",
    [
        lambda X, Y: (Y + 0.1) - 0.1 == X,
        lambda X, Y: Y + 1e17 - 1e17 == X,
        lambda X, Y: Y / 49 * 49 == X,
        lambda X, Y: Y * 1e300 * 1e300 * 0 == 0,
        lambda X, Y: (Y == 0) | (Y * Y * 1e-300 > 0),
        lambda X, Y: Y.sum() == X[:, ::-1].sum() == 3 * Y.mean(),
        lambda X, Y: Y + Fraction(1, 10**30) > X,
        lambda X, Y: np.einsum("i,i,j", [0.1], [0.3], Y[0]) == Y[0] * 0.1 * 0.3,
        lambda X, Y: Y[0, 0] + 1e-30 > X[0, 0] or 0 * Y[0, 0] > 1,
    ],
)
def test_rounding_raises_no_false_alarm(goal, domain):
    assert about_identity(goal, domain=domain)


# Each N is drawn again as numbers, and each C as conditions, of shape (2, 2).
NUMBERS = """
    N + N; N - N; N * N; N / 4; N / N; -N; +N; abs(N); N ** 2; N @ N; np.square(N); np.sign(N)
    np.maximum(N, N); np.minimum(N, 0.5); np.where(C, N, N); np.where(N, 1, N); N.clip(-1, N)
    np.clip(N, None, 1); N.T; N.mT; N[::-1]; N[[1, 1]]; np.flip(N, 1); np.roll(N, 1); N.copy()
    np.sort(N); np.sort(N, 0); N.cumsum(1); np.cumsum(N).reshape(2, 2); N - N.mean(0); N * C; N - C
    N + N.sum(axis=1, keepdims=True); N + N.prod(0); N - N.max(); N + np.min(N, 1); N + np.diff(N)
    1 * C; C / 2; C.astype(float); C.astype(int); N + C.sum(0); N + np.count_nonzero(N); N.dot(N)
    N + np.dot(N[0], N); N + N @ [1, 2]; N + N.argmax(); N + N.argmin(1); N + max(N[0])
    N + C.mean(); N + sorted(N[1]); N + N[C].sum(); np.stack([N[0], N[:, 1]], 1)
    np.vstack([N[1], C[0]]); np.concatenate([N, N], 1)[:, 1:3]
    np.column_stack([N[0], N.diagonal()]); np.tile(N[0], (2, 1))
    np.hstack([N[0], N[1]]).reshape(2, 2); N.repeat(2, 0)[1:3]; N + np.zeros_like(N)
    N.swapaxes(0, 1); N + np.linalg.norm(N, 1, axis=0); N + np.linalg.norm(N[0], np.inf)
    N.flatten().reshape(2, 2).T; N + sum(C[0]); N * np.ones_like(C); (N if C.any() else N)
    N + np.amax(N) - np.amin(N, 0); N + np.median(N[0]); N + np.ptp(N[1]); N.cumprod(0)
    np.fliplr(N); N + np.linalg.norm(N, 1); C @ N; N + np.linalg.norm(C[0], 1, keepdims=True)
    np.outer(N[0], N[1]); np.inner(N, N); N + np.trace(N); np.diag(N[0]); np.flipud(N); C.cumsum(0)
    N.take([1, 1], 0); N + np.delete(N, 0, 1); np.append(N[0], C[1]).reshape(2, 2); N + np.dot(C, C)
    N + np.max([N[0, 0], N[1, 1]]); N + np.mean([N[0, 0], 1]); N + np.array([N[0, 1], C[0, 0]])
    N + np.asarray(N); N + np.abs(list(N[0])); N + np.diff(sorted(N[0])); N + np.eye(2) @ list(N[0])
    N + N.flat[2]; N + N.T.flat[1:3]; np.triu(N); np.tril(N, -1); np.einsum('ij,kj->ik', N, N)
    N + np.einsum('ij,ij', C, N); N + np.einsum('ij->j', C); np.tensordot(np.eye(2), N, 1)
    np.polyval([1, 0, -2], N); np.polyval(N[0], C); N + np.atleast_1d(N[0, 1]); np.atleast_2d(N)
    N + X[np.where(C)].sum(); N + np.flatnonzero(X[0]).sum(); N + C[0].nonzero()[0].size
"""
CONDITIONS = """
    N < N; N <= N; N > 0; N >= [0, 1]; N == N; N != N; C & C; C | C; C ^ C; ~C; C * C; C == C; C < C
    np.logical_and(N, C); np.logical_or(N, N); np.logical_xor(C, N); np.logical_not(N)
    N.astype(bool); np.maximum(C, C); np.minimum(C, C); np.where(C, C, C); C ^ np.diff(C)
    C | C.all(0); C & N.any(1); np.isclose(N, N, atol=0.5); C ^ np.allclose(N, N, 0.5)
    C ^ np.array_equal(N, N); np.sort(C); C ^ C.max(); C ^ C.min(0); C ^ (1 in N)
    C ^ (C[0, 0] and not C[1, 1]); C ^ (0 < N[0, 1] <= 1)
"""
RULES = {
    name: [rule.strip() for rule in re.split("[;\n]", rules.strip())]
    for name, rules in {"N": NUMBERS, "C": CONDITIONS}.items()
}
LEAVES = {"N": ["X", "Y", "(X - Y.T)"], "C": ["(X > 0)", "(Y <= X)", "(Y != 1)"]}


def drawn(rng, rule, depth):
    def operand(match):
        choices = (RULES if depth else LEAVES)[match[0]]
        return f"({drawn(rng, rng.choice(choices), depth - 1)})"

    return re.sub(r"\b[NC]\b", operand, str(rule))


def compared_with_numpy(text, rng):
    """Hold both of a goal's readings against NumPy, and return the values that z3's took."""
    goal, formulas, terms = eval(f"lambda X, Y: {text}"), Formulas(Budget(10**6)), Terms()
    formula = Statement(goal, text, formulas, [(2, 2), (2, 2)]).formula
    entries, pairs = list(terms.unknowns("x", 8)), rng.integers(-2, 3, (2, 12, 2, 2)) / 2
    term, _ = as_terms(formulas, entries)[formula]
    low, high = formulas.ranges(*pairs)[formula]
    values = []
    for n, pair in enumerate(pairs.swapaxes(0, 1)):
        with np.errstate(all="ignore"):
            plain = bool(goal(*pair))
        assert low[n] <= plain <= high[n], text
        value = z3.simplify(z3.substitute(term, *zip(entries, terms.array(pair).flat, strict=True)))
        decided = z3.is_true(value) or z3.is_false(value)
        if "/ (" not in text or (decided and low[n] == high[n]):  # floats may round, or meet 1/0
            assert decided and z3.is_true(value) == plain, (text, pair)
            values.append(plain)
    return values


def random_goals(rng):
    """Each rule at the top of a goal, over random operands."""
    for name, rules in RULES.items():
        for rule in rules:
            entry = f"({drawn(rng, rule, rng.integers(2))})[{rng.integers(2)}, {rng.integers(2)}]"
            yield entry if name == "C" else f"{entry} > {rng.integers(-1, 3) / 2}"


def test_random_goals_mean_what_they_do_in_numpy():
    rng = np.random.default_rng(0)
    values = [value for text in random_goals(rng) for value in compared_with_numpy(text, rng)]
    assert min(values.count(True), values.count(False)) > 300


def test_that_test_and_prove_itself_notice_a_misread_operation(monkeypatch):
    monkeypatch.setitem(unknowns.UFUNCS, np.bitwise_xor, np.bitwise_or)
    with pytest.raises(AssertionError):
        test_random_goals_mean_what_they_do_in_numpy()
    with pytest.raises(ValueError, match="but the formula"):
        about_identity(lambda X, Y: (Y >= 0) ^ (Y <= 0))


def test_the_reference_lists_every_allowed_function():
    listed = set(re.findall(r"(\w+)`", lf.prove.__doc__))
    assert set(unknowns.FUNCTIONS) - listed == {"amax", "amin"}  # other names for max and min
