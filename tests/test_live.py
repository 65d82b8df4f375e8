"""The Python side of live cells: what a cell sees, what it shows, and which cells are offered."""

import json
import subprocess
import sys

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lemmabook.live.output import CUT_OFF, MAX_CHARACTERS, MAX_LINES
from lemmabook.live.session import NeedsNewPython, Session
from lemmabook.live.steps import Cell
from tools.live.cells import code_cells
from tools.live.rehearsal import rehearse

STARTER = 'def uncovered(delta, gap, d0):\n    return None\n\n\ngrade("uncovered", uncovered)'
UNRELATED = "raise SystemExit('an unrelated cell was run')"


def run(*cells, session=None):
    """The last cell's outcome, and what it printed."""
    printed = []
    cells = [Cell(cell, cell) if isinstance(cell, str) else cell for cell in cells]
    return (session or Session()).run(cells, printed.append), "".join(printed)


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (["a = 1", UNRELATED, "b = a + 1", "b"], 2),
        (["a = 1", "a = a + 1", "a += 1", "a"], 3),
        (["a = 1", "b = a", "a = 5", "a + b"], 6),
        ([f"a = 1\n{UNRELATED}", "a = 2", "a"], 2),
        (["a = [0]", "a[0] = 1", "a.append(2)\nNone", "a"], [1, 2]),
        (["def f():\n    return g()", "def g():\n    return 7", "f()"], 7),
        (["k = 1\nf = lambda: k", "k = 2", "f()"], 2),
        ([f"x = 1\n{UNRELATED}", "def f(x):\n    return x", "[f(x) for x in (3,)]"], [3]),
        (["from math import no_such_name, sqrt\nimport no_such_module", "sqrt(4)"], 2.0),
        (["t = [3, 1, 2]", "t.sort()", "t"], [1, 2, 3]),
        (["t = [3, 1, 2]", "u = t", UNRELATED, "u.pop()", "t"], [3, 1]),
        (["a = 1", "if a > 5:\n    a = 2", "a"], 1),
        (["pi = 3", "from math import *", "round(pi, 2)"], 3.14),
        (["import numpy as np", "np.random.seed(0)", "np.random.randint(1000)"], 684),
        (["def f():\n    global y\n    y = 5", "y = 1", "f()", "y"], 5),
        (["import math; a = 2", "math.floor(a)"], 2),
    ],
)
def test_a_cell_runs_after_what_it_depends_on_and_nothing_else(cells, value):
    entered = []
    outcome = Session().run([Cell(cell, cell) for cell in cells], print, entered.append)
    assert outcome.value == {"text": repr(value)}
    assert not [place for place in entered if UNRELATED in cells[place]]


def test_an_edited_cell_always_runs_and_its_error_is_reported():
    outcome, _ = run(Cell("a = 1", "1 / 0"), "6 * 7")
    assert (outcome.value, outcome.failed_above) == ({"text": "42"}, 0)
    assert outcome.passed_error == "Line 1: 1 / 0\nZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    "change", ["json.mine = 1", "alias = json\nalias.mine = 1", "setattr(json, 'mine', 1)"]
)
def test_only_a_new_python_takes_back_a_change_to_a_module(change, monkeypatch):
    monkeypatch.setattr(json, "mine", 0, raising=False)
    session = Session()
    for _ in range(2):
        outcome, _ = run("import json", Cell("", change), "json.mine", session=session)
        assert outcome.value == {"text": "1"}
    with pytest.raises(NeedsNewPython):
        run("import json", "json.mine", session=session)


@pytest.mark.parametrize(
    "cells",
    [
        ["a = [0]", "a.append(1)\na"],
        ["a = 1", "a = a + 1\na"],
        ["import random\nrng = random.Random(0)", "rng.random()", "rng.random()"],
    ],
)
def test_every_run_gives_what_a_notebook_run_from_the_top_would(cells):
    *earlier, last = "\n".join(cells).split("\n")
    exec("\n".join(earlier), names := {})
    wanted, session = {"text": repr(eval(last, names))}, Session()
    assert [run(*cells, session=session)[0].value for _ in range(3)] == [wanted] * 3


@pytest.mark.parametrize(
    ("above", "code", "value"),
    [
        ("import z3\ns = z3.Solver()", "s.push()\ns.num_scopes()", "1"),
        ("import sympy\nm = [sympy.Matrix([1, 2])]", "m[0].row_swap(0, 1)\nm[0][0]", "2"),
        ("import numpy\nxp = numpy\nr = xp.random.default_rng(0)", "int(r.integers(99))", "84"),
    ],
)
def test_running_twice_does_not_change_another_packages_object_twice(above, code, value):
    session = Session()
    for _ in range(2):
        assert run(above, Cell("", code), session=session)[0].value == {"text": value}


@pytest.mark.parametrize("mine", [[0], np.zeros(1)])
def test_a_change_to_an_imported_object_is_seen_under_another_name(mine, monkeypatch):
    monkeypatch.setattr(json, "MINE", mine, raising=False)
    session = Session()
    run("from json import MINE", Cell("", "alias = MINE\nalias[0] += 1"), session=session)
    with pytest.raises(NeedsNewPython):
        run("from json import MINE", "MINE", session=session)


@pytest.mark.parametrize(
    ("own", "value"),
    [
        (["for n in range(4):\n    pass\nn"], "3"),
        (["for n in range(4):\n    pass", "n"], "3"),
        (["def f():\n    return n\nn = 3\nf()"], "3"),
        (["if True:\n    n = 3\nelse:\n    n = 4\nn"], "3"),
        (["n += 1\nn"], None),
        (["for n in []:\n    pass", "n"], None),
        (["n"], None),
    ],
)
def test_a_readers_name_needs_a_cell_that_lacks_a_package_only_if_it_comes_from_there(own, value):
    picture = Cell(*["import not_in_a_browser\nn = not_in_a_browser.n"] * 2, live=False)
    outcome, _ = run("n = 1", picture, *(Cell("", code) for code in own))
    wanted = ({"text": value}, None) if value else (None, "not_in_a_browser")
    assert (outcome.value, outcome.missing) == wanted


def test_a_second_run_repeats_no_earlier_cell_unless_it_was_edited():
    session, slow = Session(), "token = object()"
    first, second = (run(slow, "token", session=session)[0] for _ in range(2))
    assert first == second
    assert run(slow, Cell("", "token"), session=session)[0] == first
    assert run(slow, Cell("", "token  # again"), session=session)[0] == first
    assert run(Cell(slow, "token = 5"), "token", session=session)[0].value == {"text": "5"}


def test_a_name_that_the_reader_deleted_is_gone():
    session = Session()
    run("a = 1\na", session=session)
    assert "NameError" in run("a", session=session)[0].error


def test_a_last_semicolon_hides_the_value_unless_it_is_in_a_comment():
    shown = [bool(run(code)[0].value) for code in ["1;", "1;  # quiet\n", "1  # so;", "';'"]]
    assert shown == [False, False, True, True]


def test_only_the_cell_itself_prints():
    assert run("a = 1\nprint('above')", "print(a)")[1] == "1\n"


@pytest.mark.parametrize(
    ("cells", "error"),
    [
        (["a = 1\n1 / 0"], "Line 2: 1 / 0\nZeroDivisionError: division by zero"),
        (["a = 1\nif a\n    pass"], "Line 2: if a\nSyntaxError: expected ':'"),
        (["exit(3)"], "Line 1: exit(3)\nexit(3) ended this cell"),
        (["import math\na = {}[0]", "a"], "Line 2 of an earlier cell: a = {}[0]\nKeyError: 0"),
        (["a = 0", Cell("a = 1", "a = ("), "a"], "Line 1 of an earlier cell: a = (\nSyntaxError"),
        (["a = 0", Cell("a = 1", "a = 1\nreturn a"), "a"], "Line 2 of an earlier cell: return a"),
        (["import json\njson.loads('')"], "Line 2: json.loads('')\njson.decoder.JSONDecodeError"),
        (["def f():\n    f()\nf()"], "Line 3: f()\nLine 2: f()\nRecursionError"),
    ],
)
def test_an_error_shows_the_readers_lines_and_no_others(cells, error):
    assert run(*cells)[0].error.startswith(error)


@pytest.mark.parametrize("code", ["for n in range(10**5): print(n)", "print('x' * 10**6)"])
def test_printing_is_cut_off_and_the_cell_still_ends(code):
    outcome, printed = run(f"{code}\n'end'")
    assert printed.endswith(CUT_OFF) and outcome.value == {"text": "'end'"}
    kept = printed.removesuffix(CUT_OFF)
    assert len(kept) <= MAX_CHARACTERS and kept.count("\n") <= MAX_LINES


def test_only_the_books_own_objects_are_shown_as_html():
    table = run("from lemmabook.pages import show_table\nshow_table(['<b>'], [[1]])")[0]
    assert "<th>&lt;b&gt;</th>" in table.value["html"]
    own = run("class Mine:\n    def _repr_html_(self):\n        return '<b>'\nMine()")[0]
    assert list(own.value) == ["text"]


def test_an_answer_pasted_over_the_grading_line_is_still_graded():
    answer = Cell(STARTER, "def uncovered(delta, gap, d0):\n    return 0", exercise=True)
    outcome, _ = run("from lemmabook import grade", answer)
    assert outcome.correct is False and "the volume should be 0.5, not 0" in outcome.value["text"]


def test_a_wheel_is_asked_for_even_through_a_handler_of_every_error():
    code = "try:\n    import not_downloaded\nexcept BaseException:\n    pass"
    cells = json.dumps([{"original": code, "source": code}])
    program = (
        "from lemmabook.live.browser import Runner\n"
        f"print(Runner('[\"not_downloaded\"]').run({cells!r}, print, id))"
    )
    reply = subprocess.check_output([sys.executable, "-c", program])
    assert json.loads(reply) == {"wanted": "not_downloaded"}


def test_a_rehearsal_finds_a_package_that_is_reached_only_by_some_arguments():
    late = "def f(train):\n    if train:\n        import torch\n    return 1"
    outcomes = rehearse([late, "f(False)", "f(True)", "1 / 0"], [1, 2, 3], ["numpy"])
    found = [(bool(outcome.error), outcome.missing) for outcome in outcomes.values()]
    assert found == [(False, None), (True, "torch"), (True, None)]


def test_a_rehearsal_knows_a_slow_cell_by_its_precision():
    cells = [f"with Balls({bits}):\n    pass" for bits in (10**6, 64)]
    cells.insert(0, "from lemmaformer.network.balls import Balls")
    outcomes = rehearse(cells, [1, 2], ["flint", "lemmaformer", "numpy"]).values()
    assert [(outcome.bits, outcome.slow) for outcome in outcomes] == [(10**6, True), (64, False)]


def test_visible_code_is_offered_and_keeps_its_key_when_the_page_changes():
    def cell(source, *tags):
        return new_code_cell(source, metadata={"tags": list(tags)})

    cells = [cell("import math", "hide-input"), cell("0", "remove-input"), cell("1"), cell("1")]
    before = code_cells(new_notebook(cells=[*cells, cell(STARTER, "exercise")]))
    assert [found.offered for found in before] == [False, False, True, True, True]
    assert len({found.key for found in before}) == 5

    reworded = cell(STARTER.replace("None", "None  # a hint"), "exercise")
    after = code_cells(new_notebook(cells=[new_markdown_cell("New."), *cells, reworded]))
    assert [found.key for found in after] == [found.key for found in before]
