"""Choose what to run before a cell, so that it gives what running the page from the top would.

A step is skipped only if it is the book's own, and is known not to matter: it binds no name that is
needed, cannot change an object that is needed, and uses no global state.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lemmabook.live.effects import BINDS_ANY_NAME, READS_ANY_NAME
from lemmabook.live.steps import Cell, Step, steps_of


@dataclass(frozen=True)
class Plan:
    steps: list[Step]  # in the order of the page
    required: list[Step]  # those that bind what the cell reads, so that their error is its own
    leaves_no_trace: bool  # whether unbinding the cell's names takes back all that it did
    imports: dict[str, str]


@dataclass(eq=False)
class _Node:
    step: Step
    cell: Cell
    required: set["_Node"] = field(default_factory=set)
    uses: set["_Node"] = field(default_factory=set)  # those, and whatever else may matter to it
    binds: set[str] = field(default_factory=set)  # itself, or by a function that it may call
    restless: bool = False
    is_global: bool = False
    reaches_all: bool = False  # a later step may use it without naming it

    @property
    def always_counts(self) -> bool:
        return (
            self.cell.edited or bool(self.step.names.stars) or (self.is_global and self.cell.live)
        )

    @property
    def makers(self) -> set["_Node"]:
        """The steps that made the objects that this one can reach."""
        return {node for node in self.uses if not node.step.is_import}


def plan(earlier: Sequence[Cell], target: Step) -> Plan:
    nodes: list[_Node] = []
    imports: dict[str, str] = {}
    stars: list[str] = []
    page = [(step, cell) for place, cell in enumerate(earlier) for step in steps_of(place, cell)]
    for step, cell in [*page, (target, Cell("", target.source))]:
        node = _Node(step, cell)
        _link(node, nodes)
        imports |= step.names.imports
        stars += step.names.stars
        # Any name that is read after `from module import *` may be that module's.
        guesses = ({name: f"{star}.{name}" for name in step.names.reads} for star in stars)
        _classify(node, [imports, *guesses])
        nodes.append(node)

    *above, last = nodes
    always = {node for node in above if node.always_counts}
    chosen = last.uses.union(always, *(node.uses for node in always))
    return Plan(
        [node.step for node in above if node in chosen],
        [node.step for node in above if node in last.required],
        not (last.is_global or (last.restless and last.makers)),
        imports,
    )


def _link(node: _Node, above: list[_Node]) -> None:
    """Fill in the steps that the node requires and uses."""

    def add_binders(names: set[str], required: bool) -> None:
        for name in names:
            perhaps_bound = name in node.step.names.binds
            for binder in _binders(name, above):
                node.uses |= {binder, *binder.uses}
                # The `n` after a reader's loop should not need a picture's `n`, and Matplotlib.
                if required and (binder.cell.live or not perhaps_bound):
                    node.required |= {binder, *binder.required}
                perhaps_bound = True

    reads_any = not READS_ANY_NAME.isdisjoint(node.step.names.reads)
    add_binders(node.step.names.reads, required=True)
    if node.step.is_import:
        return
    size = None
    while size != (size := (len(node.uses), len(node.required))):
        for used in list(node.uses):  # its functions read their globals as they are now
            add_binders(used.step.names.reads_later, required=used in node.required)
            reads_any |= not READS_ANY_NAME.isdisjoint(used.step.names.reads_later)
        makers = node.makers
        for other in above:
            may_change = other.restless and not makers.isdisjoint(other.uses)
            if other.cell.live and (may_change or other.reaches_all or reads_any):
                node.uses |= {other, *other.uses}
            elif other.step.is_import and reads_any:
                node.uses.add(other)


def _binders(name: str, above: list[_Node]) -> Iterator[_Node]:
    """From the latest back to one that binds the name on every path."""
    for node in reversed(above):
        names = node.step.names
        # An edited cell runs anyway, and sharing a module with it is sharing none of its objects.
        if name in node.binds and not (node.cell.edited and name in names.imports):
            yield node
        if name in names.always_binds:
            return


def _classify(node: _Node, readings: list[dict[str, str]]) -> None:
    """Each reading says where the imported names may come from."""
    names, effects, makers = node.step.names, node.step.effects, node.makers
    node.binds = names.binds.union(*(maker.step.names.binds_later for maker in makers))
    node.restless = any(map(effects.is_restless, readings)) or any(m.restless for m in makers)
    node.is_global = any(map(effects.is_global, readings)) or any(m.is_global for m in makers)
    has_objects = bool(makers or names.binds - names.imports.keys())
    lends_objects = has_objects and effects.patches(readings[0])
    node.reaches_all = lends_objects or not BINDS_ANY_NAME.isdisjoint(names.reads)
