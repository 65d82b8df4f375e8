"""The network of Chapter 9's proof. `lf.approximate` closes the cube, and seals the gaps."""

from typing import Any

from lemmabook.ch02_holder.targets import Target
from lemmaformer.approximation.approximate import approximate
from lemmaformer.approximation.approximator import Approximator
from lemmaformer.approximation.assembly import (
    boltzmann_encoder,
    deep_network,
    radix_encoder,
)
from lemmaformer.approximation.costs import Plan
from lemmaformer.approximation.grid import Grid
from lemmaformer.approximation.planning import plan
from lemmaformer.models.transformer import Transformer


def _with_eta(request: dict[str, Any]) -> dict[str, Any]:
    """The same M and η, given outright, which asks the library to keep the gaps."""
    chosen = plan(**request)
    return request | {"eps": None, "M": chosen.M, "eta": chosen.eta}


def plan_with_gaps(**request: Any) -> Plan:
    return plan(**_with_eta(request))


def approximate_with_gaps(
    f: Target, head: str = "radix", *, batched: bool | None = None, **request: Any
) -> Approximator:
    return approximate(f, head=head, batched=batched, **_with_eta(request))


class PaperNetwork(Transformer):
    """For an f with K = 1, on L tokens of one entry each. Every cell has a gap after it."""

    def __init__(
        self, f: Target, L: int, M: int, alpha: float, eta: float | None, *, boltzmann: bool = False
    ) -> None:
        planned = plan(d=1, L=L, K=1, M=M, alpha=alpha, eta=eta)
        self.grid, self.error_bound = Grid(1, L, M, planned.eta), planned.error_bound
        encoder = boltzmann_encoder(self.grid) if boltzmann else radix_encoder(self.grid)
        net = deep_network(encoder, f(self.grid.points()), K=1)
        super().__init__(net.positional, net.layers, net.stages)
