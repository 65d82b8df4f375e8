"""Chapter 16: choose the grid from held-out samples."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmabook.pages.grading import (
    Case,
    Draws,
    as_number,
    close,
    expect,
    judged_on,
    told_apart,
    written,
)
from lemmaformer.network.numbers import Array

# No box's edge is among these, for any of the candidates, so rounding moves no sample.
PLACES = [k / 100 for k in range(1, 100, 2) if k % 5]


def cases(draw: Draws) -> Iterator[Case]:
    def sample(n: int, dx: int) -> tuple[Array, Array]:
        x = np.array([draw.distinct(PLACES, dx) for _ in range(n)])
        return x, (x[:, :1] - 0.5 + draw.numbers(-0.5, 0.5, n, 1)).round(1)

    for n, held, dx, count in [(3, 2, 1, 2)] * 16 + [(6, 5, 1, 3)] * 10 + [(20, 12, 2, 3)] * 4:
        (x, y), (x_held, y_held) = sample(n, dx), sample(held, dx)
        candidates = draw.distinct(range(1, 7), count)
        yield {"x": x, "y": y, "x_held": x_held, "y_held": y_held, "candidates": candidates}


def _predictions(x: Array, y: Array, new: Array, M: int) -> Array:
    """What a fitted table says, found with no network. No mean here needs clipping."""
    same_box = (np.floor(M * new)[:, None] == np.floor(M * x)).all(axis=2)
    return np.array([y[mates].mean() if mates.any() else y.mean() for mates in same_box])


@judged_on(cases, "hold-out")
def hold_out(
    found: Any, x: Array, y: Array, x_held: Array, y_held: Array, candidates: list[int]
) -> None:
    chosen = as_number(found, "M")
    expect(chosen in candidates, f"return one of the candidates, not {written(chosen)}.")
    errors = {M: np.mean((_predictions(x, y, x_held, M) - y_held[:, 0]) ** 2) for M in candidates}
    best, error = min(errors, key=errors.__getitem__), errors[int(chosen)]
    yours, least = told_apart(error, errors[best])
    expect(
        close(error, errors[best]),
        f"you chose M = {chosen:g}, whose mean squared error on the held-out pairs is {yours}. "
        f"With M = {best} it is {least}. Fit on x and y, and square the errors on the others.",
    )
