"""Every page's pictures, tables and floating controls on a phone, and its images' descriptions."""

import re
from collections import Counter
from functools import cache

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.site.built import PAGES, SITE
from tools.browser import wait_for_mathematics
from tools.live.driver import CellOnPage

WIDTH, HEIGHT = 390, 720
LEAST_SCALE = 0.75  # at which a label of 10 points is 10 pixels high

# Each picture at every combination of its controls. Images have fixed sizes, so none need load.
PICTURES = """() => [...document.querySelectorAll(".explorer")].map((explorer) => {
  const inputs = [...explorer.querySelectorAll("input")];
  const settings = inputs.reduce((earlier, input) => {
    const positions = [...Array(input.type === "range" ? Number(input.max) + 1 : 2).keys()];
    return earlier.flatMap((setting) => positions.map((position) => [...setting, position]));
  }, [[]]);
  const boxes = (selector) => [...explorer.querySelectorAll(selector)]
    .filter((part) => part.checkVisibility()).map((part) => part.getBoundingClientRect());
  return settings.map((setting) => {
    setting.forEach((at, n) => (inputs[n][inputs[n].type === "range" ? "value" : "checked"] = at));
    explorer.dispatchEvent(new Event("input"));
    const frame = explorer.getBoundingClientRect();
    const parts = boxes("label, img, .readout");
    const images = [...explorer.querySelectorAll("img")];
    return {
      name: `${images[0].alt.slice(0, 40)}, at [${setting}]`,
      height: frame.height,
      hidden: parts.filter((box) => box.left < -1 || box.right > innerWidth + 1
        || box.top < frame.top - 1 || box.bottom > frame.bottom + 1).length,
      tracks: boxes('input[type="range"]').map((box) => [box.width, box.top - frame.top]),
      scales: images.map((image) => Math.min(
        image.clientWidth / image.getAttribute("width"),
        image.clientHeight / image.getAttribute("height"))),
    };
  });
})"""

# What is wrong with each table, a line for each fault.
TABLE_FAULTS = """() => [...document.querySelectorAll("article table")].flatMap((table) => {
  const faults = [];
  const note = (cell, fault) => faults.push(`${cell.textContent.trim().slice(0, 40)}: ${fault}`);
  const lines = (node, start, end) => {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size;
  };
  let right = innerWidth;
  for (let box = table; box.tagName !== "ARTICLE"; box = box.parentElement) {
    if (getComputedStyle(box).overflowX === "visible") continue;
    right = Math.min(right, box.getBoundingClientRect().right);
  }
  for (const cell of table.querySelectorAll("tbody :is(td, th)")) {
    const style = getComputedStyle(cell);
    if (cell.getBoundingClientRect().right > right + 1) note(cell, "off the screen");
    if (cell.scrollWidth > cell.clientWidth + 1) note(cell, "spills out of its cell");
    if (parseFloat(style.fontSize) < 12) note(cell, "small type");
    const heading = table.tHead?.rows[0].cells[cell.cellIndex].textContent.trim();
    const label = getComputedStyle(cell, "::before").content;
    if (style.display !== "table-cell" && heading && cell.textContent && label === "none"
      && !table.closest(".ledger")) note(cell, "folded, without its heading");
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode;
      if (text.parentElement.closest(".math")) continue;
      const count = lines(text, 0, text.length);
      if (count < 2) continue;
      if (count > 3 && text.length / count < 12) note(cell, "squeezed");
      for (const { 0: word, index } of text.data.matchAll(/\\w(?:[.,]?\\w)+/g)) {
        const fits = word.length <= 20; // a longer one is a name from the code
        if (fits && lines(text, index, index + word.length) > 1) note(cell, `splits ${word}`);
      }
    }
  }
  return faults;
})"""

# Where each cell begins, and where its value does.
TOPS = """cells => cells.map((cell) => {
  const value = new Range();
  value.selectNodeContents(cell);
  return [cell, value].map((part) => Math.round(part.getBoundingClientRect().top));
})"""
SCROLL = """top => new Promise((resolve) => {
  addEventListener("scroll", () => requestAnimationFrame(resolve), { once: true });
  scrollTo({ top, behavior: "instant" });
})"""


@cache
def article(name):
    html = (SITE / name).read_text(encoding="utf-8")
    return BeautifulSoup(re.sub(r'data:image/[^"]*', "", html), "html.parser").article


def typeset_tables(page):
    """Formulas set the width of their columns. Typesetting the whole page would take seconds."""
    page.locator(".math:not(table .math)").evaluate_all("all => all.forEach(it => it.remove())")
    page.route("**/mathjax/*.js*", lambda route: route.continue_())
    page.add_script_tag(url=page.locator('script[src*="/mathjax/"]').first.get_attribute("src"))
    wait_for_mathematics(page)
    assert page.locator("table .math:not(:has(mjx-container))").count() == 0


def on_a_phone(visit, name):
    page = visit(name, WIDTH, typeset=False, is_mobile=True)
    page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
    if article(name).select("table .math"):
        typeset_tables(page)
    page.evaluate("document.querySelectorAll('details.fold').forEach((fold) => (fold.open = true))")
    return page


def picture_faults(page):
    room = HEIGHT - page.locator(".bd-header-article").bounding_box()["height"]
    faults = []
    for states in page.evaluate(PICTURES):
        for state in states:
            wrong = {
                "taller than the screen": state["height"] > room,
                "a part is cut off": state["hidden"] > 0,
                "a short track": any(width < 0.85 * WIDTH for width, _ in state["tracks"]),
                "labels too small": min(state["scales"]) < LEAST_SCALE,
                "jumps as a control moves": any(
                    state[key] != states[0][key] for key in ("tracks", "scales")
                ),
            }
            faults += [f"{state['name']}: {fault}" for fault, found in wrong.items() if found]
    return faults


@pytest.mark.parametrize("name", PAGES)
def test_pictures_and_tables_fit(visit, name):
    if article(name).select(".explorer, table"):
        page = on_a_phone(visit, name)
        assert picture_faults(page) + page.evaluate(TABLE_FAULTS) == []


def test_the_landing_page_shows_the_changing_panel_under_its_slider(visit):
    page = on_a_phone(visit, "book/index.html")
    panels = page.locator(".explorer img").all()
    nearest = min(panels, key=lambda panel: panel.bounding_box()["y"])
    before = nearest.get_attribute("src")
    page.locator(".explorer input").fill("0")
    assert nearest.get_attribute("src") != before


def test_the_measurements_notice_a_page_without_its_phone_styles(visit):
    page = on_a_phone(visit, "book/10-bits.html")
    page.evaluate(
        """document.querySelectorAll('link[href*="explorer.css"], link[href*="tables.css"]')
        .forEach((sheet) => sheet.remove())"""
    )
    faults = " ".join(picture_faults(page) + page.evaluate(TABLE_FAULTS))
    for fault in ["taller than the screen", "a short track", "off the screen"]:
        assert fault in faults


def test_every_image_has_a_description_of_its_own():
    alts = [image.get("alt", "") for name in PAGES for image in article(name).select("img")]
    assert len(alts) > 100
    assert [alt for alt in alts if len(alt.split()) < 6 or "same picture" in alt] == []
    assert [alt for alt, count in Counter(alts).items() if count > 1] == []


def test_a_report_folds_with_a_heading_on_each_value(visit):
    page = on_a_phone(visit, "book/23-audit.html")
    tables = page.locator(".results", has_text="weight norms").all()
    assert tables
    for table in tables:
        headings = table.locator("thead tr > *").all_text_contents()
        cells = table.locator("tbody tr").first.locator("> *")
        assert cells.evaluate_all("cells => cells.map(cell => cell.dataset.label)") == headings
        tops = cells.evaluate_all(TOPS)
        assert len({cell for cell, _ in tops}) == len({*map(tuple, tops)}) > 1  # level on each line
    page.set_viewport_size({"width": 1280, "height": HEIGHT})
    assert cells.last.bounding_box()["y"] == cells.first.bounding_box()["y"]


def test_a_plan_is_narrow_enough_to_stay_a_table(visit):
    plans = on_a_phone(visit, "book/guide.html").locator(".results", has_text="Plan")
    shown = plans.locator("tbody td").evaluate_all(
        "all => all.map(it => getComputedStyle(it).display)"
    )
    assert set(shown) == {"table-cell"}


def test_the_claims_keep_their_own_short_rows(visit):
    row = on_a_phone(visit, "book/claims.html").locator(".ledger tbody tr").first
    labels = row.locator("td").evaluate_all("cells => cells.map(cell => cell.dataset.label)")
    assert labels == [None, None, None, "Machine proof"]


def test_a_table_from_a_live_cell_folds_too(visit):
    page = on_a_phone(visit, "book/04-quantization.html")
    cell = CellOnPage.exercise(page)
    cell.run("show_table([f'column_{n}' for n in range(9)], [[10**6 + n for n in range(9)]])")
    assert cell.output.locator("tbody td").count() == 9
    assert page.evaluate(TABLE_FAULTS) == []


def test_a_tip_does_not_outlast_a_tap_or_a_click(visit):
    def attached_tip(page):
        page.locator(".tooltip").wait_for(state="attached")
        return page.locator(".tooltip")

    page = visit("book/map.html", WIDTH, is_mobile=True, has_touch=True)
    page.get_by_role("button", name="Color mode").tap()
    assert attached_tip(page).is_hidden()

    page = visit("book/map.html")
    page.get_by_role("button", name="Color mode").click()
    assert attached_tip(page).is_visible()
    page.mouse.move(600, 600)
    assert page.locator(".tooltip").is_hidden()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    expect(page.locator(".tooltip", has_text="Color mode")).to_be_visible(timeout=30_000)


@pytest.mark.parametrize("width", [320, WIDTH, 768])  # a desktop has no such button
def test_back_to_top_covers_nothing(visit, width):
    page = visit("book/04-quantization.html", width, typeset=False, reduced_motion="reduce")
    for top in (3000, 2000):  # it appears on scrolling up
        page.evaluate(SCROLL, top)
    button = page.get_by_role("button", name="Back to top")
    box, header = button.bounding_box(), page.locator(".bd-header-article").bounding_box()
    assert header["y"] <= box["y"] <= header["y"] + header["height"] - box["height"]
    for control in page.locator(".bd-header-article .btn:visible").all():
        other = control.bounding_box()
        assert not -other["width"] < other["x"] - box["x"] < box["width"]
    button.click()
    page.wait_for_function("scrollY === 0")


def test_each_row_of_the_map_holds_its_words_and_meets_its_arcs(visit):
    page = on_a_phone(visit, "book/map.html")
    spilling = (
        "rows => rows.filter(row => row.querySelector('div').offsetHeight > row.offsetHeight)"
    )
    assert page.locator(".claims-map li").evaluate_all(f"{spilling}.length") == 0
    arcs, rows = (page.locator(f".claims-map {part}").bounding_box() for part in ("svg", "ol"))
    assert (arcs["y"], arcs["height"]) == pytest.approx((rows["y"], rows["height"]), abs=1)
