"""A reader's code is never lost: not to a tap, a tab, a reload, a new book or a full disk."""

import json
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from tests.answers import exercises
from tools.live.driver import PATIENCE, CellOnPage
from tools.notebooks import ROOT, read

PAGE = "book/04-quantization.html"
NOTEBOOK = ROOT / "book" / "04-quantization.ipynb"
EXERCISE, *_ = exercises(NOTEBOOK)
ENDLESS = "while True:\n    pass"
# What the page of version 0.3.0 left in localStorage, without the page's address in the keys.
RELEASED = json.loads(Path(__file__).with_name("released_storage.json").read_bytes())
STORE = """records => {
  const page = location.pathname.replace(".html", "");
  for (const [key, text] of Object.entries(records))
    localStorage.setItem(`lemma-by-lemma:${page}:${key}`, text);
}"""


def first_cell(page):
    return CellOnPage(page.locator(".live.first"))


def own_code(page):
    return [CellOnPage(box).code for box in page.locator(".live-own:not(.removed)").all()]


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def downloaded(page, click):
    with page.expect_download() as waiting:
        click()
    notebook = json.loads(waiting.value.path().read_bytes())
    nbformat.validate(notebook)
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    return nbformat.reads(json.dumps(notebook), as_version=4)


@pytest.mark.parametrize("width", [320, 1280])
def test_a_second_tap_on_stop_meets_no_button_and_undo_survives_a_reload(visit, width):
    page = visit(PAGE, width=width, typeset=False, has_touch=True, reduced_motion="reduce")
    page.context.route("**/worker.js*", lambda route: None)  # so the run never ends
    cell = CellOnPage.exercise(page)
    cell.start(ENDLESS)
    stop = cell.button("Stop").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(stop["x"] + stop["width"] / 2, stop["y"] + stop["height"] / 2)
    expect(cell.status).to_contain_text("Stopped")
    page.reload()
    assert cell.code == ENDLESS and own_code(page) == []

    cell.button("Reset").click()
    page.reload()
    assert cell.code == EXERCISE.starter
    cell.write("second = 2")
    cell.button("Reset").click()
    page.reload()
    for name, code in [("Undo", "second = 2"), ("Restore", ENDLESS), ("Restore", "second = 2")]:
        cell.button(name).click()
        assert cell.code == code
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_full_toolbar_takes_two_rows_on_a_phone(visit):
    page = visit(PAGE, width=390, typeset=False, has_touch=True)
    cell = CellOnPage.exercise(page)
    cell.write("first = 1")
    cell.button("Reset").click()
    cell.write("second = 2")
    page.reload()
    expect(cell.status).to_have_text("Your saved edit.")
    toolbar, run = (
        cell.box.locator(".live-toolbar").bounding_box(),
        cell.button("Run").bounding_box(),
    )
    assert toolbar["height"] < 2.6 * run["height"]


def test_an_answer_outlives_another_tab_and_its_mark_belongs_to_its_code(visit):
    page = visit(PAGE, typeset=False)
    tab = second_tab(page)
    cell, twin = CellOnPage.exercise(page), CellOnPage.exercise(tab)
    solved = cell.box.get_by_text("Solved")
    twin.write("1")
    expect(cell.editor).to_have_text("1")
    twin.button("Reset").click()
    expect(cell.editor).to_contain_text("return None")

    # This tab hears nothing more, as if it were frozen. It runs the starter after the other solves.
    page.add_init_script("addEventListener('storage', e => e.stopImmediatePropagation())")
    page.reload()
    twin.write(EXERCISE.solution)
    assert cell.run().startswith("Not yet")
    tab.reload()
    assert twin.code == EXERCISE.solution
    cell.write("typed_late = 1")
    assert own_code(page) == [EXERCISE.solution]
    tab.close()

    helper = first_cell(page).add_cell("sign = 1")
    answer = EXERCISE.solution.replace("grade(", "assert sign > 0\ngrade(")
    assert cell.run(answer).startswith("Correct")
    for edited, wrong, right in [(cell, "1", answer), (helper, "sign = -1", "sign = 1")]:
        expect(solved).to_be_visible()
        edited.write(wrong)
        expect(solved).to_be_hidden()
        page.reload()
        expect(solved).to_be_hidden()
        edited.write(right)
    expect(solved).to_be_visible()


def test_code_that_reset_put_aside_outlives_a_tab_that_missed_it(visit):
    page = visit(PAGE, typeset=False)
    cell = CellOnPage.exercise(page)
    cell.write("first = 1")
    cell.button("Reset").click()
    page.add_init_script("addEventListener('storage', e => e.stopImmediatePropagation())")
    page.reload()
    twin = CellOnPage.exercise(second_tab(page))
    twin.write("precious = 2")
    twin.button("Reset").click()
    cell.write("late = 3")
    page.reload()
    CellOnPage(page.locator(".live-own")).button("Restore").click(timeout=PATIENCE // 20)
    assert (cell.code, own_code(page)) == ("late = 3", ["precious = 2"])


def test_what_the_last_release_stored_opens_whole(visit):
    page = visit(PAGE, typeset=False)
    page.evaluate(STORE, RELEASED)
    answer, edit, of_a_changed_cell = (json.loads(text)["source"] for text in RELEASED.values())
    for _ in range(2):
        page.reload()
        cell = CellOnPage.exercise(page)
        assert (cell.code, first_cell(page).code) == (answer, edit)
        expect(cell.box.get_by_text("Solved")).to_be_visible()
        assert own_code(page) == [of_a_changed_cell]
        expect(page.locator(".live-own")).to_contain_text("the book has since changed")
        cell.button("Reset").click()
        cell.button("Undo").click()


def test_own_cells_keep_their_order_and_can_be_removed_and_brought_back(visit):
    page = visit(PAGE, typeset=False)
    first = first_cell(page)
    first.add_cell("b")
    first.add_cell("a")
    CellOnPage(page.locator(".live-own").nth(1)).add_cell("d")
    second = CellOnPage(page.locator(".live-own").nth(1))
    second.add_cell("c")
    first.add_cell("").button("Remove").click()
    second.button("Remove").click()
    page.reload()
    assert own_code(page) == ["a", "c", "d"]
    second.button("Undo").click()
    page.reload()
    assert own_code(page) == ["a", "b", "c", "d"]

    second.button("Remove").click()
    page.once("dialog", lambda dialog: dialog.accept())
    second.button("Delete for good").click()
    page.reload()
    assert page.locator(".live-own").count() == 3


def test_code_survives_a_new_version_of_the_book(visit):
    page = visit(PAGE, typeset=False)
    first_cell(page).write("edit = 1")
    first_cell(page).add_cell("mine = 2")
    CellOnPage.exercise(page).write(EXERCISE.solution)
    cells = json.loads(page.locator("#live-cells").text_content())["cells"]
    key = next(cell["key"] for cell in cells if cell["original"].startswith("(layers,)"))

    def reworded(route):
        html = route.fetch().text().replace(key, "reworded-1").replace("return None", "return 0")
        route.fulfill(body=html, content_type="text/html")

    page.route(page.url, reworded)
    page.reload()
    assert first_cell(page).code.startswith("(layers,)")
    assert CellOnPage(page.locator(".live.first + .live-own")).code == "mine = 2"
    assert own_code(page) == ["mine = 2", "edit = 1"]
    assert CellOnPage.exercise(page).code == EXERCISE.solution


@pytest.mark.parametrize(
    "refusal",
    [
        "for (let size = 1 << 23; size; size >>= 1)"
        "  try { localStorage.setItem(size, 'x'.repeat(size)) } catch {}",
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })",
    ],
    ids=["full", "blocked"],
)
def test_without_storage_the_page_says_so_and_asks_before_it_is_left(visit, refusal):
    page = visit(PAGE, typeset=False)
    page.evaluate(f"() => {{ {refusal} }}")
    cell = CellOnPage.exercise(page).add_cell("precious = 1")
    expect(cell.box.get_by_role("alert")).to_contain_text("will not save")
    notebook = downloaded(page, cell.button("Download the page with your code").click)
    assert "precious = 1" in [found.source for found in notebook.cells]
    page.on("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as asked:
        page.evaluate("() => { setTimeout(() => location.reload()) }")
    assert asked.value.type == "beforeunload"
    assert cell.code == "precious = 1"


def test_the_download_is_the_notebook_with_the_readers_code_in_place(visit):
    page = visit(PAGE, typeset=False, expected="Failed to load resource")
    edit, own = "layers = '</script> \"é\" \\\\'", "mine = 2\nmine"
    first_cell(page).write(edit)
    cell = first_cell(page).add_cell(own)
    CellOnPage.exercise(page).write(EXERCISE.solution)
    link = page.locator('a[href$="04-quantization.ipynb"]').first
    installer, *cells = downloaded(page, lambda: link.dispatch_event("click")).cells

    wanted = [found.source for found in read(NOTEBOOK).cells if found.cell_type == "code"]
    place = next(n for n, source in enumerate(wanted) if source.startswith("(layers,)"))
    wanted[place : place + 1] = [edit, own]
    wanted[-1] = EXERCISE.solution
    code = [found for found in cells if found.cell_type == "code"]
    assert [found.source for found in code] == wanted and len(cells) > len(code)
    assert 'site="http' in installer.source
    # The book's outputs go from the edit, and from the table that reads its `layers`.
    assert [bool(found.outputs) for found in code[place - 1 : place + 4]] == [1, 0, 0, 0, 1]

    page.route("**/*.ipynb", lambda route: route.abort())
    offline = downloaded(page, cell.button("Download the page with your code").click)
    assert [found.source for found in offline.cells[1:]] == wanted
