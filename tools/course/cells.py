"""The kinds of cell that nbgrader knows, and a notebook of them."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def _marked(cell: NotebookNode, name: str, solution: bool, points: int = 0) -> NotebookNode:
    cell.id = name
    cell.metadata["nbgrader"] = {
        "schema_version": 3,
        "grade_id": name,
        "grade": bool(points),
        "solution": solution,
        "locked": not solution,
        "task": False,
    } | ({"points": points} if points else {})
    return cell


def locked_text(name: str, text: str) -> NotebookNode:
    return _marked(new_markdown_cell(text), name, solution=False)


def locked_code(name: str, code: str) -> NotebookNode:
    return _marked(new_code_cell(code), name, solution=False)


def written_answer(name: str, points: int) -> NotebookNode:
    return _marked(new_markdown_cell("YOUR ANSWER HERE"), name, solution=True, points=points)


def code_answer(name: str, code: str) -> NotebookNode:
    return _marked(new_code_cell(code), name, solution=True)


def autograded_test(name: str, code: str, points: int) -> NotebookNode:
    return _marked(new_code_cell(code), name, solution=False, points=points)


def notebook(cells: list[NotebookNode]) -> NotebookNode:
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return new_notebook(cells=cells, metadata=metadata)
