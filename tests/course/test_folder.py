"""What `make course` writes, and what it leaves alone."""

import re
import shutil

import pytest

from tests.test_publishing import SITE, make, needs_make
from tools.course.assignments import of_chapter
from tools.course.folder import InUse, write
from tools.course.prose import Prose
from tools.links import targets
from tools.notebooks import CHAPTERS, NOTEBOOKS, read

SOURCE = "source/06-boltzmann/homework-06.ipynb"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("written") / "course", site="")
    return folder


@pytest.fixture
def course(written, tmp_path):
    return shutil.copytree(written, tmp_path / "_build" / "course")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def prose_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_an_assignment_needs_neither_myst_nor_another_file(written, path):
    (source,) = (written / "source" / path.stem).iterdir()
    text = re.sub(r"(?s)```.*?```", "", prose_of(read(source)))
    assert not re.search(r"(?m)^:|\{[\w:]+\}`|\]\([\w-]+\.\w+", text)
    numbers = re.findall(r"(?m)^## Exercise (\S+)", text)
    count = prose_of(read(path)).count(":::{exercise}")
    assert numbers == [f"{int(path.name[:2])}.{place + 1}" for place in range(count)]


def test_references_are_links_if_the_site_is_known(written):
    prose = Prose(targets({path.name: read(path) for path in NOTEBOOKS}), SITE)
    text = prose_of(of_chapter(CHAPTERS[23], prose))
    assert f"[Chapter 24]({SITE}/book/24-root-depth.html)" in text
    assert f"Compare [Proposition 12.2]({SITE}/book/12-counting.html#book-shattering)." in text
    unlinked = read(written / "source" / "24-root-depth" / "homework-24.ipynb")
    assert "Compare Proposition 12.2." in prose_of(unlinked)


@pytest.mark.parametrize(
    "work", [SOURCE, "students.csv", "gradebook.db", "source/mine/a.ipynb", "submitted/ada/a.ipynb"]
)
def test_a_course_that_was_worked_in_is_left_alone(course, work):
    (course / work).parent.mkdir(parents=True, exist_ok=True)
    (course / work).write_text("mine")
    before = contents(course)
    with pytest.raises(InUse, match="nothing was written"):
        write(course, site="")
    assert contents(course) == before


@needs_make
def test_make_replaces_an_untouched_course_and_never_cleans_one_away(course, tmp_path):
    assert make(tmp_path, "course", LEMMAFORMER_SITE_URL=SITE).returncode == 0
    assert SITE in (course / SOURCE).read_text(encoding="utf-8")
    (course / "gradebook.db").write_text("marks")
    (other := course.with_name("html")).mkdir()
    before = contents(course)
    refused = make(tmp_path, "course")
    assert refused.returncode and "gradebook.db" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert make(tmp_path, "clean").returncode == 0
    assert contents(course) == before and not other.exists()
