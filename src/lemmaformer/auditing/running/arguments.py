"""What a model takes beside its tokens, such as a decoder's input. The audit holds it fixed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lemmaformer.auditing.running.inputs import Batch, as_tensor, read_ids, require_not_nested
from lemmaformer.auditing.running.tracing import mapped

DECODER_IDS, DECODER_MASK = "decoder_input_ids", "decoder_attention_mask"
ENCODER_MASK = "encoder_attention_mask"

Array = Tensor | list[float]
Axis = tuple[str, int]  # the path to an array, such as "hx[0]", and one of its axes


def real_places(padding: Tensor, on_trial: bool) -> Tensor:
    """On trial a lone token is repeated, since broadcasting would let it fit any length."""
    places = (padding == 0).nonzero()[:, 0]
    lone = on_trial and len(places) == 1 < len(padding)
    return places.repeat(3 if len(padding) == 2 else 2) if lone else places


@dataclass(frozen=True)
class Arguments:
    values: dict[str, Any]
    shares: tuple[Axis, ...] = ()  # the axes that count sequences
    cuts: dict[Axis, Tensor] = field(default_factory=dict)  # (sequences, length), True at padding

    @classmethod
    def read(cls, others: dict[str, Any], dtype: torch.dtype) -> "Arguments":
        def convert(path: str, given: Any) -> Array:
            if isinstance(given, list):
                return given
            require_not_nested(given, path)
            array = (given.detach() if torch.is_tensor(given) else as_tensor(given, path)).cpu()
            return array.to(dtype) if array.is_floating_point() else array

        values = dict(others)
        for name in values.keys() & {DECODER_IDS, DECODER_MASK}:
            array, ragged = read_ids(others[name], name)
            values[name] = torch.atleast_2d(array).long()
            if ragged is not None and DECODER_MASK not in others:
                values[DECODER_MASK] = (~ragged).long()
        return cls(mapped(values, convert))

    def axes(self, size: int) -> list[Axis]:
        """The axes of this size that have no role yet."""
        shapes: dict[str, tuple[int, ...]] = {}
        mapped(self.values, lambda path, array: shapes.update({path: np.shape(array)}))
        found = [(path, i) for path in shapes for i, n in enumerate(shapes[path]) if n == size]
        return [axis for axis in found if axis not in (*self.shares, *self.cuts)]

    def divisions(self, count: int) -> Iterator["Arguments"]:
        """Every way to share these among `count` sequences that their shapes allow."""
        groups = defaultdict(list)  # the items of a list, such as a cache's layers, go alike
        axes = self.axes(count)
        for path in dict.fromkeys(path for path, _ in axes):
            choices = tuple(i for i in (0, 1) if (path, i) in axes)
            groups[re.sub(r"\[\d+\]", "", path, count=1), choices].append(path)
        for chosen in product(*([*choices, None] for _, choices in groups)):
            pairs = zip(groups.values(), chosen, strict=True)
            shares = [(path, i) for paths, i in pairs if i is not None for path in paths]
            yield replace(self, shares=tuple(shares))

    def paddings(self, count: int) -> Iterator[tuple[Axis, Tensor]]:
        """The masks that PyTorch and Hugging Face use for padding: their axes, and their marks."""
        for name, mask in self.values.items():
            true_at_padding = name.endswith("padding_mask")
            named = true_at_padding or name in (DECODER_MASK, ENCODER_MASK)
            rows = (count,) if (name, 0) in self.shares else (1,)
            if named and torch.is_tensor(mask) and mask.shape[:-1] in ((), rows):
                yield (name, mask.ndim - 1), ((mask != 0) == true_at_padding).expand(count, -1)

    def of(self, batch: Batch, on_trial: bool = False) -> dict[str, Any]:
        """Copies for the batch's sequences. If there are cuts, it must hold only one."""
        kept = dict.fromkeys(self.shares, batch.rows)
        for axis, padding in self.cuts.items():
            kept[axis] = real_places(padding[batch.rows[0]], on_trial)

        def take(path: str, array: Array) -> Array:
            for (where, i), places in kept.items():
                if where == path and isinstance(array, list):
                    array = [array[place] for place in places.tolist()]
                elif where == path and isinstance(array, Tensor):
                    array = array.index_select(i, places)
            return array if isinstance(array, list) else array.clone()

        return dict(mapped(self.values, take))
