"""Open the pickled PyTorch modules of earlier releases, which had three wrappers."""

from typing import Any

from lemmaformer.export import modules
from lemmaformer.export.layers import TorchAttention, TorchFeedForward
from lemmaformer.export.promise import Promise
from lemmaformer.interpolation.promise import BoxPromise

__all__ = ["TorchAttention", "TorchFeedForward"]


class _Earlier(modules.TorchTransformer):
    def __setstate__(self, state: dict[str, Any]) -> None:
        box = state.pop("box", None)
        super().__setstate__(state)
        if box is not None:
            self.promise = BoxPromise(box.low.shape, rows=self.unembed.out_features)
        elif hasattr(self, "embed"):
            self.promise = Promise((self.embed.in_features,))
        else:
            self.promise = Promise(tuple(self.positional.shape))
        if hasattr(self, "transformer"):
            self.transformer.is_inner = True
        self.tokens_are_columns = len(self.promise.shape) == 2
        object.__setattr__(self, "__class__", modules.TorchTransformer)


TorchTransformer = TorchVectorTransformer = TorchInterpolant = _Earlier
