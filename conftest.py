"""Settings shared by the notebooks and the tests."""

import gc
from typing import Any

from tools.processes import tune_processes

tune_processes()
gc.set_threshold(20_000)  # at the usual 700, exact arithmetic sets the collector off all the time


def pytest_collection_finish() -> None:
    gc.freeze()  # what was imported stays, so no later collection need walk it


def pytest_collectstart(collector: Any) -> None:
    """Notebooks store text only, and every rich output has a text form to compare."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html", "text/markdown", "application/vnd.vegalite.v5+json")
