"""A network's layers, as one immutable sequence."""

import operator
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any

from lemmaformer.network.layers import Attention, FeedForward, Layer, Stack


class Layers(Sequence[Layer]):
    """Reads like a tuple of layers. `runs` holds them compactly, as stacks and attention layers."""

    def __init__(self, items: Iterable[Any]) -> None:
        if not isinstance(items, Iterable):
            raise TypeError(f"layers must be a list of layers, not {type(items).__name__}")
        runs: list[Stack | Attention] = []
        if isinstance(items, Layers):
            items = items.runs
        for shape, group in groupby([items] if isinstance(items, Stack) else items, _shape):
            members: list[Any] = list(group)
            runs.extend([Stack.of(members)] if shape else members)
        self.runs: tuple[Stack | Attention, ...] = tuple(run for run in runs if _length(run))
        self._starts = tuple(accumulate(map(_length, self.runs), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Layer]:
        for run in self.runs:
            yield from run if isinstance(run, Stack) else [run]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self[i] for i in range(len(self))[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no layer {index} among {len(self)}")
        index %= len(self)
        number = bisect_right(self._starts, index) - 1
        run = self.runs[number]
        return run[index - self._starts[number]] if isinstance(run, Stack) else run

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Layers | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __add__(self, other: Iterable[Layer]) -> tuple[Layer, ...]:
        return (*self, *other)

    def __radd__(self, other: Iterable[Layer]) -> tuple[Layer, ...]:
        return (*other, *self)

    def __repr__(self) -> str:
        return f"<{len(self):,} layers>"


def _shape(item: Any) -> tuple[int, ...]:
    """A feed-forward layer's shape, and () for what is a run already."""
    if not isinstance(item, FeedForward | Attention | Stack):
        raise TypeError(f"a layer must be a FeedForward or an Attention, not {type(item).__name__}")
    return item.W1.shape if isinstance(item, FeedForward) else ()


def _length(run: Stack | Attention) -> int:
    return len(run) if isinstance(run, Stack) else 1
