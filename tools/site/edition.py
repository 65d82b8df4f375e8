"""What the build's environment decides: solutions or none, and the book's addresses.

python -m tools.site.edition only checks those settings.
"""

import os
import re
import subprocess
import sys
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from sphinx.application import Sphinx

from lemmaformer import __version__
from tools.notebooks import ROOT, directive, tags
from tools.site import without_solutions

FIRST_CELL = Path(__file__).with_name("first_cell.py")
# Colab opens only what is on GitHub, and the notebooks of main have no installing cell.
# .ci/publish-notebooks puts the site's downloads on this branch.
COLAB_BRANCH = "colab"


def _address(variable: str, path: str, example: str) -> str:
    address = os.environ.get(variable, "").rstrip("/")
    if address and not re.fullmatch(path, address, re.ASCII):
        raise ValueError(f"{variable} must look like {example}, not {address!r}")
    return address


@dataclass(frozen=True)
class Edition:
    solutions: bool
    repository: str  # "" if unknown, and then nothing links to it
    site: str = ""  # where this edition will be served, or "" if unknown

    @classmethod
    def from_environment(cls) -> "Edition":
        solutions = os.environ.get("LEMMAFORMER_SOLUTIONS", "yes")
        if solutions not in ("yes", "no"):
            raise ValueError(f"SOLUTIONS must be yes or no, not {solutions!r}")
        repository = _address(
            "LEMMAFORMER_REPOSITORY", r"https://[\w.:-]+(/[\w.-]+){2}", "https://HOST/OWNER/NAME"
        ).removesuffix(".git")
        site = _address(
            "LEMMAFORMER_SITE_URL",
            r"https?://[\w.:-]+(/[\w.~%+-]+)*(?<!\.html)",
            "https://HOST/FOLDER",
        )
        # The repository holds the solutions, so an edition without them does not point there.
        return cls(solutions == "yes", repository if solutions == "yes" else "", site)

    @property
    def colab(self) -> bool:
        return self.repository.startswith("https://github.com/")

    @cached_property
    def git_source(self) -> str:
        """What pip calls the commit that is being built, or "" without a repository."""
        if not self.repository:
            return ""
        if not (ROOT / ".git").exists():
            return f"git+{self.repository}@main"
        commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, encoding="utf-8")
        return f"git+{self.repository}@{commit.strip()}"

    def prose(self, markdown: str) -> str:
        return markdown if self.solutions else without_solutions.reword(markdown)

    def page(self, notebook: NotebookNode) -> NotebookNode:
        notebook = deepcopy(notebook)
        notebook.cells = [c for c in notebook.cells if self.solutions or directive(c) != "solution"]
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = self.prose(cell.source)
        return notebook

    def download(self, notebook: NotebookNode) -> NotebookNode:
        """The page, after a cell that installs the package."""
        notebook = self.page(notebook)
        for cell in notebook.cells:
            if "exercise" in tags(cell):
                cell.outputs = []  # the starter's verdict would greet the reader with a failure
        # book/_static/downloads.js looks for an empty site in this call.
        call = f'install_book("{__version__}", site="{self.site}", git="{self.git_source}")'
        code = f"{FIRST_CELL.read_text(encoding='utf-8')}\n\n{call}"
        notebook.cells.insert(0, new_code_cell(code, id="install-book"))
        return notebook

    def theme_options(self) -> dict[str, Any]:
        if not self.repository:
            return {"repository_url": "", "launch_buttons": {}}
        return {
            "repository_url": self.repository,
            "repository_branch": "main",
            "repository_provider": "gitlab" if "gitlab" in self.repository else "github",
            "use_repository_button": True,
            "use_source_button": True,
            "launch_buttons": {
                "binderhub_url": "https://mybinder.org",
                "colab_url": "https://colab.research.google.com" if self.colab else "",
                "notebook_interface": "jupyterlab",
            },
        }


def _point_colab_at_its_branch(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    for group in context["header_buttons"]:
        for button in group.get("buttons", []):
            if button.get("text") == "Colab":
                button["url"] = button["url"].replace("/blob/main/book/", f"/blob/{COLAB_BRANCH}/")


def connect(app: Sphinx) -> None:
    edition = Edition.from_environment()

    def set_buttons(app: Sphinx, config: Any) -> None:
        config.html_theme_options.update(edition.theme_options())

    def edit_notebook(app: Sphinx, page: str, source: list[str]) -> None:
        if str(app.env.doc2path(page)).endswith(".ipynb"):
            source[0] = nbformat.writes(edition.page(nbformat.reads(source[0], as_version=4)))

    app.connect("config-inited", set_buttons)
    app.connect("source-read", edit_notebook)
    app.connect("html-page-context", _point_colab_at_its_branch, priority=600)
    if not edition.solutions:
        without_solutions.connect(app)
    app.add_css_file("print.css", priority=900, media="print")
    app.add_js_file("print.js")


if __name__ == "__main__":
    try:
        Edition.from_environment()
    except ValueError as error:
        sys.exit(str(error))
