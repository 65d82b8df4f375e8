"""Pictures for Chapter 21."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from matplotlib.axes import Axes

from lemmabook.ch20_block.block_bounds import fixed_stack_bound
from lemmabook.ch20_block.memorizing import AXIS
from lemmabook.ch20_block.printed_stack import printed_linear_depth_bound
from lemmabook.ch21_depth.copy_task import FLAT_LOSS, Condition, Run
from lemmabook.ch21_depth.doubling_stack import (
    HEAD,
    exact_complexity,
    printed_terms,
    run_stack,
    stack_output,
)
from lemmabook.pages.explorer import Picture, Slider, explore
from lemmabook.pages.style import BOUND, FAINT, GREY, INK, NETWORK, PRINTED, PURPLE
from lemmaformer.network.numbers import Array

Experiment = Mapping[Condition, Sequence[Run]]
LOOKS: dict[Condition, tuple[str, str, str]] = {
    "trained": (NETWORK, "o", "-"),
    "random labels": (PURPLE, "s", "--"),
    "untrained": (GREY, "^", ":"),
}


def slope_at_zero(D: int) -> float:
    """By autograd, just beside 0, where PyTorch would give both ReLUs the slope 0."""
    u = torch.tensor(1e-12, dtype=torch.float64, requires_grad=True)
    return float(torch.autograd.grad(run_stack(u * AXIS, D), u)[0])


def size_and_slope() -> Picture:
    depths, u = range(9), np.linspace(-1, 1, 1201)
    sizes, slopes = [float(stack_output(1.0, D)) for D in depths], list(map(slope_at_zero, depths))

    def draw(left: Axes, right: Axes, D: int) -> str:
        left.fill_between(u, u - D, u + D, color=FAINT, label="within $D$ of the input")
        left.plot(u, stack_output(u, D), color=NETWORK, label="output")
        left.set(xlabel="input $u$", ylim=(-9.5, 14), title="What the stack computes")
        left.legend(loc="upper left")
        right.semilogy(slopes[: D + 1], "o-", color=NETWORK, label="slope at $u = 0$")
        right.semilogy(sizes[: D + 1], "s--", color=INK, label="largest output")
        right.set(xlabel="depth $D$", xlim=(-0.4, 8.4), ylim=(0.8, 400), title="Size and slope")
        right.legend(loc="upper left")
        return f"Depth {D}: largest output {sizes[D]:.1f}, slope at zero {slopes[D]:.0f}."

    alt = [
        "The stack's output against its input: an S-shaped curve that stays within D of the "
        "input, and gets steeper at zero with each block.",
        "Size and slope against depth, on a logarithmic scale. Each block adds less than 1 to the "
        "output's size, and doubles its slope at zero.",
    ]
    summary = "Each block adds less than 1 to the output's size, and doubles its slope at zero."
    return explore(draw, panels=2, alt=alt, summary=summary, D=Slider("depth D", depths, start=4))


def complexity_curves(n: int, depths: Sequence[int]) -> dict[str, list[float]]:
    embedding = printed_terms(n, 1, generous=True)["embedding"]
    return {
        "exact": [exact_complexity(n, D) for D in depths],
        "product": [
            fixed_stack_bound(embedding=embedding, lipschitz=[2] * D + [float(HEAD.norm())])
            for D in depths
        ],
        "printed": [
            printed_linear_depth_bound(D=D, **printed_terms(n, D, generous=True)) for D in depths
        ],
    }


def complexity_against_depth() -> Picture:
    depths, powers = range(1, 25), range(16, 41, 4)
    curves = {power: complexity_curves(2**power, depths) for power in powers}

    def draw(axes: Axes, power: int) -> str:
        exact, printed = curves[power]["exact"], curves[power]["printed"]
        axes.semilogy(depths, curves[power]["product"], color=BOUND, label="product bound")
        axes.semilogy(depths, exact, "o", color=NETWORK, markersize=4, label="exact complexity")
        axes.semilogy(depths, printed, "--", color=PRINTED, label="printed sum, kindest reading")
        axes.set(xlabel="depth $D$", ylabel="Rademacher complexity", ylim=(1e-6, 1e3))
        axes.legend(loc="lower right")
        beaten = [D for D, true, low in zip(depths, exact, printed, strict=True) if true > low]
        if not beaten:
            return "The printed sum stays above the exact complexity."
        return f"The exact complexity passes the printed sum at depth {beaten[0]}."

    return explore(
        draw,
        alt="The exact complexity doubles with each block, and overtakes the printed sum.",
        power=Slider("log₂ of the sample size n", powers, start=32),
    )


def by_depth(runs: Sequence[Run], quantity: str) -> dict[int, list[float]]:
    depths = sorted({model.D for model in runs})
    return {D: [getattr(model, quantity) for model in runs if model.D == D] for D in depths}


def _first_and_last(experiment: Experiment, quantity: str) -> Array:
    """Means over the seeds: a row for the least and the greatest depth, a column per condition."""
    means = [np.mean([*by_depth(runs, quantity).values()], axis=1) for runs in experiment.values()]
    return np.transpose(means)[[0, -1]]


def figure_one(experiment: Experiment) -> Picture:
    def draw(left: Axes, right: Axes) -> str:
        for axes, quantity, unit in [(left, "printed", 1e9), (right, "gap", 1.0)]:
            for condition, (colour, marker, line) in LOOKS.items():
                values = by_depth(experiment[condition], quantity)
                seeds = np.array(list(values.values())) / unit
                axes.plot(list(values), seeds, marker, color=colour, alpha=0.45, markersize=3.5)
                axes.plot(list(values), seeds.mean(axis=1), line, color=colour, label=condition)
            axes.set(xlabel="depth $D$")
        left.set(title="The printed formula, in billions", ylim=(0, None))
        right.set(title="True error minus training error", ylim=(-0.1, 1))
        left.legend(loc="upper left")
        formula, gap = (_first_and_last(experiment, quantity) for quantity in ("printed", "gap"))
        doubled, moved = sum(formula[1] > 2 * formula[0]), sum(abs(gap[1] - gap[0]) > 0.1)
        return (
            f"From the least depth to the greatest, the formula more than doubles in {doubled} of "
            f"the {len(LOOKS)} conditions. The gap moves by more than 0.1 in {moved or 'none'}."
        )

    alt = [
        "The printed formula rises with depth for trained models, for models trained on random "
        "labels and for untrained ones.",
        "The measured gap is level at every depth: about two thirds with random labels, and near "
        "zero otherwise.",
    ]
    summary = "The formula rises with depth in all three conditions. The measured gap does not."
    return explore(draw, panels=2, alt=alt, summary=summary)


def training_curves(experiment: Experiment) -> Picture:
    def draw(axes: Axes) -> str:
        for condition in ("trained", "random labels"):
            colour, _, line = LOOKS[condition]
            for k, model in enumerate(experiment[condition]):
                steps = range(1, len(model.losses) + 1)
                label = condition if k == 0 else None
                axes.semilogx(steps, model.losses, line, color=colour, linewidth=0.8, label=label)
        axes.axhline(FLAT_LOSS, color=INK, linewidth=0.5)
        axes.set(xlabel="step of Adam", ylabel="training cross-entropy")
        axes.legend(loc="upper right")
        true, random = experiment["trained"], experiment["random labels"]
        fitted = sum(model.training_error < 0.02 for model in [*true, *random])
        on_true, on_random = (np.mean([len(m.losses) for m in runs]) for runs in (true, random))
        return (
            f"{fitted} of the {len(true) + len(random)} runs get over 98% of their sample right. "
            f"On average, random labels take {'more' if on_random > on_true else 'no more'} steps."
        )

    return explore(draw, alt="Every training loss falls to nearly zero; random labels take longer.")
