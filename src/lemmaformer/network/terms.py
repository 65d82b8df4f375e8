"""Solver terms: run a network on unknowns, so that z3 can reason about every input at once."""

from decimal import Decimal
from typing import Any

import numpy as np
import z3

from lemmaformer.network.numbers import RATIONALS, Array, Numbers, Scalar, entrywise


def numeral(value: Scalar, context: z3.Context | None) -> Any:
    """A number as a term. Decimal writes its digits, since `str` stops at 4,300 of them."""
    top, bottom = map(Decimal, RATIONALS.scalar(value).as_integer_ratio())
    return z3.RealVal(f"{top}/{bottom}", context)


class Terms(Numbers):
    """z3's real terms. `definitions` ties each layer's fresh output names to their formulas."""

    def __init__(self, context: z3.Context | None = None) -> None:
        self.context = context
        self.definitions: list[Any] = []

    def unknowns(self, name: str, *shape: int) -> Array:
        """An array of free real variables, called name_0_0, name_0_1 and so on."""
        names = ["_".join([name, *map(str, index)]) for index in np.ndindex(shape)]
        return entrywise(lambda name: z3.Real(name, self.context), names).reshape(shape)

    def scalar(self, value: Scalar) -> Any:
        return value if z3.is_expr(value) else numeral(value, self.context)

    def relu(self, x: Array) -> Array:
        return entrywise(lambda t: z3.If(t > 0, t, 0), x)

    def centre(self, scores: Array) -> Array:
        return scores - scores[..., :1, :]

    def exp(self, x: Array) -> Array:
        if not all(z3.is_true(z3.simplify(t == 0)) for t in x.flat):
            raise ValueError("the solver has no exponential: it needs equal attention scores")
        return self.array(np.ones(x.shape))

    def settle(self, X: Array) -> Array:
        # Without a name for each output, the formula would double in size at every layer.
        return entrywise(self._name, X)

    def _name(self, term: Any) -> Any:
        name = z3.FreshReal("layer", self.context)
        self.definitions.append(name == z3.simplify(term))
        return name
