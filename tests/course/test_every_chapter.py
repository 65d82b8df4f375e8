"""All the chapters, through the real nbgrader."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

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
    """Two gradebooks: of the sources' code, and of the releases as they came."""
    solved, blank = (lecturer.with_copy(tmp_path_factory.mktemp("all") / "course") for _ in "ab")
    for path in CHAPTERS:
        source = read(lecturer.notebook("source", path.stem))
        code = {cell.id: cell.source for cell in source.cells if cell.id.endswith("-code")}
        solved.collects("ada", path.stem, code)
        blank.collects("ada", path.stem, {})
    commands = "nbgrader autograde '[0-9]*'; nbgrader export --to marks.csv"
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda marker: marker.types(commands), [solved, blank]))
    return solved, blank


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
def test_the_solution_earns_its_points_and_the_starter_none(marked, path):
    solved, blank = marked
    cells = read(solved.notebook("source", path.stem)).cells
    points = {cell.id: cell.metadata.nbgrader.get("points", 0) for cell in cells}
    stars = sum(title(cell).count("★") for cell in of_kind("exercise", path))
    assert sum(points.values()) == 2 * stars
    (for_code,) = (worth for name, worth in points.items() if name.endswith("-test"))
    assert solved.marks(path.stem)["ada"] == for_code > 0
    assert blank.marks(path.stem)["ada"] == 0
    # And not because an import failed.
    run = blank.notebook("autograded/ada", path.stem).read_text(encoding="utf-8")
    assert "Not yet: your function returns None." in run
