"""Install the package as users do, in fresh environments outside the checkout."""

import shutil
import subprocess
import sys

import nbformat
import pytest

from tools.browser import serving
from tools.notebooks import ROOT, python_blocks, read
from tools.site.edition import Edition

EXAMPLE = python_blocks((ROOT / "README.md").read_text(encoding="utf-8"))[0]


class Environment:
    def __init__(self, folder):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)

    def python(self, *arguments):
        command = [self.folder / "env" / "bin" / "python", *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def succeeds(self, *arguments):
        done = self.python(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr

    def install(self, *requirements):
        self.succeeds("-m", "pip", "install", "-c", ROOT / "requirements.txt", *requirements)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def fresh(tmp_path):
    yield Environment(tmp_path)
    shutil.rmtree(tmp_path / "env")  # pytest would keep gigabytes


def test_the_wheel_alone_runs_the_readme_and_names_missing_extras(fresh, wheel):
    fresh.install(wheel)
    fresh.succeeds("-c", EXAMPLE)
    for absent in ["torch", "IPython", "matplotlib"]:
        assert fresh.python("-c", f"import {absent}").returncode
    for arguments, extra in [
        (["-c", f"{EXAMPLE}\nnet.to_torch()"], "torch"),
        (["-c", "import lemmaformer; lemmaformer.audit"], "torch"),
        (["-c", "import lemmabook; lemmabook.check('H-4.7')"], "proofs"),
        (["-m", "lemmaformer", "check"], "proofs"),
    ]:
        done = fresh.python(*arguments)
        assert done.returncode and f'pip install ".[{extra}]"' in done.stderr


def test_a_git_url_runs_the_readme(fresh):
    repository = ROOT.as_uri().replace("file://", "file://localhost")  # an older pip wants a host
    fresh.install(f"lemmaformer @ {Edition(True, repository=repository).git_source}")
    fresh.succeeds("-c", EXAMPLE)


def test_downloaded_chapters_install_what_they_and_the_ledger_need(fresh, wheel, monkeypatch):
    fresh.install("ipykernel", "nbclient")
    monkeypatch.setenv("PIP_CONSTRAINT", str(ROOT / "requirements.txt"))
    # The first installs the package from a site. The last reads a table that ships inside it.
    with serving(wheel.parent) as site:
        for name in ["04-quantization.ipynb", "23-audit.ipynb"]:
            download = Edition(True, repository="", site=site).download(read(ROOT / "book" / name))
            nbformat.write(download, fresh.folder / name)
            fresh.succeeds("-c", "from nbclient.cli import main; main()", name)
    fresh.succeeds("-m", "lemmaformer", "check", "H-4.7", "R-layernorm")
