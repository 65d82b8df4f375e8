"""Find where the whole model's slope starts: at its inputs, or where ids become vectors."""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from lemmaformer.auditing.local_slope import Function
from lemmaformer.auditing.running.inputs import Batch
from lemmaformer.auditing.running.subject import Subject
from lemmaformer.auditing.running.tracing import output_of


def find_start(subject: Subject, batch: Batch) -> tuple[str, Function, Tensor] | None:
    """The first floats that stand for the tokens: their name, the model from there, their value."""
    tokens = subject.fed(batch.tokens)
    if not subject.ids:
        return "the inputs", lambda X: subject.run(batch, X.clone()), tokens
    own = getattr(subject.twin, "embeddings", None) if subject.hugging_face else None
    paths = {module: path for path, module in subject.twin.named_modules()}
    embeddings = [m for m in paths if isinstance(m, nn.Embedding)] if own is None else [own]
    runs: list[tuple[int, str, Tensor]] = []  # an encoder and a decoder may share a module

    def run_with(hook: Callable[..., Tensor | None], ids: Tensor | None = None) -> Tensor:
        with ExitStack() as hooks:
            for module in embeddings:
                hooks.enter_context(module.register_forward_hook(hook))
            return subject.run(batch, ids)

    def note(module: nn.Module, args: Any, output: Any) -> None:
        score = likeness(args[0], tokens) if args and torch.is_tensor(args[0]) else 0
        score = score if own is None else 1
        runs.append((score, paths[module], output_of(lambda: output).clone() if score else output))

    def run_from(vectors: Tensor) -> Tensor:
        places = count()
        return run_with(lambda *_: vectors.clone() if next(places) == best else None)

    run_with(note, tokens)
    if not any(scores := [score for score, *_ in runs]):
        return None
    best = scores.index(max(scores))
    return f"the output of {runs[best][1]}", run_from, runs[best][2]


def likeness(read: Tensor, ids: Tensor) -> int:
    """0 for other numbers. More if they come in the same order, and most for the ids themselves."""
    first, second = read.flatten().tolist(), ids.flatten().tolist()
    if sorted(first) != sorted(second):
        return 0
    return 1 + (first == second) + 2 * (read.data_ptr() == ids.data_ptr())
