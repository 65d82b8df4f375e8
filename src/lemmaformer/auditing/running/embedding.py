"""Find where a model turns ids into vectors. Its slope is taken from there."""

from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from lemmaformer.auditing.running.inputs import Batch
from lemmaformer.auditing.running.subject import Subject
from lemmaformer.auditing.running.tracing import output_of


@dataclass(frozen=True)
class Embedding:
    path: str
    earlier_runs: int  # an encoder and a decoder may share the module
    vectors: Tensor

    def run_from(self, subject: Subject, batch: Batch, vectors: Tensor) -> Tensor:
        """The model's output, with these vectors in place of the embedding's."""
        runs = count()

        def swap(*_: Any) -> Tensor | None:
            return vectors.clone() if next(runs) == self.earlier_runs else None

        with subject.twin.get_submodule(self.path).register_forward_hook(swap):
            return subject.run(batch)


def find_embedding(subject: Subject, batch: Batch) -> Embedding | None:
    ids = subject.fed(batch.tokens)
    own = getattr(subject.twin, "embeddings", None) if subject.hugging_face else None
    modules = subject.twin.named_modules()
    paths: dict[Any, str] = {
        m: path for path, m in modules if m is own or isinstance(m, nn.Embedding)
    }
    runs = {module: count() for module in paths}
    found: list[tuple[int, Embedding]] = []

    def note(module: nn.Module, args: Any, output: Any) -> None:
        reads = likeness(args[0], ids) if args and torch.is_tensor(args[0]) else 0
        score, run = reads if own is None else int(module is own), next(runs[module])
        if score:
            found.append((score, Embedding(paths[module], run, output_of(lambda: output).clone())))

    with ExitStack() as hooks:
        for module in paths:
            hooks.enter_context(module.register_forward_hook(note))
        subject.run(batch, ids)
    return max(found, key=lambda pair: pair[0])[1] if found else None


def likeness(read: Tensor, ids: Tensor) -> int:
    """0 for other numbers. More if they come in the same order, and most for the ids themselves."""
    first, second = read.flatten().tolist(), ids.flatten().tolist()
    if sorted(first) != sorted(second):
        return 0
    return 1 + (first == second) + 2 * (read.data_ptr() == ids.data_ptr())
