"""The plot of an audit, layer by layer."""

import base64
import io
import re
from collections.abc import Sequence
from html import escape

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lemmaformer.auditing.layer_audit import LayerAudit

# From the Okabe-Ito set, which is safe for colour blindness.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
BLUE, ORANGE, GREEN = PALETTE[:3]
ALT = (
    "Charts against the layers of a model: its measured slopes and its longest token and, where "
    "a theorem applies, the bounds on both and the norms of its matrices."
)


class AuditFigure(Figure):
    """A figure that shows itself in a notebook without pyplot and its global state."""

    caption = ""

    def __repr__(self) -> str:
        return f"[Picture: {ALT}] {self.caption}"

    def _repr_html_(self) -> str:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=150)
        source = "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
        width = round(96 * self.get_figwidth())
        image = f'<img src="{source}" alt="{ALT}" width="{width}" style="max-width:100%">'
        caption = f'<p class="readout">{escape(self.caption)}</p>'
        return f'<div class="explorer"><div class="panels">{image}</div>{caption}</div>'


def short_name(name: str) -> str:
    if block := re.fullmatch(r".*?(\d*) ?(attention|feed-forward) ?(\d*)", name):
        return block[2][0].upper() + (block[3] or block[1])
    last = "LN" if name == "final norm" else name.rpartition(".")[2].removeprefix("layer ")
    return last[:9].replace("$", r"\$")


def annotate(axes: Axes, layers: Sequence[LayerAudit], title: str, scale: str = "log") -> None:
    names = [short_name(layer.name) for layer in layers]
    stride = 1 if len(names) <= 13 else 2 * (len(names) // 20) + 1  # odd, to show both kinds
    axes.set_xticks(range(0, len(names), stride), names[::stride], fontsize=8.5)
    key = " (A attention, F feed-forward)" if any("W_Q" in x.weight_norms for x in layers) else ""
    axes.set(xlabel=f"layer{key}", yscale=scale)
    axes.set_title(title, pad=20, loc="left", fontsize=10.5)
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1), ncols=7, borderaxespad=0, borderpad=0.2,
        columnspacing=0.8, handletextpad=0.3, handlelength=1.6, fontsize=9, frameon=False,
    )  # fmt: skip


def draw_field(
    axes: Axes, layers: Sequence[LayerAudit], field: str, line: str, colour: str, label: str
) -> None:
    """One figure of every layer, with gaps where a layer has none."""
    values = np.array([getattr(layer, field) for layer in layers], dtype=float)
    if not np.isnan(values).all():
        axes.plot(values, line, color=colour, label=label)


def draw_weights(axes: Axes, layers: Sequence[LayerAudit]) -> None:
    markers = {"W_Q": "o", "W_K": "s", "W_V": "^", "W_O": "D", "W_1": "v", "W_2": "P", "gain": "*"}
    for (name, marker), colour in zip(markers.items(), (*PALETTE, "black"), strict=True):
        norms = [layer.weight_norms.get(name) for layer in layers]
        points = [(place, norm) for place, norm in enumerate(norms) if norm is not None]
        if points:
            label = name if name == "gain" else f"${name}$"
            axes.plot(*zip(*points, strict=True), marker, color=colour, label=label, alpha=0.85)
    annotate(axes, layers, "Operator norms of the weights", "linear")
    axes.set_ylim(bottom=0)


def draw_slopes(axes: Axes, layers: Sequence[LayerAudit]) -> None:
    draw_field(axes, layers, "lipschitz_bound", "s--", ORANGE, "global bound")
    draw_field(axes, layers, "local_bound", "^:", GREEN, "local bound")
    draw_field(axes, layers, "measured", "o-", BLUE, "measured")
    annotate(axes, layers, "Slope")


def draw_tokens(axes: Axes, layers: Sequence[LayerAudit]) -> None:
    draw_field(axes, layers, "token_norm_bound", "s--", ORANGE, "bound")
    draw_field(axes, layers, "token_norm", "o-", BLUE, "measured")
    annotate(axes, layers, "Longest token after the layer")


def audit_figure(layers: Sequence[LayerAudit]) -> Figure:
    has_weights = any(layer.weight_norms for layer in layers)
    charts = [*[draw_weights] * has_weights, draw_slopes, draw_tokens]
    figure = AuditFigure((5.2, 2.6 * len(charts)), layout="constrained", facecolor="white")
    for draw, axes in zip(charts, figure.subplots(len(charts)), strict=True):
        draw(axes, layers)
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.label.set_visible(draw is charts[-1])
    steepest = max(layers, key=lambda layer: layer.measured)
    longest = max(layers, key=lambda layer: layer.token_norm)
    figure.caption = (
        f"The steepest layer is {steepest.name}, with a measured slope of {steepest.measured:.3g}. "
        f"The longest token leaves {longest.name}."
    )
    return figure
