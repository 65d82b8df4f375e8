"""A lecturer who types the commands of "Setting homework", and hands in for the students."""

import csv
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat

from tools.course.assignments import PAGE
from tools.notebooks import ROOT, read

BLOCKS = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
OFFLINE = [
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def printed(words):
    """The one block of commands on the page that has these words."""
    (block,) = (block for block in BLOCKS if words in block)
    return block


@dataclass(frozen=True)
class Lecturer:
    folder: Path
    home: Path  # of the course's .venv, and of Jupyter's own files

    @property
    def environment(self):
        """Without the book's source or its environment, so that the wheel is what runs."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "JUPYTER"))}
        private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
        return kept | {
            **dict.fromkeys(private, str(self.home / ".jupyter")),
            "PATH": f"{self.home / '.venv' / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PIP_CONSTRAINT": str(ROOT / "requirements.txt"),
        }

    def types(self, commands, fails=False):
        done = subprocess.run(
            ["bash", "-ec", commands],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def with_copy(self, folder):
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(".venv", ".jupyter"))
        return Lecturer(folder, self.home)

    def notebook(self, stage, assignment):
        (path,) = (self.folder / stage / assignment).glob("*.ipynb")
        return path

    def collects(self, student, assignment, answers):
        """The released notebook, with these sources in the cells of these ids."""
        released = self.notebook("release", assignment)
        notebook = read(released)
        cells = {cell.id: cell for cell in notebook.cells}
        for name, source in answers.items():
            cells[name].source = source
        path = self.folder / "submitted" / student / assignment / released.name
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)
        return path

    def marks(self, assignment):
        with (self.folder / "marks.csv").open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["assignment"] == assignment]
        return {row["student_id"]: float(row["score"]) for row in rows}

    @contextmanager
    def lab(self):
        """Gives the address of JupyterLab and its token."""
        local = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", *OFFLINE]
        command = [*printed("jupyter lab").split(), *local]
        server = subprocess.Popen(command, cwd=self.folder, env=self.environment)
        try:
            runtime, deadline = self.home / ".jupyter", time.monotonic() + 180
            while not (runtime / f"jpserver-{server.pid}-open.html").exists():
                assert server.poll() is None and time.monotonic() < deadline, "no JupyterLab"
                time.sleep(0.2)
            info = json.loads((runtime / f"jpserver-{server.pid}.json").read_bytes())
            yield info["url"], info["token"]
        finally:
            server.terminate()
            server.wait(60)
