"""Index the built pages with Pagefind, in place of Sphinx's search."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from tools.site.passages import Passage, Rank, read_page

FOLDER = "pagefind"  # in the site's _static
# Pagefind drops the dot, and would find 9.99 in 0.999. search.js reads a query with this pattern.
NUMBER = re.compile(r"(?:\d+|\b[a-z])(?:\.\d+)+")


def _record(page: str, page_title: str, passage: Passage, place: int) -> str:
    """Pagefind ranks whole files, so each passage becomes one."""
    where = [*passage.numbers, page_title if page_title != passage.title else ""]
    functions = [passage.anchor] if passage.rank is Rank.FUNCTION else []
    numbers = sorted(set(NUMBER.findall(passage.text.lower())))
    fields = [
        ("meta", "title", passage.title),
        ("meta", "address", f"{page}.html#{passage.anchor}"),
        ("meta", "where", " · ".join(filter(None, where))),
        ("sort", "order", f"{passage.rank * 100_000 + place}"),
        *(("filter", "name", name) for name in passage.names),
        *(("filter", "function", name) for name in functions),
        *(("filter", "number", number) for number in numbers),
    ]
    head = "".join(
        f'<meta data-pagefind-{use}="{key}[content]" content="{escape(value)}">'
        for use, key, value in fields
    )
    body = escape(passage.text or passage.title)
    return f'<html lang="en"><head>{head}</head><body><p>{body}</p></body></html>'


def write_index(site: Path, pages: list[str]) -> None:
    def records() -> Iterator[tuple[str, str, Passage]]:
        for page in pages:
            title, passages = read_page((site / f"{page}.html").read_text(encoding="utf-8"))
            yield from ((page, title, passage) for passage in passages)

    target = site / "_static" / FOLDER
    shutil.rmtree(target, ignore_errors=True)  # an earlier index may hold solutions
    with tempfile.TemporaryDirectory() as folder:
        for place, record in enumerate(records()):
            Path(folder, f"{place}.html").write_text(_record(*record, place), encoding="utf-8")
        options = ["--site", folder, "--output-path", str(target), "--silent"]
        subprocess.run([sys.executable, "-m", "pagefind", *options], check=True)
    for unused in [*target.glob("pagefind-*ui.*"), *target.glob("pagefind-highlight.js")]:
        unused.unlink()


def turn_off_sphinx_search(app: Sphinx) -> None:
    app.builder.search = False


def add_page(app: Sphinx) -> list[tuple[str, dict[str, Any], str]]:
    return [("search", {}, "search.html")]


def index_site(app: Sphinx, error: Exception | None) -> None:
    if not error:
        write_index(Path(app.outdir), sorted(app.env.found_docs))


def connect(app: Sphinx) -> None:
    app.connect("builder-inited", turn_off_sphinx_search)
    app.connect("html-collect-pages", add_page)
    app.connect("build-finished", index_site)
