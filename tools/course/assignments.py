"""One source assignment for each chapter, and one that shows a lecturer's own exercise."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from nbformat import NotebookNode

from tools.course import cells
from tools.course.prose import Prose, body
from tools.notebooks import ROOT, chapter_title, directive, label, python_blocks, read, tags, title
from tools.site.downloads import WHEEL

PAGE = ROOT / "book" / "homework.md"
POINTS_PER_STAR = 2
POINTS_FOR_WORDS = 1  # of a code exercise's points, if it also asks a question
ASKS_FOR_WORDS = re.compile(r"\?|\b[Ee]xplain\b")
IMPORTS = """\
import math
from fractions import Fraction

import numpy as np

import lemmaformer as lf"""
INSTRUCTIONS = f"""\
**To start,** put this notebook in a folder with the file `{WHEEL}`, which your lecturer gives \
you. With Python 3.11 or newer, run this there.

```sh
pip install jupyterlab {WHEEL}
jupyter lab
```

**Answer** in the cells that say `YOUR ANSWER HERE` or `YOUR CODE HERE`. Double-click the first \
kind to write in it, with LaTeX between dollar signs. You may add cells for trying things out, \
but do not copy or delete those that are here. \
Your code may use NumPy, `lemmaformer` and Python's own modules. It must not call `input`. \
A cell that runs for too long is stopped, and earns nothing: the checker should reply within a \
few seconds.

**To hand in,** choose *Kernel*, then *Restart Kernel and Run All Cells*, and look at the results. \
Save the notebook, and hand it in under the name that it came with."""


def _points(count: int) -> str:
    return f"{count} point{'s' * (count != 1)}"


def _imports(first_cell: str, code: str) -> str:
    """The usual ones, and those of the chapter that the code uses. The rest may need PyTorch."""
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    lines = [IMPORTS]
    for node in ast.parse(first_cell).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [name for name in node.names if (name.asname or name.name) in used]
            if node.names and ast.unparse(node) not in IMPORTS.splitlines():
                lines.append(ast.unparse(node))
    return "\n".join(lines)


def _with_solution(starter: str, solution: str) -> str:
    """The starter, with the solution's body between the markers, before its `return None`."""
    before, _, rest = solution.partition("def ")
    worked = f"{indent(before.strip(), '    ')}\n{rest.partition(chr(10))[2]}".strip("\n")
    *opening, blank = starter.splitlines()
    return "\n".join([*opening, "    ### BEGIN SOLUTION", worked, "    ### END SOLUTION", blank])


def _code_cells(name: str, starter: str, solution: str, points: int) -> Iterator[NotebookNode]:
    function, _, call = starter.rpartition("\n")
    yield cells.code_answer(f"{name}-code", _with_solution(function.rstrip(), solution))
    # By its full name, so that a student's own `grade` neither replaces it nor is replaced.
    opening, call = "import lemmabook\n\n", f"lemmabook.{call}"
    advice = "# Run this as often as you like, to see what the checker says.\n"
    yield cells.locked_code(f"{name}-feedback", advice + opening + call)
    worth = f"# This cell earns {_points(points)} if it runs without an error.\n"
    test = f"{worth}{opening}feedback = {call}\nassert feedback, feedback"
    yield cells.autograded_test(f"{name}-test", test, points)


def _exercise(
    number: str, statement: NotebookNode, starter: str, solution: str, prose: Prose
) -> Iterator[NotebookNode]:
    name, points = label(statement), POINTS_PER_STAR * title(statement).count("★")
    text = [f"## Exercise {number} {title(statement)} ({_points(points)})", body(statement)]
    by_hand = points
    if starter:
        by_hand = POINTS_FOR_WORDS if ASKS_FOR_WORDS.search(body(statement)) else 0
    # In a locked cell, which nbgrader puts back in each submission for the marker to read.
    guide = f"<!-- BEGIN MARK SCHEME -->\n\n**Marking guide.** {solution}\n\n"
    text.append(f"{guide}<!-- END MARK SCHEME -->")
    yield cells.locked_text(name, prose.plain("\n\n".join(text)))
    if starter:
        yield from _code_cells(name, starter, python_blocks(solution)[0], points - by_hand)
        if by_hand:
            request = f"Now answer the rest of Exercise {number} in words ({_points(by_hand)})."
            yield cells.locked_text(f"{name}-words", request)
    if by_hand:
        yield cells.written_answer(f"{name}-answer", by_hand)


def _exercises(chapter: NotebookNode) -> Iterator[tuple[NotebookNode, str, str]]:
    """Each exercise's cell, its starter or "", and its solution."""
    solutions = {title(cell): body(cell) for cell in chapter.cells if directive(cell) == "solution"}
    starters, latest = {}, ""
    for cell in chapter.cells:
        if directive(cell) == "exercise":
            latest = label(cell)
        elif "exercise" in tags(cell):
            starters[latest] = cell.source
    for cell in chapter.cells:
        if directive(cell) == "exercise":
            yield cell, starters.get(label(cell), ""), solutions[label(cell)]


def of_chapter(path: Path, prose: Prose) -> NotebookNode:
    chapter, number = read(path), int(path.name[:2])
    work, code = [], []
    for place, (statement, starter, solution) in enumerate(_exercises(chapter), start=1):
        work += _exercise(f"{number}.{place}", statement, starter, solution, prose)
        if starter:
            code += [starter.rpartition("\n")[0], python_blocks(solution)[0]]
    header = (
        f"# Homework {number}: {chapter_title(chapter)}\n\n"
        f"These are the exercises of {prose.link(f'Chapter {number}', path.stem)} of "
        "*Transformers, Lemma by Lemma*, and they use its notation and its results."
        f"\n\n{INSTRUCTIONS}"
    )
    first_cell = next(cell.source for cell in chapter.cells if cell.cell_type == "code")
    imports = cells.locked_code("imports", _imports(first_cell, "\n".join(code)))
    return cells.notebook([cells.locked_text("header", header), imports, *work])


def own_exercise() -> NotebookNode:
    """The example that the page "Setting homework" prints, cell for cell."""
    page = PAGE.read_text(encoding="utf-8")
    (statement,) = re.findall(r"(?m)^> (.*)", page)
    answer, test = (block.strip() for block in python_blocks(page))
    points = 2 * POINTS_PER_STAR
    return cells.notebook(
        [
            cells.locked_text("header", f"# Extra homework\n\n{INSTRUCTIONS}"),
            cells.locked_code("imports", IMPORTS),
            cells.locked_text("top-weight", f"## The top weight ({points} points)\n\n{statement}"),
            cells.code_answer("top-weight-code", answer),
            cells.autograded_test("top-weight-test", test, points),
        ]
    )
