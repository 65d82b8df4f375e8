"""Give each chapter its slides, and link them and its lecture's sections from its top."""

from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.logging import getLogger

from tools.lectures import SECTION_NUMBER, lecture, place
from tools.notebooks import CHAPTERS, chapter_title, read
from tools.slides import deck


def _has_deck(page: str) -> bool:
    return deck.can_be_built() and page in [f"book/{path.stem}" for path in CHAPTERS]


def _anchor(top: nodes.Element, number: str) -> str:
    section = top
    for n in place(number):
        section = [part for part in section.children if isinstance(part, nodes.section)][n - 1]
    return section["ids"][0]


def _link_sections(line: nodes.Element) -> None:
    for text in [child for child in line.children if isinstance(child, nodes.Text)]:
        pieces, done = [], 0
        for number in SECTION_NUMBER.finditer(text):
            link = nodes.reference("", number[0], refid=_anchor(line.parent, number[0]))
            pieces += [nodes.Text(text[done : number.start()]), link]
            done = number.end()
        line.replace(text, [*pieces, nodes.Text(text[done:])])


def link_lecture_line(app: Sphinx, tree: nodes.document, page: str) -> None:
    for line in [p for p in tree.findall(nodes.paragraph) if "tag_lecture" in p["classes"]]:
        _link_sections(line)
        if _has_deck(page):
            link = f' <a class="to-slides" href="{deck.address(Path(page).name)}">Slides</a>'
            line.append(nodes.raw("", link, format="html"))


def _row(chapter: Path) -> str:
    notebook = read(chapter)
    title = chapter_title(notebook)
    cells = [
        f'<a href="{chapter.stem}.html">{int(chapter.stem[:2])}. {escape(title)}</a>',
        lecture(notebook).taught,
    ]
    if deck.can_be_built():
        address = deck.address(chapter.stem)
        cells.append(f'<a href="{address}?lecture">Lecture</a> · <a href="{address}">All</a>')
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


class Lectures(SphinxDirective):
    """A table of every chapter's lecture and slides."""

    def run(self) -> list[nodes.Node]:
        headers = ["Chapter", "One lecture", *(["Slides"] if deck.can_be_built() else [])]
        head = "".join(f"<th>{header}</th>" for header in headers)
        rows = "".join(map(_row, CHAPTERS))
        table = f'<table class="table lectures"><thead><tr>{head}</tr></thead>{rows}</table>'
        return [nodes.raw("", table, format="html")]


def write_decks(app: Sphinx, error: Exception | None) -> None:
    if not deck.can_be_built():
        getLogger(__name__).info("reveal.js was not installed by npm: there will be no slides.")
    elif not error:
        chapters = [path for path in CHAPTERS if f"book/{path.stem}" in app.env.found_docs]
        deck.write_decks(Path(app.outdir), chapters, app.config.html_title)


def connect(app: Sphinx) -> None:
    app.add_directive("lectures", Lectures)
    app.connect("doctree-resolved", link_lecture_line)
    app.connect("build-finished", write_decks)
