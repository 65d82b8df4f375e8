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
TOOLS = digest(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py")))))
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
            asked = digest(json.dumps([str(self.project), request], sort_keys=True).encode())
            entry = _read(path)
            if not (reason := self._why_stale(entry, asked)):
                logger.info(f"{page}: {task} reused")
                return entry["result"]
            entry = {"request": asked, "installation": installation()}
            result, facts = watch(run, self.project)
            entry |= {"facts": facts, "result": result}
            # An edit during the run leaves an entry that is stale already.
            fault = self._why_stale(entry, asked) if succeeded(result) else "it failed"
            if fault:
                reason += f"; not kept, since {fault}"
            else:
                _write(path, entry)
        logger.info(f"{page}: {task} ran in {time.perf_counter() - start:.0f} s ({reason})")
        return result

    def _why_stale(self, entry: dict[str, Any], request: str) -> str:
        if not entry:
            return "not in the cache"
        if differences := entry["installation"].items() ^ installation().items():
            return f"{min(differences)[0]} changed"
        if entry["request"] != request:
            return "its code changed"
        if not entry["facts"]:
            return "what it read was not logged"
        if fact := first_changed(Fact(*fields) for fields in entry["facts"]):
            return f"{fact.subject.removeprefix(f'{self.project}{os.sep}')} changed"
        return ""

    def forget_removed_pages(self) -> None:
        for path in list(self.folder.rglob("*.json.gz")) if self.folder else ():
            page = path.parent.relative_to(self.folder)
            if not (self.project / f"{page}.ipynb").exists():
                path.unlink(missing_ok=True)


def _read(path: Path) -> dict[str, Any]:
    """Empty if other code wrote it, or if it is cut or garbled: gzip's checksum tells."""
    try:
        entry = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        return {}
    return entry if entry.get("tools") == TOOLS else {}


def _write(path: Path, entry: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(entry | {"tools": TOOLS}).encode(), compresslevel=1))
