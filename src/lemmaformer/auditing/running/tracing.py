"""Record what each layer is handed in a forward pass, so that it can be run again by itself."""

import copy
import dataclasses
import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lemmaformer.auditing.stock_modules import NotCovered

MAIN_RESULTS = ("last_hidden_state", "logits")
TOLERATED = 1e-3  # the discrepancy up to which two runs gave the same output


def floats_in(value: Any) -> Iterator[Tensor]:
    """The arrays of floats among a module's arguments or results."""
    if dataclasses.is_dataclass(value) and not isinstance(value, Mapping):
        value = vars(value)
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value, key=lambda key: key not in MAIN_RESULTS)]
    if isinstance(value, list | tuple):
        for item in value:
            yield from floats_in(item)
    elif isinstance(value, Tensor) and value.is_floating_point() and value.ndim and value.numel():
        yield value


def tokens_in(result: Any) -> Tensor | None:
    """A module's first result with two axes or more. A vector is more likely to be a loss."""
    return min(floats_in(result), key=lambda tensor: tensor.ndim < 2, default=None)


def output_of(module: Callable[..., Any], *args: Any, **kwargs: Any) -> Tensor:
    output = tokens_in(module(*args, **kwargs))
    if output is None:
        raise TypeError("it returns no tensor of floats")
    return output


def discrepancy(first: Tensor, second: Tensor) -> float:
    """The distance between two outputs, as a share of their size."""
    if first.shape != second.shape:
        return math.inf
    share = (first - second).double().norm() / first.double().norm()
    return 0.0 if first.equal(second) else float(share.nan_to_num(math.inf))


def mapped(value: Any, change: Callable[[str, Any], Any], path: str = "") -> Any:
    """A copy, with each array changed however deep it lies in lists, tuples and dicts."""
    if isinstance(value, Tensor | np.ndarray):
        return change(path, value)
    if type(value) is list and all(isinstance(item, int | float) for item in value):
        return change(path, [*value])
    if type(value) is dict:
        return {k: mapped(v, change, f"{path}[{k!r}]" if path else k) for k, v in value.items()}
    if type(value) in (list, tuple) or hasattr(value, "_make"):
        items = [mapped(item, change, f"{path}[{i}]") for i, item in enumerate(value)]
        return getattr(value, "_make", type(value))(items)
    if callable(value) or not hasattr(value, "__dict__"):
        return value
    try:
        return copy.deepcopy(value)  # such as a cache of keys, which every run would lengthen
    except (RuntimeError, TypeError) as error:
        raise TypeError(f"{path} cannot be copied. Detach the tensors in it: {error}") from error


def fresh(arguments: Any, swaps: dict[int, Tensor]) -> Any:
    """Arguments that a run cannot spoil for the next, with some tensors swapped by their ids."""
    return mapped(arguments, lambda _, array: swaps.get(id(array), array), "arguments")


@dataclass
class Call:
    """One run of one layer. X and output are copies, safe from what later code does in place."""

    path: str
    module: nn.Module
    arguments: tuple[tuple[Any, ...], dict[str, Any]]
    X: Tensor
    output: Tensor

    def again(self, X: Tensor, module: nn.Module | None = None) -> Tensor:
        """The output for other tokens, with the remaining arguments as they were."""
        args, kwargs = fresh(self.arguments, {id(self.X): X.clone()})
        return output_of(self.module if module is None else module, *args, **kwargs)

    def in_float64(self) -> "Call":
        """The same call, with masks that suit float64 tokens."""
        masks = {id(mask): mask.double() for mask in floats_in(self.masks())}
        return dataclasses.replace(self, arguments=fresh(self.arguments, masks))

    def masks(self) -> dict[str, Tensor]:
        """The masks that a stock block was handed, by the names of its arguments."""
        args, kwargs = self.arguments
        bound = inspect.signature(self.module.forward).bind_partial(*args)
        named = bound.arguments | kwargs
        return {key: mask for key, mask in named.items() if "mask" in key and torch.is_tensor(mask)}

    def is_causal(self, by_default: bool) -> bool:
        """For a block that was handed no mask. Hugging Face's eager kernel knows only masks."""
        told = self.arguments[1].get("is_causal")
        configs = [getattr(part, "config", None) for part in self.module.modules()]
        eager = any(getattr(config, "_attn_implementation", "") == "eager" for config in configs)
        return by_default if told is None else told and not eager

    def hidden(self, L: int) -> Tensor | None:
        """Those masks as one: entry (j, l) is True if token j may not see token l."""
        hidden = None
        for name, mask in self.masks().items():
            if mask.dtype == torch.bool:
                mask = ~mask if name == "attention_mask" else mask
            elif mask.is_floating_point() and ((mask == 0) | (mask <= -1e9)).all():
                mask = mask != 0
            else:
                raise NotCovered(f"its {name} adds to the scores")
            square = name != "src_key_padding_mask" and mask.shape[-2:] == (L, L)
            masks = mask.reshape(-1, L if square else 1, L)
            if not (masks == masks[0]).all():
                raise NotCovered(f"its {name} is not the same for all heads and sequences")
            hidden = masks[0].expand(L, L) | (False if hidden is None else hidden)
        return hidden


@contextmanager
def recording(model: nn.Module, paths: Iterable[str], nested: bool) -> Iterator[list[Call]]:
    """Collect the calls of these modules as they end, and if `nested`, those inside another."""
    calls: list[Call] = []
    entered: list[Any] = []

    def enter(module: nn.Module, args: Any, kwargs: Any) -> None:
        order = [*inspect.signature(module.forward).parameters, *kwargs]
        arguments = (args, {key: kwargs[key] for key in sorted(kwargs, key=order.index)})
        copies = {id(given): given.clone() for given in floats_in(arguments)}
        entered.append((fresh(arguments, copies), [*copies.values()]))

    def leave(path: str, module: nn.Module, args: Any, result: Any) -> None:
        (arguments, given), output = entered.pop(), tokens_in(result)
        if given and output is not None and (nested or not entered):
            X = min(given, key=lambda X: X.shape != output.shape)
            calls.append(Call(path, module, arguments, X, output.clone()))

    with ExitStack() as hooks:
        for module, path in {model.get_submodule(path): path for path in [*paths][::-1]}.items():
            # A layer's own hooks count as a part of it, so these two stand outside them.
            before = module.register_forward_pre_hook(enter, prepend=True, with_kwargs=True)
            hooks.enter_context(before)
            hooks.enter_context(module.register_forward_hook(partial(leave, path)))
        yield calls
