"""Run a copy of the caller's model on the caller's sequences, whatever its layout and masks."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn

from lemmaformer.auditing.running.arguments import DECODER_IDS, Arguments
from lemmaformer.auditing.running.cutting import cut_padding
from lemmaformer.auditing.running.exported import has_columns, is_exported
from lemmaformer.auditing.running.inputs import EMBEDDED, NOT_FOR_THE_MODEL, Batch, Sequences
from lemmaformer.auditing.running.layout import OUTPUT, find_layout
from lemmaformer.auditing.running.sandbox import Sandbox
from lemmaformer.auditing.running.tracing import output_of, recording
from lemmaformer.auditing.running.twin import twin_of, watched_twin
from lemmaformer.auditing.stock_models import Reading, is_hugging_face
from lemmaformer.auditing.stock_modules import stock_name

ENCODERS = (nn.TransformerEncoder, nn.TransformerEncoderLayer)
BY_NAME = "If the model needs more arguments, pass them all by name: inputs=dict(src=X, tgt=Y)"


@contextmanager
def blamed_on(what: str, hint: str = "") -> Iterator[None]:
    """Say what was being run when the caller's own code raised."""
    try:
        yield
    except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        hint = BY_NAME if "required positional" in str(error) else hint
        raise kind(f"{what}: {error}{f'. {hint}' if hint else ''}") from error


class Subject:
    """The model under audit, with its inputs. Creating one checks that they suit each other."""

    def __init__(
        self,
        reading: Reading,
        sandbox: Sandbox,
        inputs: Sequences,
        causal: bool | None,
        mask: Tensor | None,
        max_length: int,
    ) -> None:
        self.reading, self.sandbox, self.causal, self.mask = reading, sandbox, causal, mask
        model, self.ids = reading.model, not inputs.tokens.is_floating_point()
        self.hugging_face = is_hugging_face(model)
        self.check_masks(inputs.others)
        # A stranger's code may mix its weights with float32 constants, so it keeps its own type.
        kinds = [w.dtype for w in model.parameters() if w.is_floating_point()]
        kinds = kinds or ([] if self.ids else [inputs.tokens.dtype])
        self.dtype = reduce(torch.promote_types, kinds, torch.float32)
        if reading.whole:
            self.dtype = torch.float64
        self.twin = watched_twin(model, "model") if reading.whole else twin_of(model, self.dtype)
        self.two_sided = getattr(getattr(model, "config", None), "is_encoder_decoder", False)
        has_labels = "labels" in inputs.others and DECODER_IDS not in inputs.others
        if self.hugging_face and self.two_sided and has_labels:
            raise ValueError(f"the audit does not feed labels to a decoder: add {DECODER_IDS}")
        self.taken = inspect.signature(self.twin.forward).parameters
        unused = [k for k in NOT_FOR_THE_MODEL if self.hugging_face or k not in self.taken]
        inputs = replace(inputs, others={k: v for k, v in inputs.others.items() if k not in unused})
        switches = bool | None if self.hugging_face else ()
        extra = [key for key, value in inputs.others.items() if not isinstance(value, switches)]
        if extra and (reading.whole or isinstance(model, ENCODERS)):
            raise ValueError(
                f"this model is audited on its tokens alone: leave {', '.join(extra)} out of the "
                "inputs. Masks go in padding_mask= and mask="
            )
        self.name, self.arguments = inputs.name, Arguments.read(inputs.others, self.dtype)
        self.check_stock_inputs(inputs.tokens)
        self.axis = self.sequence_axis(inputs, max_length)
        self.sequences = inputs.along(self.axis)
        require_length(self.sequences.longest, max_length)
        if mask is not None and mask.shape != (square := (self.sequences.tokens.shape[1],) * 2):
            raise ValueError(
                f"mask must be (length, length) = {square}, got {tuple(mask.shape)}. "
                "A mask for padding goes in padding_mask="
            )
        if self.axis is None and isinstance(model, ENCODERS):
            self.axis = 0 if self.batch_first else 1
        elif self.hugging_face:
            self.axis = 0
        for batch in self.sequences.batches(64):
            self.check_tokens(batch)
        self.arguments, self.cut_matters = cut_padding(
            self.trial, self.sequences, self.axis, self.arguments
        )

    @property
    def batch_first(self) -> bool:
        return all(getattr(module, "batch_first", True) for module in self.twin.modules())

    def check_masks(self, others: dict[str, Any]) -> None:
        model, causal = self.reading.model, self.causal
        if isinstance(model, ENCODERS) or (causal is None and self.mask is None):
            return
        if self.hugging_face:
            own = any(getattr(module, "is_causal", False) for module in model.modules())
            own = others.get("is_causal", getattr(model.config, "is_causal", own))
            if self.mask is not None or causal != own:
                kind = "always" if own else "never"
                raise ValueError(f"this model is {kind} causal: leave out causal and mask")
        elif causal or self.mask is not None:
            raise ValueError(
                f"the audit cannot know how a {type(model).__name__} takes a mask: leave out "
                "causal and mask, and apply the mask in the model's forward method"
            )

    def sequence_axis(self, inputs: Sequences, max_length: int) -> int | None:
        """The axis of the inputs that counts sequences, or None if they are a single one."""
        model, tokens = self.twin, inputs.tokens
        if tokens.ndim <= (1 if self.ids else 2):
            is_sound = self.hugging_face and not self.ids and self.name != EMBEDDED
            return 0 if is_sound else None  # which comes as (sequences, time)
        usual = 0 if self.hugging_face or self.batch_first else 1
        if self.reading.whole or is_exported(model) or (self.hugging_face and not inputs.others):
            return usual
        if inputs.padding is None or inputs.others:
            require_length(tokens.shape[1 - usual], max_length)
        axes = (0,) if self.hugging_face else (usual, 1 - usual)
        axis, self.arguments = find_layout(self.trial, inputs, self.arguments, axes, max_length)
        if axis and inputs.name == "input_ids":
            raise ValueError("this model takes (length, sequences), unlike a tokenizer's output")
        return axis

    def trial(self, batch: Batch, axis: int | None, others: dict[str, Any]) -> dict[str, Tensor]:
        self.axis, reading = axis, self.reading
        with torch.no_grad(), recording(self.twin, reading.parts, reading.chosen) as calls:
            output = self.forward(batch, self.fed(batch.tokens), others)
        return {call.path: call.output for call in calls} | {OUTPUT: output}

    def check_stock_inputs(self, tokens: Tensor) -> None:
        """What a stock model takes is known, so say what is wrong before it fails."""
        model, layout, d = self.twin, "sequences, length", None
        heads = [part for part in model.modules() if isinstance(part, nn.MultiheadAttention)]
        if self.hugging_face:
            takes_ids = model.main_input_name == "input_ids" and self.name != EMBEDDED
            if self.ids != takes_ids:
                wanted = f"integer ids, or dict({EMBEDDED}=vectors)" if takes_ids else "floats"
                raise TypeError(f"this model takes {wanted}, got {tokens.dtype}")
            if self.ids and (tokens.ndim > 2 or tokens.dtype == torch.bool):
                raise ValueError(f"token ids must be ({layout}), got {tuple(tokens.shape)}")
            if self.name == EMBEDDED and self.reading.whole:
                d = model.get_input_embeddings().weight.shape[1]
        elif type(model) in ENCODERS and heads:
            if len({part.batch_first for part in heads}) > 1:
                raise ValueError("the encoder's layers disagree about batch_first")
            if self.ids:
                raise TypeError(f"an encoder takes embedded tokens as floats, got {tokens.dtype}")
            layout, d = layout if self.batch_first else "length, sequences", heads[0].embed_dim
        if d and (tokens.ndim not in (2, 3) or tokens.shape[-1] != d):
            raise ValueError(f"inputs must be ({layout}, {d}), got {tuple(tokens.shape)}")

    def check_tokens(self, batch: Batch) -> None:
        tokens, L = batch.tokens, len(batch.places)
        if not tokens.isfinite().all():
            raise ValueError("inputs contain non-finite values (NaN or infinity)")
        if (hidden := self.hidden(batch)) is not None and hidden.all(dim=1).any():
            raise ValueError("the mask leaves some token nothing to attend to")
        if self.hugging_face and self.ids:
            words = len(self.twin.get_input_embeddings().weight)
            if tokens.long().min() < 0 or tokens.long().max() >= words:
                raise ValueError(f"token ids must lie between 0 and {words - 1}")
        if self.hugging_face and self.reading.whole:
            room = self.twin.config.max_position_embeddings
            if room < L:
                raise ValueError(f"the model has {room} positions, but the inputs have {L}")

    def looks_padded(self) -> bool:
        """Whether padding was not declared, and yet some sequence begins or ends with a blank."""
        if self.sequences.padding is not None or is_exported(self.twin):
            return False
        ends = self.sequences.tokens[:, [0, -1]]
        if self.ids:
            blank = getattr(getattr(self.twin, "config", None), "pad_token_id", None)
            return blank is not None and bool((ends == blank).any())
        return ends.ndim == 3 and bool((ends == 0).all(dim=-1).any())

    def hidden(self, batch: Batch) -> Tensor | None:
        """The caller's mask for an encoder, on the real tokens."""
        if not isinstance(self.twin, ENCODERS) or (self.mask is None and not self.causal):
            return None
        later = torch.full((len(batch.places),) * 2, bool(self.causal)).triu(1)
        return later if self.mask is None else later | self.mask[batch.places][:, batch.places]

    def fed(self, values: Tensor) -> Tensor:
        """A copy in the model's own layout and type."""
        kind = self.dtype if values.is_floating_point() else torch.int64
        values = values[0] if self.axis is None else values.movedim(0, self.axis)
        values = values.mT if has_columns(self.twin) else values
        return values.to(kind, memory_format=torch.contiguous_format, copy=True)

    def run(self, batch: Batch, tokens: Tensor | None = None) -> Tensor:
        """The model's output. `tokens`, in the model's layout, stand in for those of the batch."""
        tokens = self.fed(batch.tokens) if tokens is None else tokens
        return self.forward(batch, tokens, self.arguments.of(batch))

    def forward(self, batch: Batch, tokens: Tensor, others: dict[str, Any]) -> Tensor:
        masks, taken = [] if (hidden := self.hidden(batch)) is None else [hidden], self.taken
        open_ended = any(p.kind is p.VAR_KEYWORD for p in taken.values())
        takes_all = open_ended and stock_name(self.twin) is None
        extras = {
            key: self.fed(extra).bool() if extra.dtype == torch.bool else self.fed(extra)
            for key, extra in batch.extras.items()
            if takes_all or key in taken
        }
        hint = f"It has a decoder too: add {DECODER_IDS} to the inputs, or audit its get_encoder()"
        failure = f"the model fails on inputs of shape {tuple(tokens.shape)}"
        hint = hint if self.two_sided and DECODER_IDS not in others else ""
        with blamed_on(failure, hint), self.sandbox:
            if self.name and not masks and (others or self.name in taken):
                return output_of(self.twin, **{self.name: tokens}, **extras, **others)
            return output_of(self.twin, tokens, *masks, **extras)


def require_length(L: int, max_length: int) -> None:
    if max_length < L:
        raise ValueError(
            f"a sequence has {L:,} tokens, and the audit stops at {max_length:,} because its time "
            "grows with the cube of the length: shorten it, or raise max_length="
        )
