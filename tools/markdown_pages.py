"""Which of the book's Markdown pages are downloaded with the notebooks, as they are."""

import re
from pathlib import Path

from tools.notebooks import ROOT

DIRECTIVE = re.compile(r"^[`:]{3,}\{", re.MULTILINE)
DOWNLOADS_PAGE = "book/downloads"  # a Jinja template


def needs_the_site(page: Path) -> bool:
    """Whether only the site's build can fill it in."""
    text = page.read_text(encoding="utf-8")
    return bool(DIRECTIVE.search(text)) or f"book/{page.stem}" == DOWNLOADS_PAGE


def plain_pages(folder: Path = ROOT / "book") -> list[Path]:
    return [page for page in sorted(folder.glob("*.md")) if not needs_the_site(page)]
