"""Print the built site as one book, and add that to the site: python -m tools.pdf SITE OUTPUT."""

import io
import json
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path

import yaml
from bs4 import BeautifulSoup, Tag
from playwright.sync_api import Browser, Page
from pypdf import PdfReader

from tools.browser import chromium, wait_for_charts, wait_for_mathematics
from tools.notebooks import ROOT
from tools.site import charts, citation, downloads, playground

STATIC = ROOT / "book" / "_static"
STYLES = [
    ROOT / "tools" / "pdf.css",
    *sorted(STATIC.glob("*.css"), key=lambda sheet: (sheet.name == "print.css", sheet.name)),
]
SCRIPTS = [STATIC / "explorer.js", STATIC / "print.js"]
# The scripts inside a picture are its data. print.css hides the last three, which are long.
SCREEN_ONLY = (
    "script:not(.explorer script, .chart script, .playground script), .headerlink, "
    ".toctree-wrapper, .live-note, #book-pdf, .picture-download, "
    "details.above-input, .check-sources, .twin"
)
SUBTITLE = "Executable proofs on what Transformers can approximate and learn"
IN_PRINT = (
    "In print, each picture is shown as it starts, with each control at either end, and at the "
    "settings that the text names. The chapters' imports, the folded source of their checks and "
    "the statements' twins in Coq are left out. To move the sliders or run the code, use the "
    "site or the notebooks."
)


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    part: str  # the caption of the part that it opens, or ""
    html: str


def read_chapter(site: Path, name: str, part: str) -> Chapter:
    page = BeautifulSoup((site / "book" / f"{name}.html").read_bytes(), "html.parser")
    article = page.select("article.bd-article")[0]
    for element in article.select(SCREEN_ONLY):
        element.extract()
    for fold in article.select("details"):
        fold["open"] = ""
    _make_links_internal(article, name)
    heading = f'<p class="part">{escape(part)}</p>' if part else ""
    html = f'<article class="bd-article" id="{name}">{heading}{article.decode_contents()}</article>'
    return Chapter(name, article.select("h1")[0].get_text(), part, html)


def _make_links_internal(article: Tag, name: str) -> None:
    """All pages become one, so each anchor takes its page's name."""
    for element in article.select("[id]"):
        element["id"] = f"{name}--{element['id']}"
    for link in article.select("a[href]"):
        if found := re.fullmatch(r"(?:([\w-]+)\.html)?(?:#(.*))?", str(link["href"])):
            link["href"] = "#" + "--".join(filter(None, [found[1] or name, found[2]]))
        elif not str(link["href"]).startswith("https://"):
            link.unwrap()


def read_book(site: Path) -> list[Chapter]:
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    chapters = [read_chapter(site, Path(contents["root"]).name, "")]
    for part in contents["parts"]:
        for place, entry in enumerate(part["chapters"]):
            caption = "" if place else part["caption"]
            chapters.append(read_chapter(site, Path(entry["file"]).name, caption))
    return chapters


def _running_heads(book: str, chapters: list[Chapter]) -> str:
    """Chromium cannot copy a heading into the margin, so each chapter names its own pages."""

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("<", "\\3c ")

    return "".join(
        f'article[id="{chapter.name}"] {{ page: of-{chapter.name} }}'
        f"@page of-{chapter.name} {{ @top-left {{ content: {quoted(book)} }}"
        f"@top-right {{ content: {quoted(chapter.title)} }} }}"
        for chapter in chapters
    )


def _cover(site: Path, title: str) -> str:
    cff = yaml.safe_load((site / citation.FILE.name).read_bytes())
    lines = [title, SUBTITLE, f"Version {cff['version']}", cff.get("url", ""), IN_PRINT]
    return "".join(f"<p>{escape(line)}</p>" for line in lines if line)


def one_page(site: Path, chapters: list[Chapter]) -> str:
    front, *rest = chapters
    lines = "".join(
        (f"<h2>{escape(chapter.part)}</h2>" if chapter.part else "")
        + f'<a href="#{chapter.name}">{escape(chapter.title)}'
        + f'<span data-page-of="{chapter.name}"></span></a>'
        for chapter in rest
    )
    sheets = [site / "_static" / "pygments.css", *STYLES]
    scripts = [*SCRIPTS, *(site / "_static" / part.SCRIPT for part in (charts, playground))]
    links = "".join(f'<link rel="stylesheet" href="{sheet.as_uri()}">' for sheet in sheets)
    links += "".join(f'<script src="{script.as_uri()}"></script>' for script in scripts)
    mathjax = site / "_static" / "mathjax" / "tex-chtml-full.js"
    if not mathjax.exists():
        sys.exit("The PDF needs the site's own MathJax: install npm, then run make book.")
    return (
        '<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">'
        f"<title>{escape(front.title)}</title>{links}"
        f"<style>{_running_heads(front.title, rest)}</style>"
        '<script>MathJax = {options: {processHtmlClass: "math", enableMenu: false}}</script>'
        f'<script src="{mathjax.as_uri()}"></script><body class="bd-content">'
        f'<header class="cover">{_cover(site, front.title)}</header>'
        f'<nav class="contents"><h1>Contents</h1>{lines}</nav>{"".join(c.html for c in chapters)}'
    )


def page_numbers(pdf: bytes) -> dict[str, int | None]:
    reader = PdfReader(io.BytesIO(pdf))
    pages = {page.indirect_reference.idnum: n for n, page in enumerate(reader.pages, 1)}
    places = reader.named_destinations.items()
    return {name.lstrip("/"): pages[place.raw_get("/Page").idnum] for name, place in places}


class PageError(RuntimeError):
    """Something went wrong in the page, so the print may lack a part of the book."""


@contextmanager
def _failing_on_errors(page: Page) -> Iterator[Callable[[], None]]:
    """Gives a function that raises if the page has had an error, and calls it at the end."""
    errors: list[str] = []
    page.on("pageerror", lambda error: errors.append(error.stack or error.message))
    page.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
    page.on("requestfailed", lambda request: errors.append(f"Cannot load {request.url[:200]}"))

    def check() -> None:
        # Asking the page also brings in the events that are still on their way.
        formulas = page.locator("mjx-merror").all_text_contents()
        if found := [*errors, *(f"Bad formula: {formula}" for formula in formulas)]:
            raise PageError("\n".join(dict.fromkeys(found)))

    yield check
    check()


def print_book(browser: Browser, site: Path, chapters: list[Chapter]) -> bytes:
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.new_page() as page,
        _failing_on_errors(page) as check,
    ):
        source = Path(folder, "book.html")
        source.write_text(one_page(site, chapters), encoding="utf-8")
        print("Typesetting", flush=True)
        page.goto(source.as_uri(), timeout=0)
        wait_for_mathematics(page)
        wait_for_charts(page)
        check()
        options = {"prefer_css_page_size": True, "print_background": True}
        print("Printing once, to number the contents", flush=True)
        page.evaluate(
            """numbers => document.querySelectorAll("[data-page-of]").forEach(
                 entry => entry.textContent = numbers[entry.dataset.pageOf].toString())""",
            page_numbers(page.pdf(**options)),
        )
        check()
        print("Printing again", flush=True)
        return page.pdf(**options, outline=True, tagged=True)


if __name__ == "__main__":
    site, output = (Path(name).resolve() for name in sys.argv[1:])
    try:
        with chromium() as browser:
            pdf = print_book(browser, site, read_book(site))
    except PageError as error:
        sys.exit(f"No PDF was written, because the book's page had errors:\n{error}")
    output.write_bytes(pdf)
    downloads.add_pdf(site, pdf, pages := len(PdfReader(output).pages))
    print(f"Wrote {output}, and linked it from the site: {pages} pages")
