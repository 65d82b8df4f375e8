"""Seeded targets with cusps and kinks, and an oracle that is told where those lie."""

from itertools import combinations

import numpy as np

KINDS = ["point", "points", "face", "ridge", "ring", "axes", "crossing", "ridge and point"]
EXPONENTS = [0.1, 0.25, 0.5, 0.5, 0.75, 1, 1]


def onto_planes(normals, offsets):
    back = np.linalg.pinv(normals).T
    return lambda x: x - (x @ normals.T - offsets) @ back


def onto_sphere(centre, radius):
    def project(x):
        away = x - centre + 1e-300
        return centre + radius * away / np.abs(np.hypot.reduce(away, axis=1, keepdims=True))

    return project


class Cusped:
    """A wave, plus powers of the distances from some points, planes or spheres."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.n, self.kind = n, kind = 1 + seed % 3, KINDS[seed // 3 % len(KINDS)]
        self.wave = rng.choice([0, 0.3, 1, 1]), rng.uniform(-6, 6, n), rng.uniform(0, 6)
        tips = rng.uniform(0.02, 0.98, (3, n))
        if kind == "face":
            tips[0, rng.integers(n)] = rng.choice([0, 1, 0.001, 0.995])
        normals = {
            "ridge": rng.normal(size=(1, n)),
            "ridge and point": rng.normal(size=(1, n)),
            "crossing": rng.normal(size=(min(n, 2), n)),
            "axes": np.eye(n),
        }.get(kind, np.empty((0, n)))
        points = {"point": 1, "face": 1, "ridge and point": 1, "points": 3}.get(kind, 0)
        self.sets = [lambda x, tip=tip: tip + 0 * x for tip in tips[:points]]
        self.sets += [onto_planes(w[None], w @ tips[2]) for w in normals]
        self.sets += [onto_sphere(tips[0], rng.uniform(0.1, 0.4))] * (kind == "ring")
        groups = (list(c) for k in (2, 3) for c in combinations(range(len(normals)), k))
        self.meetings = [onto_planes(normals[g], normals[g] @ tips[2]) for g in groups]
        self.exponents = rng.choice(EXPONENTS, len(self.sets))
        self.heights = rng.choice([-1, 1], len(self.sets)) * rng.choice([0.1, 0.3, 1, 1])

    def __call__(self, x):
        height, frequency, phase = self.wave
        total = height * np.sin(x @ frequency + phase)
        for nearest, power, scale in zip(self.sets, self.exponents, self.heights, strict=True):
            total = total + scale * np.linalg.norm(x - nearest(x), axis=1) ** power
        return total[:, None]

    def largest_error(self, model, samples=1500):
        """Search the cube, and each singular set from within, where the error is continuous."""
        rng, largest = np.random.default_rng(0), 0
        for nearest in [lambda x: x, *self.sets, *self.meetings]:
            x = rng.uniform(-0.05, 1.05, (samples, self.n)).clip(0, 1)
            for reach in 0.05 * 0.5 ** np.arange(9):
                x = np.unique(nearest(x), axis=0)
                if not len(x := x[((x >= 0) & (x <= 1)).all(axis=1)]):
                    break
                errors = np.abs(model(x) - self(x))[:, 0]
                x, largest = x[np.argsort(-errors)[:12]], max(largest, errors.max())
                x = np.concatenate(
                    [x, *(x + rng.uniform(-reach, reach, (12, *x.shape))).clip(0, 1)]
                )
        return largest
