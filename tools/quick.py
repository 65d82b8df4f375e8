"""Run one notebook and the tests that are about it: python -m tools.quick NOTEBOOK."""

import sys
from pathlib import Path

import pytest

from tools.notebooks import CHAPTERS, ROOT, folder, is_claim_label, read, statements


class Selection:
    """A pytest plugin. The tests of the whole book name each case after a page or a claim."""

    def __init__(self, notebook: Path) -> None:
        name = folder(notebook) if notebook in CHAPTERS else notebook.stem
        self.own_files = [notebook, *sorted(ROOT.glob(f"tests/chapters/test_{name}*.py"))]
        self._subjects = {notebook.stem, *filter(is_claim_label, statements(read(notebook)))}

    def wants(self, file: Path, test: str) -> bool:
        case = test.partition("[")[2].removesuffix("]")
        return file in self.own_files or case.partition(":")[0] in self._subjects

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if self.wants(item.path, item.name)]


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit("Name one notebook, as in: make quick NB=book/04-quantization.ipynb")
    selection = Selection(Path(sys.argv[1]).resolve())
    files = [*selection.own_files, *sorted(ROOT.glob("tests/test_*.py"))]
    sys.exit(pytest.main([str(file) for file in files], plugins=[selection]))
