"""What a network that keeps its table in digits will cost, from formulas alone."""

import decimal
from decimal import Decimal
from fractions import Fraction

from lemmaformer.approximation.costs import MAX_BYTES, Plan, Shape
from lemmaformer.approximation.digit_layers import FINISH_WIDTH, READER_WIDTH
from lemmaformer.approximation.grid import Grid
from lemmaformer.support.counts import HUGE, Count, as_count, figure

MAX_PATCH, MAX_BLOCKS, MAX_TABLE, MAX_ENTRIES = 2_500, 100_000, 2**24, 256
MAX_WORK = 500_000  # one input then takes several seconds
HEADROOM = Decimal("1.005")  # of a level over K/M^α, for a target that is computed in float32
HALF_LEVEL = Decimal("0.51")  # times K/M^α, a bound on what rounding to a level adds
BYTES_PER_FRACTION = 64


def rounding_factor(axes: int, alpha: float) -> Decimal:
    """How much rounding the table to levels can raise the error K·(√axes/M)^α on a cell."""
    with decimal.localcontext(HUGE):
        return 1 + HALF_LEVEL / Decimal(axes).sqrt() ** Decimal(alpha)


class DigitPlan(Plan):
    """A plan for the "digits" layout, whose weights are exact fractions."""

    alpha: float

    @property
    def grid(self) -> Grid:
        return Grid(self.d, self.L, self.M, self.eta, padding=self.d * self.L - self.dx)

    def _level(self) -> Fraction:
        """q, the step to which the table is rounded."""
        share = HUGE.multiply(HEADROOM, HUGE.power(self.M, Decimal(-self.alpha)))
        return Fraction(self.K) * Fraction(decimal.Context(4, decimal.ROUND_UP).plus(share))

    def _patch_counts(self) -> tuple[Decimal, Decimal, Decimal]:
        """A patch's side, the cells in a patch, and the patches."""
        with decimal.localcontext(HUGE, rounding=decimal.ROUND_CEILING):
            M = Decimal(self.M)
            side = M.sqrt().to_integral_value()
            across = (M / side).to_integral_value() if M.is_finite() else M
            return side, side**self.dx, across**self.dx

    def _stages(self) -> dict[str, list[Shape]]:
        d, L, (_, cells, patches) = Decimal(self.d), Decimal(self.L), self._patch_counts()
        return {
            "quantize": [(L * self.M, 2 * d)],
            "attend": [],
            "mask": [(L * cells, 2 * d)],
            "load": [(L * patches, 2 * d)],
            "read": [(cells - 1, READER_WIDTH * d)],
            "rescale": [(Decimal(1), FINISH_WIDTH * d)],
        }

    def _error(self, alpha: float) -> Decimal:
        with decimal.localcontext(HUGE):
            if (M := Decimal(self.M)).is_infinite():
                return super()._error(alpha)
            across_a_cell = (Decimal(self.dx).sqrt() / M) ** Decimal(alpha)
            on_cells = across_a_cell * rounding_factor(self.dx, alpha)
            return Decimal(self.K) * (self.dy * (on_cells**2 + 4 * self.dx * self._eta())).sqrt()

    @property
    def bits(self) -> Count:
        """An estimate of the significand bits that a pass in floating point would need.

        One number holds a decimal digit for each cell of a patch. The rest is for the steep
        neurons of the first stage, whose terms must cancel to that last digit.
        """
        with decimal.localcontext(HUGE, prec=30):
            M, (side, cells, _) = Decimal(self.M), self._patch_counts()
            steepness = M * max(Decimal(2) ** 55, 16 / self._eta())
            largest = self.d * (self.L + 1) ** 3 * (2 * side) ** (3 * self.dx)
            decimals = cells + (8 * M * steepness * largest).log10()
            return as_count(decimals / Decimal(2).log10())

    @property
    def bytes(self) -> Count:
        """Roughly the size of the weights as fractions."""
        with decimal.localcontext(HUGE):
            _, cells, patches = self._patch_counts()
            long_weights = self.d * (2 * self.L * (cells + patches) + 6 * cells)
            return as_count(BYTES_PER_FRACTION * self.parameters + long_weights * self.bits / 4)

    def require_buildable(self) -> None:
        with decimal.localcontext(HUGE):
            entries = self.d * self.L
            limits = {
                "entries in a sequence": (entries, MAX_ENTRIES),
                "digits in one weight": (as_count(self._patch_counts()[1]), MAX_PATCH),
                "blocks": (self.blocks, MAX_BLOCKS),
                "layers times entries, for each input": (entries * self.blocks, MAX_WORK),
                "values in its table": (as_count(entries * Decimal(self.M) ** self.dx), MAX_TABLE),
                "bytes of weights": (self.bytes, MAX_BYTES),
            }
        for what, (needed, limit) in limits.items():
            if needed > limit:
                raise ValueError(
                    f"M = {figure(self.M)} needs {figure(needed)} {what}, and the limit for "
                    f'layout="digits" is {limit:,}. Ask for a larger eps, a smaller M or fewer '
                    "entries; lemmaformer.plan gives the cost without building."
                )
