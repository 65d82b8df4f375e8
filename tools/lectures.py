"""Read the line at the top of a chapter that says which of its sections make one lecture."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from tools.notebooks import tagged

SECTION_NUMBER = re.compile(r"\b\d+\.(\d+)\b")
_SPAN = re.compile(r"\d+\.(\d+)(?: to \d+\.(\d+))?")
_LIST = r"\d+\.\d+(?:(?:, | and | to )\d+\.\d+)*"
_LINE = re.compile(
    rf"\*\*One lecture:\*\* sections? ({_LIST})\. \*\*For reading:\*\* sections? ({_LIST})\."
)


@dataclass(frozen=True)
class Lecture:
    """Two lists of sections, as they are written: "6.1 to 6.4 and 6.8"."""

    taught: str
    left: str


def section_numbers(written: str) -> list[int]:
    """Within the chapter: [1, 2, 3, 4, 8] for "6.1 to 6.4 and 6.8"."""
    spans = _SPAN.findall(written)
    return [n for first, last in spans for n in range(int(first), int(last or first) + 1)]


def lecture(notebook: NotebookNode) -> Lecture:
    found = [_LINE.match(cell.source) for cell in tagged(notebook, "lecture")]
    if len(found) != 1 or not found[0]:
        raise ValueError(
            'a chapter needs one cell tagged "lecture", which starts like: '
            "**One lecture:** sections 6.1 to 6.4 and 6.8. **For reading:** sections 6.5 to 6.7."
        )
    return Lecture(*found[0].groups())
