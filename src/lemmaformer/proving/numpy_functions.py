"""NumPy's functions on unknowns. Importing this module enters them in the tables of `Unknown`."""

from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from lemmaformer.proving.formulas import EXTREMES, MAX_DEGREE
from lemmaformer.proving.unknowns import (
    FUNCTIONS,
    READING,
    UFUNCS,
    Kind,
    Unknown,
    Unreadable,
    checked,
    joined,
    kind_of,
    lifted,
    moved,
    truth,
)


def _each(operation: str, *operands: Any, kind: Kind | None = None) -> Unknown:
    """One operation of `Formulas` on each entry, with broadcasting."""
    formulas, unknowns = READING.get()[0], list(map(lifted, operands))
    arrays = [unknown.formulas for unknown in unknowns]
    formulas.budget.spend(20 + np.broadcast(*arrays).size, "reading the goal")
    made = np.frompyfunc(partial(formulas.make, operation), len(arrays), 1)(*arrays)
    return checked(made, max(unknown.kind for unknown in unknowns) if kind is None else kind)


def _along(operation: str, a: Unknown, axis: Any = None, *, keepdims: bool = False) -> Unknown:
    """One operation of `Formulas` on all the entries along some axes."""
    if operation in EXTREMES and not a.size:
        raise Unreadable("on some branch, it takes the largest or smallest of no entries")
    axes = normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)
    rows = np.moveaxis(a.formulas, axes, range(a.ndim - len(axes), a.ndim))
    shape, make = rows.shape[: a.ndim - len(axes)], READING.get()[0].make
    made = [make(operation, *rows[index].ravel().tolist()) for index in np.ndindex(shape)]
    made_array = np.reshape(made, shape)
    return checked(np.expand_dims(made_array, axes) if keepdims else made_array, a.kind)


def _by_numpy(function: Any, *arguments: Any, **options: Any) -> Any:
    """NumPy's own function, on scalar unknowns. Each comparison that it makes is a branch."""
    result = function(*(np.array(a) if isinstance(a, Unknown) else a for a in arguments), **options)
    return lifted(result) if getattr(result, "dtype", None) == np.dtype(object) else result


def _logic(operation: str, *operands: Unknown) -> Unknown:
    return _each(operation, *map(truth, operands))


def _counted(a: Unknown, kind: Kind = Kind.INTEGER) -> Unknown:
    return Unknown(a.formulas, max(a.kind, kind))


def _power(base: Unknown, exponent: Unknown) -> Unknown:
    formulas = READING.get()[0]

    def power(a: int, b: int) -> int:
        operation, (n, *_) = formulas.parts[b]
        if operation != "constant" or n.denominator != 1:
            raise Unreadable("a power must be a fixed whole number. For a root, square both sides")
        if abs(n) > MAX_DEGREE:
            raise Unreadable(f"a power must be at most {MAX_DEGREE:,}")
        product = formulas.make("product", *[a] * abs(int(n)))
        return product if n >= 0 else formulas.make("reciprocal", product)

    made = np.frompyfunc(power, 2, 1)(base.formulas, exponent.formulas)
    return checked(made, max(_counted(base).kind, exponent.kind))


def _where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return np.nonzero(condition)
    a, b = map(lifted, choices)
    return _each("if", truth(lifted(condition)), a, b, kind=max(a.kind, b.kind))


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    a_min, a_max = min if a_min is None else a_min, max if a_max is None else a_max
    a = lifted(a).copy() if a_min is None else np.maximum(lifted(a), a_min)
    return a if a_max is None else np.minimum(a, a_max)


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = lifted(a), _counted(lifted(b), Kind.REAL)
    return (abs(a - b) <= atol + rtol * abs(b)) | (a == b)


def _mean(a: Unknown, axis: Any = None, *, keepdims: bool = False) -> Any:
    total = _along("sum", _counted(a, Kind.REAL), axis, keepdims=keepdims)
    return total / (a.size // max(total.size, 1))


def _sort(a: Any, axis: Any = -1) -> Any:
    rows = list(a.ravel() if axis is None else np.moveaxis(a, axis, 0))
    for end in range(len(rows)):
        for n in range(end, 0, -1):
            pair = rows[n - 1], rows[n]
            rows[n - 1], rows[n] = np.minimum(*pair), np.maximum(*pair)
    return np.stack(rows, axis or 0)


def _astype(a: Unknown, dtype: Any) -> Any:
    kind = kind_of(np.zeros((), dtype))
    if kind != Kind.TRUTH and kind < a.kind:
        raise Unreadable(f"it rounds to {np.dtype(dtype)}")
    return (truth(a) if kind == Kind.TRUTH else checked(a.formulas, kind)).copy()


def _arithmetic(function: Any, *operands: Unknown) -> Any:
    if all(operand.kind == Kind.TRUTH for operand in operands):
        raise Unreadable(
            "it does arithmetic on conditions alone, where NumPy has True + True = True. "
            "Use | for or, and 1 * condition or sum([...]) to count"
        )
    return function(*operands)


def _bitwise(function: Any, *operands: Unknown) -> Any:
    if any(operand.kind != Kind.TRUTH for operand in operands):
        raise Unreadable("it uses &, |, ^ or ~ on a number, so put each comparison in brackets")
    return function(*operands)


_ARITHMETIC: dict[Any, Any] = {
    np.add: partial(_each, "sum"),
    np.subtract: lambda a, b: _each(
        "sum", a, _each("product", b, -1, kind=Kind.REAL), kind=max(a.kind, b.kind)
    ),
    np.negative: lambda a: a * -1,
    np.positive: lambda a: a * 1,
    np.absolute: lambda a: _each("max", a, -a),
    np.sign: lambda a: _counted(1 * (a > 0) - (a < 0), a.kind) + 0 * a,  # NaN stays NaN
    np.square: lambda a: a * a,
    np.power: _power,
    np.matmul: partial(_by_numpy, np.matmul),
}
UFUNCS |= {
    **{ufunc: partial(_arithmetic, function) for ufunc, function in _ARITHMETIC.items()},
    np.logical_and: partial(_logic, "and"),
    np.logical_or: partial(_logic, "or"),
    np.logical_xor: lambda a, b: truth(a) != truth(b),
    np.logical_not: partial(_logic, "not"),
    np.bitwise_and: partial(_bitwise, np.logical_and),
    np.bitwise_or: partial(_bitwise, np.logical_or),
    np.bitwise_xor: partial(_bitwise, np.logical_xor),
    np.invert: partial(_bitwise, np.logical_not),
    np.sqrt: lambda a: a**0.5,  # which is refused with the way out
    np.multiply: partial(_each, "product"),
    np.divide: lambda a, b: a * _each("reciprocal", b, kind=Kind.REAL),
    np.maximum: partial(_each, "max"),
    np.minimum: partial(_each, "min"),
    np.less: partial(_each, "<", kind=Kind.TRUTH),
    np.less_equal: partial(_each, "<=", kind=Kind.TRUTH),
    np.greater: lambda a, b: b < a,
    np.greater_equal: lambda a, b: b <= a,
    np.equal: partial(_each, "==", kind=Kind.TRUTH),
    np.not_equal: lambda a, b: ~(a == b),
}
_MOVES = "reshape ravel transpose swapaxes moveaxis squeeze expand_dims broadcast_to flip roll"
_MOVES += " fliplr flipud repeat tile take delete diagonal copy atleast_1d atleast_2d"
_COMPOSITES = "argmax argmin median ptp cumsum cumprod diff dot inner outer trace diag append"
_COMPOSITES += " tensordot polyval triu tril nonzero flatnonzero"
_JOINS = "stack concatenate hstack vstack column_stack"
FUNCTIONS |= {
    **{name: partial(moved, getattr(np, name)) for name in _MOVES.split()},
    **{name: partial(joined, getattr(np, name)) for name in _JOINS.split()},
    **{name: partial(_by_numpy, getattr(np, name)) for name in _COMPOSITES.split()},
    **{name: attrgetter(name) for name in ("shape", "ndim", "size")},
    "zeros_like": lambda a: Unknown(np.full(a.shape, lifted(0).formulas), a.kind),
    "ones_like": lambda a: Unknown(np.full(a.shape, lifted(1).formulas), a.kind),
    "sum": lambda a, *axis, **options: _along("sum", _counted(a), *axis, **options),
    "prod": lambda a, *axis, **options: _along("product", _counted(a), *axis, **options),
    "all": lambda a, *axis, **options: _along("and", truth(a), *axis, **options),
    "any": lambda a, *axis, **options: _along("or", truth(a), *axis, **options),
    "count_nonzero": lambda a, *axis, **options: truth(a).sum(*axis, **options),
    "max": partial(_along, "max"),
    "min": partial(_along, "min"),
    "amax": np.max,
    "amin": np.min,
    "mean": _mean,
    "sort": _sort,
    "norm": partial(_by_numpy, np.linalg.norm),
    "einsum": lambda axes, *arrays: _by_numpy(np.einsum, axes, *map(lifted, arrays)),
    "where": _where,
    "clip": _clip,
    "astype": _astype,
    "isclose": _isclose,
    "allclose": lambda *arguments, **options: _isclose(*arguments, **options).all(),
    "array_equal": lambda a, b: lifted(a).shape == lifted(b).shape and (lifted(a) == b).all(),
}
