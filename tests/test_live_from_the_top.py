"""Random pages, edited and run in a random order, against running every cell from the top."""

import random

import numpy as np
import pytest

from lemmabook.live.session import Session
from lemmabook.live.steps import Cell
from tests.random_pages import START, from_the_top, random_cell


@pytest.fixture(autouse=True)
def print_options_as_they_were():
    with np.printoptions():
        yield


@pytest.mark.parametrize("seed", range(4))
def test_a_cell_gives_what_running_every_cell_in_order_gives(seed):
    draw, skipped = random.Random(seed), 0
    for _ in range(20):
        book = [*START, *(random_cell(draw) for _ in range(9))]
        np.set_printoptions(precision=8)
        cells, runs, session = [Cell(source, source) for source in book], [], Session()
        for _ in range(12):
            place = draw.randrange(len(START), len(cells))
            match draw.choice(["edit", "add", "reset", "run", "run", "run"]):
                case "edit":
                    cells[place] = Cell(cells[place].original, random_cell(draw))
                case "add":
                    cells.insert(place, Cell("", random_cell(draw)))
                case "reset" if cells[place].original:
                    cells[place] = Cell(cells[place].original, cells[place].original)
                case "reset":
                    del cells[place]
                case "run":
                    for last in range(place, min(place + draw.randint(1, 3), len(cells))):
                        for _ in range(draw.randint(1, 2)):
                            entered = []
                            outcome = session.run(cells[: last + 1], len, entered.append)
                            runs.append(([cell.source for cell in cells[: last + 1]], outcome))
                        skipped += len(set(entered)) <= last
        # Afterwards, since both use the one global random generator.
        for sources, outcome in runs:
            np.set_printoptions(precision=8)
            found = outcome.error or (outcome.value or {"text": "None"})["text"]
            assert found == from_the_top(sources), sources[len(START) :]
    assert skipped > 20
