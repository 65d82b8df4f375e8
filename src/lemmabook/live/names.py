"""Which global names a piece of code reads and binds."""

import ast
import dis
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import CodeType


@dataclass
class Names:
    reads: set[str] = field(default_factory=set)  # perhaps before it binds them
    binds: set[str] = field(default_factory=set)  # on some path
    always_binds: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)  # in its functions, when they are called
    binds_later: set[str] = field(default_factory=set)  # there too, by `global`
    imports: dict[str, str] = field(default_factory=dict)  # such as {"np": "numpy"}
    stars: list[str] = field(default_factory=list)  # the modules of `from module import *`

    @classmethod
    def of(cls, tree: ast.Module) -> "Names":
        names = cls()
        names.always_binds = names._follow(tree.body, set())
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                names.stars.append(str(node.module))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names.imports |= dict(_origin(node, alias) for alias in node.names)
        return names

    def _follow(self, block: Iterable[ast.AST], bound: set[str]) -> set[str]:
        """Note what the block does, and give the names that are surely bound at its end."""
        for node in block:
            match node:
                case ast.For(target, source, body, otherwise):
                    self._follow([source], bound)
                    self._follow(body, self._follow([target], bound))
                    self._follow(otherwise, bound)
                case ast.If(test, body, otherwise) | ast.While(test, body, otherwise):
                    self._follow([test, *body], bound)
                    self._follow(otherwise, bound)
                case ast.With(items, body):
                    parts = (part for item in items for part in ast.iter_child_nodes(item))
                    self._follow([*parts, *body], bound)
                case ast.Try(body, handlers, otherwise, final):
                    self._follow([*body, *otherwise], bound)
                    self._follow([*handlers, *final], bound)
                case ast.ExceptHandler(kind, name, body):
                    caught = {name} if name else set()
                    self.binds |= caught
                    self._follow([kind, *body] if kind else body, bound | caught)
                case ast.Assign() | ast.FunctionDef() | ast.ClassDef() | ast.Import():
                    bound = bound | self._note(node, bound)
                case ast.ImportFrom() | ast.Name(ctx=ast.Store()) | ast.Tuple(ctx=ast.Store()):
                    bound = bound | self._note(node, bound)
                case _:
                    self._note(node, bound)
        return bound

    def _note(self, node: ast.AST, bound: set[str]) -> set[str]:
        reads, binds, later, binds_later = _in_bytecode(_compiled(node))
        self.reads |= (reads | later) - bound
        self.reads_later |= later
        self.binds_later |= binds_later
        self.binds |= binds | binds_later
        walruses = (part.target.id for part in ast.walk(node) if isinstance(part, ast.NamedExpr))
        return binds.difference(walruses)


def _origin(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, str]:
    if isinstance(node, ast.ImportFrom):
        return alias.asname or alias.name, f"{node.module}.{alias.name}"
    package = alias.name.partition(".")[0]
    return (alias.asname, alias.name) if alias.asname else (package, package)


def _compiled(node: ast.AST) -> CodeType:
    """A statement, an expression or a target by itself, inside a loop in case it has a `break`."""
    statement: ast.AST = node
    if isinstance(getattr(node, "ctx", None), ast.Store) and isinstance(node, ast.expr):
        statement = ast.Assign([node], ast.Constant(None))
    elif isinstance(node, ast.expr):
        statement = ast.Expr(node)
    elif isinstance(node, ast.ImportFrom) and node.module == "__future__":
        statement = ast.Pass()
    assert isinstance(statement, ast.stmt)
    loop = ast.While(ast.Constant(True), [statement], [])
    return compile(ast.fix_missing_locations(ast.Module([loop], [])), "<names>", "exec")


def _in_bytecode(code: CodeType) -> tuple[set[str], set[str], set[str], set[str]]:
    """The globals that the code reads and binds, and those that its functions read and bind."""
    reads, binds, later, binds_later = set[str](), set[str](), set[str](), set[str]()
    # Bytecode has Python's own rules of scope, and a tree does not.
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME", "DELETE_GLOBAL"):
            reads.add(instruction.argval)
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME", "DELETE_GLOBAL"):
            binds.add(instruction.argval)
        if isinstance(inner := instruction.argval, CodeType):
            own_reads, own_binds, its_later, its_binds_later = _in_bytecode(inner)
            (reads if inner.co_name.endswith("comp>") else later).update(own_reads)
            later |= its_later
            binds_later |= own_binds | its_binds_later
    return reads, binds, later, binds_later
