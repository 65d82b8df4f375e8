"""What an export must keep of its network. This file needs no PyTorch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lemmaformer.network.numbers import Array

if TYPE_CHECKING:
    from torch import Tensor, nn

SHARE_OF_ERROR = 1 / 20  # what rounding may add to the error that a network states
SHARE_OF_RANGE = 1e-3  # what it may move an output by, where none is stated


@dataclass(frozen=True, eq=False)
class Promise:
    shape: tuple[int, ...]  # of one input
    tolerance: Array | float | None = None  # how far rounding may move each output, if known
    bits: int = 0  # the precision needed at inputs too rare for a trial to meet
    on_cube: bool = False

    def confined(self, X: "Tensor", module: "nn.Module") -> "Tensor":
        """A graph cannot refuse an input outside the domain, so it takes the nearest one inside."""
        return X.clamp(0, 1) if self.on_cube else X

    def inputs(self, shares: Array, weights: "dict[str, Tensor]") -> Array:
        """The inputs that lie these shares of the way along each side of the domain."""
        return shares

    def require_kept(self, found: Array, wanted: Array, cause: str, way_out: str) -> None:
        """Both arrays have a row for each input that was tried."""
        tolerance, size = self.tolerance, np.abs(wanted).max(axis=0)
        if tolerance is None:
            ranges = np.ptp(wanted, axis=0)
            is_constant = ranges <= 1e-12 * size.max()
            tolerance = SHARE_OF_RANGE * np.where(is_constant, size.max(), ranges)
        allowed = np.maximum(tolerance, 8 * np.spacing(size))
        moved = np.nan_to_num(np.abs(found - wanted), nan=np.inf, posinf=np.inf).max(axis=0)
        if (missed := moved > allowed).any():
            raise ValueError(
                f"{cause} changes this network's outputs: one moves by {moved[missed][0]:.2g}, "
                f"where {allowed[missed][0]:.2g} is allowed. {way_out}."
            )
