"""Write each chapter's deck into the built site, with the files that the decks share."""

import shutil
from pathlib import Path

import jinja2

from tools.lectures import is_listed, lecture
from tools.live.runtime import NODE_MODULES, gather_licences
from tools.notebooks import read
from tools.site import assets, charts
from tools.slides.cutting import ChapterPage

FOLDER = "slides"  # in the site, and in its _static
HERE = Path(__file__).parent
REVEAL = NODE_MODULES / "reveal.js"
FONT = NODE_MODULES / "@fontsource" / "source-sans-3"
SHARED = [
    *(REVEAL / "dist" / name for name in ("reveal.css", "reveal.js")),
    *FONT.glob("files/*-latin-[46]00-*.woff2"),
    *FONT.glob("files/*-greek-[46]00-normal.woff2"),
    *(HERE / name for name in ("deck.css", "deck.js", "fitting.js")),
]


def can_be_built() -> bool:
    return all(folder.exists() for folder in (REVEAL, FONT, assets.MATHJAX))


def address(chapter: str) -> str:
    """From a page of the book."""
    return f"../{FOLDER}/{chapter}.html"


def write_decks(site: Path, chapters: list[Path], book: str) -> None:
    for folder in (site / FOLDER, site / "_static" / FOLDER):
        folder.mkdir(exist_ok=True)
    for file in SHARED:
        shutil.copy(file, site / "_static" / FOLDER)
    gather_licences(site / "_static" / FOLDER)
    source = (HERE / "deck.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    for chapter in chapters:
        page = ChapterPage(site / "book" / f"{chapter.stem}.html")
        slides = list(page.slides())
        plan = lecture(read(chapter))
        left = [slide for slide in slides if is_listed(slide.section, plan.left)]
        draws_charts = any('<figure class="chart ' in slide.content for slide in slides)
        html = template.render(
            book=book,
            page=page,
            slides=slides,
            for_reading={slide.id for slide in left if slide.anchor not in plan.borrowed},
            mathjax=assets.SCRIPT,
            charts=draws_charts and (site / "_static" / charts.SCRIPT).exists() and charts.SCRIPT,
        )
        (site / FOLDER / f"{chapter.stem}.html").write_text(html, encoding="utf-8")
