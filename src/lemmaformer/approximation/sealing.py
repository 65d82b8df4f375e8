"""A first stage that leaves no float in a gap. Chapter 10 has the proof.

It is the paper's ramps with gaps one `step` wide, and each pass of them shrinks what is left of a
gap by the ratio of a cell to a step. Slopes so steep would magnify rounding beyond use, so the
encoding lifts the tokens to where float64s are one step apart. A ramp's sums are then whole numbers
of steps below 2^53, and are exact in any order.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from lemmaformer.approximation.grid import margin_for
from lemmaformer.approximation.ridges import ridge_layers, side_by_side
from lemmaformer.models.transformer import Transformer
from lemmaformer.network.layers import Stack
from lemmaformer.network.numbers import FLOATS, Array


@dataclass(frozen=True)
class Seal:
    """For M cells along each of the first `axes` entries of an input. The rest are padding."""

    M: int
    axes: int
    wide: bool
    step: float
    passes: int

    @classmethod
    def of(cls, d: int, L: int, M: int, axes: int, *, wide: bool) -> "Seal":
        """With the finest step that keeps the sums exact, and the fewest passes that then do."""
        # A ramp adds up to (its cell × the token's height above it)/step. The wide layout sums
        # every ramp at once, but keeps its padding below them.
        area = Fraction(2 * (-(-axes // d)) ** 2) if wide else Fraction(4 * L, M)
        places = max(0, (2**52 // area).bit_length() - 1) // 2
        shrink = max(2**places // M, 16)  # a grid that leaves less is far too large to build
        passes = -(-54 // (shrink.bit_length() - 1))  # the floats near 1/M are over 2^−54/M apart
        return cls(M, axes, wide, 2.0**-places, passes if M > 1 else 0)

    def edges(self) -> Array:
        """Where each cell begins, a margin below its grid point, and where the last one ends."""
        starts = np.arange(self.M) / self.M - float(margin_for(self.M))
        return np.floor(np.append(starts, 1 + 0.5 / self.M) / self.step) * self.step

    def cracks(self) -> list[tuple[Fraction, Fraction]]:
        """Open intervals, from one float to the next, that hold what is left of the gaps."""
        return [(Fraction(np.nextafter(edge, 0)), Fraction(edge)) for edge in self.edges()[1:-1]]

    def cells(self, x: Array) -> Array:
        """The cell that each entry gets in float64, where adding the encoding rounds it."""
        return np.searchsorted(self.edges()[1:-1] / self.step, np.rint(x / self.step), "right")

    def before(self, net: Transformer) -> Transformer:
        """`net`, behind passes that hand it the middle of each entry's cell."""
        if not self.passes:
            return net
        lift = 2**52 * self.step
        # An even number of steps, so that every token rounds a tie the same way.
        positional = lift + np.round(net.positional / (2 * self.step)) * 2 * self.step
        *stacks, last = self._one_pass(positional) * self.passes
        lowering = np.zeros(last.b2.shape)
        lowering[-1] = 0.5 / self.M - lift
        return Transformer(positional, [*stacks, replace(last, b2=lowering), *net.layers.runs])

    def _one_pass(self, positional: Array) -> list[Stack]:
        """A ramp for each cell of each entry, which sends all but its last step to its start."""
        d, edges, stacks = len(positional), self.edges(), []
        for i, row in enumerate(np.eye(d)[: self.axes]):
            origins = positional[i, : len(range(i, self.axes, d)), None]  # (tokens, 1)
            start, end = np.ravel(origins + edges[:-1]), np.ravel(origins + edges[1:])
            steep = (end - start) / self.step
            kinks = np.stack([start, end - self.step, end], axis=1)  # (tokens·M, 3)
            slopes = np.stack([-np.ones_like(steep), steep, 1 - steep], axis=1)
            if self.wide:
                kinks, slopes = kinks.reshape(1, -1), slopes.reshape(1, -1)
            stacks.append(ridge_layers(row, kinks, slopes, row, FLOATS))
        return [side_by_side(stacks)] if self.wide else stacks
