"""A whole Transformer in plain form, as chapter 22 defines it."""

from collections.abc import Iterator
from dataclasses import dataclass

from torch import Tensor

from lemmaformer.auditing.plain_network import (
    Affine,
    AttentionLayer,
    FeedForwardLayer,
    Layer,
    Readout,
)

Block = tuple[AttentionLayer, FeedForwardLayer]


@dataclass(frozen=True, eq=False)
class PlainNetwork:
    blocks: tuple[Block, ...]
    readout: Readout | None

    @property
    def layers(self) -> dict[str, Layer]:
        """The layers in order, by name. Blocks are numbered from 1."""
        named: dict[str, Layer] = {}
        for number, (attention, feed_forward) in enumerate(self.blocks, start=1):
            named[f"attention {number}"] = attention
            named[f"feed-forward {number}"] = feed_forward
        return named if self.readout is None else named | {"final norm": self.readout}

    def __iter__(self) -> Iterator[Layer]:
        return iter(self.layers.values())

    @property
    def maps(self) -> list[Affine]:
        return [A for layer in self for A in layer.maps.values()]

    def with_head(self, head: Affine) -> "PlainNetwork":
        if self.readout is None:
            raise ValueError("a head must follow a final LayerNorm, and this network has none")
        return PlainNetwork(self.blocks, self.readout.then(head))

    def __call__(self, X: Tensor) -> Tensor:
        for layer in self:
            X = layer(X)
        return X

    def score(self, X: Tensor) -> Tensor:
        """The output of a scalar head at the last token."""
        return self(X)[..., 0, -1]
