"""What a notebook offers besides Python itself, and the settings that a fresh one has."""

import random
import sys
import warnings
from typing import Any, NoReturn

import numpy as np

from lemmabook.live.output import describe_value

RESET_PACKAGES = frozenset({"random", "numpy", "warnings", "decimal"})


def _exit(code: Any = None) -> NoReturn:
    raise SystemExit(code)  # Python's own would close the standard input too


def _display(*values: Any) -> None:
    for value in values:
        print(describe_value(value)["text"])


def _help(*subjects: Any) -> None:
    import pydoc

    if not subjects:
        print("Name what you want help with, as in help(lf.prove).")
    for subject in subjects:
        pydoc.Helper(output=sys.stdout).help(subject)


def _no_keyboard(*_: Any, **__: Any) -> NoReturn:
    raise RuntimeError("a cell in the page cannot wait for typing. Put the value in the code.")


def fresh_names() -> dict[str, Any]:
    return {
        "__name__": "__main__",
        "exit": _exit,
        "quit": _exit,
        "display": _display,
        "help": _help,
        "input": _no_keyboard,
        "breakpoint": _no_keyboard,
    }


class Settings:
    """Remembers the global settings that readers commonly change, as they are now."""

    def __init__(self) -> None:
        self._printing: Any = np.get_printoptions()
        self._errors = np.geterr()
        self._filters = list(warnings.filters)
        logging = sys.modules.get("logging")
        self._handlers = list(logging.root.handlers) if logging else []
        self._loggers = set(logging.root.manager.loggerDict) if logging else set()

    def restore(self) -> None:
        np.set_printoptions(**self._printing)
        np.seterr(**self._errors)
        warnings.resetwarnings()
        warnings.filters.extend(self._filters)  # type: ignore[attr-defined]
        random.seed()
        # What was never imported was never changed, and importing it would slow the first run.
        if "numpy.random" in sys.modules:
            np.random.seed()  # noqa: NPY002 (the global generator is the one to reset)
        if decimal := sys.modules.get("decimal"):
            decimal.setcontext(decimal.Context())
        if logging := sys.modules.get("logging"):
            logging.root.handlers[:] = self._handlers
            logging.root.setLevel(logging.WARNING)
            logging.disable(logging.NOTSET)
            for name in logging.root.manager.loggerDict.keys() - self._loggers:
                logging.getLogger(name).handlers.clear()
                logging.getLogger(name).setLevel(logging.NOTSET)
