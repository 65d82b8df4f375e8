"""Each checker accepts right answers, however unusual, and rejects plausible wrong ones."""

import ast
import re
from fractions import Fraction

import numpy as np
import pytest

from lemmabook import grade
from lemmabook.contents import EXERCISES
from lemmabook.pages import grading
from lemmabook.pages.grading import Draws, expect_close, judged_on, told_apart
from tests.answers import exercises
from tools.live.rehearsal import rehearse
from tools.notebooks import CHAPTERS, ROOT, folder


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_checkers_tell_right_from_wrong_with_numpy_alone(path):
    found = exercises(path)
    assert found, "the chapter has no code exercise"
    for exercise in found:
        assert exercise.name in EXERCISES[f"{folder(path)}.exercise"]
        right = [exercise.solution, *exercise.alternatives]
        cells = [exercise.imports, exercise.starter, *right, *exercise.mistakes]
        light = ["lemmabook", "lemmaformer", "numpy", "tqdm"]
        outcomes = rehearse(cells, range(1, len(cells)), light).values()
        assert [outcome.error for outcome in outcomes if outcome.error] == []

        blank, *others = outcomes
        assert blank.correct is False
        assert blank.value["text"] == "Not yet: your function returns None."
        for source, outcome in zip(cells[2:], others, strict=True):
            message = outcome.value["text"]
            assert outcome.correct is (source in right), f"{source}\n{message}"
            assert not re.search(r"returns None|trying your answer gave|np\.\w+\d\(", message)
        assert len(exercise.mistakes) >= 3 and len(exercise.alternatives) >= 2


def formulas(source):
    """Its matrix products, and its calls that are too long to recur by chance."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.BinOp(op=ast.MatMult()):
                yield ast.unparse(node)
            case ast.Call() if len(ast.unparse(node)) > 24:
                yield ast.unparse(node)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_no_checker_spells_out_its_solution(path):
    """The edition without solutions serves the checkers, in its wheel."""
    checkers = (ROOT / "src" / "lemmabook" / folder(path) / "exercise.py").read_bytes()
    for exercise in exercises(path):
        assert {*formulas(exercise.solution)} & {*formulas(checkers)} == set()


def test_an_answer_that_raises_is_shown_the_case_and_its_own_line():
    def answer(points, values, alpha):
        return alpha / 0

    verdict, case, place = grade("smallest-constant", answer).message.splitlines()
    assert verdict.startswith("Not yet: trying your answer gave ZeroDivisionError")
    assert case.startswith("The arguments were points = [[")
    assert place == f"Line {answer.__code__.co_firstlineno + 1}: return alpha / 0"


def test_an_answer_with_the_wrong_signature_is_blamed_on_no_line():
    assert "Line" not in grade("uncovered", lambda: 1).message


@pytest.fixture
def grade_total(monkeypatch):
    """Grades answers to an exercise that asks for a sum, and whose cases come largest first."""
    monkeypatch.setattr(grading, "_CHECKERS", {})
    rows = [[1.0, 2.0, -4.0], [0.25, -2.0], [1.0, -2.0], [3.0]]

    @judged_on(lambda draw: [{"x": np.array(row)} for row in rows], "total")
    def total(found, x):
        expect_close(found, x.sum(), "the sum", "Mind the signs.")

    return lambda answer: grade("total", answer)


def test_feedback_is_true_only_for_a_right_answer(grade_total):
    answers = [sum, max, lambda x: None, lambda x: x[9]]
    assert [bool(grade_total(answer)) for answer in answers] == [True, False, False, False]


def test_the_smallest_failing_case_is_shown(grade_total):
    message = grade_total(lambda x: np.abs(x).sum()).message
    assert message == "Not yet: for x = [1, -2], the sum should be -1, not 3. Mind the signs."


def test_an_answer_cannot_change_the_case_that_judges_it(grade_total):
    def erasing(x):
        x[:] = 0
        return 0

    assert grade_total(erasing).message.startswith("Not yet: for x = [3], the sum should be 3")


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (lambda x: x[0] if len(x) == 1 else None, "for x = [1, -2], your function returns None."),
        (lambda x: None if len(x) == 1 else 0, "for x = [3], your function returns None."),
        (lambda x: x, "should be one number, but yours is an array of shape (1,)"),
        (lambda x: "3", "should be a real number, not '3'"),
        (lambda x: 3 + 1j, "should be a real number, not (3+1j)"),
        (lambda x: [x, 1], "should all have the same length"),
        (lambda x: x[0] * 0 / 0, "should be finite, not nan"),
        (lambda x: x.sum() + 1e-4, "should be 3, not 3.0001"),
    ],
)
def test_a_result_of_the_wrong_kind_is_named(grade_total, answer, complaint):
    assert complaint in grade_total(answer).message


@pytest.mark.parametrize("kind", [Fraction, np.float32, np.array, lambda total: total + 1e-8])
def test_any_kind_of_real_number_will_do(grade_total, kind):
    assert grade_total(lambda x: kind(x.sum()))


def test_a_checker_can_be_defined_again_unless_it_is_the_book_s(grade_total):
    @judged_on(lambda draw: [{"x": [[1.0], [2.0, 3.0]]}], "total")
    def count(found, x):
        expect_close(found, 2, "the count")

    assert grade_total(len)
    with pytest.raises(ValueError, match="the book already has an exercise called 'centring'"):
        judged_on(lambda draw: [], "centring")(lambda found: None)


@pytest.mark.parametrize(
    ("cases", "judge", "fault"),
    [
        ([], lambda found, x: None, "has no cases"),
        ([{"x": 1}], lambda found, x: found == x, "must call expect"),
    ],
)
def test_a_checker_that_could_fail_no_answer_is_refused(grade_total, cases, judge, fault):
    judged_on(lambda draw: cases, "total")(judge)
    with pytest.raises(ValueError, match=fault):
        grade_total(lambda x: 7)


def test_different_numbers_never_print_alike():
    assert told_apart(0.93661, 0.93662) == ("0.93661", "0.93662")
    assert len({*told_apart(1.0, np.nextafter(1, 2))}) == 2


def test_draws_repeat_and_reach_both_ends_of_their_range():
    first, second = (Draws("seed").numbers(-0.5, 0.6, 100) for _ in range(2))
    assert np.array_equal(first, second) and {*first} == {-0.5, -0.25, 0, 0.25, 0.5}
    assert sorted(Draws("seed").distinct(range(9), 9)) == [*range(9)]
