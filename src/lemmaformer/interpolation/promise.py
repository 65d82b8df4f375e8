"""What an interpolant's exports must keep of it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lemmaformer.export.promise import Promise
from lemmaformer.network.numbers import Array

if TYPE_CHECKING:
    from torch import Tensor

# The layers themselves take the nearest point of the box, up to a whole side away. So inputs are
# cut off only this share of a side outside it, where a fine-tuned network does not notice.
OVERHANG = 1 / 4


@dataclass(frozen=True, eq=False)
class BoxPromise(Promise):
    """It reads the box off the weights, which may be loaded from a network with another domain."""

    rows: int = 1  # of an output

    def confined(self, X: "Tensor", module: Any) -> "Tensor":
        inner = module.transformer
        low, width = self._box(inner.positional, inner.layers[0].output.weight)
        return X.clamp(low - OVERHANG * width, low + (1 + OVERHANG) * width)

    def inputs(self, shares: Array, weights: "dict[str, Tensor]") -> Array:
        names = "transformer.positional", "transformer.layers.0.output.weight"
        low, width = self._box(*(weights[name].cpu().double() for name in names))
        return low.numpy() + shares * width.numpy()

    def _box(self, positional: "Tensor", copy: "Tensor") -> tuple["Tensor", "Tensor"]:
        """The encoding subtracts the lowest corner, and the first layer divides by the sides."""
        d, L = (*self.shape, 1)[:2]
        first_slot = (
            d + self.rows + L
        )  # after the channels of the input, the output and the position
        low, width = -positional[:d], 1 / copy.diagonal(-first_slot)
        return low.detach().reshape(self.shape), width.detach().reshape(self.shape)
