"""Find by trial which of a model's other arguments must lose their padding too.

An axis as long as the padded tokens may hold an entry for each, or be another sequence that
happens to be as long. It is cut only if the model needs its length to follow the tokens'.
"""

from dataclasses import dataclass, replace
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
from lemmaformer.auditing.running.layout import MOST_TRIALS, OUTPUT, Trial, stray
from lemmaformer.auditing.running.tracing import TOLERATED

ALONE = "audit the sequences one at a time, without their padding"


def cut_padding(
    trial: Trial, inputs: Sequences, axis: int | None, given: Arguments
) -> tuple[Arguments, bool]:
    """Cut out the tokens' padding, and then whatever the remaining masks mark as padding.

    Also tell whether the first cut changes the output at real tokens, as it may: the model need
    not have been told of the padding.
    """
    none = torch.zeros(inputs.tokens.shape[:2], dtype=torch.bool)
    blanks, changes = none if inputs.padding is None else inputs.padding, False
    if given.values and blanks.any():
        copies = tuple((name, 0 if axis is None else 1 - axis) for name in inputs.copies)
        cut = Cut(trial, inputs, axis, given, blanks, copies, (none, blanks))
        given, changes = cut.complete(ALONE.capitalize())
    for mask, padding in given.paddings(len(blanks)):
        name, is_decoder = mask[0], mask[0] == DECODER_MASK
        if mask in given.cuts or not padding.any():
            continue
        if (empty := padding.all(dim=1)).any():
            raise ValueError(f"{name} marks all of sequence {int(empty.int().argmax())} as padding")
        known = (mask, (DECODER_IDS, 1)) if is_decoder else (mask,)
        cut = Cut(trial, inputs, axis, given, padding, known, (blanks, blanks))
        given, misread = cut.complete(
            f"If {name} is for {inputs.name}, pass padding_mask= too. Otherwise, {ALONE}"
        )
        if misread and not is_decoder:
            raise ValueError(
                f"cutting out the tokens at which {name} is True changes the output at the others. "
                f"If that is not padding on the right, {ALONE}"
            )
    return given, changes


@dataclass(frozen=True)
class Cut:
    """One pattern of padding, tried on the longest sequence that has some."""

    trial: Trial
    inputs: Sequences
    axis: int | None
    arguments: Arguments
    padding: Tensor
    known: tuple[Axis, ...]  # axes that surely have it
    blanks: tuple[Tensor, Tensor]  # what the tokens lose without this cut, and with it

    def applied(self, axes: tuple[Axis, ...]) -> Arguments:
        return replace(self.arguments, cuts=self.arguments.cuts | dict.fromkeys(axes, self.padding))

    def output(
        self, axes: tuple[Axis, ...], made: bool = True, on_trial: bool = True
    ) -> Tensor | str:
        """With these axes cut, and if `made`, all that is known to be padded. Or why it fails."""
        row = ((~self.padding).sum(dim=1) * self.padding.any(dim=1)).argmax()
        batch = self.inputs.batch(row[None], real_places(self.blanks[made][row], on_trial))
        others = self.applied(axes + self.known if made else axes).of(batch, on_trial)
        try:
            return self.trial(batch, self.axis, others)[OUTPUT]
        except (TypeError, ValueError) as error:
            return str(error)

    def runs(self, *axes: Axis, made: bool = True) -> bool:
        return isinstance(self.output(axes, made), Tensor)

    def complete(self, hint: str) -> tuple[Arguments, bool]:
        """The arguments with all such axes cut, and whether that changes the remaining output."""
        free = self.applied(self.known).axes(self.padding.shape[1])
        choices = (axes for size in range(len(free) + 1) for axes in combinations(free, size))
        needed = next((axes for axes in islice(choices, MOST_TRIALS) if self.runs(*axes)), None)
        if needed is None:
            raise ValueError(f"once the padding is cut out, {self.output(())}. {hint}")
        # A model that reads side[:, :length] runs if side is longer, but not if it is shorter.
        spare = [axis for axis in free if axis not in needed and self.runs(*needed, axis)]
        needed += tuple(axis for axis in spare if not self.runs(axis, made=False))
        before, after = self.output((), False, on_trial=False), self.output(needed, on_trial=False)
        changes = False
        if isinstance(before, Tensor) and isinstance(after, Tensor) and before.isfinite().any():
            changes = stray(after, before) > TOLERATED
        return self.applied(self.known + needed), changes
