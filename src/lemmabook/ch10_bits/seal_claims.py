"""Chapter 10: repeated ramps leave no float in a gap, and float64 runs them without error."""

from dataclasses import replace

import numpy as np

from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes
from lemmaformer.approximation.approximate import approximate
from lemmaformer.approximation.sealing import Seal
from lemmaformer.models.transformer import Transformer
from lemmaformer.network.forward import forward
from lemmaformer.network.numbers import RATIONALS, Array

SEALING = Claim(
    id="book-sealing",
    title="Sealing the gaps",
    source="This book",
    chapter="book/10-bits.ipynb",
    verdict="holds",
    summary="Each pass of the same ramps shrinks a gap by the same factor, and with a large "
    "encoding float64 runs them without error. A few passes leave no float in a gap.",
    uses=("H-4.7",),
)

SIZES = Sizes("L * M <= 40 and L <= 3", needed="M >= 2")


def first_stage(seal: Seal, L: int) -> tuple[Transformer, Array]:
    """The library's passes alone, for L tokens of one entry, and the encoding that they hand on."""
    layout = "wide" if seal.wide else "deep"
    rest = approximate(np.zeros_like, d=1, L=L, K=1, M=seal.M, eta=1 / 4, layout=layout)
    return seal.before(Transformer(rest.positional, [])), rest.positional


@SEALING.check(
    "exact", {"one pass too few": {"fewer": 1}}, scope="steps", on_weights=True, sizes=SIZES
)
def first_and_last_floats_agree(fewer: int = 0, *, L: int = 2, M: int = 7) -> Finding:
    """In fractions. A ramp never decreases, so every float between these two goes with them."""
    middles, whole = (np.arange(M)[:, None, None] + 0.5) / M, 0
    for wide in (False, True):
        seal = Seal.of(1, L, M, axes=L, wide=wide)
        net, encoding = first_stage(replace(seal, passes=seal.passes - fewer), L)
        edges = seal.edges()[1:-1]
        ends = np.append(0, edges), np.append(np.nextafter(edges, 0), 1)
        first, last = (forward(net, np.tile(x[:, None, None], L), RATIONALS) for x in ends)
        whole += np.sum((first == last) & (abs(first - encoding - middles) < 1 / (8 * M)))
    detail = f"in the two layouts, {whole} of {2 * L * M} cells send all their floats to the middle"
    return decide(whole == 2 * L * M, detail)


@SEALING.check(
    "sampled", {"a finer step": {"finer": 2**16}}, scope="instance", on_weights=True, sizes=SIZES
)
def float64_makes_no_error(finer: int = 1, *, L: int = 2, M: int = 7) -> Finding:
    """One pass in float64 and in fractions, on both sides of each edge and at random."""
    equal = []
    for wide in (False, True):
        seal = Seal.of(1, L, M, axes=L, wide=wide)
        seal = replace(seal, step=seal.step / finer, passes=1)
        edges, anywhere = seal.edges()[1:-1], np.random.default_rng(0).random(20)
        x = np.concatenate([edges - seal.step, edges, anywhere // seal.step * seal.step])
        (net, _), X = first_stage(seal, L), np.tile(x[:, None, None], L)
        equal.append(forward(net, X) == forward(net, X, RATIONALS))
    verdict = "all" if (exact := bool(np.all(equal))) else "not all"
    return decide(exact, f"{verdict} of {np.size(equal)} entries come out exactly")
