"""What a check found: it passes, fails or is undecided."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, repr=False)
class Finding:
    """What a proof or a check found. It is true only for a pass.

    Attributes
    ----------
    outcome
        "pass", "fail" or "undecided".
    detail
        What was established, or why nothing was.
    counterexample
        From `prove`, an input at which the goal fails, or None. It is an array of floats, or of
        fractions if rounding them would spoil it.
    """

    outcome: Literal["pass", "fail", "undecided"]
    detail: str
    counterexample: Any = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.outcome == "pass"

    def __repr__(self) -> str:
        return f"{self.outcome}: {self.detail}"
