"""Every picture has a number, an anchor and a PDF."""

from functools import cache
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.site.built import PAGES, SITE
from tests.vector_files import assert_is_a_vector_picture
from tools import pdf
from tools.site.passages import read_page

PICTURES = ".explorer, figure.chart, .claims-map, .playground"
CHAPTER = "book/06-boltzmann.html"
LARGEST = 1_000_000  # bytes
ONLY_PIXELS = "figure-12-2"  # one heat map, with no axes
WORDLESS = {"figure-5-2", ONLY_PIXELS}


@cache
def article(name):
    return BeautifulSoup((SITE / name).read_bytes(), "html.parser").select_one("article.bd-article")


@pytest.mark.parametrize("name", PAGES)
def test_every_picture_has_a_number_an_anchor_and_a_vector_file(name):
    page, stem = article(name), Path(name).stem
    series = stem[:2].lstrip("0") if stem[0].isdigit() else stem.replace("index", "home").title()
    boxes = page.select(".numbered-picture")
    assert [picture.parent for picture in page.select(PICTURES)] == boxes
    assert all(art.find_parent(class_="numbered-picture") for art in page.select("img, svg"))
    assert boxes or not stem[0].isdigit()
    for count, box in enumerate(boxes, 1):
        number, download = box.select(".picture-line > a")
        assert number.text == f"Figure {series}.{count}"
        assert number["href"] == f"#{box['id']}" == f"#figure-{series.lower()}-{count}"
        assert len(page.find_all(id=box["id"])) == 1
        assert download["href"] == f"../figures/{stem}-{count}.pdf"
        file = (SITE / "book" / download["href"]).read_bytes()
        assert_is_a_vector_picture(file, box["id"] not in WORDLESS, box["id"] != ONLY_PIXELS)
        assert len(file) < LARGEST
    assert len(list(SITE.glob(f"figures/{stem}-[0-9]*.pdf"))) == len(boxes)

    # No file is in the page, and no image is there twice.
    assert "JVBERi0" not in str(page)  # how a PDF begins, in base 64
    for explorer in page.select(".explorer:has(script)"):
        assert not any(image["src"] in explorer.script.string for image in explorer.select("img"))


def test_search_knows_a_picture_by_its_number():
    _, passages = read_page((SITE / CHAPTER).read_text(encoding="utf-8"))
    assert [p.anchor for p in passages if "Book Figure 6.2" in p.names] == ["figure-6-2"]


def test_the_books_pdf_has_the_numbers_and_no_downloads():
    html = pdf.read_chapter(SITE, Path(CHAPTER).stem, "").html
    assert "Figure 6.2" in html and "picture-download" not in html and ">PDF<" not in html


def test_a_reader_follows_a_number_downloads_the_file_and_prints(visit):
    page = visit(f"{CHAPTER}#figure-6-3", width=390, typeset=False, reduced_motion="reduce")
    box = page.locator("#figure-6-3")
    expect(box.locator("img").first).to_be_in_viewport()
    with page.expect_download() as download:
        box.get_by_role("link", name="PDF").click()
    assert download.value.path().read_bytes() == (SITE / "figures/06-boltzmann-3.pdf").read_bytes()

    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert box.inner_text().count("Figure 6.3") == box.locator(".still").count() > 1
    expect(page.locator(".picture-download:visible")).to_have_count(0)
    expect(page.locator(".numbered-picture:has(.chart) .picture-number")).to_be_visible()


def test_a_chart_that_the_reader_redraws_does_not_offer_the_books_file(visit):
    cell = visit(CHAPTER, typeset=False).locator(".live:has(figure.chart)")
    expect(cell.locator(".picture-download")).to_be_visible()
    cell.get_by_role("button", name="Run", exact=True).click()
    expect(cell.locator(".live-output .chart svg")).to_be_visible()
    expect(cell.locator(".picture-line:visible")).to_have_count(0)
