"""Settings shared by the notebooks and the tests."""

from typing import Any

from tools.processes import tune_processes

tune_processes()


def pytest_collectstart(collector: Any) -> None:
    """Notebooks store text only, and every rich output has a text form to compare."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html", "text/markdown", "application/vnd.vegalite.v5+json")
