"""Which of the book's statements answers to each numbered equation of paper H.

An equation belongs to the result that states it, or in whose proof it stands. Paper R numbers none.
"""

import re

EQUATIONS = {
    "def-attention-layer": [1],
    "def-feed-forward-layer": [2],
    "def-transformer": [3],
    "def-vector-transformer": [4],
    "def-three-errors": [5, 10, 11, 12, 14],
    "H-3.2": [17],
    "H-B.1": [18],
    "H-B.2": [6],
    "H-4.6": [7, *range(19, 23)],
    "H-4.7": [23, 24, 25],
    "H-4.10": [26],
    "H-B.6": [27, 28],
    "H-B.4": [*range(29, 37)],
    "H-4.11": [*range(37, 41)],
    "H-4.12": [41, 42, 43],
    "H-4.1": [44],
    "H-5.2": [8],
    "H-table-4": [*range(45, 49)],
    "H-5.3": [9, *range(49, 54)],
    "H-D.1": [13, *range(54, 58)],
    "H-D.4": [58, 60],
    "H-D.5": [61],
    "H-6.1": [15, 59],
    "H-6.2": [16, 62, 63],
}
# "Eq. 1 of F. Bihan" is in another work.
MENTION = re.compile(r"\b[Ee]qs?\. (\d+)(?: (and|to) (\d+))?\b(?! of [A-Z])")


def mentioned(text: str) -> list[int]:
    """The equations of paper H that a text names."""
    found = set()
    for first, joint, last in MENTION.findall(text):
        ends = int(first), int(last or first)
        found.update(range(ends[0], ends[1] + 1) if joint == "to" else ends)
    return sorted(found)
