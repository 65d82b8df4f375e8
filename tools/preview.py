"""Build one page by itself: python -m tools.preview NOTEBOOK.

References to other chapters stay unresolved, and results are numbered from 1.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from tools.notebooks import ROOT


def preview(notebook: Path, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "book" / "_static", folder / "book" / "_static")
    shutil.copy(notebook, folder / "book")
    shutil.copy(ROOT / "_config.yml", folder)
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: book/{notebook.stem}\n")
    build = "from jupyter_book.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", build, "build", folder], check=True, cwd=ROOT)
    return folder / "_build" / "html" / "book" / f"{notebook.stem}.html"


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit("Name one page, as in: make chapter NB=book/04-quantization.ipynb")
    page = Path(sys.argv[1])
    print(f"Open {preview(page, ROOT / '_build' / 'preview' / page.stem)}")
