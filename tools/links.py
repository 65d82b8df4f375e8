"""Bring references between chapters up to date: python -m tools.links [NOTEBOOK ...].

JupyterLab resolves {prf:ref} only within a notebook, but it follows a link to a cell of another.
The Markdown pages that are downloaded with the notebooks get such links too.
"""

import re
import sys
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode

from tools.markdown_pages import plain_pages
from tools.notebooks import NOTEBOOKS, REFERENCE, cell_id, cited_label, directive, label, read


class Target(NamedTuple):
    file: str
    words: str  # as the site prints them: "Lemma 4.2"


def statement_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if directive(cell).startswith("prf:")]


def targets(notebooks: dict[str, NotebookNode]) -> dict[str, Target]:
    """Each statement by its label, from notebooks by their file names."""
    found = {}
    for file, notebook in notebooks.items():
        chapter = f"{int(file[:2])}." if file[0].isdigit() else ""
        for place, cell in enumerate(statement_cells(notebook), start=1):
            kind = directive(cell).removeprefix("prf:").title()
            found[label(cell)] = Target(file, f"{kind} {chapter}{place}")
    return found


def with_current_links(text: str, file: str, known: dict[str, Target]) -> str:
    def current(reference: re.Match[str]) -> str:
        name = cited_label(reference)
        if name not in known:
            raise ValueError(f"{file} cites {name}, which is the label of no statement")
        target = known[name]
        if target.file != file:
            return f"[{target.words}]({target.file}#cell-id={cell_id(name)})"
        return reference[0] if reference["label"] else f"{{prf:ref}}`{name}`"

    return REFERENCE.sub(current, text)


def relinked(notebook: NotebookNode, file: str, known: dict[str, Target]) -> NotebookNode:
    """A copy whose statements can be linked to, and whose references are current."""
    notebook = deepcopy(notebook)
    for cell in statement_cells(notebook):
        cell.id = cell_id(label(cell))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = with_current_links(cell.source, file, known)
    return notebook


if __name__ == "__main__":
    known = targets({path.name: read(path) for path in NOTEBOOKS})
    for path in [Path(name) for name in sys.argv[1:]] or NOTEBOOKS:
        before = read(path)
        if (after := relinked(before, path.name, known)) != before:
            print(f"Updating {path.name}")
            nbformat.write(after, path)
    for page in plain_pages():
        text = page.read_text(encoding="utf-8")
        if (linked := with_current_links(text, page.name, known)) != text:
            print(f"Updating {page.name}")
            page.write_text(linked, encoding="utf-8")
