"""Checks on a request to build a network, which every builder shares."""

from typing import Any

from lemmaformer.support.inputs import positive_real

MEANINGS = {"M": "cells along each axis", "eps": "the error allowed", "alpha": "the smoothness"}


def require_one_of(**options: Any) -> None:
    if sum(value is not None for value in options.values()) != 1:
        names = " and ".join(f"{name} ({MEANINGS[name]})" for name in options)
        raise ValueError(f"give exactly one of {names}")


def holder_exponent(alpha: Any, largest: int, smoother: str = "") -> float:
    """`alpha` as a float. `smoother` says what else to do for a target that is smoother still."""
    wanted = f"alpha must lie in (0, {largest}], not {alpha!r}"
    try:
        exponent = positive_real(alpha, "alpha")
    except ValueError:
        raise ValueError(wanted) from None
    if exponent > largest:
        raise ValueError(f"{wanted}. For a smoother target give alpha={largest}{smoother}.")
    return exponent
