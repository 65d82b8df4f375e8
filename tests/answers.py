"""Each code exercise's starter, solution and other answers, as cells that a reader runs."""

import ast
import re
from dataclasses import dataclass

from lemmabook.live.plan import plan
from lemmabook.live.steps import Cell, as_step
from tools.notebooks import ROOT, directive, folder, python_blocks, read, tags

TABLES = ("WRONG_ANSWERS", "RIGHT_ANSWERS")


@dataclass(frozen=True)
class Exercise:
    name: str
    place: int  # among the chapter's code cells
    imports: str
    starter: str
    solution: str
    mistakes: list[str]
    alternatives: list[str]  # right, but unlike the solution


def exercises(chapter):
    cells = read(chapter).cells
    code = [(n, cell) for n, cell in enumerate(cells) if cell.cell_type == "code"]
    found = []
    for place, (n, cell) in enumerate(code):
        if "exercise" in tags(cell):
            grading = re.search(r'grade\("([\w-]+)", \w+\)$', cell.source)
            worked = next(later.source for later in cells[n:] if directive(later) == "solution")
            solution = f"{python_blocks(worked)[0]}\n{grading[0]}"
            name, imports = grading[1], code[0][1].source
            wrong, right = ([*_answers(chapter, table, name)] for table in TABLES)
            found.append(Exercise(name, place, imports, cell.source, solution, wrong, right))
    return found


def _answers(chapter, table, name):
    """Each answer in a table of the test file, after the imports and helpers that it uses."""
    path = ROOT / "tests" / "chapters" / f"test_{folder(chapter)}.py"
    statements = [ast.unparse(node) for node in ast.parse(path.read_bytes()).body]
    earlier = [Cell(source, source) for source in statements]
    for source in statements:
        if source.startswith(f"{table} = "):
            listed = ast.parse(source).body[0].value
            by_name = dict(zip(map(ast.literal_eval, listed.keys), listed.values, strict=True))
            for answer in by_name[name].elts:
                grading = f'grade("{name}", {ast.unparse(answer)})'
                needed = plan(earlier, as_step(len(earlier), grading)).required
                yield "\n".join([*(step.source for step in needed), grading])
