"""Find by trial which of a model's other arguments must lose their padding too.

An axis as long as the padded tokens may hold an entry for each, or be another sequence that
happens to be as long. It is cut only if the model needs its length to follow the tokens'.
"""

from dataclasses import replace
from itertools import combinations, islice

import torch
from torch import Tensor

from lemmaformer.auditing.running.arguments import (
    DECODER_IDS,
    DECODER_MASK,
    Arguments,
    Axis,
    real_places,
)
from lemmaformer.auditing.running.inputs import Sequences
from lemmaformer.auditing.running.layout import OUTPUT, TRIALS, Trial, stray
from lemmaformer.auditing.running.tracing import TOLERATED

ALONE = "audit the sequences one at a time, without their padding"


def cut_padding(
    trial: Trial, inputs: Sequences, axis: int | None, given: Arguments
) -> tuple[Arguments, bool]:
    """Cut out the tokens' padding, and then whatever the remaining masks mark as padding.

    Also tell whether the first cut changes the output at real tokens, as it may: the model need
    not have been told of the padding.
    """
    blanks, changes = inputs.blanks, False

    def cut(padding: Tensor, known: tuple[Axis, ...], hint: str) -> tuple[Arguments, bool]:
        """Cut it out of the `known` axes and all that must follow. Does that change the output?"""
        row = ((~padding).sum(dim=1) * padding.any(dim=1)).argmax()  # the longest that has some
        uncut = torch.zeros_like(blanks) if padding is blanks else blanks  # the tokens, till now

        def applied(axes: tuple[Axis, ...]) -> Arguments:
            return replace(given, cuts=given.cuts | dict.fromkeys(axes, padding))

        def output(*axes: Axis, made: bool = True, on_trial: bool = True) -> Tensor | str:
            """With these axes cut, and if `made`, the known ones too. Or why it fails."""
            batch = inputs.batch(row[None], real_places((blanks if made else uncut)[row], on_trial))
            others = applied(axes + known if made else axes).of(batch, on_trial)
            try:
                return trial(batch, axis, others)[OUTPUT]
            except (TypeError, ValueError) as error:
                return str(error)

        def runs(*axes: Axis, made: bool = True) -> bool:
            return isinstance(output(*axes, made=made), Tensor)

        free = applied(known).axes(padding.shape[1])
        choices = (axes for size in range(len(free) + 1) for axes in combinations(free, size))
        needed = next((axes for axes in islice(choices, TRIALS) if runs(*axes)), None)
        if needed is None:
            raise ValueError(f"once the padding is cut out, {output()}. {hint}")
        # A model that reads side[:, :length] runs if side is longer, but not if it is shorter.
        spare = [one for one in free if one not in needed and runs(*needed, one)]
        needed += tuple(one for one in spare if not runs(one, made=False))
        before, after = output(made=False, on_trial=False), output(*needed, on_trial=False)
        if isinstance(before, Tensor) and isinstance(after, Tensor) and before.isfinite().any():
            return applied(known + needed), stray(after, before) > TOLERATED
        return applied(known + needed), False

    if given.values and blanks.any():
        copies = tuple((name, 0 if axis is None else 1 - axis) for name in inputs.copies)
        given, changes = cut(blanks, copies, ALONE.capitalize())
    for mask, padding in given.paddings(len(blanks)):
        name, is_decoder = mask[0], mask[0] == DECODER_MASK
        if mask in given.cuts or not padding.any():
            continue
        if (empty := padding.all(dim=1)).any():
            raise ValueError(f"{name} marks all of sequence {int(empty.int().argmax())} as padding")
        hint = f"If {name} is for {inputs.name}, pass padding_mask= too. Otherwise, {ALONE}"
        given, misread = cut(padding, (mask, (DECODER_IDS, 1)) if is_decoder else (mask,), hint)
        if misread and not is_decoder:
            raise ValueError(
                f"cutting out the tokens at which {name} is True changes the output at the others. "
                f"If that is not padding on the right, {ALONE}"
            )
    return given, changes
