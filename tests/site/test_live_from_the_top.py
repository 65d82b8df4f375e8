"""A cell gives what running the page from the top would, and what an edit may have changed dims."""

from pathlib import Path

from playwright.sync_api import expect

from tools.live.cells import code_cells
from tools.live.driver import CellOnPage
from tools.notebooks import ROOT, read

PAGE = "book/04-quantization.html"
OPACITY = "part => getComputedStyle(part).opacity"


def cell_with(page, text):
    cells = code_cells(read(ROOT / "book" / f"{Path(page.url).stem}.ipynb"))
    return CellOnPage.at(page, next(n for n, cell in enumerate(cells) if text in cell.source))


def test_a_changed_weight_dims_proofs_and_the_solver_refutes_it(visit):
    page = visit("book/prove.html", typeset=False)
    sorter, proof, unrelated, broken, traced, last = (
        cell_with(page, text)
        for text in ["def sorter", "def sorts", "def shift", "found =", "X = found", "def reverses"]
    )
    assert last.run("lf.prove(net, sorts, domain=box)").startswith("pass")
    assert last.output.evaluate(OPACITY) == "1"

    broken.write(broken.code.replace("Fraction(99, 100)", "1"))
    assert "no counterexample" in traced.run()

    warning = proof.box.get_by_text("Code above has changed")
    expect(warning).to_be_hidden()
    assert last.run().startswith("pass")
    sorter.write(sorter.code.replace("W2=[[-1, 1]", "W2=[[-1, 1.001]"))
    assert last.output.evaluate(OPACITY) == "0.5"
    for cell in last, proof:
        cell.run()
        expect(cell.output).to_contain_text("fail: the goal is false")
    expect(warning).to_be_hidden()
    sorter.button("Reset").click()
    expect(warning).to_be_visible()
    assert proof.run().startswith("pass")

    sorter.button("Undo").click()
    page.reload()
    expect(warning).to_be_visible()
    expect(unrelated.box.get_by_text("Code above has changed")).to_be_hidden()


def test_the_pictures_of_prove_your_own_show_the_readers_sorter(visit):
    page = visit("book/prove.html", typeset=False)
    sorter, compared = cell_with(page, "def sorter"), cell_with(page, "sorter(offset=0.5)")
    sorter.write(sorter.code.replace("b2=[0, 0]", "b2=[7, 0]"))
    for cell, seen in (sorter, "7.2"), (compared, "is 7.5,"):
        cell.run()
        expect(cell.output.locator(".chart:has(svg)")).to_contain_text(seen)


def test_a_picture_that_was_drawn_in_advance_dims(visit):
    page = visit(PAGE, typeset=False)
    picture, note = page.locator(".cell:has(.explorer)").last, "drawn from the book’s code"
    expect(picture).not_to_contain_text(note)
    CellOnPage(page.locator(".live:not(.tag_hide-input)").first).write("np.random.seed(0)")
    expect(picture).to_contain_text(note)
    assert picture.locator(".cell_output").evaluate(OPACITY) == "0.5"


def test_what_a_reader_writes_in_one_cell_reaches_the_next(visit):
    page = visit(PAGE, typeset=False)
    first = cell_with(page, "(layers,)")
    middle, last = first.add_cell(""), cell_with(page, "built =")
    for top, change, code, value in [
        ("t = [3, 1, 2]", "t.sort()", "t", "[1, 2, 3]"),
        ("t = [3, 1, 2]", "t.append(4)", "t", "[3, 1, 2, 4]"),
        ("t = [3, 1, 2]", "u = t\nu.pop()", "t", "[3, 1]"),
        ("t = 1", "if t > 5:\n    t = 2", "t", "1"),
        ("pi = 3", "from math import *", "round(pi, 2)", "3.14"),
        ("import numpy as np", "np.random.seed(0)", "np.random.randint(1000)", "684"),
        ("import math", "math.pi += 1", "round(math.pi)", "4"),
        ("import math", "pass", "round(math.pi)", "3"),
    ]:
        first.write(top)
        middle.write(change)
        assert [last.run(code), last.run()] == [value, value], change
        middle.write("")
        assert last.output.evaluate(OPACITY) == "0.5" or change == "pass", change

    bar = "print('a')\nfor n in range(3):\n    print(n, end='\\r')\nprint('done\\r\\nb')"
    assert last.run(bar).split() == ["a", "done", "b"]

    middle.write("1 / 0")
    assert last.run("6 * 7").startswith("42Your code above failed")
    last.button("Go to that cell").click()
    expect(middle.editor).to_be_focused()
    assert last.output.evaluate(OPACITY) == "1"
    middle.write("1 / 2")
    assert last.output.evaluate(OPACITY) == "0.5"
    middle.write("while True:\n    pass")
    last.start()
    expect(last.status).to_have_text("Running your code above…")
    last.button("Stop").click()
    expect(last.output).to_contain_text("your code above was still running")
