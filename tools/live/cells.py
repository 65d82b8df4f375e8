"""A notebook's code cells, as the page's script needs to know them."""

import ast
import hashlib
import re
from collections import Counter
from dataclasses import dataclass

from nbformat import NotebookNode

from tools.notebooks import tags


@dataclass(frozen=True)
class CodeCell:
    index: int  # among all of the notebook's cells
    id: str  # in the notebook
    key: str  # under which the browser saves edits
    source: str
    tags: frozenset[str]

    @property
    def exercise(self) -> bool:
        return "exercise" in self.tags

    @property
    def folded(self) -> bool:
        return bool(self.tags & {"hide-input", "hide-cell"})

    @property
    def offered(self) -> bool:
        """Whether a reader can see its code, and could want to run it."""
        if self.tags & {"remove-input", "remove-cell"}:
            return False
        statements = ast.parse(self.source).body
        return not all(isinstance(node, ast.Import | ast.ImportFrom) for node in statements)


def code_cells(notebook: NotebookNode) -> list[CodeCell]:
    cells, seen = [], Counter[str]()
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            seen[name := _name(cell.source)] += 1
            key = f"{name}-{seen[name]}"
            cells.append(
                CodeCell(index, cell.get("id", ""), key, cell.source, frozenset(tags(cell)))
            )
    return cells


def _name(source: str) -> str:
    """An answer outlives a new edition of its starter. Other edits go with the text they change."""
    graded = re.search(r'^grade\("([\w-]+)"', source, re.MULTILINE)
    return graded[1] if graded else hashlib.sha256(source.encode()).hexdigest()[:12]
