"""Pass the inputs through the model a batch at a time, and keep the worst that each layer shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import torch
from torch import Tensor
from tqdm import tqdm

from lemmaformer.auditing.kinks import CANCELLATION, from_one_side
from lemmaformer.auditing.local_bounds import local_bounds
from lemmaformer.auditing.local_slope import Function, local_slopes, probe, slope_and_trust
from lemmaformer.auditing.plain_network import AttentionLayer, Layer, token_norm
from lemmaformer.auditing.running.embedding import find_start
from lemmaformer.auditing.running.exported import has_columns
from lemmaformer.auditing.running.inputs import Batch
from lemmaformer.auditing.running.subject import Subject, blamed_on
from lemmaformer.auditing.running.tracing import TOLERATED, Call, discrepancy, recording
from lemmaformer.auditing.running.twin import altered, require_agreement, watched_twin
from lemmaformer.auditing.stock_modules import NotCovered

# A module, the number of its earlier runs, and which of its plain layers or why it has none.
Key = tuple[str, int, int | str]


@dataclass
class Tally:
    """The largest figures so far for one row of the report."""

    layer: Layer | str  # in plain form, or the reason why it has none
    worst: dict[str, float] = field(default_factory=dict)
    sources: set[Key | None] = field(default_factory=set)  # bounded rows that feed it directly

    def note(self, **figures: float) -> None:
        for name, value in figures.items():
            self.worst[name] = max(self.worst.get(name, 0), value)


class Survey:
    def __init__(self, subject: Subject, progress: tqdm) -> None:
        self.subject, self.progress = subject, progress
        self.rows: dict[Key, Tally] = {}
        self.measured: float | None = 0.0
        self.span = "is taken from the first layer's input"  # or else why it is not taken at all
        self.doubted: dict[str, None] = {}  # where autograd and a difference quotient disagree

    def step(self, sequences: float = 0) -> None:
        self.progress.update(min(sequences, self.progress.total - self.progress.n))

    def add(self, batch: Batch) -> None:
        calls, output = self.trace(batch)
        share = len(batch.tokens) / (2 * len(calls))  # the whole model takes the other half
        runs: Counter[str] = Counter()
        chain: list[Layer] = []
        source, before, carried = None, calls[0].X, calls[0].X.double()
        for call in calls:
            source = source if call.X.equal(before) else None
            X = call.X.double() if source is None else carried
            place, layers = (call.path, runs[call.path]), self.plain_form(call)
            if isinstance(layers, str):
                row, source = self.rows.setdefault((*place, layers), Tally(layers)), None
                name = label(call.path) or "the model"
                again = self.subject.sandbox(call.again)
                require_repeatable(again, call.X, call.output, name)
                slope = self.measure(again, call.X, name)
                lengths = call.output.double().norm(dim=-2 if has_columns(call.module) else -1)
                row.note(measured=slope, token_norm=float(lengths.max()))
                self.step(share)
            else:
                carried = self.bound(call, layers, X, place, source, share)
                source, chain = (*place, len(layers) - 1), [*chain, *layers]
            before = call.output
            runs[call.path] += 1
        if self.subject.reading.whole:
            slope = self.plain_slope(chain, self.columns(calls[0], calls[0].X))
            self.measured = max(self.measured or 0.0, slope)
        elif self.measured is not None:
            self.measure_whole(batch, output)
        self.step(len(batch.tokens) / 2)

    def trace(self, batch: Batch) -> tuple[list[Call], Tensor]:
        subject, reading = self.subject, self.subject.reading
        with torch.no_grad(), recording(subject.twin, reading.parts, reading.chosen) as calls:
            output = subject.run(batch)
        broken = [
            c.path for c in calls if not (c.X.double().norm() + c.output.double().norm()).isfinite()
        ]
        if broken or output.isnan().any():  # masked logits may be infinite
            where = label(broken[0] if broken else "") or "the model"
            raise ValueError(f"on these inputs, {where} overflows or gives NaN")
        idle = {*map(subject.twin.get_submodule, reading.parts)} - {call.module for call in calls}
        if not calls or (idle and reading.chosen):
            name = next(path for path in reading.parts if subject.twin.get_submodule(path) in idle)
            raise ValueError(
                f"{name or 'the model'} never turns floats into floats in this forward pass: "
                "name the modules that do with layers="
            )
        following = [*(call.X for call in calls[1:]), output]
        if reading.whole and not all(map(torch.equal, (c.output for c in calls), following)):
            raise altered("the model")
        return calls, output

    def plain_form(self, call: Call) -> tuple[Layer, ...] | str:
        """The call's plain layers, under the mask that it was handed."""
        layers = self.subject.reading.parts[call.path]
        if isinstance(layers, str) or not isinstance(attention := layers[0], AttentionLayer):
            return layers
        try:
            hidden = call.hidden(self.columns(call, call.X).shape[-1])
        except NotCovered as reason:
            return str(reason)
        causal = hidden is None and call.is_causal(attention.causal)
        if hidden is None and causal == attention.causal:
            return layers  # with the norms that they have worked out
        return (replace(attention, causal=causal, mask=hidden), *layers[1:])

    def lengthwise(self, call: Call) -> bool:
        """Whether the call's tokens come as (length, sequences, d)."""
        if hasattr(call.module, "self_attn"):
            return call.X.ndim == 3 and not getattr(call.module.self_attn, "batch_first", True)
        return call.X.ndim == 3 and self.subject.reading.whole and self.subject.axis == 1

    def columns(self, call: Call, X: Tensor) -> Tensor:
        """From the call's layout to (sequences, d, L)."""
        X = X.transpose(0, 1) if self.lengthwise(call) else torch.atleast_2d(X)
        return X.reshape(-1, *X.shape[-2:]).mT

    def rows_of(self, call: Call, X: Tensor) -> Tensor:
        return X.permute(2, 0, 1) if self.lengthwise(call) else X.mT.reshape(call.X.shape)

    def bound(
        self,
        call: Call,
        layers: tuple[Layer, ...],
        tokens: Tensor,
        place: tuple[str, int],
        source: Key | None,
        share: float,
    ) -> Tensor:
        """Bound and measure the plain layers, and confirm that the module computes the same."""
        start = X = self.columns(call, tokens)
        slack = CANCELLATION * X.flatten(1).norm(dim=1)
        for index, layer in enumerate(layers):
            row = self.rows.setdefault((*place, index), Tally(layer))
            row.sources.add(source)
            row.note(length=X.shape[-1], entering=token_norm(X))
            local, slope, X = local_bounds(layer, X), self.plain_slope([layer], X), layer(X)
            row.note(measured=slope, local=float(local.max()), token_norm=token_norm(X))
            source, slack = (*place, index), slack * local.clamp(min=1)
            self.step(share / len(layers))

        where = f"model.{call.path}".rstrip(".")
        twin = watched_twin(self.subject.reading.model.get_submodule(call.path), where)
        again = self.subject.sandbox(call.in_float64().again)

        def theirs(X: Tensor) -> Tensor:
            return self.columns(call, again(self.rows_of(call, X), twin))

        generic = probe(*X.shape)  # the inputs may be too special to show a difference
        require_agreement(composed(layers, generic), theirs(generic), where)
        require_agreement(X, theirs(start), where, slack)
        return self.rows_of(call, X)

    def plain_slope(self, layers: Sequence[Layer], X: Tensor) -> float:
        function = partial(composed, [*from_one_side(layers, X)])
        return float(local_slopes(function, X, tick=self.step).max())

    def measure(self, function: Function, X: Tensor, name: str) -> float:
        """The slope of any function of one sequence."""
        with blamed_on(f"{name} cannot be measured"):
            if not function(X.detach().requires_grad_()).requires_grad:
                raise ValueError("autograd cannot follow it, as under no_grad or after detach()")
            slope, trusted = slope_and_trust(function, X, self.step)
            if not trusted:
                self.doubted[name] = None
        return slope

    def measure_whole(self, batch: Batch, output: Tensor) -> None:
        """The layers' figures stand even if this one cannot be had."""
        if (start := find_start(self.subject, batch)) is None:
            self.measured, self.span = None, "is missing, since no nn.Embedding reads the ids"
            return
        where, function, X = start
        require_repeatable(function, X, output, "the model")
        try:
            self.measured = max(self.measured or 0.0, self.measure(function, X, "the model"))
            self.span = f"is taken from {where}"
        except ValueError as error:
            self.measured, self.span = None, f"is missing, since {str(error).rstrip('.')}"


def label(path: str) -> str:
    return f"layer {path}" if path.isdigit() else path


def composed(layers: Sequence[Layer], X: Tensor) -> Tensor:
    return reduce(lambda X, layer: layer(X), layers, X)


def require_repeatable(function: Function, X: Tensor, expected: Tensor, name: str) -> None:
    with torch.no_grad(), blamed_on(f"{name} cannot be measured"):
        if not discrepancy(function(X), expected) <= TOLERATED:
            raise ValueError(
                "it gives two outputs for one input, so it is random or keeps a state. "
                "Call model.eval(), and switch off whatever is still random"
            )
