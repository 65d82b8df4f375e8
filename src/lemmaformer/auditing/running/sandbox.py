"""Run a model's code so that it has second derivatives, and changes nothing outside its copy.

All of this holds for one thread. PyTorch's `sdpa_kernel`, `fork_rng` and hooks for all modules
would do the same for the whole process, and so disturb the other threads.
"""

from collections.abc import Callable, Iterator
from contextlib import ContextDecorator
from functools import cache
from inspect import currentframe, isfunction
from itertools import takewhile
from traceback import walk_stack
from types import FrameType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from lemmaformer.auditing.running.tracing import TOLERATED, discrepancy, output_of


class Sandbox(TorchFunctionMode, ContextDecorator):
    """It sees each call of a PyTorch function, before that runs."""

    def __init__(self, original: nn.Module) -> None:
        super().__init__()
        self.training = {id(part) for part in original.modules() if part.training}
        self.generator = torch.Generator()
        self.global_state = torch.get_rng_state()
        self.generator.set_state(self.global_state)

    def __enter__(self) -> Any:
        self.own_generator()  # so that a seed which the model sets counts as new in every run
        return super().__enter__()

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if torch.compiler.is_dynamo_compiling():  # a compiled function cannot hold the rest
            return function(*args, **kwargs)
        if self.training:
            self.spare_the_original()
        if must_be_random(name, args, kwargs):
            raise ValueError(f"it is random, since its {name} draws even in evaluation mode")
        draws = "generator" in kwargs or (not isfunction(function) and takes_generator(name))
        if draws and not any(isinstance(x, torch.Generator) for x in (*args, *kwargs.values())):
            kwargs = kwargs | {"generator": self.own_generator()}
        # A checkpoint runs its code again outside the sandbox, and needs the same kernel twice.
        if name in WITHOUT_FLASH and all(f.f_code.co_name != "checkpoint" for f in models_frames()):
            function = WITHOUT_FLASH[name]
        return function(*args, **kwargs)

    def spare_the_original(self) -> None:
        """A run in training mode would give other figures, and may change the weights."""
        for frame in models_frames():
            module = frame.f_code.co_name == "forward" and frame.f_locals.get("self")
            if id(module) in self.training:
                raise ValueError(
                    f"its code reaches a {type(module).__name__} through a global variable, which "
                    "cannot be copied: call model.eval() first"
                )

    def own_generator(self) -> torch.Generator:
        """A copy of the global one, taken again whenever that has moved, as by a new seed."""
        if not (state := torch.get_rng_state()).equal(self.global_state):
            self.global_state = state
            self.generator.set_state(state)
        return self.generator


def models_frames() -> Iterator[FrameType]:
    frames = (frame for frame, _ in walk_stack(currentframe()))
    return takewhile(lambda frame: frame.f_code is not output_of.__code__, frames)


def must_be_random(name: str, args: Any, kwargs: dict[str, Any]) -> bool:
    """These draw from the global generator, and accept no other."""
    if "dropout" in name:
        given = dict(zip(("input", "p", "train"), args, strict=False)) | kwargs
        return bool(given.get("p") and given.get("training", given.get("train")))
    if name == "scaled_dot_product_attention":
        return bool(kwargs.get("dropout_p") or any(args[4:5]))
    return name == "gumbel_softmax"


@cache
def takes_generator(name: str) -> bool:
    schemas = torch._C._jit_get_schemas_for_operator(f"aten::{name}")
    return any(given.name == "generator" for schema in schemas for given in schema.arguments)


def attention(query: Tensor, key: Tensor, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """The flash kernel has no second derivative. It takes only four axes, so add a fifth."""
    inputs = query[None], key[None], value[None]
    return functional.scaled_dot_product_attention(*inputs, *args, **kwargs)[0]


def multi_head_attention(*args: Any, **kwargs: Any) -> tuple[Tensor, Tensor | None]:
    """Asking for the weights avoids that kernel, but gives NaN for a token that sees nothing."""
    output, weights = functional.multi_head_attention_forward(*args, **kwargs)
    if weights is not None or not output.requires_grad:
        return output, weights
    kwargs["need_weights"] = True
    same, _ = functional.multi_head_attention_forward(*args, **kwargs)
    return same if discrepancy(output.detach(), same.detach()) <= TOLERATED else output, None


WITHOUT_FLASH: dict[str, Callable[..., Any]] = {
    "scaled_dot_product_attention": attention,
    "multi_head_attention_forward": multi_head_attention,
}
