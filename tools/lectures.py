"""Read the line at the top of a chapter that says which of its sections make one lecture."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from tools.notebooks import references, tagged

Place = tuple[int, ...]  # of a section in its chapter: (2, 1) for 23.2.1, and () for the opening

SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+")
_NUMBER = SECTION_NUMBER.pattern
_LIST = rf"sections? ({_NUMBER}(?:(?:, | and | to ){_NUMBER})*)\."
_LINE = re.compile(rf"\*\*One lecture:\*\* {_LIST} \*\*For reading:\*\* {_LIST}")


@dataclass(frozen=True)
class Lecture:
    """The lists of sections are as written: "6.1 to 6.4 and 6.8"."""

    taught: str
    left: str
    borrowed: list[str]  # the statements that it needs from the sections for reading


def place(number: str) -> Place:
    return tuple(map(int, number.split(".")[1:]))


def is_listed(section: Place, written: str) -> bool:
    """To list a section is to list its subsections too."""
    for first, last in re.findall(rf"({_NUMBER})(?: to ({_NUMBER}))?", written):
        start, end = place(first), place(last or first)
        if start <= section and section[: len(end)] <= end:
            return True
    return False


def lecture(notebook: NotebookNode) -> Lecture:
    lines = [cell.source for cell in tagged(notebook, "lecture")]
    if len(lines) != 1 or not (found := _LINE.match(lines[0])):
        raise ValueError(
            'a chapter needs one cell tagged "lecture", which starts like: '
            "**One lecture:** sections 6.1 to 6.4 and 6.8. **For reading:** sections 6.5 to 6.7."
        )
    return Lecture(found[1], found[2], references(lines[0]))
