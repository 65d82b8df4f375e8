"""The one reader of a `domain`, and the refusal of inputs that lie outside one."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmaformer.support.arrays import Array
from lemmaformer.support.inputs import exact_array

SPELLINGS = (
    "For an interval for each entry, pass a list of tuples, as in [(0, 2), (1, 3)]. For the lowest "
    "and highest corners, pass a tuple of two arrays, as in (np.array([0, 1]), np.array([2, 3]))"
)


def read_box(domain: Any, shape: tuple[int, ...], *, flat: bool = False) -> Array:
    """The lowest and highest corners in fractions, as one array (2, *shape).

    `domain` is one interval, an interval for each entry, or the two corners. With `flat`, an
    interval may be a single point. What can be read as two different boxes is refused.
    """
    is_ordered = isinstance(domain, Sequence) or getattr(domain, "ndim", 0) > 0
    if isinstance(domain, str) or not is_ordered or not len(domain):
        raise ValueError(f"domain must be an interval (low, high), not {domain!r}. {SPELLINGS}")
    if not isinstance(domain, Sequence):  # a data frame would be iterated by its labels
        domain = exact_array(domain, "domain")
    of_tuples = isinstance(domain, list) and all(map(_ends_in_tuples, domain))
    in_a_tuple = isinstance(domain, tuple) and not any(isinstance(end, tuple) for end in domain)
    of_arrays = in_a_tuple and all(hasattr(end, "shape") for end in domain)
    intervals, corners = _as_intervals(domain, shape), _as_corners(domain, shape)
    has_volume = intervals is not None and (intervals[0] < intervals[1]).all()
    if corners is not None and (of_arrays or (in_a_tuple and not has_volume)):
        intervals = None
    # Where an interval is a point, as in [(0, 0), (1, 2)], corners may well be meant.
    if intervals is not None and of_tuples and not (flat and (intervals[0] == intervals[1]).any()):
        corners = None

    readings = [box for box in (intervals, corners) if box is not None]
    if not readings:
        raise ValueError(f"domain does not fit an input of shape {shape}. {SPELLINGS}")
    valid = [box for box in readings if (box[0] <= box[1] if flat else box[0] < box[1]).all()]
    if len(valid) == 2 and (valid[0] != valid[1]).any():
        raise ValueError(f"domain could be intervals, or two corners. {SPELLINGS}")
    if not valid:
        low, high = readings[0].reshape(2, -1)
        n, rule = np.argmax(low - high), "≤" if flat else "<"
        raise ValueError(
            f"domain is empty: each entry needs low {rule} high, unlike "
            f"({float(low[n])}, {float(high[n])}). {SPELLINGS}"
        )
    return valid[0]


def _ends_in_tuples(item: Any) -> bool:
    return all(map(_ends_in_tuples, item)) if isinstance(item, list) else isinstance(item, tuple)


def _fits(found: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    """A flat list of entries has only one reading if the input is a single row or column."""
    return found == shape or found == (math.prod(shape),) == (max(shape),)


def _as_intervals(domain: Any, shape: tuple[int, ...]) -> Array | None:
    parts = [exact_array(part, "domain") for part in domain]
    if len({part.shape for part in parts}) != 1:
        return None
    array = np.stack(parts)
    if array.shape[-1] != 2 or not _fits(array.shape[:-1], shape):
        return None
    return np.moveaxis(array, -1, 0).reshape(2, *shape)


def _as_corners(domain: Any, shape: tuple[int, ...]) -> Array | None:
    ends = [exact_array(end, "domain") for end in domain]
    if len(ends) != 2 or (isinstance(domain, list) and ends[0].shape != ends[1].shape):
        return None  # in [(0, 1), 5], an interval has lost an end
    ends = [end.reshape(shape) if _fits(end.shape, shape) else end for end in ends]
    if any(end.ndim not in (0, len(shape)) for end in ends):
        return None  # a flat list could be meant for the rows or for the tokens
    try:
        return np.stack([np.broadcast_to(end, shape) for end in ends])
    except ValueError:
        return None


def require_inside(X: Array, low: Array, high: Array, slack: Array | float) -> None:
    """Refuse inputs further than `slack` from the box, whose corners are shaped like one input."""
    if (outside := (low - slack > X) | (high + slack < X)).any():
        first = tuple(np.argwhere(outside)[0])
        entry, rows = first[-low.ndim :], outside.reshape(-1, low.size)
        raise ValueError(
            f"{rows.any(axis=1).sum():,} of {len(rows):,} inputs lie outside the domain, with an "
            f"entry such as {X[first]}, which is not in [{low[entry]}, {high[entry]}]. The network "
            "knows nothing of its target there. Build it for a larger domain, or move the inputs "
            "to the nearest point with np.clip."
        )
