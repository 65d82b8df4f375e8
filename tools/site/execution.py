"""Take a notebook's outputs from the cache. Jupyter Book's own would miss a change in src/."""

from functools import partial
from pathlib import Path
from typing import Any

import myst_nb.core.execute
import nbformat
from jupyter_cache.executors.utils import single_nb_execution
from myst_nb.core.execute import direct
from myst_nb.core.execute.direct import NotebookClientDirect
from nbformat import NotebookNode
from sphinx.application import Sphinx

from tools.cache.store import Cache
from tools.site.patching import patch

SOURCE = Path(__file__).read_text(encoding="utf-8")  # another version may keep other results


def _code(notebook: NotebookNode, *fields: str) -> dict[str, Any]:
    """The notebook without its prose, and so without its solutions."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return {
        "metadata": notebook.metadata,
        "cells": [{field: cell[field] for field in fields} for cell in cells],
    }


def _restore(notebook: NotebookNode, result: dict[str, Any]) -> None:
    stored = nbformat.from_dict(result)
    notebook.metadata = stored.metadata
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, fields in zip(cells, stored.cells, strict=True):
        cell.update(fields)


def _is_clean(result: dict[str, Any]) -> bool:
    outputs = [output for cell in result["cells"] for output in cell["outputs"]]
    return not any(o["output_type"] == "error" or o.get("name") == "stderr" for o in outputs)


def use_cache(app: Sphinx, cache: Cache) -> None:
    class Client(NotebookClientDirect):
        def start_client(self) -> None:
            page, settings = app.env.docname, self.nb_config
            # A preview builds a copy of the page, which must run where the book's own does.
            self._path = cache.project / f"{page}.ipynb"
            limits = [settings.execution_timeout, settings.execution_allow_errors]
            request = [_code(self.notebook, "source", "metadata"), limits, SOURCE]
            result = cache.reuse_or_run(page, "notebook", request, self._run, self._succeeded)
            _restore(self.notebook, result)

        def _run(self) -> dict[str, Any]:
            super().start_client()
            return _code(self.notebook, "outputs", "execution_count", "metadata")

        def _succeeded(self, result: dict[str, Any]) -> bool:
            return self.exec_metadata["succeeded"] and _is_clean(result)

    cache.forget_removed_pages()
    patch(myst_nb.core.execute, "NotebookClientDirect", Client)


def connect(app: Sphinx) -> None:
    # A kernel has nothing to save, and would take a second to unload PyTorch.
    patch(direct, "single_nb_execution", partial(single_nb_execution, shutdown_kernel="immediate"))
    use_cache(app, Cache.from_environment())
