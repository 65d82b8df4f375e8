"""Pictures for chapter 23."""

from dataclasses import replace

import numpy as np
import torch
from matplotlib.axes import Axes

from lemmabook.ch22_bound.lookup_task import stock_encoder
from lemmabook.ch23_audit.post_ln_claims import LINE, full_slope, identity_attention, on_the_fence
from lemmabook.pages import style
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmaformer.auditing.audit import audit
from lemmaformer.auditing.layer_bounds import lipschitz_bound
from lemmaformer.auditing.local_bounds import local_bounds
from lemmaformer.auditing.plain_network import (
    GELU,
    RELU,
    TANH_GELU,
    Activation,
    Affine,
    AttentionLayer,
    normalize,
)
from lemmaformer.auditing.plot import draw_slopes
from lemmaformer.auditing.report import Audit
from lemmaformer.auditing.stock_models import read_model

INPUT_SCALES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0, 100.0)
FENCES = (1, 2, 4, 8, 16, 32)
SHARPNESS = (0.25, 1, 4, 16, 64, 256)


def audits_by_input_scale() -> dict[float, Audit]:
    model, _ = stock_encoder(d=16, D=3, H=2, W=32, seed=0, activation="gelu")
    X = torch.randn(4, 8, 16, generator=torch.Generator().manual_seed(0))
    return {scale: audit(model, scale * X) for scale in INPUT_SCALES}


def slopes_and_input_scale() -> Picture:
    reports = audits_by_input_scale()

    def draw(axes: Axes, scale: float) -> str:
        draw_slopes(axes, reports[scale].layers)
        axes.set_ylim(3e-3, 1e5)
        first = reports[scale].layers[0]
        return (
            f"First layer: measured {first.measured:,.2f}, local bound {first.local_bound:,.2f}, "
            f"global bound {first.lipschitz_bound:,.0f}."
        )

    return explore(
        draw,
        alt="Measured slope, local bound and global bound for the seven layers of a small encoder. "
        "As the inputs shrink, the first layer's slope climbs towards its global bound.",
        scale=Slider("size of the inputs", INPUT_SCALES, start=1.0),
    )


def derivative(activation: Activation, t: torch.Tensor) -> torch.Tensor:
    t = t.clone().requires_grad_()
    return torch.autograd.grad(activation.function(t).sum(), t)[0]


def activation_slopes() -> Picture:
    t = torch.linspace(-4, 4, 801, dtype=torch.float64)
    relu, exact, tanh = (derivative(activation, t) for activation in (RELU, GELU, TANH_GELU))

    def draw(axes: Axes) -> str:
        axes.axhline(GELU.slope, color=style.BOUND, linestyle="--", label=f"bound {GELU.slope}")
        axes.plot(t, relu, color=style.GREY, linewidth=1, label="ReLU")
        axes.plot(t, exact, color=style.SKY, linewidth=3.5, label="GELU")
        axes.plot(t, tanh, ":", color=style.INK, label="GELU, tanh form")
        axes.set(xlabel="$t$", ylabel="derivative", ylim=(-0.25, 1.25))
        axes.legend(loc="lower right")
        return f"Largest slopes on this grid: {exact.max():.4f} and {tanh.max():.4f}."

    return explore(
        draw,
        alt="The derivatives of the two GELUs almost coincide. They overshoot ReLU's step from "
        "0 to 1 on both sides, and stay just under 1.13.",
    )


def fence() -> Picture:
    layer, pre_ln = identity_attention(), identity_attention(post_ln=False)
    x = np.linspace(-1, 1, 801)
    slopes = [full_slope(layer, on_the_fence(t)) for t in FENCES]
    bounds = [lipschitz_bound(layer, 3, radius=t) for t in FENCES]
    normalized = [full_slope(pre_ln, on_the_fence(t)) for t in FENCES]

    def draw(left: Axes, right: Axes, t: int) -> str:
        outputs = layer.branch(torch.stack([on_the_fence(t, place) for place in x]))[..., 0] @ LINE
        left.axhline(t, color=style.GREY, linestyle=":", label="the other two tokens")
        left.axhline(-t, color=style.GREY, linestyle=":")
        left.plot(x, outputs, color=style.NETWORK, label="what token 1 reads")
        left.set(xlabel="$x$, the place of token 1", ylabel="place on the line", ylim=(-36, 54))
        left.legend(loc="upper left")
        right.loglog(FENCES, bounds, "--", color=style.BOUND, label="bound for radius $t$")
        right.loglog(FENCES, slopes, color=style.NETWORK, label="Post-LN")
        right.loglog(FENCES, normalized, ":", color=style.INK, label="Pre-LN")
        here = slopes[FENCES.index(t)]
        right.plot(t, here, "o", color=style.NETWORK)
        right.set_xticks(FENCES, map(str, FENCES))
        right.minorticks_off()
        right.set(xlabel="$t$", ylabel="slope of the layer at $x = 0$", ylim=(2e2, 3e6))
        right.legend(loc="upper left")
        return f"The Post-LN layer has slope {here:,.0f} at x = 0."

    alt = [
        "What the first token reads, against its place: an S-shaped curve from minus t to t, "
        "which becomes both taller and narrower as t grows.",
        "The slope of the Post-LN layer grows like the square of t, parallel to its bound. "
        "The slope of the Pre-LN layer does not grow.",
    ]
    return explore(draw, panels=2, alt=alt, t=Slider("length t of the others", FENCES, start=4))


def sharpened() -> dict[float, tuple[torch.Tensor, float, float, float]]:
    """By the factor on the queries: a head's weights, and the layer's slope and its two bounds."""
    model, _ = stock_encoder(d=16, D=1, H=2, W=32, seed=0)
    attention = read_model(model).layers[0]
    assert isinstance(attention, AttentionLayer)
    X = torch.randn(1, 16, 8, generator=torch.Generator().manual_seed(0)).double()
    variance, found = float(X.var(dim=1, correction=0).min()), {}
    for factor in SHARPNESS:
        layer = replace(attention, Q=Affine(factor * attention.Q.W, factor * attention.Q.b))
        weights = layer.heads(normalize(X, layer.eps))[-1][0, 0].T
        local, crude = float(local_bounds(layer, X)), lipschitz_bound(layer, 8, variance)
        found[factor] = (weights, full_slope(layer, X), local, crude)
    return found


def local_bound_and_sharpness() -> Picture:
    found = sharpened()
    _, slopes, local, crude = zip(*found.values(), strict=True)

    def draw(left: Axes, right: Axes, factor: float) -> str:
        weights, slope, near, far = found[factor]
        left.imshow(weights, vmin=0, vmax=1, cmap="Blues", extent=(0.5, 8.5, 8.5, 0.5))
        left.set(xlabel="key $l$", ylabel="query $j$", title="$p_{jl}$, from white 0 to blue 1")
        left.grid(False)
        right.loglog(SHARPNESS, crude, "--", color=style.BOUND, label="from the weights")
        right.loglog(SHARPNESS, local, ":", color=style.GREEN, label="local bound")
        right.loglog(SHARPNESS, slopes, color=style.NETWORK, label="true slope")
        right.scatter([factor] * 3, [far, near, slope], c=[style.BOUND, style.GREEN, style.NETWORK])
        right.set_xticks(SHARPNESS, map(str, SHARPNESS))
        right.minorticks_off()
        right.set(xlabel="factor on the queries", ylabel="slope of the layer", ylim=(1, 1e5))
        right.legend(loc="upper left")
        return f"Slope {slope:.1f}, local bound {near:.1f}, from the weights {far:,.0f}."

    alt = [
        "One head's attention weights on eight tokens. They begin nearly uniform, and end with "
        "each query looking at one key.",
        "The bound from the weights rises in proportion to the factor. The local bound stays "
        "close above the true slope.",
    ]
    factor = Slider("factor on the queries", SHARPNESS, start=4)
    return explore(draw, panels=2, alt=alt, factor=factor)
