"""Compare `interpolate` with SciPy, as a Markdown table: python -m tools.bench_interpolation."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.interpolate import RegularGridInterpolator

import lemmaformer as lf
from lemmaformer.network.numbers import Array
from tools.timing import best_time

Function = Callable[[Array], Array]  # (n, entries) → (n,)
SAMPLES, TIMED = 50_000, 10_000
COLUMNS = ["Function", "Nodes", "Parameters", "Error", "SciPy's", "Ratio", "Build", "Time ratio"]


def franke(x: Array) -> Array:
    a, b = 9 * x.T
    return (
        0.75 * np.exp(-((a - 2) ** 2 + (b - 2) ** 2) / 4)
        + 0.75 * np.exp(-((a + 1) ** 2) / 49 - (b + 1) / 10)
        + 0.5 * np.exp(-((a - 7) ** 2 + (b - 3) ** 2) / 4)
        - 0.2 * np.exp(-((a - 4) ** 2) - (b - 7) ** 2)
    )


def peak(x: Array) -> Array:
    """From Genz's continuous family: it has kinks, which lie off the grid."""
    return np.exp(-np.abs(x - [0.373, 0.617, 0.544, 0.431]) @ [5, 4, 3, 2])


ROWS = [("Franke", franke, 2, 10), ("Franke", franke, 2, 100), ("Kinked peak", peak, 4, 8)]


def largest_error(model: Function, f: Function, entries: int, M: int) -> float:
    """Sample, faces included, and then climb: a sample alone misses a peak within one cell."""
    rng = np.random.default_rng(0)

    def worst(x: Array) -> Array:
        return x[np.argsort(-np.abs(model(x) - f(x)))[:20]]

    x = worst(rng.uniform(-0.02, 1.02, (SAMPLES, entries)).clip(0, 1))
    for reach in 0.7 ** np.arange(20) / M:
        moved = x + rng.uniform(-reach, reach, (20, *x.shape))
        x = worst(np.concatenate([x, *moved.clip(0, 1)]))
    return float(np.abs(model(x) - f(x)).max())


def row(name: str, f: Function, entries: int, M: int) -> list[str]:
    build = partial(lf.interpolate, lambda x: f(x)[:, None], dx=entries, dy=1, M=M, batched=True)
    net, axes = build(), [np.linspace(0, 1, M + 1)] * entries
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    table = f(nodes.reshape(-1, entries)).reshape(nodes.shape[:-1])
    scipy = RegularGridInterpolator(axes, table, method="linear")
    ours, theirs = (largest_error(g, f, entries, M) for g in (lambda x: net(x)[:, 0], scipy))
    x = np.random.default_rng(1).random((TIMED, entries))
    slower = best_time(lambda: net(x), 3) / best_time(lambda: scipy(x), 30)
    return [
        name,
        f"{M + 1}{'²³⁴'[entries - 2]}",
        f"{net.parameters:,}",
        f"{ours:.1e}",
        f"{theirs:.1e}",
        f"{ours / theirs:.2f}",
        f"{1000 * best_time(build, 3):.0f} ms",
        f"{slower:.0f}",
    ]


def main() -> None:
    print(f"| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}")
    for request in ROWS:
        print(f"| {' | '.join(row(*request))} |", flush=True)


if __name__ == "__main__":
    main()
