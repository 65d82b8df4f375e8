"""Read the arrays that a caller hands to the audit, and cut the padding out of them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from lemmaformer.support.inputs import is_masked

Inputs = Tensor | ArrayLike | Mapping[str, Any]

EMBEDDED = "inputs_embeds"  # how a Hugging Face model takes vectors in place of ids
PER_TOKEN = ("attention_mask", "token_type_ids", "position_ids")
NOT_FOR_THE_MODEL = (
    "labels", "length", "offset_mapping", "overflow_to_sample_mapping", "special_tokens_mask",
)  # fmt: skip


def require_not_nested(values: object, name: str) -> None:
    if getattr(values, "is_nested", False) is True:
        raise ValueError(
            f"{name} is a nested tensor, which the audit cannot run: pass "
            "torch.nested.to_padded_tensor(it, 0.0), and mark the padding with padding_mask="
        )


def as_tensor(values: Tensor | ArrayLike, name: str) -> Tensor:
    require_not_nested(values, name)
    if is_masked(values) or isinstance(values, torch.masked.MaskedTensor):
        raise ValueError(f"{name} has masked entries: fill them first, or leave them out")
    try:
        if isinstance(values, Tensor):
            tensor = values.detach()
        elif isinstance(values, list | tuple) and values and isinstance(values[0], Tensor):
            tensor = torch.stack(values).detach()
        else:
            tensor = torch.from_numpy(np.array(values))  # keeps Python's floats in float64
    except (TypeError, ValueError, RuntimeError, KeyError) as error:
        raise TypeError(
            f"{name} must be one array of numbers, with rows of equal length, got "
            f"{type(values).__name__}. Pad sequences of unequal length, and pass padding_mask="
        ) from error
    if tensor.numel() == 0:
        raise ValueError(f"{name} must not be empty, got shape {tuple(tensor.shape)}")
    return tensor


def as_hidden(values: Tensor | ArrayLike, name: str) -> Tensor:
    """Either of PyTorch's forms of mask, as booleans that are True at what is hidden."""
    mask = as_tensor(values, name)
    if mask.dtype != torch.bool and not ((mask == 0) | (mask == -math.inf)).all():
        raise ValueError(
            f"{name} must be boolean, or hold only 0 and -inf. True hides a token, so for a "
            "tokenizer's attention_mask, pass attention_mask == 0"
        )
    return mask.cpu() != 0


def read_ids(values: Any, name: str) -> tuple[Tensor, Tensor | None]:
    """An array, and where it was padded if it came as lists of ids of unequal length."""
    try:
        return as_tensor(values, name), None
    except TypeError:
        listed = isinstance(values, list | tuple | np.ndarray) and getattr(values, "ndim", 1) > 0
        rows = [as_tensor(row, f"a row of {name}").cpu() for row in values] if listed else []
        if not rows or any(row.ndim != 1 or row.is_floating_point() for row in rows):
            raise
    real = pad_sequence([torch.ones(len(row)) for row in rows], batch_first=True)
    return pad_sequence(rows, batch_first=True), real == 0


@dataclass(frozen=True)
class Batch:
    """Sequences of one length without padding, each of them along the second axis."""

    tokens: Tensor
    extras: dict[str, Tensor]  # what a tokenizer gives for each token, apart from its id
    places: Tensor  # where the tokens stood among the padded ones
    rows: Tensor  # which of the caller's sequences these are


@dataclass(frozen=True)
class Sequences:
    """All of the caller's inputs. After `along`, the first axis counts sequences."""

    tokens: Tensor
    extras: dict[str, Tensor]
    padding: Tensor | None
    name: str  # the tokens' own, among the model's arguments, if the caller gave one
    others: dict[str, Any]
    copies: tuple[str, ...]  # those that are the tokens again, as in self-attention

    @classmethod
    def read(cls, inputs: Inputs, padding_mask: Tensor | ArrayLike | None) -> "Sequences":
        named = dict(inputs) if isinstance(inputs, Mapping) else {"": inputs}
        given = {key: named.pop(key, None) for key in PER_TOKEN}
        extras = {k: read_ids(value, k)[0].cpu() for k, value in given.items() if value is not None}
        keys = [key for key in named if key not in NOT_FOR_THE_MODEL and named[key] is not None]
        if not keys:
            raise ValueError("inputs hold no tokens, such as input_ids")
        name = next((key for key in ("input_ids", EMBEDDED) if key in keys), keys[0])
        copies = tuple(key for key in keys if key != name and named[key] is named[name])
        tokens, ragged = read_ids(named.pop(name), name or "inputs")
        if tokens.ndim == 0 or tokens.is_complex():
            raise TypeError("inputs must be real vectors or integer token ids")
        for key, extra in extras.items():
            if extra.shape == (1, *tokens.shape[1:2]):  # one row for all sequences
                extras[key] = extra.expand(len(tokens), *extra.shape[1:])
            elif extra.shape != tokens.shape[: max(1, extra.ndim)] or extra.ndim > 2:
                raise ValueError(f"{key} is {tuple(extra.shape)}, which does not fit the tokens")
        paddings = [] if ragged is None else [ragged]
        if (real := extras.get("attention_mask")) is not None:
            if not ((real == 0) | (real == 1)).all():
                raise ValueError("attention_mask must be 1 at real tokens and 0 at padding")
            paddings.append(real == 0)
        if padding_mask is not None:
            paddings.append(as_hidden(padding_mask, "padding_mask"))
        paddings = [torch.atleast_2d(padding) for padding in paddings]
        if any(not padding.equal(paddings[0]) for padding in paddings):
            raise ValueError("padding_mask, or attention_mask, disagrees with the inputs' padding")
        return cls(tokens, extras, paddings[0] if paddings else None, name, named, copies)

    def along(self, axis: int | None) -> "Sequences":
        """Count sequences along this axis, or take the inputs as a single one."""

        def turned(values: Tensor) -> Tensor:
            return values[None] if axis is None else values.movedim(axis, 0)

        tokens = turned(self.tokens)
        if self.padding is not None:
            if self.padding.shape != tokens.shape[:2]:
                raise ValueError(
                    f"padding_mask must be (sequences, length) = {tuple(tokens.shape[:2])}, "
                    f"got {tuple(self.padding.shape)}"
                )
            if (empty := self.padding.all(dim=1)).any():
                raise ValueError(
                    f"sequence {int(empty.int().argmax())} is all padding. "
                    "padding_mask must be True at padding, and False at real tokens"
                )
        extras = {key: turned(extra) for key, extra in self.extras.items()}
        return replace(self, tokens=tokens, extras=extras)

    @property
    def blanks(self) -> Tensor:
        """True at padding, whether or not the caller declared any."""
        undeclared = torch.tensor(False).expand(self.tokens.shape[:2])
        return undeclared if self.padding is None else self.padding

    @property
    def longest(self) -> int:
        return int((~self.blanks).sum(dim=1).max())

    def batches(self, size: int) -> Iterator[Batch]:
        """Up to `size` sequences at a time, which were padded in the same places."""
        groups = defaultdict(list)
        for row, blanks in enumerate(self.blanks.numpy()):
            groups[blanks.tobytes()].append(row)
        for group in groups.values():
            (places,) = torch.where(~self.blanks[group[0]])
            yield from (self.batch(rows, places) for rows in torch.tensor(group).split(size))

    def batch(self, rows: Tensor, places: Tensor) -> Batch:
        chosen = (rows[:, None], places)
        extras = {key: extra[chosen] for key, extra in self.extras.items()}
        return Batch(self.tokens[chosen].cpu(), extras, places, rows)
