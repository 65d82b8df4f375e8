"""Load a `state_dict` from a release whose networks did not yet begin by sealing their gaps."""

from functools import partial
from typing import Any

import torch
from torch import nn


def accept_states_without_seal(layers: nn.Sequential, net: object) -> None:
    """If `net` has that stage, let its exported `layers` load a state that lacks just those."""
    if seal := getattr(net, "stages", {}).get("seal gaps"):
        # The public form of this hook is newer than the oldest PyTorch that is supported.
        layers._register_load_state_dict_pre_hook(partial(_pad, len(seal)), with_module=True)


def _pad(lacking: int, layers: nn.Sequential, state: dict[str, Any], prefix: str, *_: Any) -> None:
    """Move the stored layers along, and put zeros in front, which the residual passes over."""
    places = {
        key: key.removeprefix(prefix).partition(".") for key in state if key.startswith(prefix)
    }
    if {number for number, *_ in places.values()} != set(map(str, range(len(layers) - lacking))):
        return
    moved = {
        f"{prefix}{int(n) + lacking}.{name}": state.pop(key) for key, (n, _, name) in places.items()
    }
    like = next(iter(moved.values()))
    for name, weight in layers[:lacking].named_parameters():
        moved[prefix + name] = torch.zeros(weight.shape, dtype=like.dtype, device=like.device)
    state.update(moved)
