"""Balls for a sharp head, where one exponential costs as much as dozens of products.

On a grid, most scores are the sum or the difference of two others, up to rounding. For any a and b,
e^x = e^a·e^b·e^(x − a − b), and the last factor is cheap when its exponent is tiny. So a poor
choice of a and b costs time, and never soundness.
"""

from itertools import islice

from flint import arb, ctx

from lemmaformer.network.balls import Balls
from lemmaformer.network.centred_balls import CentredBalls
from lemmaformer.network.numbers import Array, entrywise

LONG_BITS = 30_000  # below this, the search costs more than it saves
CANDIDATES = 64  # how many earlier exponents are tried as a
EXTRA_BITS = 64  # so that a chain of products is no wider than one exponential


def _name(x: float) -> str:
    """The same for two exponents that differ only by rounding, nearly always."""
    return f"{x:.11e}"


class ChainedBalls(Balls):
    """Use as `Balls`."""

    def __init__(self, bits: int) -> None:
        super().__init__(bits)
        self._known: dict[str, tuple[arb, arb]] = {}  # an exact a, and a ball around e^a

    def exp(self, x: Array) -> Array:
        return entrywise(self._from_nearby, x) if self.bits >= LONG_BITS else super().exp(x)

    def _from_nearby(self, x: arb) -> arb:
        if not x.is_finite():
            return x.exp()
        if (name := _name(float(x))) not in self._known:
            with ctx.workprec(self.bits + EXTRA_BITS):
                self._known[name] = x.mid(), self._from_two_others(x.mid())
        a, exp_a = self._known[name]
        return exp_a * (x - a).exp()

    def _from_two_others(self, x: arb) -> arb:
        for a, exp_a in islice(self._known.values(), CANDIDATES):
            if other := self._known.get(_name(float(x) - float(a))):
                return exp_a * other[1] * (x - a - other[0]).exp()
            if other := self._known.get(_name(float(x) + float(a))):
                return other[1] / exp_a * (x + a - other[0]).exp()
        return x.exp()


class ChainedCentredBalls(CentredBalls, ChainedBalls):
    """Use as `CentredBalls`."""
