"""Show a Markdown cell's tags in the page, as MyST-NB shows a code cell's: `tag_question`."""

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from tools.notebooks import tags

LINES_PER_CELL = 10_000  # MyST-NB numbers the lines of cell n from (n + 1) times this
CONTINUES = "same-cell"  # the class of each block of a tagged cell after its first


def read_tags(app: Sphinx, page: str, source: list[str]) -> None:
    if str(app.env.doc2path(page)).endswith(".ipynb"):
        cells = enumerate(nbformat.reads(source[0], as_version=4).cells)
        prose = {n: tags(cell) for n, cell in cells if cell.cell_type == "markdown"}
        app.env.temp_data["markdown_tags"] = prose


def mark_blocks(app: Sphinx, tree: nodes.document) -> None:
    by_cell = app.env.temp_data.get("markdown_tags", {})
    begun = set()
    for section in tree.findall(nodes.section):
        for block in section.children:
            cell = (block.line or 0) // LINES_PER_CELL - 1
            if by_cell.get(cell) and not isinstance(block, nodes.section | nodes.title):
                block["classes"] += [f"tag_{tag}" for tag in by_cell[cell]]
                if cell in begun:
                    block["classes"].append(CONTINUES)
                begun.add(cell)


def connect(app: Sphinx) -> None:
    app.connect("source-read", read_tags, priority=900)  # after the edition drops its cells
    app.connect("doctree-read", mark_blocks, priority=100)
