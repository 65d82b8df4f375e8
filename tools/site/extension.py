"""Connects the book's parts to Sphinx."""

import os
from typing import Any

from sphinx.application import Sphinx

from lemmabook.pages.explorer import STATIC_VARIABLE
from tools.site import (
    assets,
    badges,
    cell_tags,
    charts,
    downloads,
    edition,
    execution,
    folds,
    formal_pages,
    ledger_views,
    live_cells,
    parallel,
    pictures,
    punctuation,
    search,
    statement_links,
    teaching,
)

PARTS = (
    assets,
    badges,
    cell_tags,
    charts,
    downloads,
    edition,
    execution,
    folds,
    formal_pages,
    ledger_views,
    live_cells,
    parallel,
    pictures,
    punctuation,
    search,
    statement_links,
    teaching,
)


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ[STATIC_VARIABLE] = "1"
    for part in PARTS:
        part.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
