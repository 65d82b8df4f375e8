"""The README's example and the docstrings' examples run. The guide is a notebook, under nbval."""

import doctest
import re

import numpy as np

import lemmaformer as lf
from tools.notebooks import ROOT, python_blocks

PUBLIC = [*lf.__all__, "audit", "prove"]


def test_the_readme_example_meets_its_tolerance():
    namespace = {}
    for block in python_blocks((ROOT / "README.md").read_text(encoding="utf-8")):
        exec(block, namespace)
    X = np.random.default_rng(0).random((20_000, 1, 2))
    wanted = namespace["f"](X)
    assert namespace["net"].error_is_proved and np.abs(namespace["net"](X) - wanted).max() < 0.002
    difference = namespace["mosaic"](X) - wanted
    assert np.sqrt((difference**2).sum(axis=(1, 2)).mean()) < 0.1


def test_docstring_examples():
    runner = doctest.DocTestRunner()
    for name in PUBLIC:
        item = getattr(lf, name)
        for test in doctest.DocTestFinder().find(item, name, globs={"lf": lf}):
            runner.run(test)
    assert runner.tries > 0 and runner.failures == 0


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "book" / "api.md").read_text(encoding="utf-8")
    assert [name for name in PUBLIC if not re.search(rf":: lemmaformer\.{name}\b", reference)] == []
