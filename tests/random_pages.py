"""Cells that pass values to one another in every way that we could think of, and never fail."""

import ast

START = [
    "import random\nimport numpy as np\nfrom itertools import count\nfrom heapq import heappush",
    "random.seed(0)\nnp.random.seed(0)",
    "a = [3, 1, 2]",
    "b = [5, 4]",
    "c = [9]",
    "j = 1",
    "k = 2",
    "pi = 3",
    "v = np.array([1 / 3, 2.0])",
    "rng = np.random.default_rng(0)",
    "it = count()",
    "def f(x):\n    return k",
]
# X and Y stand for lists, M and N for numbers, and # for a digit.
STATEMENTS = [
    *["X = [#, #]", "X = Y", "X = Y[:]", "X = sorted(Y)", "X, Y = Y, X", "X = [Y][0]"],
    *["X.sort()", "X.append(N)", "X.reverse()", "X += [#]", "X[0] = N", "X[:] = Y"],
    *["X.append(#)\nM = X.pop(0)", "heappush(X, #)", "random.shuffle(X)", "list.append(X, #)"],
    *["push = X.append\npush(#)", "for each in (X, Y):\n    each.append(#)"],
    *["X = []\nX.append(N)", "if N % 2:\n    X = []\nX.append(#)", "[X.append(n) for n in (#,)]"],
    *["M = #", "M = N + 1", "M += N", "M = len(X)", "M = X[0]", "M = sum(n * N for n in X)"],
    *["if N % 2:\n    M = #", "for M in range(N % 2):\n    pass", "N % 2 and (M := #)"],
    *["try:\n    M = 6 // (N % 2)\nexcept ZeroDivisionError:\n    pass", "del M\nM = #"],
    *["while N % 2:\n    M = #\n    break", "match N % 2:\n    case 1:\n        M = #"],
    *["def f(x):\n    return N", "def f(x):\n    x.append(#)\n    return 0", "f = len"],
    *["def f(x):\n    global M\n    M += 1\n    return M", "f = lambda x: X.append(#) or 0"],
    *["def f(x, seen=[]):\n    seen.append(0)\n    return len(seen)", "f(X)", "M = f(X)", "f(Y)"],
    *["def f(x):\n    return random.randrange(9)", "def f(x):\n    return next(it)"],
    "class Tally:\n    n = 0\n    def __call__(self, x):\n        self.n += 1\n"
    "        return self.n\nf = Tally()",
    *["np.random.seed(#)", "M = int(np.random.randint(9))", "random.seed(N)", "random.random()"],
    *["rng = np.random.default_rng(#)", "M = int(rng.integers(9))", "rng.shuffle(X)"],
    *["it = count(N)", "it = (n * N for n in range(999))", "it = iter(range(999))", "next(it)"],
    *["for _ in it:\n    break", "M = next(it)", "from math import *", "pi = #", "M = int(pi)"],
    *["from math import pi", "globals()['M'] = #", "M = eval('N')", "v *= 2", "v.fill(N / 7)"],
    *["np.multiply(v, 2, v)", "np.negative(v, out=v)", "np.copyto(v, # / 7)", "w = v[:1]\nw += 1"],
    *["np.set_printoptions(precision=#)", "np.random.default_rng(#).shuffle(X)", "X = []\nX += Y"],
    *["M = int(np.random.default_rng(N % 9).integers(9))", "w = np.abs(v)\nw += 1\nv = w"],
]
VALUES = ["X", "X", "N", "N", "f(X)", "pi", "v", "next(it)", "rng.random()", "np.random.rand()"]


def random_cell(draw):
    lines = draw.choices(STATEMENTS, k=draw.randint(0, 2))
    if not lines or draw.random() < 0.7:
        lines.append(draw.choice(VALUES))
    return "\n".join(_filled(line, draw) for line in lines)


def from_the_top(sources):
    """The last cell's value as text, by plain `exec`."""
    *body, last = ast.parse("\n".join(sources)).body
    exec(ast.unparse(body), names := {})
    return repr(eval(ast.unparse(last), names)) if isinstance(last, ast.Expr) else "None"


def _filled(line, draw):
    names = dict(zip("XYMN", [*draw.sample("abc", 2), *draw.sample("jk", 2)], strict=True))
    return "".join(str(draw.randrange(10)) if c == "#" else names.get(c, c) for c in line)
