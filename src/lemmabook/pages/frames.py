"""Draw one state of a picture: an image for each panel, and a line of text."""

import base64
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from lemmabook.pages import style
from lemmabook.pages.display import with_minus_signs

DOTS_PER_INCH = 150
Draw = Callable[..., str]


@dataclass(frozen=True)
class Frame:
    images: tuple[str, ...]  # data URLs
    caption: str


def panel_size(panels: int) -> tuple[float, float]:
    return style.SINGLE_PANEL if panels == 1 else style.SHARED_PANEL


def draw_frame(
    draw: Draw, size: tuple[float, float], panels: int, values: Mapping[str, Any]
) -> Frame:
    with matplotlib.rc_context(style.RC):
        figures = [Figure(size, DOTS_PER_INCH, layout="constrained") for _ in range(panels)]
        canvases = [FigureCanvasAgg(figure) for figure in figures]
        caption = draw(*(figure.add_subplot() for figure in figures), **values)
        if not caption:  # nbval compares no image, so only a caption can show a wrong picture
            raise ValueError(
                f"{draw.__qualname__} must return a caption, and gave none at {values}"
            )
        return Frame(tuple(map(_encode, canvases)), with_minus_signs(caption))


def _encode(canvas: FigureCanvasAgg) -> str:
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    buffer = io.BytesIO()
    # Dropping each channel's low bits keeps white and thin lines sharp, and shrinks the file.
    coarse = image.convert("RGB").point(lambda level: round(level / 5) * 5)
    coarse.save(buffer, "WEBP", lossless=True, method=1, quality=30)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
