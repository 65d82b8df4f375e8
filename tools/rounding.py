"""Find text that depends on rounding: python -m tools.rounding [NOTEBOOK ...].

Each notebook runs as it is, and then as if on other processors: every `@` adds its terms in a
shuffled order, and NumPy's exp, log, sin and cos are off by one unit in the last place. All that
the cells print, and the caption at every position of every control, must stay the same.
"""

import argparse
import ast
import difflib
import io
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from importlib.machinery import SourceFileLoader
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from tools import other_processor
from tools.notebooks import NOTEBOOKS, ROOT, read


def transcript(path: Path, seed: int) -> list[str]:
    """All the text of a notebook, in a process of its own. Seed 0 leaves the arithmetic alone."""
    other_processor.RANDOM, get_code = np.random.default_rng(seed), SourceFileLoader.get_code

    def load(loader: SourceFileLoader, name: str) -> Any:
        if not Path(loader.path).is_relative_to(ROOT / "src"):
            return get_code(loader, name)
        return compile(other_processor.parse(loader.get_source(name), seed), loader.path, "exec")

    SourceFileLoader.get_code = load
    from lemmabook.pages import explorer, frames

    frames._encode = lambda canvas: ""  # only the captions matter
    namespace: dict[str, Any] = {}
    with redirect_stdout(io.StringIO()) as text:
        for cell in (cell for cell in read(path).cells if cell.cell_type == "code"):
            tree = other_processor.parse(cell.source, seed)
            last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, path.name, "exec"), namespace)
            result = last and eval(compile(ast.Expression(last), path.name, "eval"), namespace)
            if isinstance(result, explorer.Picture):
                for positions in product(*(range(len(c.values)) for c in result.controls.values())):
                    print(result.frame(positions).caption)
            elif result is not None:
                print(repr(result))
    return text.getvalue().splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=NOTEBOOKS)
    parser.add_argument("--seeds", type=int, default=2, help="how many other processors to mimic")
    options = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    changed, seeds = [], range(options.seeds + 1)
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        runs = {p: [pool.submit(transcript, p, seed) for seed in seeds] for p in options.notebooks}
        for path, (plain, *others) in runs.items():
            lines = [
                line
                for other in others
                for line in difflib.ndiff(plain.result(), other.result())
                if line[0] in "+-"
            ]
            print(
                f"{path.name}: {'differs' if lines else 'the same'}", *lines, sep="\n", flush=True
            )
            changed += lines
    sys.exit(bool(changed))


if __name__ == "__main__":
    main()
