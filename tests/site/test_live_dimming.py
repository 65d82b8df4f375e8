"""The script that decides what to dim, against running random pages from the top."""

import json
import random
import re
import subprocess

import numpy as np

from lemmabook.live.steps import as_step
from tests.random_pages import START, from_the_top, random_cell
from tools.live.runtime import NODE_MODULES, SCRIPTS

ASK = """questions => questions.map(([target, ...above]) =>
  influence.mayHaveChanged(target, above))"""


def described(place, original, source):
    names = as_step(place, original).names
    facts = {
        "reads": names.reads,
        "binds": names.binds - {*names.imports},
        "imports": names.imports,
    }
    cell = {"key": str(place), "original": original, "source": source}
    return cell | {name: sorted(found) for name, found in facts.items()}


def test_an_output_that_an_edit_changes_is_dimmed(browser):
    draw, questions, changed = random.Random(0), [], []
    for _ in range(800):
        book = [*START, *(random_cell(draw) for _ in range(draw.randint(2, 5)))]
        edited = list(book)
        if draw.random() < 0.5:
            edited[draw.randrange(len(START), len(book) - 1)] = random_cell(draw)
        else:  # one number, which reaches most cells only by way of others
            place = draw.choice([n for n, code in enumerate(START) if code[0] in "abcjk"])
            edited[place] = re.sub(
                r"\d", lambda digit: str(int(digit[0]) + 1), book[place], count=1
            )
        with np.printoptions():
            before = from_the_top(book)
        with np.printoptions():
            changed.append(from_the_top(edited) != before)
        *above, target = map(described, range(len(book)), book, edited)
        questions.append([target, *above])

    bundle = [NODE_MODULES / ".bin" / "esbuild", "--bundle", "--global-name=influence"]
    script = subprocess.check_output([*bundle, SCRIPTS / "influence.js"], encoding="utf-8")
    with browser.new_page() as page:
        page.add_script_tag(content=script)
        dimmed = page.evaluate(f"text => ({ASK})(JSON.parse(text))", json.dumps(questions))
    for question, has_changed, is_dimmed in zip(questions, changed, dimmed, strict=True):
        assert is_dimmed or not has_changed, [(c["original"], c["source"]) for c in question]
    assert sum(changed) > 50 and dimmed.count(False) > 50
