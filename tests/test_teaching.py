"""Each chapter has the tags that its deck is cut by, and names a lecture of a fair length."""

import re

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from tools.lectures import SECTION_NUMBER, lecture, section_numbers
from tools.notebooks import CHAPTERS, directive, label, read, tagged, tags

MOST_WORDS_IN_A_LECTURE = 2500
MOST_WORDS = {"question": 90, "slide": 90, "idea": 80, "prompt": 45}
every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def words_by_section(notebook):
    prose = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    _, *sections = re.split(r"(?m)^## ", prose)
    return {number: len(text.split()) for number, text in enumerate(sections, 1)}


@every_chapter
def test_each_section_is_taught_or_left_for_reading(path):
    notebook = read(path)
    plan, words = lecture(notebook), words_by_section(notebook)
    taught, left = section_numbers(plan.taught), section_numbers(plan.left)
    *sections, _exercises, _summary = words
    assert sorted(taught + left) == sections
    assert sum(words[number] for number in taught) <= MOST_WORDS_IN_A_LECTURE


@every_chapter
def test_the_lecture_is_named_at_the_top_by_this_chapter_s_numbers(path):
    notebook = read(path)
    (line,) = tagged(notebook, "lecture")
    above = notebook.cells[: notebook.cells.index(line)]
    assert not any(cell.cell_type == "code" or "\n## " in f"\n{cell.source}" for cell in above)
    prose = re.sub(r"\[[^]]*\]\([^)]*\)|`[^`]*`", "", line.source)
    chapters = {int(number[0].partition(".")[0]) for number in SECTION_NUMBER.finditer(prose)}
    assert chapters == {int(path.stem[:2])}


@every_chapter
def test_there_is_one_question_and_an_idea_for_each_result(path):
    notebook = read(path)
    assert len(tagged(notebook, "question")) == 1
    results = [c for c in notebook.cells if re.fullmatch("prf:(?!definition).+", directive(c))]
    ideas = [tag for cell in notebook.cells for tag in tags(cell) if tag.startswith("idea")]
    assert sorted(ideas) == sorted(f"idea:{label(cell)}" for cell in results)


@every_chapter
def test_a_tagged_cell_is_short_plain_prose(path):
    for cell in read(path).cells:
        if cell.cell_type == "markdown" and tags(cell) not in ([], ["lecture"]):
            (tag,) = tags(cell)
            assert len(cell.source.split()) <= MOST_WORDS[tag.partition(":")[0]], cell.source
            assert not re.search(r"(?m)^(#|:::)", cell.source), cell.source


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        ("6.2", [2]),
        ("6.1 to 6.4 and 6.8", [1, 2, 3, 4, 8]),
        ("10.1, 10.9 to 10.11", [1, 9, 10, 11]),
    ],
)
def test_a_list_of_sections_is_read(written, numbers):
    line = f"**One lecture:** sections {written}. **For reading:** section 6.5. More."
    cell = new_markdown_cell(line, metadata={"tags": ["lecture"]})
    assert section_numbers(lecture(new_notebook(cells=[cell])).taught) == numbers


@pytest.mark.parametrize("lines", [[], ["**One lecture:** the first half."]])
def test_a_chapter_without_the_line_is_told_its_form(lines):
    cells = [new_markdown_cell(line, metadata={"tags": ["lecture"]}) for line in lines]
    with pytest.raises(ValueError, match="starts like"):
        lecture(new_notebook(cells=cells))
