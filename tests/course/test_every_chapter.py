"""All the chapters, through the real nbgrader."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.answers import exercises
from tools.notebooks import CHAPTERS, directive, read, title

every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def lecturer(installed, tmp_path_factory):
    lecturer = installed.with_copy(tmp_path_factory.mktemp("all") / "course")
    lecturer.types("nbgrader generate_assignment '[0-9]*'")
    return lecturer


@pytest.fixture(scope="module")
def marked(lecturer, tmp_path_factory):
    """Ada runs a copy of the test on the starter, and then solves it. One kernel does for both."""
    marker = lecturer.with_copy(tmp_path_factory.mktemp("all") / "course")
    for path in CHAPTERS:
        source = read(lecturer.notebook("source", path.stem))
        notebook = read(file := marker.collects("ada", path.stem, {}))
        (solution,) = (cell for cell in source.cells if cell.id.endswith("-code"))
        (test,) = (cell for cell in notebook.cells if cell.id.endswith("-test"))
        place = notebook.cells.index(test)
        added = [new_code_cell(test.source, id="too-early"), new_code_cell(solution.source)]
        notebook.cells[place:place] = added
        nbformat.write(notebook, file)
    marker.types("nbgrader autograde '[0-9]*'; nbgrader export --to marks.csv")
    return marker


def of_kind(kind, path):
    return [cell for cell in read(path).cells if directive(cell) == kind]


def phrases(text):
    """Each run of eight words. Shorter ones recur between an exercise and its solution."""
    words = re.findall(r"[A-Za-z]{2,}", re.sub(r"\$[^$]+\$", "", text))
    return set(zip(*(words[start:] for start in range(8)), strict=False))


@every_chapter
def test_a_release_is_the_statements_and_the_starter_with_no_solution(lecturer, path):
    file = lecturer.notebook("release", path.stem)
    assert list(file.parent.iterdir()) == [file]
    assert not re.search(r"repositor|github|Marking guide|BEGIN", file.read_text("utf-8"))
    release, source = read(file), read(lecturer.notebook("source", path.stem))
    assert set(release.metadata) == {"kernelspec", "language_info"}
    for cell in release.cells:
        assert not cell.get("outputs") and not cell.get("attachments")
        assert set(cell.metadata) <= {"nbgrader", "deletable", "editable"}

    released, kept = (phrases(" ".join(c.source for c in nb.cells)) for nb in (release, source))
    asked = phrases(" ".join(cell.source for cell in of_kind("exercise", path)))
    for solution in of_kind("solution", path):
        assert not (phrases(solution.source) - asked) & released
    assert kept - released, "the source should have had something to remove"

    (exercise,) = exercises(path)
    (answer,) = (cell.source for cell in release.cells if cell.id.endswith("-code"))
    starter = exercise.starter.rpartition("\n")[0].rstrip()
    assert answer.replace("    ...  # YOUR CODE HERE\n", "") == starter


@every_chapter
def test_the_solution_earns_its_points_and_the_starter_fails(marked, path):
    cells = read(marked.notebook("source", path.stem)).cells
    points = {cell.id: cell.metadata.nbgrader.get("points", 0) for cell in cells}
    stars = sum(title(cell).count("★") for cell in of_kind("exercise", path))
    assert sum(points.values()) == 2 * stars
    (for_code,) = (worth for name, worth in points.items() if name.endswith("-test"))
    assert marked.marks(path.stem)["ada"] == for_code > 0
    run = read(marked.notebook("autograded/ada", path.stem))
    ((error,),) = (cell.outputs for cell in run.cells if cell.id == "too-early")
    assert (error.ename, error.evalue) == ("AssertionError", "Not yet: your function returns None.")
