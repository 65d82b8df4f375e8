"""The names that a release showed its users still resolve, with the same arguments.

names.txt lists those of the README, the guide, the API reference and the visible cells.
"""

import inspect
from pathlib import Path
from pkgutil import resolve_name

import pytest

LISTS = sorted((Path(__file__).parent / "released").glob("*/names.txt"))


def fault(line):
    """Why a line such as lemmaformer.fit(X, y, K) no longer holds, or None."""
    name, _, arguments = line.removesuffix(")").partition("(")
    try:
        found = resolve_name(name)
    except (AttributeError, ImportError):
        owner, _, field = name.rpartition(".")
        is_field = not fault(owner) and field in getattr(resolve_name(owner), "__annotations__", {})
        return None if is_field else "is gone"
    if arguments:
        shown = arguments.split(", ")
        today = [name for name in inspect.signature(found).parameters if name != "self"]
        if today[: len(shown)] != shown:
            return f"now takes {today}"
    return None


def test_every_name_that_was_shown_resolves():
    lines = [line for path in LISTS for line in path.read_text(encoding="utf-8").splitlines()]
    assert lines and {line: why for line in lines if (why := fault(line))} == {}


@pytest.mark.parametrize(
    "line",
    [
        "lemmaformer.nothing",
        "lemmaformer.Plan.nothing",
        "lemmaformer.fit(y, X)",
        "lemmabook.no.way",
    ],
)
def test_a_lost_name_is_noticed(line):
    assert fault(line)
