"""Every notebook has the anatomy of docs/writing-a-chapter.md."""

import re
from collections import Counter

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from tools.links import relinked, targets, with_current_links
from tools.markdown_pages import plain_pages
from tools.notebooks import CHAPTERS, NOTEBOOKS, directive, label, read, references

every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def prose(path):
    return "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")


@every_notebook
def test_stored_outputs_are_fresh_text(path):
    # nbval passes a notebook whose outputs were cleared.
    cells = [cell for cell in read(path).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.get("name") == "stdout" or list(output.get("data", [])) == ["text/plain"]
    assert not any("nbval" in f"{cell.metadata}{cell.source}".lower() for cell in cells)


@every_chapter
def test_sections_are_present(path):
    for heading in ["The check", "Break it", "Where the paper differs", "Exercises"]:
        assert re.search(rf"^## {heading}", prose(path), re.MULTILINE), heading


@every_chapter
def test_it_ends_with_a_few_lines_to_remember(path):
    last = read(path).cells[-1]
    assert last.cell_type == "markdown"
    assert re.fullmatch(r"## What to remember\n(\n- .+){3,5}", last.source.strip())


@every_notebook
def test_each_directive_has_a_cell_of_its_own(path):
    for cell in read(path).cells:
        opened = re.findall(r"^:{3,}\{(prf:\w+|exercise|solution)\}", cell.source, re.MULTILINE)
        assert opened in ([], [directive(cell)]), cell.source[:80]
        assert not opened or cell.source.rstrip().endswith(":::"), cell.source[:80]


@every_chapter
def test_three_graded_exercises_with_folded_solutions(path):
    cells = read(path).cells
    exercises = [cell for cell in cells if directive(cell) == "exercise"]
    solutions = [cell.source for cell in cells if directive(cell) == "solution"]
    assert len(exercises) >= 3
    grades = {cell.source.partition("\n")[0].count("★") for cell in exercises}
    assert len(grades) >= 2 and grades <= {1, 2, 3}
    assert [text.split()[1] for text in solutions] == [label(cell) for cell in exercises]
    assert all(":class: dropdown" in text for text in solutions)


@pytest.fixture(scope="module")
def known():
    return targets({path.name: read(path) for path in NOTEBOOKS})


@every_notebook
def test_references_name_statements(path, known):
    assert set(references(prose(path))) <= known.keys()


@every_notebook
def test_links_to_other_chapters_are_current(path, known):
    notebook = read(path)
    assert notebook == relinked(notebook, path.name, known), "run: python -m tools.links"


@pytest.mark.parametrize("page", plain_pages(), ids=lambda page: page.stem)
def test_a_downloaded_pages_links_are_current(page, known):
    text = page.read_text(encoding="utf-8")
    assert text == with_current_links(text, page.name, known), "run: python -m tools.links"


def test_pages_are_downloaded_as_they_are_unless_the_site_fills_them_in():
    names = {page.stem for page in plain_pages()}
    assert {"looking-back", "notation"} <= names and not {"kernel", "downloads"} & names


@pytest.mark.parametrize(
    "written",
    [
        "{prf:ref}`H-1.5`",
        "[Lemma 4.1](04-old.ipynb#cell-id=H-1_5)",
        "[Theorem 4.2](04-old.ipynb#cell-id=H-1_5)",
        "[Lemma 4.2](03-wrong.ipynb#cell-id=H-1_5)",
    ],
)
def test_a_raw_or_stale_reference_is_rewritten(written):
    def notebook(*sources):
        return new_notebook(cells=[new_markdown_cell(source) for source in sources])

    old = notebook(
        ":::{prf:definition}\n:label: def-a\n:::", ":::{prf:lemma}\n:label: H-1.5\n:::", written
    )
    known = targets({"04-old.ipynb": old})
    link = relinked(notebook(written), "05-new.ipynb", known).cells[0].source
    assert link == "[Lemma 4.2](04-old.ipynb#cell-id=H-1_5)"
    assert references(link) == ["H-1.5"]
    _, statement, at_home = relinked(old, "04-old.ipynb", known).cells
    assert (statement.id, at_home.source) == ("H-1_5", "{prf:ref}`H-1.5`")


def test_labels_are_unique():
    labels = Counter(label(cell) for path in NOTEBOOKS for cell in read(path).cells)
    assert [name for name, count in labels.items() if name and count > 1] == []
