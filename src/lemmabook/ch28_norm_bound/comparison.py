"""Three bounds and a measurement of one complexity, as one size after another grows."""

import math
from dataclasses import dataclass

import torch

from lemmabook.ch17_rademacher.rademacher import Estimate
from lemmabook.ch22_bound.plain_network import PlainNetwork
from lemmabook.ch22_bound.weight_sensitivity import random_network
from lemmabook.ch28_norm_bound import bounds
from lemmabook.ch28_norm_bound.networks import measured_complexity
from lemmaformer.auditing.covering_bound import PreLNShape

SAMPLES, DISTINCT, L = 2**32, 32, 4
WIDEST_BUILT = 512


@dataclass(frozen=True)
class Setting:
    """A class with one head and ε_LN = 1. Its start has |θ₀| = B - S, so B never binds."""

    W: int = 8
    d: int = 4
    D: int = 1
    B: float = 1.0
    S: float = 0.5

    @property
    def shape(self) -> PreLNShape:
        return PreLNShape.standard(self.d, self.D, 1, self.W, eps=1)

    @property
    def start(self) -> PlainNetwork:
        if self.S >= self.B:
            raise ValueError(f"the start needs S < B, but S = {self.S} and B = {self.B}")
        return random_network(self.d, self.D, 1, self.W, self.B - self.S, seed=0, eps=1)

    def formulas(self) -> dict[str, float]:
        return {
            "norms": bounds.norm_complexity(self.shape, self.B, self.S, SAMPLES),
            "counting": bounds.counting_complexity(self.shape, self.B, self.S, SAMPLES),
            "printed": bounds.printed_complexity(self.shape, self.B, SAMPLES, L),
            "ceiling": bounds.largest_score(self.shape, self.B),
        }

    @property
    def sample_limit(self) -> float:
        """No class with scores up to Br has more complexity on a sample that repeats so much."""
        return bounds.largest_score(self.shape, self.B) * math.sqrt(DISTINCT / SAMPLES)

    def measured(self) -> Estimate:
        generator = torch.Generator().manual_seed(0)
        X = torch.randn(DISTINCT, self.d, L, generator=generator, dtype=torch.float64)
        return measured_complexity(self.start, self.S, X, SAMPLES // DISTINCT)


SWEEPS: dict[str, list[Setting]] = {
    "W": [Setting(W=8**j) for j in range(1, 11)],
    "d": [Setting(d=2**j) for j in range(2, 8)],
    "D": [Setting(D=D) for D in range(1, 7)],
    "B": [Setting(B=2.0**j) for j in range(5)],
    "S": [Setting(S=0.5 / 4**j) for j in reversed(range(5))],
}
