"""Cut a stack of plots, too tall to be read on one slide, into its plots."""

import base64
import io
from itertools import groupby, pairwise

import numpy as np
from PIL import Image

from lemmaformer.pictures.chart import Spec

TALL = 1.25  # height over width
PLOT = 0.5  # the same, of one plot in a stack
MOST_ROWS = 3  # of a chart that stays whole


def _widest_gap(blank: np.ndarray, rows: range) -> int:
    gaps = [list(run) for is_blank, run in groupby(rows, lambda row: blank[row]) if is_blank]
    if not gaps:
        raise ValueError("A picture is too tall for a slide, and has no gap at which to cut it.")
    widest = max(gaps, key=len)
    return widest[len(widest) // 2]


def _address(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def plots(address: str, width: int) -> list[dict[str, str]]:
    """The attributes of an <img> for each plot of this data address, or of one if it fits whole."""
    image = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    shape = image.height / image.width
    if shape < TALL:
        return [{"height": str(round(width * shape))}]
    blank = np.asarray(image.convert("L")).min(axis=1) > 250
    count = round(shape / PLOT)
    step = image.height // count
    near = (range(n * step - step // 5, n * step + step // 5) for n in range(1, count))
    cuts = [0, *(_widest_gap(blank, rows) for rows in near), image.height]
    parts = (image.crop((0, top, image.width, bottom)) for top, bottom in pairwise(cuts))
    return [
        {"src": _address(part), "height": str(round(width * part.height / part.width))}
        for part in parts
    ]


def rows_in_pairs(chart: Spec) -> list[Spec]:
    """A chart of many rows, such as a trace, as charts of two of them side by side."""
    rows = chart.get("vconcat", [])
    if len(rows) <= MOST_ROWS:
        return [chart]
    shared = {key: value for key, value in chart.items() if key != "vconcat"}
    return [shared | {"concat": rows[n : n + 2]} for n in range(0, len(rows), 2)]
