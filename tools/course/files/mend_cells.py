"""Undo a student's accidents with cells, before nbgrader marks the notebook.

Left to itself, it silently gives 0 for a deleted cell, and stops the whole class at a copied one.
"""

from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor

DELETED = {
    "markdown": "*This answer's cell was deleted. The answer may be in a cell nearby.*",
    "code": "# This answer's cell was deleted.",
}


def _name(cell: NotebookNode) -> str | None:
    """An editor that drops nbgrader's metadata may keep the id. Colab moves it."""
    marked = cell.metadata.get("nbgrader", {}).get("grade_id")
    return marked or cell.get("id") or cell.metadata.get("id")


def _is_answer(cell: NotebookNode) -> bool:
    return bool(cell.metadata.nbgrader.solution)


def _without_blank_copies(cells: list[NotebookNode], released: NotebookNode) -> list[NotebookNode]:
    """nbgrader takes the last copy of an answer, even if only an earlier one is filled in."""
    copies = [cell for cell in cells if _name(cell) == _name(released)]
    blank = [cell for cell in copies if cell.source.strip() == released.source.strip()]
    if len(blank) == len(copies):
        return cells
    return [cell for cell in cells if cell not in blank]


class MendCells(NbGraderPreprocessor):
    """Compares a submission with the release. The file in `submitted/` stays as it came."""

    def _released(self, resources: dict[str, Any]) -> list[NotebookNode]:
        course, names = CourseDirectory(config=self.config), resources["nbgrader"]
        folder = course.format_path(course.release_directory, ".", names["assignment"])
        cells = nbformat.read(f"{folder}/{names['notebook']}.ipynb", as_version=4).cells
        return [cell for cell in cells if cell.metadata.get("nbgrader", {}).get("grade_id")]

    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        released = self._released(resources)
        answers = list(filter(_is_answer, released))
        if answers and not set(map(_name, answers)) & set(map(_name, nb.cells)):
            raise ValueError("This notebook has none of the assignment's cells. Is it another one?")
        for original in answers:
            nb.cells = _without_blank_copies(nb.cells, original)

        # Copies, and cells from other assignments, become ordinary cells.
        last = {_name(cell): cell for cell in nb.cells}
        for cell in nb.cells:
            cell.metadata.pop("nbgrader", None)

        # From the end, so that what a student wrote in place of a cell comes before its test.
        place = len(nb.cells)
        for index, original in reversed(list(enumerate(released))):
            if cell := last.get(_name(original)):
                cell.metadata["nbgrader"] = original.metadata.nbgrader
                place = nb.cells.index(cell)
                continue
            self.log.warning("Cell '%s' was deleted, and is put back", _name(original))
            if not any(map(_is_answer, released[: index + 1])):
                place = 0  # the imports
            if _is_answer(original):
                # A starter would replace the student's function, and a blank would get 0 unread.
                original.source = DELETED[original.cell_type]
            nb.cells.insert(place, original)
        return nb, resources
