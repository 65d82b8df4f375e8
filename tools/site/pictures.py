"""Give every picture a number, an anchor and a PDF. kernel_startup.py draws those of the cells."""

import os
import re
from base64 import b64decode
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger
from sphinx.util.osutil import relative_uri

from tools.site.patching import patch

FOLDER = "figures"  # in the site
OPENINGS = ('<div class="explorer">', '<figure class="chart ')
STARTUP = Path(__file__).with_name("kernel_startup.py")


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

    @property
    def file(self) -> str:
        return f"{FOLDER}/{PurePosixPath(self.page).name}-{self.count}.pdf"


def picture_node(html: str, pdf: bytes, link: str = "PDF") -> nodes.raw:
    """A picture that no cell makes. `link` is the wording of its download."""
    return nodes.raw("", html, format="html", pdf=pdf, link=link)


def numbered(html: str, place: Place, link: str) -> str:
    address = relative_uri(f"{place.page}.html", place.file)
    return (
        f'<div class="numbered-picture" id="{place.anchor}">{html}<p class="picture-line">'
        f'<a class="picture-number" href="#{place.anchor}">Figure {place.number}</a> '
        f'<a class="picture-download" href="{address}" download '
        f'title="Figure {place.number} as it starts">{link}</a></p></div>'
    )


def _is_picture(node: nodes.Node) -> bool:
    return isinstance(node, nodes.raw) and ("pdf" in node or node.astext().startswith(OPENINGS))


def _is_pdf_output(node: nodes.Node) -> bool:
    return isinstance(node, nodes.container) and node.get("mime_type") == "application/pdf"


def keep_pdfs(app: Sphinx, tree: nodes.document) -> None:
    """Of an output's forms MyST-NB keeps only one, so that one must carry the PDF."""
    for output in list(tree.findall(_is_pdf_output)):
        forms = output.parent
        forms.remove(output)
        for picture in forms.findall(_is_picture):
            picture["pdf"] = b64decode(output.astext())


def number_pictures(app: Sphinx, tree: nodes.document, page: str) -> None:
    folder = Path(app.outdir, FOLDER)
    folder.mkdir(parents=True, exist_ok=True)
    for count, picture in enumerate(list(tree.findall(_is_picture)), 1):
        place = Place(page, count)
        if "pdf" not in picture:
            problem = f"Figure {place.number} has no PDF: add its type to {STARTUP.name}"
            getLogger(__name__).warning(problem, location=page)
            continue
        Path(app.outdir, place.file).write_bytes(picture["pdf"])
        picture[:] = [nodes.Text(numbered(picture.astext(), place, picture.get("link", "PDF")))]


def connect(app: Sphinx) -> None:
    usual = NbElementRenderer.render_mime_type

    def render(renderer: NbElementRenderer, data: MimeData) -> list[nodes.Element]:
        if data.mime_type != "application/pdf":
            return usual(renderer, data)
        return [nodes.raw("", data.string, format="base64")]

    os.environ["PYTHONSTARTUP"] = str(STARTUP)
    patch(NbElementRenderer, "render_mime_type", render)
    app.connect("doctree-read", keep_pdfs)
    app.connect("doctree-resolved", number_pictures)
