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
MOST_TRIALS = 2048
FITS, FAILS = (NOISE, 0.0), (math.inf, math.inf)
ENTANGLED = (
    "the model's output for one sequence changes from run to run, or with the others in its "
    "batch. Call model.eval(), and switch off whatever is still random"
)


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


def separable_axis(trial: Trial, inputs: Sequences, usual: int, max_length: int) -> int:
    """The axis along which two slices give the same outputs together as apart."""

    def leak(axis: int, quiet: bool = True) -> tuple[float, float]:
        tokens = inputs.tokens.movedim(axis, 0)[:8, :max_length].cpu().nan_to_num(0, 0, 0)
        if len(tokens) == 1:
            return FITS
        other = 1 + int((tokens[1:] != tokens[0]).flatten(1).sum(dim=1).argmax())
        extras = {k: v.movedim(axis, 0)[:8, :max_length] for k, v in inputs.extras.items()}
        few, places = replace(inputs, tokens=tokens, extras=extras), torch.arange(tokens.shape[1])
        try:
            together, *apart = (
                trial(few.batch(torch.tensor(rows), places), axis, {})
                for rows in ([0, other], [0], [other])
            )
        except (TypeError, ValueError):
            if quiet:
                return FAILS
            raise
        return misfit(together, apart)

    errors = {axis: leak(axis) for axis in (usual, 1 - usual)}
    axis = min(errors, key=errors.__getitem__)
    if errors[axis][0] > TOLERATED:
        leak(usual, quiet=False)
        raise ValueError(ENTANGLED)
    return axis


def divide(
    trial: Trial, inputs: Sequences, arguments: Arguments, axes: tuple[int, ...]
) -> tuple[int, Arguments]:
    """The tokens' axis, and each sequence's share of the other arguments.

    A square mask looks like a row for each sequence. So the right division is the one that gives
    the outputs of the batch as the caller passed it.
    """
    padded = replace(inputs, tokens=inputs.tokens.nan_to_num(0, 0, 0), padding=None)

    def outputs(
        source: Sequences, axis: int, size: int, given: Arguments
    ) -> list[dict[str, Tensor]]:
        return [trial(batch, axis, given.of(batch)) for batch in source.along(axis).batches(size)]

    (together,) = outputs(padded, 0, len(inputs.tokens), arguments)
    least, best = FAILS, (axes[0], arguments)
    # A model that sizes its mask by the longest sequence can run a short one only unpadded.
    for source, axis in product([padded] if inputs.padding is None else [padded, inputs], axes):
        for divided in islice(arguments.divisions(inputs.tokens.shape[axis]), MOST_TRIALS):
            with suppress(TypeError, ValueError):
                error = misfit(together, outputs(source, axis, 1, divided))
                if error == FITS:
                    return axis, divided
                if error < least:
                    least, best = error, (axis, divided)
    if least[0] <= TOLERATED:
        return best
    if misfit(together, outputs(padded, 0, len(inputs.tokens), arguments))[0] > TOLERATED:
        raise ValueError(ENTANGLED)
    raise ValueError(
        f"no way to share {', '.join(arguments.values)} among the sequences gives each the output "
        "that it has in the batch. Audit them one at a time"
    )
