"""Run several notebooks at once. Jupyter Book 1 has no option for Sphinx's parallel reading."""

import gc
import multiprocessing
import os

import sphinx.builders
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx_proof.domain import ProofDomain

from lemmabook.checking.ledger import all_claims
from tools.processes import tune_processes
from tools.site.patching import patch, require

MAX_KERNELS = 8
# Neither keeps any state while pages are read, but they do not say so.
UNDECLARED = ("sphinx_jupyterbook_latex", "sphinx_multitoc_numbering")
REGISTRIES = ("proof_list", "sphinx_exercise_registry")  # of labels, in the build's environment


def start_workers(app: Sphinx, env: object, pages: list[str]) -> None:
    if len(pages) > 1:
        all_claims()  # imported once here, not once in each worker
        gc.freeze()  # or each worker's collector would walk, and so copy, all that was imported
        for name in UNDECLARED:
            patch(app.extensions[name], "parallel_read_safe", True)
        patch(app, "parallel", min(os.cpu_count() or 1, MAX_KERNELS))


def forget_other_pages(app: Sphinx, page: str, source: list[str]) -> None:
    """A worker sends back every label that it knows, and an exercise's drags its page along."""
    if multiprocessing.parent_process():
        for registry in REGISTRIES:
            getattr(app.env, registry, {}).clear()


def stop_workers(app: Sphinx, env: object) -> None:
    for registry in REGISTRIES if app.parallel > 1 else ():
        require(env, registry)
    gc.freeze()  # the pages that were read stay until the end
    app.parallel = 1  # writing is quick, and the extensions do not all expect it in parallel


def warn_of_shared_labels(
    app: Sphinx, env: BuildEnvironment, pages: list[str], worker: BuildEnvironment
) -> None:
    """The extensions' own warning misses two pages that are read at the same time."""
    for registry in REGISTRIES:
        known = getattr(env, registry, {})
        for label, entry in getattr(worker, registry, {}).items():
            if entry["docname"] in pages and label in known:
                message = f"the label {label} is also used in {known[label]['docname']}"
                logging.getLogger(__name__).warning(message, location=entry["docname"])


def connect(app: Sphinx) -> None:
    tune_processes()
    # One page to a task: Sphinx's batches of ten leave a core idle for minutes.
    patch(sphinx.builders, "make_chunks", lambda pages, workers: [[page] for page in pages])
    # Sphinx insists on this method, though sphinx-proof merges its labels in an event.
    patch(ProofDomain, "merge_domaindata", lambda self, pages, data: None)
    app.connect("env-merge-info", warn_of_shared_labels, priority=100)
    app.connect("env-before-read-docs", start_workers)
    app.connect("source-read", forget_other_pages)
    app.connect("env-updated", stop_workers)
