"""Run one cell. It sees the cells above it as they now read, whatever was run before."""

import ast
import io
import linecache
import tokenize
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

import numpy as np

from lemmabook.live.effects import MUTATORS, is_understood
from lemmabook.live.output import Console, Printer, describe_error, describe_value
from lemmabook.live.plan import Plan, plan
from lemmabook.live.shell import RESET_PACKAGES, Settings, fresh_names
from lemmabook.live.steps import Cell, Step, step_to_run, steps_of
from lemmabook.pages.grading import Feedback


class Interrupted(BaseException):
    """Ends the whole run. It is no Exception, so that neither a check nor the grader reports it."""


class NeedsNewPython(Exception):
    """An earlier run changed an imported module, which only a new interpreter can take back."""


@dataclass(frozen=True)
class Outcome:
    value: dict[str, str] | None = None
    correct: bool | None = None  # None unless the value is an exercise's feedback
    error: str | None = None
    missing: str | None = None  # the package whose absence is the error
    failed_above: int | None = None  # the place of a cell whose error ended the run, or was passed
    passed_error: str | None = None  # of an edited cell above, from which this one reads no name


@dataclass(frozen=True)
class _State:
    """What has been run, so that the next cell, or the same one again, need not repeat it."""

    cells: list[Cell] = field(default_factory=list)  # the page, down to the last step that was run
    steps: list[Step] = field(default_factory=list)
    errors: dict[Step, BaseException] = field(default_factory=dict)
    names: dict[str, Any] = field(default_factory=fresh_names)

    def leads_to(self, earlier: list[Cell], needed: list[Step]) -> bool:
        """Whether the steps still to run can follow these without leaving the page's order."""
        bound = {name for step in self.steps for name in step.names.binds}
        stars = any(step.names.stars for step in self.steps)
        return earlier[: len(self.cells)] == self.cells and all(
            step.place >= len(self.cells)
            or (step.is_import and not stars and bound.isdisjoint(step.names.binds))
            for step in needed
            if step not in self.steps
        )


class Session:
    def __init__(self) -> None:
        # Always the same dictionary, because the cells' functions hold it as their globals.
        self._names: dict[str, Any] = {}
        self._states: list[_State] = []  # that a run can go on from, the latest first
        self._settings = Settings()
        self._console: Any = Console()
        self._modules_changed = False

    def run(
        self,
        cells: Sequence[Cell],
        show: Callable[[str], None],
        enter: Callable[[int], None] = lambda place: None,
    ) -> Outcome:
        """Run the last cell. `show` gets what it prints, and `enter` the place of each cell run."""
        *earlier, cell = cells
        step = step_to_run(len(earlier), cell)
        chosen = plan(earlier, step)
        with redirect_stdout(self._console), redirect_stderr(self._console):
            self._console.printer = None
            before = self._prepare(earlier, chosen, enter)
            self._states = [before]
            for failed in filter(before.errors.__contains__, chosen.required):
                failure = _failure(before.errors[failed], step, before.errors)
                return replace(failure, failed_above=failed.place)

            if not chosen.leaves_no_trace or self._reaches_unknown_objects(cells, chosen):
                self.forget()
            self._console.printer = Printer(show)
            enter(step.place)
            outcome = self._run_last(step, chosen, before.errors)
        if not outcome.error and step.source == cell.source:
            steps = [*before.steps, *steps_of(step.place, cell)]
            self._states.insert(0, _State([*cells], steps, before.errors, dict(self._names)))
        for failed, error in before.errors.items():
            if earlier[failed.place].edited:
                passed = describe_error(error, failed.filename)
                return replace(outcome, failed_above=failed.place, passed_error=passed)
        return outcome

    def forget(self) -> None:
        self._states = []

    def _reaches_unknown_objects(self, cells: Sequence[Cell], chosen: Plan) -> bool:
        """Whether a reader's code has, say, a solver from above, which any method may change."""
        names = {name for step in chosen.required for name in step.names.binds}
        values = [self._names.get(name) for name in names - chosen.imports.keys()]
        return any(cell.edited for cell in cells) and not is_understood(values)

    def _prepare(self, earlier: list[Cell], chosen: Plan, enter: Callable[[int], None]) -> _State:
        state = next((s for s in self._states if s.leads_to(earlier, chosen.steps)), None)
        self.forget()
        if not state:
            if self._modules_changed:
                raise NeedsNewPython
            self._settings.restore()
            state = _State()
        self._names.clear()
        self._names.update(state.names)
        steps, errors = list(state.steps), dict(state.errors)
        for step in chosen.steps:
            if step in chosen.required and step in errors:
                break
            if step not in state.steps:
                enter(step.place)
                steps.append(step)
                try:
                    self._execute(step, chosen)
                except Interrupted:
                    raise
                except BaseException as error:
                    errors[step] = error
                    if not earlier[step.place].live:  # what it would have bound is not known
                        for name in step.names.binds:
                            self._names.pop(name, None)
                    if step in chosen.required:
                        break
        reached = max((step.place + 1 for step in steps), default=0)
        return _State(earlier[:reached], steps, errors, dict(self._names))

    def _run_last(self, step: Step, chosen: Plan, errors: dict[Step, BaseException]) -> Outcome:
        try:
            with warnings.catch_warnings():
                pass  # which makes Python forget the warnings that it has already shown
            value = self._execute(step, chosen)
            silent = value is None or _ends_in_semicolon(step.source)
            shown = None if silent else describe_value(value)
        except Interrupted:
            raise
        except BaseException as error:  # exit() is the reader's error too
            return _failure(error, step, errors)
        return Outcome(shown, value.correct if shown and isinstance(value, Feedback) else None)

    def _execute(self, step: Step, chosen: Plan) -> Any:
        """The value of the step's last line, if that is an expression."""
        lines = [f"{line}\n" for line in step.source.split("\n")]
        linecache.cache[step.filename] = (len(step.source), None, lines, step.filename)
        tree = ast.parse(step.source, step.filename)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        try:
            exec(compile(tree, step.filename, "exec"), self._names)
            if isinstance(last, ast.Expr):
                return eval(compile(ast.Expression(last.value), step.filename, "eval"), self._names)
            return None
        finally:
            if self._changes_modules(step, chosen):
                self._modules_changed = True
                self.forget()

    def _changes_modules(self, step: Step, chosen: Plan) -> bool:
        effects = step.effects
        if effects.patches(chosen.imports) or effects.settings(chosen.imports) - RESET_PACKAGES:
            return True
        # It may have done so under another name.
        modules = [value for value in self._names.values() if isinstance(value, ModuleType)]
        imported = [self._names.get(name) for name in chosen.imports]
        imported += [held for module in modules for held in vars(module).values()]
        for root, *rest in effects.changed:
            value = self._names.get(root)
            if isinstance(value, ModuleType):
                if rest[0] not in MUTATORS:
                    return True
            elif isinstance(value, list | dict | set | type | np.ndarray) and any(
                value is held for held in imported
            ):
                return True
        return False


def _ends_in_semicolon(source: str) -> bool:
    """Which hides a cell's value in Jupyter. Comments do not count."""
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    words = [token.string for token in tokens if token.type != tokenize.COMMENT]
    return "".join(words).rstrip().endswith(";")


def _lack_behind(error: BaseException, above: dict[Step, BaseException]) -> BaseException | None:
    """The missing package that kept a cell above from binding the name that was not found."""
    if isinstance(error, NameError) and any(error.name in step.names.binds for step in above):
        return next((e for e in above.values() if isinstance(e, ModuleNotFoundError)), None)
    return None


def _failure(error: BaseException, step: Step, above: dict[Step, BaseException]) -> Outcome:
    error = _lack_behind(error, above) or error
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    return Outcome(error=describe_error(error, step.filename), missing=missing)
