"""What a piece of code may do besides binding names. In doubt, it is taken to do it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import ModuleType

import numpy as np


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Their functions keep no state and leave their arguments alone, but for the words below.
PURE_PACKAGES = _words(
    "lemmabook lemmaformer numpy math cmath fractions statistics textwrap dataclasses typing "
    "copy sympy z3 flint"
)
# These give iterators or change their arguments, but keep no state of their own.
STATELESS_PACKAGES = _words(
    "itertools functools collections operator heapq bisect json re string time"
)
GENERATORS = _words("default_rng Generator Random RandomState")
# The methods that change a list, a dictionary, a set or an array, and NumPy's functions that do.
MUTATORS = _words(
    "append extend insert remove pop popitem clear sort reverse update setdefault add discard "
    "difference_update intersection_update symmetric_difference_update fill put resize partition "
    "setflags byteswap at copyto place putmask put_along_axis fill_diagonal shuffle"
)
ITERATORS = _words("iter map filter zip enumerate reversed flat nditer ndindex ndenumerate")
CONSUMERS = _words("list tuple set dict sorted sum min max any all join show_table")
NEW_OBJECTS = _words("list dict set copy zeros ones")
READS_ANY_NAME = _words("globals locals vars dir eval exec")
BINDS_ANY_NAME = READS_ANY_NAME - {"dir"}
PATCHERS = _words("setattr delattr exec")
UNKNOWN_BUILTINS = PATCHERS | BINDS_ANY_NAME | _words("open __import__")
UNDERSTOOD = re.compile(r"builtins|numpy|fractions|lemma(book|former)\..*")  # modules of types

Path = tuple[str, ...]  # ("np", "random", "seed")


@dataclass
class Effects:
    # Whether it changes an object that it did not make, or makes one that changes as it is used.
    restless: bool = False
    paths: set[Path] = field(default_factory=set)  # all that it mentions
    changed: set[Path] = field(default_factory=set)  # up to the method, attribute or index

    @classmethod
    def of(cls, tree: ast.Module, reads: set[str]) -> "Effects":
        effects = cls()
        effects._scan(tree, outside=reads)
        return effects

    def _scan(self, scope: ast.AST, outside: set[str]) -> None:
        pairs = list(_in_scope(scope))
        own = _new_objects([node for _, node in pairs]) - outside
        spent = {maker for _, node in pairs if (maker := _generator_used_once(node))}
        for parent, node in pairs:
            if node in spent:
                continue
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                self._scan(node, outside=set())
            elif isinstance(node, ast.Name | ast.Attribute) and type(parent) is not ast.Attribute:
                self.paths.add(_path(node))
            if change := _change(node):
                changed, how = change
                if not (isinstance(changed, ast.Name) and changed.id in own):
                    self.changed.add((*_path(changed), how))
                    self.restless = True
            self.restless |= _has_state(parent, node)

    def _imported(self, imports: Mapping[str, str]) -> Iterator[Path]:
        for root, *rest in self.paths:
            if root in imports:
                yield (*imports[root].split("."), *rest)

    def is_restless(self, imports: Mapping[str, str]) -> bool:
        return self.restless or any(
            path[0] not in PURE_PACKAGES or "random" in path or path[-1] in MUTATORS
            for path in self._imported(imports)
        )

    def is_global(self, imports: Mapping[str, str]) -> bool:
        """Whether it may use state that no name of the page holds, such as a seed or a file."""
        return (
            self.patches(imports)
            or any(path[0] in UNKNOWN_BUILTINS for path in self.paths)
            or any(map(_uses_global_state, self._imported(imports)))
        )

    def patches(self, imports: Mapping[str, str]) -> bool:
        """Whether it may change something that was imported."""
        for root, *rest in self.changed:
            is_function = len(rest) == 1 and rest[0] in MUTATORS and root.islower()  # np.sort
            if root in imports and not is_function:
                return True
        return any(path[0] in PATCHERS for path in self.paths)

    def settings(self, imports: Mapping[str, str]) -> set[str]:
        """The packages in which it calls a function such as `set_option`."""
        return {path[0] for path in self._imported(imports) if _is_setter(path)}


def is_understood(value: object) -> bool:
    """Whether it is made only of objects that nothing but the words above can change."""
    waiting, seen = [value], set[int]()
    while waiting:
        part = waiting.pop()
        if isinstance(part, list | tuple | set | dict):
            if id(part) not in seen:
                seen.add(id(part))
                waiting += part.values() if isinstance(part, dict) else part
        elif isinstance(part, ModuleType) or not UNDERSTOOD.fullmatch(type(part).__module__):
            return False
    return True


def _is_setter(path: Path) -> bool:
    own = path[0] in ("lemmabook", "lemmaformer")  # where a set is a set
    return path[-1].startswith("set") and not (own or path[-1].endswith("1d"))


def _uses_global_state(path: Path) -> bool:
    if not GENERATORS.isdisjoint(path):
        return False
    known = path[0] in PURE_PACKAGES | STATELESS_PACKAGES
    return not known or "random" in path or _is_setter(path) or path[-1].startswith("save")


def _in_scope(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node after its parent, without the insides of functions."""
    for node in ast.iter_child_nodes(parent):
        yield parent, node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            yield from _in_scope(node)


def _path(node: ast.AST) -> Path:
    match node:
        case ast.Name(name):
            return (name,)
        case ast.Attribute(owner, name):
            return (*_path(owner), name)
        case ast.Subscript(owner):
            return (*_path(owner), "[]")
    return ("",)


def _generator_used_once(node: ast.AST) -> ast.expr | None:
    """The `default_rng` of `default_rng(0).random()`, which leaves no generator behind."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(maker), method)) if method != "spawn":
            return maker if _path(maker)[-1] in GENERATORS else None
    return None


def _new_objects(nodes: list[ast.AST]) -> set[str]:
    """The names that are only ever given an object made on the spot, as in `rows = []`."""
    bindings, new = Counter[str](), Counter[str]()
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                bindings[name] += 1
            case ast.AugAssign(ast.Name(name)):
                bindings[name] -= 1  # it stays the same object, or becomes a new one
            case ast.Assign([ast.Name(name)], ast.List() | ast.Dict() | ast.ListComp()):
                new[name] += 1
            case ast.Assign([ast.Name(name)], ast.Call(maker)):
                last = _path(maker)[-1]
                new[name] += last in NEW_OBJECTS or isinstance(vars(np).get(last), np.ufunc)
    return {name for name in new if 0 < new[name] == bindings[name]}


def _change(node: ast.AST) -> tuple[ast.expr, str] | None:
    """The object that the node changes in place, and by which method or operator."""
    match node:
        case ast.AugAssign(target):
            return target, "+="
        case ast.Subscript(owner, _, ast.Store() | ast.Del()):
            return owner, "[]"
        case ast.Attribute(owner, _, ast.Store() | ast.Del()):
            return owner, "="
        case ast.Attribute(owner, method) if method in MUTATORS:
            return owner, method
    return None


def _has_state(parent: ast.AST, node: ast.AST) -> bool:
    match node:
        case ast.ClassDef() | ast.Global() | ast.Nonlocal() | ast.Yield() | ast.YieldFrom():
            return True
        case ast.AsyncFunctionDef() | ast.keyword("out" | "copy" | "overwrite_input"):
            return True
        case ast.Attribute(_, name):
            return name in ITERATORS or name.startswith("__") and name != "__name__"
        case ast.Name(name) if name in ITERATORS:
            return not (isinstance(parent, ast.Call) and parent.func is node)
        case ast.Name(name):
            return name in UNKNOWN_BUILTINS or name == "getattr"
        case ast.GeneratorExp():
            return not _consumes(parent)
        case ast.Call(function, arguments):
            name = _path(function)[-1]
            if isinstance(ufunc := vars(np).get(name), np.ufunc):
                return len(arguments) > ufunc.nin  # the next is `out`
            return name in ITERATORS and not _consumes(parent)
    return False


def _consumes(node: ast.AST) -> bool:
    match node:
        case ast.Call(function):
            return _path(function)[-1] in CONSUMERS
        case ast.Assign(targets):
            return all(isinstance(target, ast.Tuple) for target in targets)
    return isinstance(node, ast.For | ast.comprehension | ast.Starred)
