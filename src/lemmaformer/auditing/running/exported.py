"""This library's own networks, whose layout is known and need not be found by trial."""

from collections.abc import Mapping
from typing import Any, Protocol

import torch
from torch import Tensor, nn


class Network(Protocol):
    def to_torch(self) -> Any: ...


def is_exported(module: object) -> bool:
    return hasattr(module, "tokens_are_columns")


def has_columns(module: nn.Module) -> bool:
    """Whether it takes and gives (..., d, L). Other models have each token along the last axis."""
    return getattr(module, "tokens_are_columns", False)


def as_exported(model: Any, inputs: Any) -> tuple[nn.Module, Any]:
    """One of our networks as a module, with its inputs as (n, L, d). Others pass unchanged."""
    is_network = hasattr(model, "to_torch") and not isinstance(model, nn.Module)
    if not (is_network or is_exported(model)):
        return model, inputs
    if isinstance(inputs, Mapping) and [*inputs] == ["X"]:
        inputs = inputs["X"]
    checked = model._checked(inputs)  # so that we take what a call takes, and refuse the rest
    X = checked if isinstance(checked, Tensor) else torch.tensor(checked.copy())
    module = model.to_torch() if is_network else model
    if has_columns(module):
        return module, X.reshape(-1, *X.shape[-2:]).mT
    return module, X.reshape(-1, 1, X.shape[-1])
