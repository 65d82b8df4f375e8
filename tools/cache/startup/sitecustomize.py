"""Log what this process learns from the project: its files, its folders and the environment.

Reading a page's imports would miss those made by name, and its data. Each line of the log is a
fact: a kind, a subject, and a digest of the subject as the process found it.
"""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from importlib.machinery import PathFinder
from typing import Any

VARIABLE = "LEMMAFORMER_WATCH"  # holds the log's path and the project's, as JSON
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# These list the folders of sys.path, to find modules and packages. A new page is neither.
IMPORTERS = ("importlib", "_frozen_importlib", "pkg_resources")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _file(path: str) -> bytes:
    if os.path.isdir(path):
        return b"a folder"
    with open(path, "rb") as file:
        return b"a file of " + file.read()


def _folder(path: str) -> bytes:
    return ascii(sorted(set(os.listdir(path)) - {"__pycache__"})).encode()


def _variable(name: str) -> bytes:
    return ascii(os.environ.get(name)).encode()


KINDS = {"file": _file, "folder": _folder, "variable": _variable}


def state(kind: str, subject: str) -> str:
    """That a file is missing is a fact too."""
    try:
        return digest(KINDS[kind](subject))
    except OSError:
        return "missing"


def _is_installed(path: str) -> bool:
    """What is installed is known by its version."""
    in_packages = {"site-packages", "dist-packages"}.intersection(path.split(os.sep))
    return bool(in_packages) or (path + os.sep).startswith(STANDARD_LIBRARY)


class Watcher(threading.local):
    busy = False  # taking a digest reads the file too

    def __init__(self, log: str, folders: Sequence[str]) -> None:
        self._log, self._logged = log, set()
        self._folders = tuple(os.path.join(folder, "") for folder in folders)

    def _watched(self, path: Any) -> str:
        """The whole path, or "" if it is none of the project's."""
        if self.busy or not isinstance(path, str | bytes | os.PathLike):
            return ""
        path = os.path.abspath(os.fsdecode(path))
        inside = (path + os.sep).startswith(self._folders)
        return path if inside and not _is_installed(path) else ""

    def note(self, kind: str, subject: str) -> None:
        """At every look, so that a file which changes and changes back leaves two facts."""
        if self.busy or not subject or "__pycache__" in subject:
            return
        self.busy = True
        try:
            if (fact := (kind, subject, state(kind, subject))) not in self._logged:
                self._logged.add(fact)
                with open(self._log, "a", encoding="utf-8") as log:
                    log.write(json.dumps(fact) + "\n")
        finally:
            self.busy = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> None:
        """Finds nothing, but notes each place where the module is, or could come to be."""
        for folder in filter(None, map(self._watched, path or sys.path)):
            stem = os.path.join(folder, name.rpartition(".")[2])
            files = (f"{stem}.py", os.path.join(stem, "__init__.py"))
            for place in (stem, *files):
                self.note("file", place)
            if any(map(os.path.isfile, files)):
                break

    def _on_open(self, path: Any) -> None:
        path = self._watched(path)
        if "__pycache__" in path:
            # Python trusts bytecode after an edit that keeps the source's size and second.
            raise FileNotFoundError("a watched process compiles the project from its source")
        self.note("file", path)

    def _on_listing(self, path: Any, caller: str) -> None:
        if not caller.startswith(IMPORTERS):
            self.note("folder", self._watched(path or "."))

    def audit_hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "open":
                self._on_open(arguments[0])
            elif event in ("os.listdir", "os.scandir"):
                self._on_listing(arguments[0], sys._getframe(1).f_globals.get("__name__", ""))

        return hook

    def watch_stat(self) -> None:
        """Asking whether a file exists raises no audit event."""
        stat = os.stat

        def watched_stat(path: Any, **options: Any) -> os.stat_result:
            self.note("file", self._watched(path))
            return stat(path, **options)

        for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if stat in functions:
                functions.add(watched_stat)
        os.stat = watched_stat

    def watch_environment(self) -> None:
        """Only our own code's variables: Jupyter reads some that differ at every run."""
        look_up = type(os.environ).__getitem__

        def watched_look_up(environment: Any, name: str) -> str:
            frame = sys._getframe(1)
            while frame.f_code.co_name in ("get", "getenv", "__contains__") and _is_foreign(frame):
                frame = frame.f_back
            if not _is_foreign(frame):
                self.note("variable", os.fsdecode(name))
            return look_up(environment, name)

        type(os.environ).__getitem__ = watched_look_up


def _is_foreign(frame: Any) -> bool:
    file = frame.f_code.co_filename
    return file.startswith("<frozen") or _is_installed(file)


def _start(log: str, project: str) -> None:
    sys.path.remove(os.path.dirname(__file__))
    if hidden := PathFinder.find_spec("sitecustomize"):  # the installation's own
        exec(hidden.loader.get_code("sitecustomize"), {"__file__": hidden.origin})
    # The path may lead to another checkout.
    watcher = Watcher(log, [project, os.path.realpath(project), *sys.path])
    watcher.watch_stat()
    watcher.watch_environment()
    sys.meta_path.insert(0, watcher)
    sys.addaudithook(watcher.audit_hook())
    os.stat(project)  # so an empty log means that nothing was watched


if __name__ == "sitecustomize":
    _start(*json.loads(os.environ[VARIABLE]))
