"""One chapter's cells, as a reader works them. Starting Python is slow, so a test tells a story."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.answers import exercises
from tests.site.built import SITE
from tools.live.driver import CellOnPage
from tools.notebooks import ROOT

PAGE = "book/04-quantization.html"
EXERCISE, *_ = exercises(ROOT / "book" / "04-quantization.ipynb")
ENDLESS = "while True:\n    print('again')"
MARKUP = "<img src=x onerror=alert(1)> <b>bold</b> \\(x\\)"
INK_AND_GROUND = """parts => parts.map(part => {
  let behind = part;
  while (getComputedStyle(behind).backgroundColor.endsWith(", 0)")) behind = behind.parentElement;
  return [getComputedStyle(part).color, getComputedStyle(behind).backgroundColor];
})"""


def luminance(colour):
    levels = np.array(re.findall(r"\d+", colour)[:3], dtype=float) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def downloads(page):
    """The names of the runtime's files that are requested from now on, in a growing list."""
    names = []
    page.context.on("request", lambda request: names.extend(_runtime_file(request.url)))
    return names


def _runtime_file(address):
    return re.findall(r"/_static/live/(?:.*/)?([^/?]+)", address)


def test_python_comes_at_the_first_run_and_the_solver_when_it_is_needed(visit):
    page = visit(PAGE)
    fetched, cell = downloads(page), CellOnPage.exercise(page)
    page.reload(wait_until="networkidle")
    cell.write(EXERCISE.solution)
    assert fetched == ["page.js"] and page.workers == []
    page.reload()
    expect(page.locator(".live.first")).to_contain_text(re.compile(r"downloads \d+ MB"))

    held = []
    page.context.route("**/numpy-*.whl", lambda route: held.append(route))
    cell.start()
    expect(cell.box).to_contain_text(re.compile(r"Downloading Python: [1-9]\d\.\d of \d+\.\d MB"))
    expect(cell.box.get_by_role("progressbar")).to_be_visible()
    held[0].continue_()
    assert cell.result().startswith("Correct")
    assert not [name for name in fetched if name.startswith(("z3", "python_flint", "sympy"))]

    fetched.clear()
    assert cell.run().startswith("Correct") and fetched == []
    assert cell.run("print('once')\nimport z3\nz3.solve(z3.Real('x') == 2)") == "once\n[x = 2]\n"
    assert [name.partition("-")[0] for name in fetched] == ["z3_solver"]


def test_stop_ends_a_loop_and_lets_the_waiting_cell_run(visit):
    page = visit(PAGE, expected="Abort|fatal error|Stack|at __abort_js")
    cell, other = CellOnPage.exercise(page), CellOnPage(page.locator(".live.first"))
    cell.start(ENDLESS)
    expect(cell.output).to_contain_text("Output cut off")
    assert cell.output.text_content().count("again") == 400

    other.start("6 * 7")
    expect(other.status).to_contain_text("Waiting")
    other.button("Stop").click()
    expect(cell.status).to_have_text("Running…")
    other.start()
    cell.button("Stop").click()
    expect(cell.status).to_contain_text("Stopped")
    expect(cell.button("Run")).to_be_focused()
    assert cell.code == ENDLESS
    assert other.result() == "42"

    assert "Python crashed" in cell.run("import os\nos.abort()")
    assert cell.run("1 + 1") == "2"


def test_errors_name_the_readers_line_and_output_stays_text(visit):
    page = visit(PAGE)
    cell = CellOnPage.exercise(page)
    assert cell.run("x = 1\nx / 0") == "Line 2: x / 0\nZeroDivisionError: division by zero"
    verdict = cell.run("def centring_layer(a, delta, gap):\n    return width")
    assert "NameError" in verdict and verdict.endswith("Line 2: return width")
    assert "no module 'torch'" in cell.run("import torch")

    for code in ["print({})", "{}", "raise ValueError({})", "show_table(['a'], [[{}]])"]:
        cell.run(code.format(repr(MARKUP)))
        assert "<b>bold</b>" in cell.output.text_content()
        assert cell.output.locator("img, b, mjx-container").count() == 0
    cell.run(f"from lemmabook.pages.display import Shown\nShown('', 'text/html', {MARKUP!r})")
    assert cell.output.locator("img, b").count() == 0
    assert "href" in cell.run(r"show_matrices({r'\href{x}{W}': [1]})")
    assert cell.output.locator("mjx-container").count() == 0
    cell.run("show_matrices({'W': [1]})")
    expect(cell.output.locator("mjx-container")).to_be_visible()


def test_edits_and_solved_exercises_survive_a_reload_until_reset(visit):
    page = visit(PAGE)
    cell, first = CellOnPage.exercise(page), CellOnPage(page.locator(".live.first"))
    original, solved = first.code, cell.box.get_by_text("Solved")
    assert first.run("mine = 6\nmine") == "6"
    assert cell.run("mine * 7") == "42"
    expect(solved).to_be_hidden()
    cell.run(EXERCISE.solution)

    page.reload()
    assert (first.code, cell.code) == ("mine = 6\nmine", EXERCISE.solution)
    expect(solved).to_be_visible()
    cell.button("Reset").click()
    assert cell.code == EXERCISE.starter
    cell.button("Undo").click()
    assert cell.code == EXERCISE.solution
    expect(solved).to_be_visible()

    for edited in (first, cell):
        edited.button("Reset").click()
    page.reload()
    assert (first.code, cell.code) == (original, EXERCISE.starter)
    expect(solved).to_be_hidden()
    expect(first.box.locator(".cell_output")).to_be_visible()


def test_the_habits_of_a_notebook_work_or_get_a_plain_message(visit):
    cell = CellOnPage.exercise(visit(PAGE, typeset=False))
    assert cell.run("exit()").endswith("exit() ended this cell. The page's Python goes on.")
    assert cell.run("help(lf.prove)").startswith("Help on function prove")
    assert cell.run("display([1], 'a')\n2;") == "[1]\n'a'\n"
    assert "cannot wait for typing" in cell.run("input()")
    assert "without Jupyter's %" in cell.run("%timeit 1")
    for _ in range(2):
        assert cell.run("import logging\nlogging.warning('mind')") == "WARNING:root:mind\n"
        assert "UserWarning: mind" in cell.run("import warnings\nwarnings.warn('mind')")
    overflow = "import numpy as np\nwith np.errstate(over='raise'):\n    print(np.exp(1000))"
    assert cell.run(f"{overflow}\nnp.__version__") == "inf\n'2.6.0'"


def test_breaking_the_quantizer_prints_a_counterexample(visit):
    cells = visit(PAGE, typeset=False).locator("#break-it .live .cell_output")
    expect(cells).to_contain_text([re.compile(r"counterexample:\s+[\[\d]")] * 2)


def test_a_failed_download_says_so_and_can_be_retried(visit):
    page = visit(PAGE, expected="Failed to load resource|/_static/live/")
    cell = CellOnPage.exercise(page)
    cell.write("import z3\nz3.simplify(z3.Real('x') * 0)")
    for file, refuse in [
        ("worker.js*", lambda route: route.abort()),
        ("*/pyodide.asm.mjs", lambda route: route.abort()),
        ("*/pyodide.asm.wasm", lambda route: route.fulfill(status=503)),
        ("numpy-*", lambda route: route.fulfill(body="a sign-in page, from a hotel's network")),
        ("z3_solver-*", lambda route: route.abort()),
    ]:
        page.context.route(f"**/_static/live/{file}", refuse, times=1)
        assert "Check your connection, and press Run to try again" in cell.run(), file
    assert cell.run() == "0"


def test_a_download_that_fails_while_python_starts_is_reported_once(visit):
    page = visit(PAGE, expected="Failed to load resource|/_static/live/", typeset=False)

    def fail_late(route):
        page.wait_for_timeout(1500)  # until Pyodide is waiting for its standard library
        route.abort()

    page.context.route("**/python_stdlib.zip", lambda route: None, times=1)
    page.context.route("**/_static/live/numpy-*", fail_late, times=1)
    assert "The download of numpy" in CellOnPage.exercise(page).run()


def test_the_keyboard_is_enough(visit):
    page = visit(PAGE)
    cell, keys = CellOnPage.exercise(page), page.keyboard
    expect(cell.editor).to_have_accessible_name("Your answer, in Python")
    cell.button("Run").focus()
    keys.press("Shift+Tab")
    expect(cell.editor).to_be_focused()
    keys.press("Tab")
    expect(cell.button("Run")).to_be_focused()
    assert cell.code == EXERCISE.starter

    for key in ["Shift+Tab", "ControlOrMeta+a", "Delete"]:
        keys.press(key)
    keys.type("if True:\nprint(1 / 4)")
    keys.press("Tab")
    assert cell.code == "if True:\n        print(1 / 4)"
    keys.press("Shift+Enter")
    assert cell.result() == "0.25\n"
    for key in ["Escape", "Tab", "Tab", "Enter"]:
        keys.press(key)
    assert cell.code == EXERCISE.starter
    expect(cell.button("Undo")).to_be_focused()


def test_a_phone_is_enough(visit):
    page = visit(PAGE, width=390, has_touch=True, is_mobile=True, color_scheme="dark")
    cell = CellOnPage.exercise(page)
    cell.editor.tap()
    expect(cell.editor).to_be_focused()
    cell.write(f"print('{'wide' * 60}')\n{EXERCISE.solution}")
    cell.button("Run").tap()
    boxes = [cell.button(name).bounding_box() for name in ["Run", "Stop"]]
    assert "Correct" in cell.result()
    for box in [*boxes, cell.button("Reset").bounding_box()]:
        assert min(box["width"], box["height"]) >= 44 and box["x"] + box["width"] <= 390
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_code_and_controls_are_legible(visit, theme):
    page = visit(PAGE, typeset=False, color_scheme=theme)
    parts = page.locator(".live :is(.cm-line, .cm-line span, .cm-gutters, button, .live-words)")
    pairs = set(map(tuple, parts.evaluate_all(INK_AND_GROUND)))
    assert len(pairs) > 5
    for ink, ground in pairs:
        darker, lighter = sorted(map(luminance, [ink, ground]))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (ink, ground)  # WCAG AA


def test_from_disk_the_page_reads_and_says_how_to_run_it(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((SITE / PAGE).as_uri())
    expect(page.locator(".live-note:visible")).to_contain_text("python -m http.server")
    expect(page.locator(".tag_exercise pre")).to_contain_text("def centring_layer")
    assert page.get_by_role("button", name="Run", exact=True).count() == 0 and errors == []
    page.close()
