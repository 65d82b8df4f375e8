"""Give every picture a number and an anchor."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from docutils import nodes
from sphinx.application import Sphinx

OPENINGS = ('<div class="explorer">', '<figure class="chart ')


@dataclass(frozen=True)
class Place:
    page: str
    count: int  # from 1, down the page

    @property
    def number(self) -> str:
        """6.1 in chapter 6. A page with no number lends its name, as in Tour.1."""
        name = PurePosixPath(self.page).name
        chapter = re.match(r"\d+", name)
        series = int(chapter[0]) if chapter else "Home" if name == "index" else name.capitalize()
        return f"{series}.{self.count}"

    @property
    def anchor(self) -> str:
        return f"figure-{self.number.lower().replace('.', '-')}"


def numbered(html: str, place: Place) -> str:
    return (
        f'<div class="numbered-picture" id="{place.anchor}">{html}<p class="picture-line">'
        f'<a class="picture-number" href="#{place.anchor}">Figure {place.number}</a></p></div>'
    )


def _is_picture(node: nodes.Node) -> bool:
    return isinstance(node, nodes.raw) and node.astext().startswith(OPENINGS)


def number_pictures(app: Sphinx, tree: nodes.document, page: str) -> None:
    for count, picture in enumerate(list(tree.findall(_is_picture)), 1):
        picture[:] = [nodes.Text(numbered(picture.astext(), Place(page, count)))]


def connect(app: Sphinx) -> None:
    app.connect("doctree-resolved", number_pictures)
