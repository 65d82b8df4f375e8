"""PDFs of the two pictures that the browser draws for itself: the map, and the playground."""

from base64 import b64decode

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Arc

from lemmabook.checking.ledger import Claim
from lemmabook.pages import style
from lemmabook.pages.saving import draw_file
from lemmabook.playground import scene
from tools.site.claims_page import chapter_number

ROW, WIDTH = 0.125, 6.3  # of the map, in inches
GUTTER = 0.22  # the arcs' share of that width
VERDICTS = {"holds": "#00694d", "repaired": "#8a5300", "refuted": "#b03a00"}  # as in book.css
ERRORS = LinearSegmentedColormap.from_list("errors", ["#e25410", "white", "#1971d6"])


def map_pdf(claims: list[Claim]) -> bytes:
    rows = {claim.id: row for row, claim in enumerate(claims)}
    edges = [(rows[name], rows[claim.id]) for claim in claims for name in claim.uses]
    longest = max((user - used for used, user in edges), default=1)

    def draw(axes: Axes) -> str:
        for used, user in edges:
            bulge = GUTTER * ((user - used) / longest) ** 0.65
            shape = (0, (used + user) / 2), 2 * bulge, user - used
            axes.add_patch(Arc(*shape, theta1=90, theta2=270, color=style.BLUE, lw=0.5, alpha=0.55))
        axes.plot([0] * len(claims), range(len(claims)), "o", ms=3.5, mew=0.7, mfc="white")
        for row, claim in enumerate(claims):
            for x, text, colour in [
                (0.012, claim.id, style.INK),
                (0.225, claim.title, style.INK),
                (0.65, f"Ch. {chapter_number(claim)}", style.GREY),
                (0.71, claim.verdict, VERDICTS[claim.verdict]),
            ]:
                axes.text(
                    x, row, text, color=colour, size=5.5, va="center_baseline",
                    parse_math=False, in_layout=False,
                )  # fmt: skip
        axes.set(xlim=(-GUTTER - 0.005, 1 - GUTTER), ylim=(len(claims), -1))
        axes.set_axis_off()
        return ""

    return draw_file(draw, (WIDTH, ROW * (len(claims) + 1)), 1, {}, "pdf")


def playground_pdf() -> bytes:
    """The three maps that the page opens with."""
    start = scene.Settings()
    numbers = scene.scene(start)
    network, (low, high) = numbers["network"], numbers["range"]
    reach = (high - low) / 2
    maps = [
        (f"Function, {start.f}", numbers["function"], style.SEQUENTIAL, low, high),
        (f"Transformer, M = {start.M}", network["output"], style.SEQUENTIAL, low, high),
        ("Error", network["error"], ERRORS, -reach, reach),
    ]

    def draw(*panels: Axes) -> str:
        for axes, (title, packed, colours, least, most) in zip(panels, maps, strict=True):
            values = np.frombuffer(b64decode(packed), "<f4").reshape(scene.PIXELS, scene.PIXELS)
            image = axes.imshow(values, colours, vmin=least, vmax=most, extent=(0, 1, 0, 1))
            axes.set(xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1])
            axes.set_title(title, size=9)
            axes.figure.colorbar(image, ax=axes, location="bottom", shrink=0.8)
        return ""

    return draw_file(draw, (3, 3.7), len(maps), {}, "pdf")
