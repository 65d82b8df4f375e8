"""Find by trial which axis of a model's inputs counts sequences. Shapes alone cannot tell."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import Any

import torch
from torch import Tensor

from lemmaformer.auditing.running.arguments import Arguments
from lemmaformer.auditing.running.inputs import Batch, Sequences
from lemmaformer.auditing.running.tracing import TOLERATED, discrepancy

# Runs a batch, with its sequences along this axis and these other arguments. It returns each
# layer's output under its path, and the model's under OUTPUT.
Trial = Callable[[Batch, int | None, dict[str, Any]], dict[str, Tensor]]

OUTPUT = "."
NOISE = 1e-5  # smaller discrepancies count as a tie
TRIALS = 2048  # at most, in one search
FITS, FAILS = (NOISE, 0.0), (math.inf, math.inf)


def stray(part: Tensor, whole: Tensor) -> float:
    """How far the slices of one output are from those of a larger one, as a share of their size."""
    if part.ndim != whole.ndim:
        return math.inf
    longer = [axis for axis in range(part.ndim) if part.shape[axis] != whole.shape[axis]]

    def slices(output: Tensor) -> Tensor:
        output = output.double().nan_to_num(0, 0, 0).movedim(longer, [*range(len(longer))])
        return output.reshape(math.prod(output.shape[: len(longer)]), -1)

    few, many = slices(part), slices(whole)
    distances = torch.cdist(few, many).amin(dim=1)
    return float((distances.norm() / few.norm()).nan_to_num(0, math.inf))


def misfit(together: dict[str, Tensor], apart: list[dict[str, Tensor]]) -> tuple[float, float]:
    """How far the model's outputs differ, and to settle a tie, how far its layers' do."""

    def error(path: str) -> float:
        each = [outputs[path] for outputs in apart if path in outputs]
        if sum(map(torch.numel, each)) != together[path].numel():  # as after packing
            return max((stray(output, together[path]) for output in each), default=math.inf)
        # Sorting spares us from knowing the layout. A row of padding may well be NaN.
        both = together[path].flatten(), torch.cat([output.flatten() for output in each])
        return discrepancy(*(values.nan_to_num(0, 0, 0).sort().values for values in both))

    errors = {path: error(path) for path in together}
    return max(errors[OUTPUT], NOISE), sum(min(e, 1) for e in errors.values() if e > TOLERATED)


def sample(inputs: Sequences, axis: int, whole: bool, max_length: int) -> list[Batch]:
    """Sequences with their padding, together and then apart: all, or two that differ most."""
    padded = replace(inputs, padding=None).along(axis)
    rows, places = map(torch.arange, padded.tokens.shape[:2])
    if not whole:
        places, few = places[:max_length], padded.tokens[:8, :max_length].nan_to_num(0, 0, 0)
        unlike = (few != few[0]).flatten(1).sum(dim=1)
        rows = torch.tensor([0, int(unlike.argmax())])[: len(rows)]
    batches = [padded.batch(chosen, places) for chosen in (rows, *rows.split(1))]
    return [replace(batch, tokens=batch.tokens.nan_to_num(0, 0, 0)) for batch in batches]


def find_layout(
    trial: Trial, inputs: Sequences, arguments: Arguments, axes: tuple[int, ...], max_length: int
) -> tuple[int, Arguments]:
    """The tokens' axis, and each sequence's share of the other arguments.

    The right ones give the same outputs apart as together. A square mask looks like a row for
    each sequence, so with other arguments the batch is run whole, as the caller passed it.
    """

    def outputs(batches: list[Batch], axis: int, given: Arguments) -> list[dict[str, Tensor]]:
        return [trial(batch, axis, given.of(batch)) for batch in batches]

    whole = bool(arguments.values)
    least, best = FAILS, (axes[0], arguments)
    for axis in axes:
        with suppress(TypeError, ValueError):
            batch, *padded = sample(inputs, axis, whole, max_length)
            (together,) = outputs([batch], axis, arguments)
            # A model that sizes its mask by the longest sequence can run a short one only unpadded.
            forms = [padded]
            if whole and inputs.padding is not None:
                forms.append([*inputs.along(axis).batches(1)])
            for apart, divided in product(forms, islice(arguments.divisions(len(padded)), TRIALS)):
                with suppress(TypeError, ValueError):
                    error = misfit(together, outputs(apart, axis, divided))
                    if error == FITS:
                        return axis, divided
                    if error < least:
                        least, best = error, (axis, divided)
    if least[0] <= TOLERATED:
        return best
    batch, *apart = sample(inputs, axes[0], whole, max_length)
    together, *again = outputs([batch, *([batch] if whole else apart)], axes[0], arguments)
    if misfit(together, again)[0] > TOLERATED:
        raise ValueError(
            "the model's output for one sequence changes from run to run, or with the others in "
            "its batch. Call model.eval(), and switch off whatever is still random"
        )
    raise ValueError(
        f"no way to share {', '.join(arguments.values)} among the sequences gives each the output "
        "that it has in the batch. Audit them one at a time"
    )
