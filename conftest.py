"""Settings shared by the notebooks and the tests."""

import faulthandler
import gc
import sys
from typing import Any

import pytest

from tools.processes import tune_processes

tune_processes()
gc.set_threshold(20_000)  # at the usual 700, exact arithmetic sets the collector off all the time


def pytest_collection_finish() -> None:
    gc.freeze()  # what was imported stays, so no later collection need walk it


@pytest.hookimpl(trylast=True)
def pytest_exception_interact(node: pytest.Item | pytest.Collector) -> None:
    """pytest stops its clock at a failure, which is just when closing a browser may hang."""
    limit = float(node.config.getini("faulthandler_timeout"))
    if limit and isinstance(node, pytest.Item):
        faulthandler.dump_traceback_later(limit, file=sys.__stderr__, exit=True)


def pytest_collectstart(collector: Any) -> None:
    """Notebooks store text only, and every rich output has a text form to compare."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html", "text/markdown", "application/vnd.vegalite.v5+json")
