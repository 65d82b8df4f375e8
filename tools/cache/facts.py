"""What a result depends on, besides the code that was run."""

import json
import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar
from unittest import mock

from tools.cache.startup import sitecustomize
from tools.cache.startup.sitecustomize import state

Result = TypeVar("Result")

# Prefixes of the variables by which Python and the installed packages print or round differently.
SETTINGS = (
    *("PYTHON", "IPYTHON", "LANG", "LC_", "TZ", "MPL", "MATPLOTLIB", "TQDM_", "SYMPY_", "MPMATH_"),
    *("NPY_", "NUMPY_", "SCIPY_", "OMP_", "OPENBLAS_", "MKL_", "TORCH", "PYTORCH_", "ATEN_"),
)
HARMLESS = {"PYTHON", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"}  # PYTHON is the Makefile's


class Fact(NamedTuple):
    kind: str
    subject: str
    state: str


def first_changed(facts: Iterable[Fact]) -> Fact | None:
    return next((fact for fact in facts if state(fact.kind, fact.subject) != fact.state), None)


def installation() -> dict[str, str]:
    """What every result depends on, under the names that the build's log gives it."""
    packages = {found.stem for folder in sys.path for found in Path(folder).glob("*.dist-info")}
    settings = {name for name in os.environ if name.startswith(SETTINGS)} - HARMLESS
    return {
        "Python": f"{sys.version} {Path(sys.prefix).resolve()} {platform.machine()}",
        **{f"the package {name}": "installed" for name in packages},
        **{name: state("variable", name) for name in settings},
    }


def watch(run: Callable[[], Result], project: Path) -> tuple[Result, list[Fact]]:
    """Call `run`, and gather what the Python processes that it starts have read of the project."""
    search_path = [os.path.dirname(sitecustomize.__file__), os.environ.get("PYTHONPATH")]
    with tempfile.TemporaryDirectory() as folder:
        (log := Path(folder, "facts")).touch()
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
            sitecustomize.VARIABLE: json.dumps([str(log), str(project)]),
        }
        with mock.patch.dict(os.environ, variables):
            result = run()
        lines = dict.fromkeys(log.read_text(encoding="utf-8").splitlines())
    return result, [Fact(*json.loads(line)) for line in lines]
