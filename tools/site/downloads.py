"""Put the wheel, the notebooks, the citation and the PDF in the site, and link to them."""

import zipfile
from pathlib import Path
from typing import Any

import jinja2
import nbformat
import yaml
from bs4 import BeautifulSoup
from sphinx.application import Sphinx

from lemmaformer import __version__
from tools.live.wheels import build_own_wheel
from tools.markdown_pages import DOWNLOADS_PAGE, needs_the_site
from tools.notebooks import read
from tools.site import citation, without_solutions
from tools.site.edition import Edition

WHEEL = f"lemmaformer-{__version__}-py3-none-any.whl"
NOTEBOOKS = "lemma-by-lemma-notebooks.zip"
PDF = "lemma-by-lemma.pdf"


def markdown(app: Sphinx, edition: Edition, page: str, source: str) -> str:
    """A Markdown page as this edition has it. The page of downloads is a Jinja template."""
    if page in without_solutions.LECTURERS_PAGES and not edition.solutions:
        return without_solutions.left_out(source)
    if page == DOWNLOADS_PAGE:
        cff, year = citation.fields(edition.site, edition.repository), app.config.copyright
        template = jinja2.Template(source, undefined=jinja2.StrictUndefined, trim_blocks=True)
        source = template.render(
            edition=edition,
            version=__version__,
            wheel=WHEEL,
            notebooks=NOTEBOOKS,
            sentence=citation.sentence(cff, year),
            bibtex=citation.bibtex(cff, year),
        )
    return edition.prose(source)


def add_pdf(site: Path, pdf: bytes, pages: int) -> None:
    """The PDF is printed from the built site, so its link can only be added afterwards."""
    path = site / f"{DOWNLOADS_PAGE}.html"
    page = BeautifulSoup(path.read_bytes(), "html.parser")
    place = page.select_one("#book-pdf")
    if place is None:
        raise ValueError(f'{path} needs a <span id="book-pdf">, to hold the link to the PDF')
    link = page.new_tag("a", href=f"../{PDF}", string="The whole book as a PDF")
    place.clear()
    place.extend([link, f" has {pages} pages, and takes {len(pdf) / 1e6:.0f} MB."])
    (site / PDF).write_bytes(pdf)
    path.write_text(str(page), encoding="utf-8")


def in_zip(source: Path, edition: Edition) -> bytes:
    """A source as the zip file has it.

    A page that only the site's build can fill in is left out. Notebooks link to some of those, so
    a line on where to read it takes its place.
    """
    if source.suffix != ".md" or not needs_the_site(source):
        return source.read_bytes()
    where = "the book's site"
    if edition.site:
        where = f"[{where}]({edition.site}/book/{source.stem}.html)"
    title = source.read_text(encoding="utf-8").splitlines()[0]
    return f"{title}\n\nRead this page on {where}, or in its PDF.\n".encode()


def _write_sources(app: Sphinx, edition: Edition) -> list[Path]:
    """Replace Sphinx's copies of the sources by this edition's."""
    copies = sorted(Path(app.outdir, "_sources").glob("book/*.*"))
    for copy in copies:
        source = Path(app.srcdir, "book", copy.name)
        if copy.suffix == ".ipynb":
            nbformat.write(edition.download(read(source)), copy)
        else:
            text = markdown(app, edition, f"book/{copy.stem}", source.read_text(encoding="utf-8"))
            copy.write_text(text, encoding="utf-8")
    return copies


def _link_from_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if DOWNLOADS_PAGE not in app.env.found_docs:  # as when one chapter is built by itself
        return
    address = context["pathto"](DOWNLOADS_PAGE)
    context["theme_extra_footer"] = f'<p><a href="{address}">PDF, package and citation</a></p>'
    for group in context["header_buttons"]:
        if group.get("label") == "download-buttons":
            group["buttons"].append(
                {
                    "type": "link",
                    "url": address,
                    "text": "Whole book",
                    "tooltip": "PDF, package and citation",
                    "icon": "fas fa-book",
                    "label": "download-book-button",
                }
            )


def connect(app: Sphinx) -> None:
    edition = Edition.from_environment()

    def edit_markdown(app: Sphinx, page: str, source: list[str]) -> None:
        if not str(app.env.doc2path(page)).endswith(".ipynb"):
            source[0] = markdown(app, edition, page, source[0])

    def write_files(app: Sphinx, error: Exception | None) -> None:
        # Even after an error, since Sphinx's copies hold the solutions.
        sources, site = _write_sources(app, edition), Path(app.outdir)
        if error:
            return
        wheel = build_own_wheel(site).path
        with zipfile.ZipFile(site / NOTEBOOKS, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(wheel, f"lemma-by-lemma/{wheel.name}")
            for path in sources:
                entry = zipfile.ZipInfo.from_file(path, f"lemma-by-lemma/{path.name}")
                archive.writestr(entry, in_zip(path, edition), zipfile.ZIP_DEFLATED)
        cff = yaml.safe_dump(citation.fields(edition.site, edition.repository), sort_keys=False)
        (site / citation.FILE.name).write_text(cff, encoding="utf-8")

    app.add_js_file("downloads.js")
    app.connect("source-read", edit_markdown)
    app.connect("html-page-context", _link_from_page, priority=600)
    app.connect("build-finished", write_files)
