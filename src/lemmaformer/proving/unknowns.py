"""The stand-in for a NumPy array that a goal is called on. It can do only what is listed.

It is no ndarray, so NumPy has nothing to fall back on. Where NumPy insists on an array, as in
np.max([a, b]), it gets one of scalar unknowns, which have no more operations than these.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from enum import IntEnum
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from lemmaformer.proving.formulas import Formulas
from lemmaformer.support.inputs import exact_array

# The formulas that are being written, and who says whether a condition is true on this branch.
READING: ContextVar[tuple[Formulas, Callable[[int], bool]]] = ContextVar("reading")
_RAISED: ContextVar[list["Unreadable"]] = ContextVar("raised")  # during this call of a goal
INTEGER_BITS = 31  # NumPy's integers are no longer in a browser
# NumPy's functions that an unknown allows. They make unknowns, so numpy_functions.py adds them.
UFUNCS: dict[Any, Any] = {}
FUNCTIONS: dict[str, Any] = {}


class Unreadable(BaseException):
    """Not an Exception, which the goal or NumPy might catch, and then take another path."""

    def __init__(self, *cause: str) -> None:
        super().__init__(*cause)
        _RAISED.get([]).append(self)


def uncaught(call: Callable[[], Any]) -> Any:
    """Its result, unless it met something `Unreadable`, even if a bare `except` hid that."""
    token = _RAISED.set(raised := list[Unreadable]())
    try:
        return call()
    finally:
        _RAISED.reset(token)
        if raised:
            raise raised[0]


class Kind(IntEnum):
    """What NumPy's type would be. Two kinds combine to the larger."""

    TRUTH, INTEGER, NARROW, REAL = range(4)


class Unknown(NDArrayOperatorsMixin):
    """An array or a scalar. `formulas` is an array of positions, shaped and shared as it is."""

    __slots__ = ("formulas", "kind")

    def __init__(self, formulas: Any, kind: Kind) -> None:
        self.formulas, self.kind = np.asarray(formulas, dtype=np.intp), kind

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        (target,) = options.pop("out", [None])[:1]
        if method != "__call__" or options or ufunc not in UFUNCS:
            name = ufunc.__name__ + ("" if method == "__call__" else f".{method}")
            raise Unreadable(f"it uses np.{name}" + "".join(f" with {key}=" for key in options))
        result = UFUNCS[ufunc](*map(lifted, operands))
        if target is None or (isinstance(target, Unknown) and not target.ndim):
            return result  # a += b makes a new scalar
        if not isinstance(target, Unknown):
            raise Unreadable("it writes unknowns into an ordinary array, so write a = a + b")
        target[...] = result
        return target

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        name = function.__name__
        if name not in FUNCTIONS or function is not getattr(np, name, np.linalg.norm):
            raise Unreadable(f"it uses np.{name}")
        return _call(name, *arguments, **options)

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size"):
            return getattr(self.formulas, name)
        if name in ("T", "mT"):
            return Unknown(getattr(self.formulas, name), self.kind)
        if name == "flat":  # read-only, since this is a copy
            return Unknown(np.broadcast_to(self.formulas.flatten(), self.size), self.kind)
        if name in ("reshape", "transpose", "flatten"):  # which take other arguments as methods
            return partial(moved, getattr(np.ndarray, name), self)
        if name.startswith("_") or name == "dtype" or not hasattr(np.ndarray, name):
            raise AttributeError(f"it uses .{name}")  # which NumPy may only be asking about
        if name not in FUNCTIONS or name == "sort":
            raise Unreadable(f"it uses .{name}")
        return partial(_call, name, self)

    def __getitem__(self, index: Any) -> "Unknown":
        return Unknown(self.formulas[index], self.kind)  # a mask comes through __array__

    def __setitem__(self, index: Any, value: Any) -> None:
        if (value := lifted(value)).kind > self.kind or not self.ndim:
            raise Unreadable("it assigns to a scalar, or to an array of a narrower type")
        if not self._memory.flags.writeable:
            raise Unreadable("it changes an array that NumPy may be viewing, so change a copy")
        self.formulas[index] = checked(value.formulas, self.kind).formulas

    def __len__(self) -> int:
        return len(self.formulas)

    def __iter__(self) -> Iterator["Unknown"]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise Unreadable(
                "an array has no single truth value, so write (0 <= Y) & (Y <= 1) for "
                "0 <= Y <= 1, and np.all or np.any for all or any"
            )
        return READING.get()[1](truth(self).formulas.item())

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        """Conditions become NumPy's own truth values, with a branch for each."""
        READING.get()[0].budget.spend(5 * self.size, "reading the goal")
        entries = np.fromiter(self.flat, object).reshape(self.shape)
        entries = entries.astype(bool) if self.kind == Kind.TRUTH else entries
        if not copy:  # it should have been a view, so neither may change
            entries.flags.writeable = self._memory.flags.writeable = False
        return entries

    @property
    def _memory(self) -> Any:
        return self.formulas if self.formulas.base is None else self.formulas.base

    def tolist(self) -> Any:
        return np.asarray(self).tolist()

    def item(self, *index: Any) -> Any:
        return Unknown(self.formulas.item(*index), self.kind).tolist()

    def __copy__(self, _: Any = None) -> "Unknown":
        return Unknown(np.copy(self.formulas), self.kind)

    def __float__(self, *_: Any) -> NoReturn:
        raise Unreadable("it needs an unknown's value, as float, round, print, math and sets do")

    __deepcopy__ = __copy__
    __int__ = __round__ = __hash__ = __reduce_ex__ = __repr__ = __float__


def _call(name: str, *arguments: Any, **options: Any) -> Any:
    if options.get("out") is not None:
        raise Unreadable(f"it uses {name} with out=")
    return FUNCTIONS[name](*arguments, **options)


def lifted(value: Any) -> Unknown:
    """Numbers, arrays and lists as unknowns. Each number keeps its exact value."""
    if isinstance(value, Unknown):
        return value
    if type(value) is np.ndarray and value.dtype == object:
        return lifted(value.tolist())
    if isinstance(value, list | tuple | range):
        return joined(np.array, value)
    if type(value) is not np.ndarray and not np.isscalar(value):
        raise Unreadable(f"it uses a {type(value).__name__} as a number")
    formulas = READING.get()[0]
    formulas.budget.spend(10 * np.size(value), "reading the goal")
    constant = np.frompyfunc(partial(formulas.make, "constant"), 1, 1)
    return Unknown(constant(exact_array(value, "each number in it")), kind_of(value))


def kind_of(value: Any) -> Kind:
    dtype = np.dtype(int) if type(value) is int else np.asarray(value).dtype
    if dtype.kind == "b":
        return Kind.TRUTH
    if dtype.kind == "i" and dtype.itemsize >= 4:
        return Kind.INTEGER
    return Kind.REAL if dtype.kind in "fO" and dtype != "f4" and dtype != "f2" else Kind.NARROW


def checked(formulas: Any, kind: Kind) -> Unknown:
    result, bits = Unknown(formulas, kind), READING.get()[0].bits
    if kind == Kind.NARROW or (
        kind == Kind.INTEGER and any(bits[n] >= INTEGER_BITS for n in result.formulas.flat)
    ):
        raise Unreadable("it computes in a type that may wrap around, so use floats such as 1.0")
    return result


def moved(function: Any, a: Any, *arguments: Any, **options: Any) -> Unknown:
    """A function that only rearranges entries."""
    if any(isinstance(value, Unknown) for value in arguments):
        raise Unreadable(f"it gives {function.__name__} an unknown as an option")
    return Unknown(function(a.formulas, *arguments, **options), a.kind)


def joined(function: Any, arrays: Any, axis: Any = ...) -> Unknown:
    parts, options = list(map(lifted, arrays)), {} if axis is ... else {"axis": axis}
    kind = max((part.kind for part in parts), default=Kind.REAL)
    return Unknown(function([part.formulas for part in parts], **options), kind)


def truth(a: Unknown) -> Any:
    return a if a.kind == Kind.TRUTH else a != 0
