"""Write each chapter's deck into the built site, with the files that the decks share."""

import shutil
from pathlib import Path

import jinja2

from tools.lectures import lecture, section_numbers
from tools.live.runtime import NODE_MODULES
from tools.notebooks import read
from tools.site import assets, charts
from tools.slides.cutting import ChapterPage

FOLDER = "slides"  # in the site, and in its _static
HERE = Path(__file__).parent
REVEAL = NODE_MODULES / "reveal.js"
SHARED = [
    *(REVEAL / name for name in ("LICENSE", "dist/reveal.css", "dist/reveal.js")),
    *(HERE / name for name in ("deck.css", "deck.js", "fitting.js")),
]


def can_be_built() -> bool:
    return REVEAL.exists() and assets.MATHJAX.exists()


def address(chapter: str) -> str:
    """From a page of the book."""
    return f"../{FOLDER}/{chapter}.html"


def write_decks(site: Path, chapters: list[Path], book: str) -> None:
    for folder in (site / FOLDER, site / "_static" / FOLDER):
        folder.mkdir(exist_ok=True)
    for file in SHARED:
        shutil.copy(file, site / "_static" / FOLDER)
    source = (HERE / "deck.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    for chapter in chapters:
        page = ChapterPage(site / "book" / f"{chapter.stem}.html")
        slides = list(page.slides())
        draws_charts = any('<figure class="chart ' in slide.content for slide in slides)
        html = template.render(
            book=book,
            page=page,
            slides=slides,
            for_reading=section_numbers(lecture(read(chapter)).left),
            mathjax=assets.SCRIPT,
            charts=draws_charts and (site / "_static" / charts.SCRIPT).exists() and charts.SCRIPT,
        )
        (site / FOLDER / f"{chapter.stem}.html").write_text(html, encoding="utf-8")
