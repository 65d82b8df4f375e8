"""Keep the latest result of each page's tasks, with the facts that it rests on."""

import gzip
import json
import os
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sphinx.util.logging import getLogger

from tools.cache.facts import Fact, Result, first_changed, installation, watch
from tools.cache.startup.sitecustomize import digest
from tools.notebooks import ROOT

VARIABLE = "LEMMAFORMER_CACHE"  # names the folder. The Makefile sets it, and only for builds.
logger = getLogger(__name__)


@dataclass(frozen=True)
class Cache:
    project: Path
    folder: Path | None  # with None, everything runs and nothing is kept

    @classmethod
    def from_environment(cls) -> "Cache":
        folder = os.environ.get(VARIABLE)
        return cls(ROOT, ROOT / folder if folder else None)

    def reuse_or_run(
        self,
        page: str,
        task: str,
        request: Any,
        run: Callable[[], Result],
        succeeded: Callable[[Result], bool],
    ) -> Result:
        """`run` does its work in new Python processes. `request` and its result are plain JSON."""
        start = time.perf_counter()
        if not self.folder:
            result, reason = run(), "the cache is off"
        else:
            path = self.folder / page / f"{task}.json.gz"
            asked = json.dumps([str(self.project), request], sort_keys=True)
            key = {"request": digest(asked.encode()), "installation": installation()}
            entry = _read(path)
            if not (reason := self._why_stale(entry, key)):
                logger.info(f"{page}: {task} reused")
                return entry["result"]
            result, facts = watch(run, self.project)
            entry = key | {"facts": facts, "result": result}
            # An edit during the run leaves an entry that is stale already.
            now = key | {"installation": installation()}
            if facts and succeeded(result) and not self._why_stale(entry, now):
                _write(path, entry)
            else:
                reason += "; not kept"
        logger.info(f"{page}: {task} ran in {time.perf_counter() - start:.0f} s ({reason})")
        return result

    def _why_stale(self, entry: dict[str, Any], key: dict[str, str]) -> str:
        if not entry:
            return "not in the cache"
        if entry["installation"] != key["installation"]:
            return "Python, a package, a setting or the cache's code changed"
        if entry["request"] != key["request"]:
            return "its code changed"
        if fact := first_changed(Fact(*fields) for fields in entry["facts"]):
            return f"{fact.subject.removeprefix(f'{self.project}{os.sep}')} changed"
        return ""

    def forget_removed_pages(self) -> None:
        for path in list(self.folder.rglob("*.json.gz")) if self.folder else ():
            page = path.parent.relative_to(self.folder)
            if not (self.project / f"{page}.ipynb").exists():
                path.unlink(missing_ok=True)


def _read(path: Path) -> dict[str, Any]:
    """Empty if the file is missing, cut or garbled: gzip's checksum tells."""
    try:
        return json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        return {}


def _write(path: Path, entry: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(entry).encode(), compresslevel=1))
