"""Measure what rounding does to an exported network, and warn if it is much."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from lemmaformer.network.numbers import Array
from lemmaformer.support.inputs import warn

FLOAT64_TOLERANCE, OTHER_TOLERANCE = 1e-6, 1e-3
MOST_PROBES, FEWEST_PROBES, PRODUCTS = 256, 8, 2**29  # a costly network gets fewer probes
_PROBING = ContextVar("probing", default=False)


class RoundingChecked(nn.Module):
    """Tries itself on random inputs in the cube, whenever it is about to run in a shorter type.

    The reference is its own weights in float64, since they may have been loaded or trained.
    """

    _is_inner = False  # then the export around it speaks for both
    _autocasts_tried: tuple[torch.dtype, ...] = ()

    def _encoding(self) -> Tensor:
        """The positional encoding, which shows the module's type, device and number of tokens."""
        raise NotImplementedError

    def _input_shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def _probes(self, shape: tuple[int, ...]) -> Tensor:
        L = self._encoding().shape[1]
        count = PRODUCTS // (L * sum(weight.numel() for weight in self.parameters()))
        count = min(max(count, FEWEST_PROBES), MOST_PROBES)
        return torch.from_numpy(np.random.default_rng(0).random((count, *shape)))

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """`half`, `float`, `type` and `to` all come here, and so do those of a parent module."""
        weight = self._encoding()
        dtype = fn(weight.new_empty(0)).dtype
        if dtype != weight.dtype:
            self._try(self.state_dict(), dtype)
        for child in self.children() if recurse else ():
            apply: Any = (nn.Module if isinstance(child, RoundingChecked) else type(child))._apply
            apply(child, fn)
        return super()._apply(fn, recurse=False)

    def _load_from_state_dict(
        self, state: Mapping[str, Any], prefix: str, options: Any, *rest: Any
    ) -> None:
        """Loading rounds the weights to this module's type, unless they are assigned."""
        dtype = self._encoding().dtype
        rounds = dtype != torch.float64 and not options.get("assign_to_params_buffers")
        if rounds and not self._is_inner:
            own = self.state_dict()
            new: dict[str, Any] = {name: state.get(prefix + name, own[name]) for name in own}
            fits = all(getattr(new[name], "shape", None) == own[name].shape for name in own)
            if fits and any(weight.dtype != dtype for weight in new.values()):
                self._try(new, dtype)
        super()._load_from_state_dict(state, prefix, options, *rest)

    def _try_autocast(self) -> None:
        """Autocast leaves float64 alone, and shortens the products of any other type."""
        weight = self._encoding()
        if weight.dtype == torch.float64 or weight.is_meta or self._is_inner:
            return
        if is_recording() or is_transformed() or _PROBING.get():
            return
        if torch.is_autocast_enabled(device := weight.device.type):
            short = torch.get_autocast_dtype(device)
            if short not in (weight.dtype, *self._autocasts_tried):
                self._try(self.state_dict(), weight.dtype, short)
                self._autocasts_tried += (short,)

    def _try(
        self, weights: Mapping[str, Tensor], dtype: torch.dtype, autocast: torch.dtype | None = None
    ) -> None:
        if dtype == torch.float64 or any(weight.is_meta for weight in weights.values()):
            return
        cause = f"autocast to {autocast}" if autocast else str(dtype)
        X = self._probes(self._input_shape())
        try:
            found = self._outputs(weights, X.to(dtype), autocast)
        except RuntimeError as error:
            warn(f"{cause} could not be tried on this network: {error}")
            return
        if harm := self._harm(found, weights, X, dtype, autocast):
            warn(f"{cause} {harm}. To avoid that, keep float64.")

    def _harm(
        self,
        found: Array,
        weights: Mapping[str, Tensor],
        X: Tensor,
        dtype: torch.dtype,
        autocast: torch.dtype | None,
    ) -> str:
        """Words for how far the outputs found at X are from float64's, if that is too far."""
        wanted = self._outputs(weights, X.to(dtype).double())
        if np.abs(found - wanted).max() <= OTHER_TOLERANCE * np.abs(wanted).max():
            return ""
        return f"changes this network's outputs: {_effect(found, wanted)}"

    def _outputs(
        self, weights: Mapping[str, Tensor], X: Tensor, autocast: torch.dtype | None = None
    ) -> Array:
        """The outputs with these weights, on the CPU and in the type of X."""
        weights = {
            name: weight.to("cpu", X.dtype if weight.is_floating_point() else None)
            for name, weight in weights.items()
        }
        with _probing(self), torch.autocast("cpu", autocast, enabled=autocast is not None):
            return torch.func.functional_call(self, weights, X, tie_weights=False).double().numpy()


def warn_if_float64_differs(
    module: RoundingChecked, shape: tuple[int, ...], reference: Callable[[Array], Array]
) -> None:
    """Warn if PyTorch's order of adding loses digits that `reference` keeps."""
    X = module._probes(shape)
    with torch.no_grad():
        wanted, found = reference(X.numpy()), module(X).numpy()
    if not np.abs(found - wanted).max() <= FLOAT64_TOLERANCE * max(np.abs(wanted).max(), 1):
        warn(
            "PyTorch rounds this network's large sums worse than net(X) does: "
            f"{_effect(found, wanted)}. "
            'A smaller M, K nearer to 1, or layout="deep" in place of "wide", needs fewer bits.'
        )


def is_recording() -> bool:
    """Whether PyTorch is making a graph, which must not depend on this one input."""
    return torch.jit.is_tracing() or torch.compiler.is_compiling()


def is_transformed() -> bool:
    """Whether this runs inside `torch.func.grad`, `vmap` or the like."""
    return torch._C._are_functorch_transforms_active()


def _effect(found: Array, wanted: Array) -> str:
    count = len(found)
    if broken := (~np.isfinite(found)).reshape(count, -1).any(axis=1).sum():
        return f"{broken} of {count} random inputs give NaN or infinity"
    errors = np.abs(found - wanted)
    return (
        f"on {count} random inputs, outputs of size up to {np.abs(wanted).max():.2g} move by "
        f"up to {errors.max():.2g}, and by {errors.mean():.2g} on average"
    )


@contextmanager
def _probing(module: nn.Module) -> Iterator[None]:
    """Keep the probes out of autograd, and away from hooks that record activations."""
    hooks = {part: part._forward_hooks for part in module.modules() if part._forward_hooks}
    token = _PROBING.set(True)
    try:
        for part in hooks:
            part._forward_hooks = {}
        with torch.no_grad():
            yield
    finally:
        _PROBING.reset(token)
        for part, own in hooks.items():
            part._forward_hooks = own
