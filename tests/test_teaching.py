"""Each chapter has the tags that its deck is cut by, and names a lecture of a fair length."""

import re
from collections import Counter

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from tools.lectures import SECTION_NUMBER, is_listed, lecture, place
from tools.notebooks import CHAPTERS, directive, label, read, tagged, tags

MOST_WORDS_IN_A_LECTURE = 2500
MOST_WORDS = {"question": 90, "slide": 90, "idea": 80, "prompt": 45}
every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def cells_by_section(notebook):
    """Each Markdown cell, cut at its headings, with the place of its section."""
    here = ()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        for text in re.split(r"(?m)^(?=###? )", cell.source):
            if text.startswith("## "):
                here = (sum(here[:1]) + 1,)
            elif text.startswith("### "):
                here = (here[0], sum(here[1:]) + 1)
            yield here, text


@every_chapter
def test_each_section_is_taught_or_left_for_reading(path):
    notebook = read(path)
    plan, words = lecture(notebook), Counter()
    for section, text in cells_by_section(notebook):
        words[section] += len(text.split())
    _opening, *sections, _exercises, _summary = words
    for section in (s for s in sections if (*s, 1) not in sections):
        assert is_listed(section, plan.taught) != is_listed(section, plan.left), section
    assert all(place(n) in sections for n in SECTION_NUMBER.findall(f"{plan.taught} {plan.left}"))
    taught = sum(words[section] for section in sections if not is_listed(section, plan.left))
    assert MOST_WORDS_IN_A_LECTURE / 2 <= taught <= MOST_WORDS_IN_A_LECTURE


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
    ("written", "listed"),
    [
        ("6.2", [(2,), (2, 1), (2, 2)]),
        ("6.1 to 6.2.1 and 6.10", [(1,), (2,), (2, 1), (10,)]),
        ("10.2.2, 10.9 to 10.11", [(2, 2), (9,), (10,), (11,)]),
    ],
)
def test_a_list_of_sections_is_read(written, listed):
    line = f"**One lecture:** sections {written}. **For reading:** section 6.5. More."
    cell = new_markdown_cell(line, metadata={"tags": ["lecture"]})
    taught = lecture(new_notebook(cells=[cell])).taught
    sections = [(), (1,), (2,), (2, 1), (2, 2), (3,), (9,), (10,), (11,)]
    assert [section for section in sections if is_listed(section, taught)] == listed


@pytest.mark.parametrize("lines", [[], ["**One lecture:** the first half."]])
def test_a_chapter_without_the_line_is_told_its_form(lines):
    cells = [new_markdown_cell(line, metadata={"tags": ["lecture"]}) for line in lines]
    with pytest.raises(ValueError, match="starts like"):
        lecture(new_notebook(cells=cells))
