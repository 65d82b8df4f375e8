"""Read the book's notebooks: their statements, proofs, exercises and solutions."""

import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "book").glob("*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if path.name[0].isdigit()]
# A statement is cited by a role in its own notebook, and by a link from any other: see links.py.
ROLE = r"\{prf:ref\}`(?:[^`<]*<)?(?P<label>[^`>]+)>?`"
LINK = r"\[[^][\n]*\]\([\w-]+\.ipynb#cell-id=(?P<cell>[\w-]+)\)"
REFERENCE = re.compile(f"{ROLE}|{LINK}")


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def folder(chapter: Path) -> str:
    """The package under lemmabook that holds a chapter's code."""
    return "ch" + chapter.stem.replace("-", "_")


def is_claim_label(label: str) -> bool:
    return label.startswith(("H-", "R-", "book-"))


def directive(cell: NotebookNode) -> str:
    """The name of the directive that a Markdown cell consists of, or ""."""
    found = re.match(r"\s*:{3,}\{([\w:-]+)\}", cell.source)
    return found[1] if found and cell.cell_type == "markdown" else ""


def title(cell: NotebookNode) -> str:
    return cell.source.strip().partition("\n")[0].partition("}")[2].strip()


def label(cell: NotebookNode) -> str:
    found = re.search(r"^:label: *(\S+)", cell.source, re.MULTILINE)
    return found[1] if found else ""


def chapter_title(notebook: NotebookNode) -> str:
    return notebook.cells[0].source.partition("\n")[0].removeprefix("# ")


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in tags(cell)]


def statements(notebook: NotebookNode) -> list[str]:
    return [label(cell) for cell in notebook.cells if directive(cell).startswith("prf:")]


def cell_id(name: str) -> str:
    """The id of the cell that holds a statement. The notebook format allows no dot in one."""
    return name.replace(".", "_")


def cited_label(reference: re.Match[str]) -> str:
    return reference["label"] or reference["cell"].replace("_", ".")


def references(markdown: str) -> list[str]:
    """The labels of the statements that a text cites, in either form."""
    return [cited_label(reference) for reference in REFERENCE.finditer(markdown)]


def proofs(notebook: NotebookNode) -> Iterator[tuple[str, list[str]]]:
    """For each proof, the label of what it proves and the labels that it cites."""
    latest = ""
    for cell in notebook.cells:
        title, _, body = cell.source.strip().partition("\n")
        if directive(cell).startswith("prf:"):
            latest = label(cell)
        elif directive(cell) == "admonition" and "} Proof" in title:
            yield next(iter(references(title)), latest), references(body)


def python_blocks(markdown: str) -> list[str]:
    return re.findall(r"```python\n(.*?)```", markdown, re.DOTALL)
