"""Every deck, as a room sees it."""

import io
import re
from itertools import pairwise
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from tests.site.axe import assert_accessible
from tests.site.built import SITE
from tests.site.test_pages import BAD_MATHEMATICS, SHOWN
from tests.test_teaching import cells_by_section
from tools.lectures import is_listed, lecture
from tools.notebooks import CHAPTERS, read, statements, tagged, tags

every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
BOLTZMANN = CHAPTERS[5]
LEAST_TEXT, LEAST_CAPTION = 30, 26  # pixels, of a slide's 720
LEAST_SCALE = 1.2  # of a picture, against its size in the chapter

FAULTS = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")
WORDS_OF_STATEMENT = """label => [...document.querySelectorAll('[data-kind="statement"]')]
  .filter((slide) => slide.id.replace(/-part-\\d+$/, "") === label)
  .map((slide) => {
    const content = slide.querySelector(".content").cloneNode(true);
    content.querySelectorAll(".math").forEach((formula) => formula.replaceWith("§"));
    return [content.textContent, slide.querySelector(".badge-line").textContent];
  })"""


@pytest.fixture
def present(visit):
    def open_deck(path, ending=""):
        page = visit(f"slides/{path.stem}.html{ending}")
        page.set_viewport_size({"width": 1280, "height": 720})
        page.evaluate("async () => { await deckReady; Reveal.layout() }")
        return page

    return open_deck


def faults(page):
    return page.evaluate(FAULTS, [LEAST_TEXT, LEAST_CAPTION, LEAST_SCALE])


def ids(page, selector="section"):
    return page.locator(f".slides > {selector}").evaluate_all("all => all.map(slide => slide.id)")


def current(page):
    return page.evaluate("Reveal.getCurrentSlide().id")


def parsed(folder, path):
    return BeautifulSoup((SITE / folder / f"{path.stem}.html").read_bytes(), "html.parser")


def squeezed(text):
    return "".join(text.split())


def assert_statements_are_whole(page, chapter, notebook):
    for label in statements(notebook):
        box = chapter.find(id=label)
        for formula in box.select(".math"):
            formula.replace_with("§")
        texts, badges = zip(*page.evaluate(WORDS_OF_STATEMENT, label), strict=True)
        assert squeezed("".join(texts)) == squeezed(box.section.get_text()), label
        assert set(badges) == {box.select_one(".badge-line").get_text()}, label


def assert_controls_work(page):
    for name in ids(page, "section:has(input)"):
        page.evaluate("id => Reveal.slide(Reveal.getSlides().findIndex(s => s.id === id))", name)
        slide = page.locator(f"#{name}")
        for control in slide.locator("input").all():
            before, value = slide.evaluate(SHOWN), control.input_value()
            box, is_slider = control.bounding_box(), control.get_attribute("type") == "range"
            far_end = box["width"] - 2 if is_slider and value == "0" else 2
            page.mouse.click(box["x"] + far_end, box["y"] + box["height"] / 2)
            assert slide.evaluate(SHOWN) != before, name
            control.fill(value) if is_slider else control.press("Space")
        assert current(page) == name


@every_chapter
def test_deck(present, path):
    page, chapter, notebook = present(path), parsed("book", path), read(path)
    assert faults(page) == []
    assert page.locator(BAD_MATHEMATICS).all_text_contents() == []
    names = ids(page)
    assert len(set(names)) == len(names) and names[-1].startswith("what-to-remember")
    assert "question" in names
    pictures = [picture["id"] for picture in chapter.select(".numbered-picture")]
    assert ids(page, '[data-kind="picture"]:not([id*="-part-"])') == pictures
    assert page.locator(".panels, .chart-picture").count() == len(
        ids(page, '[data-kind="picture"]')
    )
    ideas = sum(tag.startswith("idea:") for cell in notebook.cells for tag in tags(cell))
    assert page.locator('.idea, [data-kind="idea"]:not([id*="-part-"])').count() == ideas
    texts = page.locator('.text, [data-kind="text"]:not([id*="-part-"])')
    assert texts.count() == len(tagged(notebook, "slide"))
    assert page.locator(".prompt:not(:empty)").count() == len(tagged(notebook, "prompt"))
    assert_statements_are_whole(page, chapter, notebook)
    assert_controls_work(page)


@every_chapter
def test_the_chapter_and_its_deck_lead_to_each_other(path):
    chapter, deck = parsed("book", path), parsed("slides", path)
    line = chapter.select_one("p.tag_lecture")
    assert line.select_one("a.to-slides")["href"] == f"../slides/{path.stem}.html"
    sections = line.find_all("a", string=re.compile(r"^[\d.]+$"))
    assert len(sections) >= 2
    for link in sections:
        heading = chapter.select_one(f'[id="{link["href"][1:]}"] > :is(h2, h3)').get_text()
        assert heading.startswith(f"{link.string}. ")
    for element in deck.select('[href^=".."], [src^=".."]'):
        file, _, anchor = (element.get("href") or element["src"]).partition("#")
        html = (SITE / "slides" / file).read_bytes()
        assert not anchor or f'id="{anchor}"'.encode() in html, (file, anchor)
    assert not deck.select('.solution, .exercise, a[href^="#"]')


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (
            "content.append(...[1, 2, 3, 4].map(() => content.lastChild.cloneNode(true)))",
            "overflows",
        ),
        ("content.style.fontSize = '20px'", "20px text"),
        ("content.style.whiteSpace = 'nowrap'", "overflows"),
        ("content.innerHTML = `<div><div>${'x'.repeat(99)}</div></div>`", "overflows"),
        ("content.innerHTML = `<p><small style='font-size: 9px'>x</small></p>`", "9px text"),
    ],
)
def test_a_spoilt_slide_is_noticed(present, spoil, fault):
    page = present(BOLTZMANN)
    page.locator("#question .content").evaluate(f"content => {{ {spoil} }}")
    assert any(found.startswith("question") and fault in found for found in faults(page))


def test_a_picture_of_unknown_size_is_noticed(present):
    page = present(BOLTZMANN)
    page.locator("#figure-6-3 img").evaluate("image => image.removeAttribute('height')")
    assert "figure-6-3: a picture at scale NaN" in faults(page)


def test_a_caption_too_long_at_one_end_of_a_slider_is_noticed(present):
    page = present(BOLTZMANN)
    page.locator("#figure-6-1").evaluate("""slide => slide.addEventListener("input", ({target}) => {
      if (target.value === target.max) slide.querySelector(".readout").append(" word".repeat(99));
    })""")
    assert "figure-6-1: the picture or a control jumps" in faults(page)


@pytest.mark.parametrize(
    ("ending", "shown"),
    [
        ("#/H-B.7-idea", "H-B.7"),
        ("#/H-B.7-part-9", "H-B.7"),
        ("?lecture#/figure-6-6", "H-B.7"),
        ("#/figure-6-6", "figure-6-6"),
    ],
)
def test_an_address_leads_to_its_slide_or_the_one_before(present, ending, shown):
    assert current(present(BOLTZMANN, ending)) == shown


def test_the_lecture_alone_leaves_out_the_sections_for_reading(present):
    path = CHAPTERS[24]
    notebook = read(path)
    plan = lecture(notebook)
    taught = [
        found[1]
        for section, text in cells_by_section(notebook)
        if (found := re.match(r":+\{prf:.*\n:label: (\S+)", text))
        and (is_listed(section, plan.taught) or found[1] in plan.borrowed)
    ]
    assert plan.borrowed and set(plan.borrowed) <= set(taught)
    page = present(path)
    page.get_by_role("link", name="Only the lecture").click()
    page.wait_for_url("**/*lecture*")
    page.evaluate("deckReady")
    assert ids(page, '[data-kind="statement"]:not([id*="-part-"])') == taught
    assert 0 < len(taught) < len(statements(notebook))
    assert page.get_by_role("link", name="Every slide").is_visible()


def test_a_clicker_turns_the_slide_after_a_slider_was_used(present):
    page = present(BOLTZMANN, "#/figure-6-1")
    slider, following = page.locator("#figure-6-1 input"), dict(pairwise(ids(page)))["figure-6-1"]
    assert current(page) == "figure-6-1"
    slider.focus()
    start = int(slider.input_value())
    page.keyboard.press("ArrowRight")
    assert (int(slider.input_value()), current(page)) == (start + 1, "figure-6-1")
    page.keyboard.press("PageDown")
    assert (int(slider.input_value()), current(page)) == (start + 1, following)
    page.keyboard.press("ArrowLeft")
    slider.click()
    page.wait_for_function("document.activeElement === document.body")
    page.keyboard.press("ArrowRight")
    assert current(page) == following


@pytest.mark.parametrize("ending", ["#/H-B.7", "?print-pdf"])
def test_a_deck_prints_a_page_for_each_slide(present, ending):
    page = present(BOLTZMANN, ending)
    titles = page.locator(".frame > :is(h1, h2)").all_text_contents()
    sheets = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert len(sheets) == len(titles)
    for sheet, title in zip(sheets, titles, strict=True):
        assert sheet.mediabox.width / sheet.mediabox.height == pytest.approx(16 / 9, abs=0.01)
        assert squeezed(title) in squeezed(sheet.extract_text()).replace("ﬁ", "fi").replace(
            "ﬀ", "ff"
        )
    assert sum(bool(sheet.images) for sheet in sheets) == page.locator(".explorer").count()


def test_a_deck_is_accessible(present):
    for ending in ["", "#/figure-6-1", "#/H-B.7"]:
        assert_accessible(present(BOLTZMANN, ending))
