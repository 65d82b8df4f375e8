"""Write the course's folder, but never over a lecturer's work."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

import nbformat

from tools.course import assignments
from tools.course.prose import Prose
from tools.links import targets
from tools.live.wheels import build_own_wheel
from tools.notebooks import CHAPTERS, NOTEBOOKS, read

FILES = Path(__file__).with_name("files")
RECORD = ".as-written.json"  # a digest of each file, to tell whether anyone has worked here
NBGRADER = "nbgrader==0.9.6"
# No answer needs these, but an import of one out of habit should not cost a student the marks.
HABITS = ["matplotlib", "scipy"]


class InUse(Exception):
    """The folder holds something that was not written by `write`."""


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "folder"


def _first_change(folder: Path) -> str:
    """The name of something that was added or edited, or ""."""
    try:
        written = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        written = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if not (name == RECORD and written) and written.get(name) != _digest(path):
            return name
    return ""


def _fill(folder: Path, site: str) -> None:
    folder.mkdir()
    (folder / "exchange").mkdir()  # or nbgrader complains each time that JupyterLab opens
    for name in ["README.md", "mend_cells.py", "nbgrader_config.py", "students.csv"]:
        shutil.copyfile(FILES / name, folder / name)
    wheel = build_own_wheel(folder).path
    requirements = "\n".join([NBGRADER, *HABITS, f"./{wheel.name}", ""])
    (folder / "requirements.txt").write_text(requirements, encoding="utf-8")

    prose = Prose(targets({path.name: read(path) for path in NOTEBOOKS}), site)
    sources = {
        f"{path.stem}/homework-{path.name[:2]}": assignments.of_chapter(path, prose)
        for path in CHAPTERS
    }
    sources["extra/homework-extra"] = assignments.own_exercise()
    for name, notebook in sources.items():
        path = folder / "source" / f"{name}.ipynb"
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)

    written = {path.relative_to(folder).as_posix(): _digest(path) for path in folder.rglob("*")}
    (folder / RECORD).write_text(json.dumps(written, indent=1, sort_keys=True), encoding="utf-8")


def write(folder: Path, site: str) -> None:
    """Make the course, or replace one that is still as it was made."""
    folder = folder.resolve()
    if change := _first_change(folder):
        raise InUse(
            f"{folder} holds work of yours, such as {change}, so nothing was written. "
            "Move that folder elsewhere, and run this again."
        )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        _fill(fresh := Path(scratch, "course"), site)
        if folder.exists():
            shutil.rmtree(folder)
        fresh.rename(folder)
