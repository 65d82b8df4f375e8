"""Right answers in notebooks that their students have mishandled."""

import json
import shutil
from copy import deepcopy

import pytest
from nbformat.v4 import new_code_cell

from tests.course.lecturer import printed
from tests.course.test_marking import ASSIGNMENT, CODE, TEST, WRITTEN, WRONG
from tools.notebooks import read

WORDS = "Take two sets that are very close."


def place(notebook, name):
    return [cell.id for cell in notebook.cells].index(name)


def copies_cells(notebook, released):
    for name in [CODE, WRITTEN, TEST]:
        blank = deepcopy(released.cells[place(released, name)])
        blank.id = f"copy-of-{name}"
        notebook.cells.insert(place(notebook, name) + 1, blank)
    notebook.cells.append(foreign := deepcopy(blank))
    foreign.id = foreign.metadata.nbgrader.grade_id = "from-another-assignment"


def deletes_cells(notebook, _):
    at = place(notebook, CODE)
    notebook.cells[at] = new_code_cell(f"np.zeros(1)\n{notebook.cells[at].source}")
    for name in ["imports", WRITTEN, TEST]:
        del notebook.cells[place(notebook, name)]


def loses_metadata(notebook, _):
    """The ids and the kernel are where Colab puts them."""
    notebook.nbformat_minor = 0
    notebook.metadata = {"kernelspec": {"name": "elsewhere", "display_name": "Elsewhere"}}
    for cell in notebook.cells:
        cell.metadata = {"id": cell.pop("id")}


def imports_from_habit(notebook, _):
    cell = notebook.cells[place(notebook, CODE)]
    cell.source = f"import matplotlib, scipy\n{cell.source}"


ACCIDENTS = [copies_cells, deletes_cells, loses_metadata, imports_from_habit]


@pytest.fixture(scope="module")
def lecturer(installed, tmp_path_factory):
    lecturer = installed.with_copy(tmp_path_factory.mktemp("accidents") / "course")
    lecturer.types(printed(f"generate_assignment {ASSIGNMENT}"))
    source, released = (read(lecturer.notebook(at, ASSIGNMENT)) for at in ["source", "release"])
    answers = {CODE: source.cells[place(source, CODE)].source, WRITTEN: WORDS}
    for accident in ACCIDENTS:
        notebook = read(file := lecturer.collects(accident.__name__, ASSIGNMENT, answers))
        accident(notebook, released)
        file.write_text(json.dumps(notebook), encoding="utf-8")
    lecturer.types(printed("autograde") + printed("export"))
    return lecturer


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_the_code_keeps_its_points_and_the_words_wait_for_the_lecturer(lecturer, accident):
    assert lecturer.marks(ASSIGNMENT)[accident.__name__] == 6
    cells = read(lecturer.notebook(f"autograded/{accident.__name__}", ASSIGNMENT)).cells
    (words,) = (c for c in cells if c.metadata.get("nbgrader", {}).get("grade_id") == WRITTEN)
    assert ("was deleted" if accident is deletes_cells else WORDS) in words.source


def test_a_file_handed_in_again_is_marked_again(lecturer, tmp_path):
    lecturer = lecturer.with_copy(tmp_path / "course")
    shutil.rmtree(lecturer.folder / "submitted")
    lecturer.collects("copies_cells", ASSIGNMENT, {CODE: WRONG})
    lecturer.types(printed("autograde") + printed("export"))
    assert lecturer.marks(ASSIGNMENT)["copies_cells"] == 0


def test_another_assignment_under_this_name_is_an_error(lecturer, tmp_path):
    lecturer = lecturer.with_copy(tmp_path / "course")
    shutil.rmtree(lecturer.folder / "submitted")
    file = lecturer.collects("ada", ASSIGNMENT, {})
    shutil.copyfile(lecturer.notebook("source", "extra"), file)
    assert "none of the assignment's cells" in lecturer.types(printed("autograde"), fails=True)
