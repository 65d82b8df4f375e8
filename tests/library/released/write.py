"""Store what a release writes: PYTHONPATH=<its checkout>/src python write.py FOLDER.

Each network goes with its text, and with its outputs on seeded inputs that lie well inside cells.
"""

import pickle
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch

import lemmaformer as lf


class Frame:
    """As much of a data frame as `fit` reads."""

    columns = ["age", "dose"]

    def __array__(self, *_, **__):
        return np.random.default_rng(0).random((40, 2))


def requests(f):
    """How to build each kind that has a `state_dict`, for the target f or for a blank."""
    tokens, vector = {"d": 1, "L": 2}, {"dx": 2, "dy": 1}
    samples = np.random.default_rng(0).random((40, 1, 2))

    def total(x):
        return f(x).sum(axis=-1, keepdims=True)

    return {
        "deep": lambda: lf.approximate(f, **tokens, K=1, M=3),
        "deep to eps": lambda: lf.approximate(f, **tokens, K=1, eps=0.9, alpha=1),
        "deep with eta": lambda: lf.approximate(f, **tokens, K=1, M=2, eta=0.125),
        "two rows": lambda: lf.approximate(f, d=2, L=1, K=1, M=2),
        "one cell": lambda: lf.approximate(f, **tokens, K=1, M=1),
        "wide": lambda: lf.approximate(f, **tokens, K=1, M=3, layout="wide"),
        "wide to eps": lambda: lf.approximate(f, **tokens, K=1, eps=0.9, alpha=1, layout="wide"),
        "boltzmann": lambda: lf.approximate(f, **tokens, K=1, M=2, head="boltzmann"),
        "vector": lambda: lf.approximate_vector(total, **vector, K=1, M=2),
        "wide vector": lambda: lf.approximate_vector(total, **vector, K=1, M=2, layout="wide"),
        "fitted": lambda: lf.fit(samples, f(samples), K=1, M=2),
        "fitted vector": lambda: lf.fit(samples[:, 0], total(samples[:, 0]), K=1, M=2),
        "fitted frame": lambda: lf.fit(Frame(), total(samples[:, 0]), K=1, M=2),
        "interpolant": lambda: lf.interpolate(f, **tokens, M=2),
        "proved interpolant": lambda: lf.interpolate(f, **tokens, M=2, K=2, alpha=2),
        "vector interpolant": lambda: lf.interpolate(total, **vector, M=2, domain=(-1, 3)),
    }


def target(X):
    return np.sin(X + 2 * X[..., ::-1]) / 3


def others():
    from lemmaformer.approximation import assembly
    from lemmaformer.approximation.grid import RUNNING_EXAMPLE
    from lemmaformer.network.numbers import RATIONALS

    rng, third = np.random.default_rng(1), Fraction(1, 3)
    layers = [
        lf.Attention(*rng.normal(size=(4, 2, 1, 1))),
        lf.FeedForward([[1], [-1]], [0, 0.5], [[2, 3]], [1]),
    ]
    encoder = assembly.radix_encoder(RUNNING_EXAMPLE, RATIONALS)
    table = RUNNING_EXAMPLE.points(RATIONALS)
    return {
        "by hand": lambda: lf.Transformer([[0, 1]], layers),
        "fractions": lambda: lf.Transformer(
            [[third, 1]], [lf.FeedForward([[third]], [0], [[2]], [0])]
        ),
        "from a chapter": lambda: assembly.deep_network(encoder, table, 1),
        "digits": lambda: lf.approximate(target, d=1, L=2, K=1, M=4, alpha=1, layout="digits"),
    }


def inputs(name):
    """Below a twelfth, or just above a half: no grid here has a gap there."""
    rng = np.random.default_rng(2)
    X = rng.integers(2, size=(6, 2)) / 2 + rng.uniform(0.02, 0.06, (6, 2))
    is_vector = "vector" in name or "frame" in name
    return X if is_vector else X.reshape((6, 2, 1) if name == "two rows" else (6, 1, 2))


def write(folder):
    networks, states, modules = {}, {}, {}
    for name, build in (requests(target) | others()).items():
        first_release = not hasattr(lf, "interpolate")
        if first_release and ("interpolant" in name or name == "digits"):
            continue
        net = build()
        X = inputs(name)
        networks[name] = {"net": net, "text": repr(net), "X": X, "Y": net(X)}
        if name in requests(target):
            states[name] = net.to_torch().state_dict()
        if name in ("wide", "vector", "interpolant"):
            modules[name] = net.to_torch()
    folder.mkdir()
    (folder / "networks.pickle").write_bytes(pickle.dumps(networks))
    torch.save(states, folder / "state_dicts.pt")
    torch.save(modules, folder / "modules.pt")
    for name, entry in networks.items() if hasattr(lf, "load") else []:
        entry["net"].save(folder / f"{name.replace(' ', '_')}.npz")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
