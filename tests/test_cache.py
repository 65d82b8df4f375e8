"""The build's cache misses no change, and reruns nothing else. Each test has a tiny project."""

import gzip
import io
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from myst_nb.core import execute
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from tools.cache import store
from tools.cache.store import Cache
from tools.live import rehearsal
from tools.live.cells import code_cells
from tools.site.execution import use_cache
from tools.site.live_cells import rehearse_page

FILES = {
    "book/page.ipynb": "",
    "src/tiny/__init__.py": "",
    "src/tiny/one/__init__.py": "",
    "src/tiny/one/number.py": "N = 1",
    "src/tiny/one/late.py": "def n():\n    from tiny.one.number import N\n    return N",
    "src/tiny/one/listed.py": "def f():\n    return 0  # 1\n",
    "src/tiny/one/table.json": "1",
    "src/tiny/two/__init__.py": "",
    "src/tiny/two/number.py": "N = 1",
}
NUMBER, TABLE = "src/tiny/one/number.py", "src/tiny/one/table.json"
PLAIN = "from tiny.one.number import N; print(N)"
ONE = "from importlib.resources import files; one = files('tiny.one'); "
OPTIONAL = "try:\n    from tiny.one.{} import N\nexcept ImportError:\n    N = 0\nprint(N)"


class Project:
    def __init__(self, root):
        self.root, self.cache, self.runs = root, Cache(root, root / "_build" / "cache"), 0
        for name, text in FILES.items():
            self.write(name, text)

    def write(self, name, text):
        """None removes the file. An edit keeps its date, as a quick one may."""
        path = self.root / name
        if text is None:
            return path.unlink()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (1e9, 1e9))

    def python(self, code):
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=self.root / "book", text=True).strip()

    def printed(self, code, succeeded=True, meanwhile=lambda: None):
        def run():
            self.runs += 1
            text = self.python(code)
            meanwhile()
            return text

        return self.cache.reuse_or_run("book/page", "script", code, run, lambda text: succeeded)

    def entries(self):
        return sorted(path for path in self.cache.folder.rglob("*") if path.is_file())


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"), prepend=os.pathsep)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return Project(tmp_path)


CHANGES = {
    "an import": (PLAIN, NUMBER, "N = 2"),
    "an import in a function": ("from tiny.one.late import n; print(n())", NUMBER, "N = 2"),
    "an import by name": (
        "import importlib; print(importlib.import_module('tiny.one.' + 'number').N)",
        NUMBER,
        "N = 2",
    ),
    "a package's own file": (PLAIN, "src/tiny/__init__.py", "print(2)"),
    "an import in a thread": (
        f"import threading; threading.Thread(target=exec, args=[{PLAIN!r}, {{}}]).start()",
        NUMBER,
        "N = 2",
    ),
    "an import in another process": (
        f"import subprocess, sys; subprocess.run([sys.executable, '-c', {PLAIN!r}])",
        NUMBER,
        "N = 2",
    ),
    "a data file": (ONE + "print((one / 'table.json').read_text())", TABLE, "2"),
    "a file beside the page": ("print(open('page.ipynb').read())", "book/page.ipynb", "2"),
    "a comment in a listing": (
        "import inspect, tiny.one.listed as m; print(inspect.getsource(m.f))",
        "src/tiny/one/listed.py",
        "def f():\n    return 0  # 2\n",
    ),
    "a module added": (OPTIONAL.format("extra"), "src/tiny/one/extra.py", "N = 2"),
    "a module removed": (OPTIONAL.format("number"), NUMBER, None),
    "a package that hides a module": (PLAIN, "src/tiny/one/number/__init__.py", "N = 2"),
    "a module that hides Python's": ("import colorsys", "src/colorsys.py", "print(2)"),
    "a file added to a glob": (ONE + "print(len([*one.glob('*.json')]))", TABLE + ".json", ""),
    "a file removed from a glob": (ONE + "print(len([*one.glob('*.json')]))", TABLE, None),
    "a file asked after": (ONE + "print((one / 'table.json').exists())", TABLE, None),
}


@pytest.mark.parametrize(("code", "name", "text"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_never_missed(project, code, name, text):
    project.python(code)  # leaves bytecode behind
    before = project.printed(code)
    assert (project.printed(code), project.runs) == (before, 1)
    project.write(name, text)
    after = project.printed(code)
    for bytecode in list(project.root.rglob("__pycache__")):
        shutil.rmtree(bytecode)
    assert before != after == project.python(code)


def test_what_a_page_never_read_may_change(project, monkeypatch):
    code = f"import importlib.metadata as m; m.entry_points(); {PLAIN}"
    project.printed(code)
    for name in ["src/tiny/two/number.py", "src/tiny/one/new.py", TABLE, "book/.page.ipynb.swp"]:
        project.write(name, "N = 2")
    (project.root / NUMBER).touch()
    monkeypatch.setenv("WINDOW", "another")
    monkeypatch.setenv("PYTHON", "python3.12")
    assert (project.printed(code), project.runs) == ("1", 1)


@pytest.mark.parametrize("look_up", ["os.environ.get('SIZE')", "os.getenv('SIZE')"])
def test_a_variable_that_the_code_reads_counts(project, monkeypatch, look_up):
    monkeypatch.delenv("SIZE", raising=False)
    assert project.printed(code := f"import os; print({look_up})") == "None"
    monkeypatch.setenv("SIZE", "2")
    assert [project.printed(code), project.printed(code), project.runs] == ["2", "2", 2]


def test_the_installation_counts(project, monkeypatch):
    monkeypatch.syspath_prepend(packages := project.root / "site-packages")
    (packages / "numpy-2.0.dist-info").mkdir(parents=True)
    changes = [
        lambda: None,
        lambda: (packages / "numpy-2.0.dist-info").rename(packages / "numpy-2.1.dist-info"),
        lambda: monkeypatch.setattr(sys, "version", "4.0"),
        lambda: monkeypatch.setenv("MPLBACKEND", "another"),
        lambda: monkeypatch.setattr(store, "TOOLS", "another"),
    ]
    for runs, change in enumerate(changes, 1):
        change()
        project.printed(PLAIN)
        assert project.runs == runs


def test_an_edit_during_a_run_is_not_taken_as_seen(project):
    assert project.printed(PLAIN, meanwhile=lambda: project.write(NUMBER, "N = 2")) == "1"
    assert project.printed(PLAIN) == "2"


def test_nor_is_a_package_installed_during_a_run(project, monkeypatch):
    monkeypatch.syspath_prepend(packages := project.root / "site-packages")
    project.printed(PLAIN, meanwhile=lambda: (packages / "new-1.dist-info").mkdir(parents=True))
    assert project.entries() == []


def test_nor_is_an_edit_that_is_undone_before_the_run_ends(project):
    def write(text):
        path = str(project.root / TABLE)
        editor = f"open({path!r}, 'w').write({text!r})"
        return f"subprocess.run([sys.executable, '-I', '-c', {editor!r}]); "

    read = "print((one / 'table.json').read_text()); "
    code = ONE + "import subprocess, sys; " + read + write("2") + read + write("1")
    assert project.printed(code).split() == ["1", "2"]
    assert project.entries() == []


def test_a_failed_interrupted_or_unwatched_run_is_not_kept(project):
    def interrupt():
        raise KeyboardInterrupt

    project.printed(PLAIN, succeeded=False)
    with pytest.raises(KeyboardInterrupt):
        project.printed(PLAIN, meanwhile=interrupt)
    project.cache.reuse_or_run("book/page", "script", "", lambda: "no process", bool)
    assert project.entries() == []


def test_a_cut_or_garbled_entry_is_a_miss(project):
    project.printed(PLAIN)
    (entry,) = project.entries()
    whole = entry.read_bytes()
    damaged = [b"", whole[:5], whole[:-1], whole[:50] + bytes([whole[50] ^ 1]) + whole[51:]]
    for runs, data in enumerate(damaged, 2):
        entry.write_bytes(data)
        assert (project.printed(PLAIN), project.runs) == ("1", runs)


def test_the_cache_holds_one_result_for_each_page_that_exists(project):
    assert [project.printed(f"print({n})") for n in range(3)] == ["0", "1", "2"]
    project.cache.forget_removed_pages()
    assert len(project.entries()) == 1
    project.write("book/page.ipynb", None)
    project.cache.forget_removed_pages()
    assert project.entries() == []


def test_without_its_variable_there_is_no_cache(project, monkeypatch):
    monkeypatch.delenv("LEMMAFORMER_CACHE", raising=False)
    project.cache = Cache.from_environment()
    assert [project.printed(PLAIN), project.printed(PLAIN), project.runs] == ["1", "1", 2]


def test_a_rehearsal_is_reused_until_its_source_changes_unless_it_failed(project, monkeypatch):
    def rehearsed(source):
        cells = code_cells(new_notebook(cells=[new_code_cell(source)]))
        return rehearse_page(project.cache, "book/page", cells, frozenset(["tiny"]))[0]

    assert rehearsed("1 / 0").error and project.entries() == []
    first = rehearsed(code := "from tiny.one.number import N\nN")
    with monkeypatch.context() as patch:
        patch.delattr(rehearsal, "subprocess")
        assert rehearsed(code) == first and first.value["text"] == "1"
    project.write(NUMBER, "import torch")
    assert rehearsed(code).missing == "torch"


SETTINGS = {
    "extensions": ["myst_nb"],
    "root_doc": "book/page",
    "include_patterns": ["book/*"],
    "html_theme": "basic",
    "nb_execution_mode": "force",
    "nb_output_stderr": "error",
}


@pytest.fixture
def build(project, monkeypatch):
    """Builds a page of these cells, and gives Sphinx's warnings, its log and the page."""
    monkeypatch.setattr(execute, "NotebookClientDirect", execute.NotebookClientDirect)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    site = project.root / "_build" / "html"

    def built(*cells):
        notebook = new_notebook(cells=[new_markdown_cell("# Title"), *cells], metadata=kernel)
        project.write("book/page.ipynb", nbformat.writes(notebook))
        shutil.rmtree(site, ignore_errors=True)
        log, warnings = io.StringIO(), io.StringIO()
        with docutils_namespace():
            app = Sphinx(project.root, None, site, site / ".trees", "html", SETTINGS, log, warnings)
            use_cache(app, project.cache)
            app.build()
        page = (site / "book" / "page.html").read_text(encoding="utf-8")
        return warnings.getvalue(), log.getvalue(), page

    return built


def test_a_build_reuses_a_notebook_until_more_than_its_prose_changes(project, build):
    code = new_code_cell("from tiny.one.number import N\nprint(f'N is {N}')")
    warnings, log, cold = build(new_markdown_cell("A secret typo."), code)
    assert not warnings and "book/page: notebook ran" in log and "N is 1" in cold

    warnings, log, warm = build(new_markdown_cell("Mended."), code)
    assert not warnings and "book/page: notebook reused" in log
    assert warm == cold.replace("A secret typo.", "Mended.")
    (entry,) = project.entries()
    assert b"secret" not in gzip.decompress(entry.read_bytes())  # solutions are prose too

    project.write(NUMBER, "N = 2")
    _, log, page = build(code)
    assert f"({os.path.normpath(NUMBER)} changed)" in log and "N is 2" in page

    code.metadata["tags"] = ["skip-execution"]
    assert "N is 2" not in build(code)[2]


@pytest.mark.parametrize("source", ["1 / 0", "import sys; print('oh', file=sys.stderr)"])
def test_an_error_or_a_warning_in_a_cell_is_reported_and_not_kept(project, build, source):
    warnings, log, _ = build(new_code_cell(source))
    assert warnings and "not kept" in log and project.entries() == []
