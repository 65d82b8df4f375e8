"""What the page's worker calls. It learns that a cell needs a wheel when the cell imports it."""

import importlib
import json
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from lemmabook.live.session import Interrupted, NeedsNewPython, Session
from lemmabook.live.steps import Cell, step_to_run


class Runner:
    """`offered` is a JSON list of the modules whose wheels the worker can download."""

    def __init__(self, offered: str) -> None:
        self._offered = set(json.loads(offered))
        self._wanted: str | None = None
        sys.meta_path.append(self)  # last, so that it hears only of what is not installed
        os.environ["SYMPY_GROUND_TYPES"] = "python"  # or SymPy would ask for flint
        warnings.filterwarnings("ignore", "tqdm:disabling monitor")  # there are no threads
        self._session = Session()

    def find_spec(self, name: str, *_: Any) -> None:
        if name in self._offered:
            self._wanted = name
            raise Interrupted

    def run(self, cells: str, show: Callable[[str], None], enter: Callable[[int], None]) -> str:
        """The outcome as JSON, or else what to do before calling this again.

        That is to install the module `wanted`, or to `restart` Python.
        """
        self._wanted = None
        importlib.invalidate_caches()
        page = [Cell(**cell) for cell in json.loads(cells)]
        reads = step_to_run(len(page) - 1, page[-1]).names.reads
        try:
            outcome = self._session.run(page, show, enter)
            if not self._wanted:  # the cell may have caught the interruption
                return json.dumps(asdict(outcome) | {"reads": sorted(reads)})
        except NeedsNewPython:
            return json.dumps({"restart": True})
        except Interrupted:
            pass
        self._session.forget()
        return json.dumps({"wanted": self._wanted})
