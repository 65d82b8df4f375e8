"""Make and combine the findings of checks."""

from dataclasses import replace
from typing import Any

import numpy as np

from lemmaformer.proving.findings import Finding

__all__ = ["Finding", "all_at_most", "decide", "worst"]


def decide(holds: Any, detail: str) -> Finding:
    """A finding from True, False, or None for undecided; or from `prove`, put in other words."""
    if isinstance(holds, Finding):
        reason = holds.detail if holds.counterexample is None else "there is a counterexample to"
        return replace(holds, detail=detail if holds else f"{reason}: {detail}")
    return Finding("undecided" if holds is None else "pass" if holds else "fail", detail)


def worst(findings: list[Finding]) -> Finding:
    """The first failure, or else the first undecided finding, or else the first pass."""
    return min(findings, key=lambda finding: ["fail", "undecided", "pass"].index(finding.outcome))


def all_at_most(left: Any, right: Any) -> bool | None:
    """True if surely left ≤ right everywhere, False if surely not, None if balls overlap."""
    pairs = list(np.broadcast(np.asarray(left, dtype=object), np.asarray(right, dtype=object)))
    if any(a > b for a, b in pairs):
        return False
    return True if all(a <= b for a, b in pairs) else None
