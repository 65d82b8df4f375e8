"""Find out which cells a browser can run, by running them with only its packages to import.

Reading the source would not do: whether a late `import torch` is reached depends on the arguments.
"""

import json
import subprocess
import sys
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from lemmabook.live.session import Outcome, Session
from lemmabook.live.steps import Cell

ROOT = Path(__file__).parents[2]
# Without the processor's long multiplication, numbers this long are about 50 times slower.
SLOW_BITS = 500_000


@dataclass(frozen=True)
class Rehearsed(Outcome):
    bits: int = 0  # the highest precision of its ball arithmetic

    @property
    def slow(self) -> bool:
        return self.bits >= SLOW_BITS


def rehearse(
    sources: Sequence[str], chosen: Sequence[int], modules: Collection[str]
) -> dict[int, Rehearsed]:
    """The outcome of each chosen cell, in a fresh process that can import only `modules`."""
    request = json.dumps({"sources": sources, "chosen": [*chosen], "modules": sorted(modules)})
    command = [sys.executable, "-m", __name__]
    reply = subprocess.check_output(command, input=request, encoding="utf-8", cwd=ROOT)
    outcomes = json.loads(reply.splitlines()[-1])
    return {index: Rehearsed(**outcome) for index, outcome in zip(chosen, outcomes, strict=True)}


class _Only:
    """An import finder that hides every installed package but these."""

    def __init__(self, modules: Collection[str]) -> None:
        self._allowed = {*modules, *sys.stdlib_module_names}

    def find_spec(self, name: str, *_: Any) -> None:
        # The standard library's list leaves out some private modules.
        if name.partition(".")[0] not in self._allowed and not name.startswith("_"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _record_precisions(precisions: list[int]) -> None:
    from lemmaformer.network.balls import Balls

    enter = Balls.__enter__

    def recording(balls: Balls) -> Balls:
        precisions.append(balls.bits)
        return enter(balls)

    Balls.__enter__ = recording


def _main(sources: list[str], chosen: list[int], modules: list[str]) -> None:
    sys.meta_path.insert(0, _Only(modules))
    precisions: list[int] = []
    if "flint" in modules:
        _record_precisions(precisions)
    cells, session, outcomes = [Cell(text, text, live=False) for text in sources], Session(), []
    for index in chosen:
        precisions.clear()
        outcome = session.run(cells[: index + 1], lambda text: None)
        cells[index] = replace(cells[index], live=not outcome.error)
        outcomes.append(asdict(outcome) | {"bits": max(precisions, default=0)})
    print("\n" + json.dumps(outcomes))


if __name__ == "__main__":
    _main(**json.load(sys.stdin))
