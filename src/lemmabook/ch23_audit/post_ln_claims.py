"""Chapter 23: Post-LN layers, which are Lipschitz only on bounded tokens."""

import math
from collections.abc import Callable
from itertools import product

import torch
from torch import Tensor, nn

from lemmabook.checking.findings import Finding, decide
from lemmabook.checking.ledger import Claim
from lemmabook.checking.sizes import Sizes
from lemmaformer.auditing.audit import audit
from lemmaformer.auditing.layer_bounds import lipschitz_bound
from lemmaformer.auditing.plain_network import Affine, AttentionLayer, token_norm

POST_LN = Claim(
    id="book-post-ln",
    title="Bounds for Post-LN layers",
    source="This book",
    chapter="book/23-audit.ipynb",
    verdict="holds",
    summary=(
        "Post-LN attention has no Lipschitz constant for all inputs. On tokens of bounded length "
        "it has one, and every Post-LN layer hands on tokens of bounded length."
    ),
    uses=("R-layernorm", "book-audit"),
)

EPS = 1e-5
LINE = torch.tensor([1.0, -1.0], dtype=torch.float64) / math.sqrt(2)


def identity_attention(post_ln: bool = True) -> AttentionLayer:
    """One head on tokens of two coordinates, in which every matrix is the identity."""
    one = Affine(torch.eye(2, dtype=torch.float64), torch.zeros(2, dtype=torch.float64))
    return AttentionLayer(one, one, one, one, H=1, eps=EPS, after=one if post_ln else None)


def on_the_fence(t: float, x: float = 0.0) -> Tensor:
    """The tokens x e, t e and -t e, where e is LINE, as columns."""
    return torch.outer(LINE, torch.tensor([x, t, -t], dtype=torch.float64))


def full_slope(function: Callable[[Tensor], Tensor], X: Tensor) -> float:
    """The norm of the Jacobian, with every entry written out."""
    jacobian = torch.autograd.functional.jacobian(function, X, vectorize=True)
    return float(torch.linalg.matrix_norm(jacobian.reshape(X.numel(), X.numel()), 2))


@POST_LN.check(
    "sampled",
    mutations={"the LayerNorm moved to the front": {"post_ln": False}},
    scope="steps",
    on_weights=True,
)
def the_fence_grows_steeper(post_ln: bool = True) -> Finding:
    """The layer's slope along the first token is the proposition's, for t from 1 to 1,000."""
    layer, shares = identity_attention(post_ln), []
    for t in (1, 10, 100, 1000):
        X = on_the_fence(t).requires_grad_()
        (gradient,) = torch.autograd.grad(LINE @ layer(X)[:, 0], X)
        shares.append(float(LINE @ gradient[:, 0]) * 3 * math.sqrt(EPS) / (4 + 2**0.5 * t**2))
    holds = all(math.isclose(share, 1, rel_tol=1e-6) for share in shares)
    return decide(holds, "slope / formula: " + ", ".join(f"{share:.3f}" for share in shares))


@POST_LN.check(
    "sampled",
    mutations={"the tokens taken to be normalized": {"normalized": True}},
    scope="instance",
    on_weights=True,
)
def the_fence_stays_below_the_bound(normalized: bool = False) -> Finding:
    """The proposition's layer, against the theorem's bound for its longest token."""
    layer, shares = identity_attention(), []
    for t in (1, 10, 100, 1000):
        X = on_the_fence(t)
        radius = math.sqrt(2) if normalized else token_norm(X)
        shares.append(full_slope(layer, X) / lipschitz_bound(layer, 3, radius=radius))
    return decide(max(shares) <= 1, f"slope / bound is at most {max(shares):.2g}")


@POST_LN.check(
    "sampled",
    mutations={"gains left out of the bounds": {"count_gains": False}},
    scope="instance",
    on_weights=True,
    sizes=Sizes("d * L <= 400 and d <= 100", needed="d >= 2"),
)
def stock_jacobians_stay_below_bounds(
    count_gains: bool = True, *, d: int = 4, L: int = 3
) -> Finding:
    """Full Jacobians of PyTorch's own Post-LN block, against the product of its two bounds."""
    generator, exceeded, cases = torch.Generator().manual_seed(0), 0, 0
    for activation, scale, spread in product(("relu", "gelu"), (0.01, 1, 100), (0.01, 1)):
        with torch.random.fork_rng(devices=[]):
            block = nn.TransformerEncoderLayer(d, 1, 8, 0.0, activation, 1.0).double()
        for name, weight in block.named_parameters():
            nn.init.normal_(weight, std=5 if "norm" in name else spread, generator=generator)
        X = scale * torch.randn(L, d, generator=generator, dtype=torch.float64)
        slope, longest = full_slope(block, X), token_norm(block(X).detach().T)
        if not count_gains:
            nn.init.ones_(block.norm1.weight), nn.init.ones_(block.norm2.weight)
        first, second = audit(block, X).layers
        assert first.lipschitz_bound and second.lipschitz_bound and second.token_norm_bound
        too_steep = slope > first.lipschitz_bound * second.lipschitz_bound
        too_steep |= any(row.measured > (row.local_bound or 0) for row in (first, second))
        exceeded += too_steep or longest > second.token_norm_bound
        cases += 1
    return decide(exceeded == 0, f"{exceeded} of {cases} blocks exceed a bound")
