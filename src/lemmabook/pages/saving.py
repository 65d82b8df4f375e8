"""One state of a picture as a file, with its panels side by side."""

import io
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from lemmabook.pages import frames, style
from lemmabook.pages.frames import Draw

DOTS_PER_INCH = 300  # of a PNG, and of a heat map inside a PDF or an SVG
# With no date and no random ids, the same picture is always the same file.
METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
# Journals refuse Matplotlib's default, Type 3 fonts. 42 is TrueType.
RC: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "lemmabook"}


def encode(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    with matplotlib.rc_context(RC):
        figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH, metadata=METADATA[kind])
    return buffer.getvalue()


def draw_file(
    draw: Draw, size: tuple[float, float], panels: int, values: Mapping[str, Any], kind: str
) -> bytes:
    with matplotlib.rc_context(style.RC):
        layout = ConstrainedLayoutEngine()
        figure = Figure((panels * size[0], size[1]), frames.DOTS_PER_INCH, layout=layout)
        FigureCanvasAgg(figure)
        parts = figure.subfigures(1, panels, squeeze=False, wspace=0)[0]
        draw(*(part.add_subplot() for part in parts), **values)
        # This lays it out as the page does, and spares savefig a second drawing.
        layout.execute(figure)
        figure.set_layout_engine(None)
        return encode(figure, kind)


def kind_of(path: Path) -> str:
    """Refuses a name that could not be written, before anything is drawn."""
    if (kind := path.suffix.lower().removeprefix(".")) not in METADATA:
        raise ValueError(f"the name must end in .pdf, .svg or .png, unlike {path.name!r}")
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"{path} must name a file in a folder that exists")
    return kind


def write(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    path = path.resolve()
    draft = path.with_name(f".{os.urandom(8).hex()}{path.suffix}")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:  # which would name the draft
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
