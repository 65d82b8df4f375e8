"""Run the rank-one head in balls, and test every id against its bounds and every pair against γ."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from flint import arb

from lemmabook.ch06_boltzmann.means import GUARD_BITS
from lemmabook.ch07_context.chained_balls import ChainedBalls
from lemmabook.ch07_context.separation import HeadConstants, bits_to_separate, distances, log10
from lemmabook.checking.findings import Finding, all_at_most, decide, worst
from lemmaformer.approximation.context import rank_one_head
from lemmaformer.approximation.value_map import columns
from lemmaformer.network.balls import Balls
from lemmaformer.network.forward import attend
from lemmaformer.network.numbers import Array

MOST_BITS = 4_000_000  # beyond this, one exponential takes seconds


def every_pair(X: Array) -> Array:
    """All pairs of rows of `columns(X)`, as indices."""
    return np.transpose(np.triu_indices(len(columns(X)), 1))


def pairs_that_differ(X: Array) -> Array:
    """The pairs whose tokens differ, or whose sequences hold different sets of tokens."""
    sequences = [[tuple(token) for token in sequence.T] for sequence in X]
    keys = [(token, set(sequence)) for sequence in sequences for token in sequence]
    pairs = [(i, j) for i, j in combinations(range(len(keys)), 2) if keys[i] != keys[j]]
    return np.array(pairs, dtype=int).reshape(-1, 2)


def certify_ids(
    X: Array,
    v: Array,
    constants: Callable[[], HeadConstants],
    pairs: Callable[[Array], Array],
    *,
    entries: tuple[Any, Any] = (-math.inf, math.inf),
    scale: Any = None,
    gain: Any = None,
    bits: int = 0,
) -> Finding:
    """`scale`, `gain` and `bits` replace the values that are otherwise worked out."""
    first, second = pairs(X).T

    def head_settings(c: HeadConstants) -> tuple[Any, Any]:
        return c.scale if scale is None else scale, c.gain if gain is None else gain

    def attempt(precision: int) -> Finding:
        if precision > max(bits, MOST_BITS):
            return decide(None, f"needs {precision:,} bits; pass them as `bits` to run it anyway")
        with ChainedBalls(precision) as numbers:
            c, tokens, (low, high) = constants(), numbers.array(X), numbers.array(entries)
            ids = columns(attend(rank_one_head(v, *head_settings(c), numbers), tokens, numbers))
            gaps, moves = distances(ids[first], ids[second]), ids - columns(tokens)
            tests = {
                "ids are γ apart": all_at_most(c.gamma, gaps),
                "moves are within β/4": all_at_most((moves * moves).sum(axis=1), c.move * c.move),
                "lengths are within r": all_at_most((ids * ids).sum(axis=1), c.r * c.r),
                "entries are not too low": all_at_most(low, ids),
                "entries are not too high": all_at_most(ids, high),
            }
        found = worst([decide(holds, name) for name, holds in tests.items()])
        detail = f"{len(gaps)} pairs at {precision:,} bits"
        if found.outcome != "pass":
            doubt = "false that" if found.outcome == "fail" else "open whether"
            detail += f", {doubt} {found.detail}"
        elif len(gaps) and c.gamma > 0:
            closest, promised = round(log10(min(gaps, key=arb.mid))), round(log10(c.gamma))
            detail += f", closest 10^{closest}, γ 10^{promised}"
        return Finding(found.outcome, detail)

    with Balls(GUARD_BITS):
        rough = constants()
    # A lone token has no context to resolve, however sharp the head is.
    enough = bits_to_separate(v @ X, *head_settings(rough)) if X.shape[-1] > 1 else 2 * GUARD_BITS
    finding = attempt(bits or enough)
    if finding.outcome == "undecided" and not bits and enough <= MOST_BITS and rough.gamma > 0:
        # To show that two ids are too close, the balls must be smaller than γ itself.
        return attempt(math.ceil(-log10(rough.gamma) * math.log2(10)) + 2 * GUARD_BITS)
    return finding


def together(named: dict[str, Finding]) -> Finding:
    """The worst outcome, with the details of each instance that had it."""
    outcome = worst(list(named.values())).outcome
    lines = [f"{name}: {one.detail}" for name, one in named.items() if one.outcome == outcome]
    if outcome != "pass":
        return Finding(outcome, "; ".join(lines))
    # With no-break spaces, a wrapped report gives each instance a line of its own.
    return Finding(outcome, "; ".join(line.replace(" ", "\N{NO-BREAK SPACE}") for line in lines))
