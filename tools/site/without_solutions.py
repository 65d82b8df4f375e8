"""Keep an edition without solutions from promising them, or from saying where they are."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

# These are about the solutions, so rewording would not do.
LECTURERS_PAGES = {"book/homework", "book/lecturers"}
# Patterns, with what replaces them in the Markdown and in the notes on live cells.
REWORDING = {
    r"([Pp]roofs) and solutions": r"\1",
    r"(?m)^.*SOLUTIONS=no.*\n?": "",
    r"In a clone of the book's repository, run one of these\.": (
        "Download [the wheel](downloads.md), and run one of these with its file name for the dot."
    ),
    r"The notebook's path in the repository": "The notebook's path",
    r", or <code>make serve</code> in the repository": "",
    r"To get live cells, run <code>make book</code>[^.]*\. Or ": "To run them, ",
}
GIVEAWAY = re.compile(
    r"repositor|SOLUTIONS=|\bmake (book|serve|lab|pdf)\b"
    r"|\b(and|worked|folded|printed) solutions?\b|\b[Ss]olutions? (is|are) (folded|below)"
)


def reword(text: str) -> str:
    for pattern, replacement in REWORDING.items():
        text = re.sub(pattern, replacement, text)
    return text


def left_out(markdown: str) -> str:
    """What stands in for a lecturers' page, so that links to it still lead somewhere."""
    return f"{markdown.splitlines()[0]}\n\nThe students' edition leaves this page out.\n"


def giveaways(text: str) -> list[str]:
    """Each passage that such an edition must not have."""
    return [text[max(0, m.start() - 40) : m.end() + 40] for m in GIVEAWAY.finditer(text)]


def _check_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if "body" in context:
        context["body"] = reword(context["body"])
        for passage in giveaways(context["body"]):
            advice = "reword it, or add a row to tools/site/without_solutions.py"
            problem = f"the edition without solutions says {passage!r}: {advice}"
            getLogger(__name__).warning(problem, location=page)


def connect(app: Sphinx) -> None:
    app.connect("html-page-context", _check_page)
