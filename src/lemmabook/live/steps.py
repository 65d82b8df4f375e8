"""Cut a page's cells, as the reader has them now, into the steps that can be run or skipped."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from lemmabook.live.effects import Effects
from lemmabook.live.names import Names

IMPORTS = "<imports>"


@dataclass(frozen=True)
class Cell:
    original: str  # "" for a cell that the reader added
    source: str
    exercise: bool = False
    live: bool = True  # or else a browser may lack its packages

    @property
    def edited(self) -> bool:
        return self.source != self.original


@dataclass(frozen=True)
class Step:
    """The import of one name, or the rest of a cell."""

    place: int  # of its cell
    source: str
    is_import: bool = False
    names: Names = field(default_factory=Names, compare=False)
    effects: Effects = field(default_factory=Effects, compare=False)

    @property
    def filename(self) -> str:
        return IMPORTS if self.is_import else f"<cell {self.place}>"


@lru_cache(maxsize=512)
def as_step(place: int, source: str, is_import: bool = False) -> Step:
    """Code that does not compile reads and binds nothing. Running it gives the error."""
    try:
        with warnings.catch_warnings(action="ignore"):  # running the code gives them again
            tree = ast.parse(source)
            names = Names.of(tree)
        return Step(place, source, is_import, names, Effects.of(tree, names.reads))
    except (SyntaxError, ValueError, RecursionError):
        return Step(place, source, is_import)


@lru_cache(maxsize=512)
def steps_of(place: int, cell: Cell) -> tuple[Step, ...]:
    if not cell.edited:
        return tuple(_split(place, cell.source))
    step = as_step(place, cell.source)
    if _statements(cell.source) is None:
        # Whoever needs this cell should meet its error, and not an older value of the same name.
        return (replace(step, names=Names(binds=as_step(place, cell.original).names.binds)),)
    return (step,)


def _statements(source: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            compile(tree, "<cell>", "exec")  # which finds a `return` outside its function
            return tree.body
    except (SyntaxError, ValueError, RecursionError):
        return None


def _split(place: int, source: str) -> Iterator[Step]:
    """Opening imports stand alone, so that using `claims` does not load the `figures` beside it."""
    statements, taken = _statements(source) or [], 0
    for node, following in zip(statements, [*statements[1:], None], strict=False):
        if not isinstance(node, ast.Import | ast.ImportFrom) or node.names[0].name == "*":
            break
        start = "import" if isinstance(node, ast.Import) else f"from {node.module} import"
        yield from (as_step(place, f"{start} {ast.unparse(name)}", True) for name in node.names)
        if not following or following.lineno != node.end_lineno:
            taken = node.end_lineno or node.lineno
    # Errors keep their line numbers.
    yield as_step(place, "\n" * taken + "\n".join(source.split("\n")[taken:]))


def step_to_run(place: int, cell: Cell) -> Step:
    """The cell as written. An answer pasted over the line that grades it gets that line back."""
    step = as_step(place, cell.source)
    if cell.exercise and "grade" not in step.names.reads:
        starter = as_step(place, cell.original).names
        if (starter.binds - starter.imports.keys()) & step.names.binds:
            return as_step(place, f"{cell.source}\n{cell.original.splitlines()[-1]}")
    return step
