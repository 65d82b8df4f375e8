"""Skip idle layers: find long stretches in which each layer acts on its own window of inputs.

A layer has a window when all its neurons read one number r·x, its bias b2 is zero, and its neurons
cancel once all are active. It then moves only tokens with r·x between its outermost kinks.
Equalities are demanded to a few units in the last place, or less if the kinks are that close.
"""

from collections.abc import Iterator

import numpy as np

from lemmaformer.network.layers import Stack
from lemmaformer.network.numbers import Array

LAST_PLACES = 4 * np.finfo(np.float64).eps
NEGLIGIBLE = 2**-10
SHORTEST_STRETCH = 4
LARGE_BATCH = 1000


def _cancels(terms: Array) -> Array:
    """For each layer of (layers, d, width), whether its neurons' terms add up to nothing."""
    size = np.abs(terms).sum(axis=2)
    return (np.isfinite(size) & (np.abs(terms.sum(axis=2)) <= LAST_PLACES * size)).all(axis=1)


def _edges(stack: Stack) -> tuple[Array, Array]:
    kinks = np.ascontiguousarray(-stack.b1.T)  # (width, layers)
    return kinks.min(axis=0), kinks.max(axis=0)


def _links(stack: Stack) -> Array:
    """For each two neighbours: +1 if the second's window lies above, −1 if below, else 0."""
    W1, b1, W2, b2 = stack.weights
    windowed = (W1[:, :1] == W1).all(axis=(1, 2)) & ~b2.any(axis=1)
    windowed &= _cancels(W2) & _cancels(W2 * b1[:, None])
    low, high = _edges(stack)
    # Far from 0, a last place can be as wide as the narrowest piece between two kinks.
    unseen = NEGLIGIBLE * np.diff(np.sort(b1)).min(axis=1)
    terms = W2 * (b1 - b1[:, :1])[:, None]  # (layers, d, width), with the first kink moved to 0
    small = np.abs(terms.sum(axis=2)) <= unseen[:, None] * np.abs(W2).min(axis=2)
    windowed &= small.all(axis=1) | _cancels(terms)
    slack = np.minimum(unseen, LAST_PLACES * np.maximum(np.abs(low), np.abs(high)))
    alike = windowed[1:] & windowed[:-1] & (W1[1:, 0] == W1[:-1, 0]).all(axis=1)
    slack = np.minimum(slack[1:], slack[:-1])
    above, below = low[1:] >= high[:-1] - slack, high[1:] <= low[:-1] + slack
    return alike * (above.astype(np.int8) - below)


def split(stack: Stack) -> Iterator["Stack | Windows"]:
    """Cut a stack into stretches of ordered windows and the plain layers between them."""
    done = 0
    if len(stack) >= SHORTEST_STRETCH and stack.b1.shape[1] > 1:
        links = _links(stack)
        starts = np.flatnonzero(np.diff(links, prepend=2))
        for first, last in zip(starts, np.append(starts[1:], len(links)), strict=True):
            start = max(first, done)
            if links[first] and last + 1 - start >= SHORTEST_STRETCH:
                yield stack[done:start]
                yield Windows(stack[start : last + 1], int(links[first]))
                done = last + 1
    yield stack[done:]


def count_below(edges: Array, places: Array) -> Array:
    """How many edges lie below each place. The edges increase, and the last is infinite."""
    if len(places) < LARGE_BATCH:
        return np.searchsorted(edges[:-1], places)
    # Bisecting for all places in step has no branch to mispredict, so it beats searchsorted.
    count = np.zeros(len(places), dtype=np.intp)
    for bit in reversed(range((len(edges) - 1).bit_length())):
        count += (edges[2**bit - 1 :].take(count, mode="clip") < places) * 2**bit
    return count


class Windows:
    """Layers whose windows are disjoint and, along direction·(r·x), come in increasing order."""

    def __init__(self, stack: Stack, direction: int) -> None:
        self.stack, self.direction = stack, direction
        low, high = _edges(stack)
        opens, self.closes = (low, high) if direction > 0 else (-high, -low)
        self.opens = np.append(opens, np.inf)

    def __call__(self, tokens: Array) -> Array:
        """Tokens are columns. Each goes through just the layers whose windows it enters."""
        tokens, passed = self._visit(tokens, first=0)
        waiting: Array = np.arange(tokens.shape[1])
        moved = tokens
        # A token that lands beyond the next window's opening may set off another layer.
        while (ahead := self.direction * self._read(moved) > self.opens[passed]).any():
            waiting = waiting[ahead]
            moved, passed = self._visit(moved[:, ahead], first=passed[ahead])
            tokens[:, waiting] = moved
        return tokens

    def _read(self, tokens: Array) -> Array:
        return np.einsum("d,dt->t", self.stack.W1[0, 0], tokens)

    def _visit(self, tokens: Array, first: int | Array) -> tuple[Array, Array]:
        """Apply to each token the last layer whose window opens before it, if that is due."""
        read = self._read(tokens)  # (tokens,)
        place = self.direction * read
        layer = count_below(self.opens, place) - 1  # each token's own
        inside = (layer >= first) & (place < self.closes[layer])
        if not inside.any():  # as in a quantizer's later passes
            return tokens.copy(), layer + 1
        hidden = self.stack.b1.take(layer, axis=0)  # (tokens, width)
        hidden += read[:, None]
        np.maximum(hidden, 0, out=hidden)
        change = np.einsum("tdw,tw->dt", self.stack.W2.take(layer, axis=0), hidden)
        return tokens + change * inside, layer + 1
