"""Put several layers' neurons into one."""

from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.quantization import quantizer
from lemmaformer.approximation.ridges import side_by_side
from lemmaformer.network.layers import Stack
from lemmaformer.network.numbers import FLOATS, Numbers


def merge(stack: Stack, group: int) -> list[Stack]:
    """Turn each `group` consecutive layers into one wider layer, whose effects add.

    This keeps the function only if no layer sets off another in its group.
    """
    whole = len(stack) - len(stack) % group
    parts = [(stack[:whole], group), (stack[whole:], len(stack) - whole)]
    return [_merge_evenly(part, size) for part, size in parts if len(part)]


def _merge_evenly(stack: Stack, group: int) -> Stack:
    count, d = len(stack) // group, stack.b2.shape[1]
    return Stack(
        W1=stack.W1.reshape(count, -1, d),
        b1=stack.b1.reshape(count, -1),
        W2=stack.W2.mT.reshape(count, -1, d).mT,
        b2=stack.b2.reshape(count, group, d).sum(axis=1),
    )


def one_layer_quantizer(grid: Grid, numbers: Numbers = FLOATS) -> Stack:
    """The same 3dLM neurons in a single layer (Remark B.3)."""
    (layer,) = merge(side_by_side(quantizer(grid, numbers)), grid.L * grid.M)
    return layer
