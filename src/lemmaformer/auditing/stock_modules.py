"""Read single PyTorch modules into plain form, and say which ones the proofs do not cover."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from lemmaformer.auditing.plain_network import GELU, RELU, TANH_GELU, Activation, Affine, Readout

ACTIVATIONS = {
    "ReLU": RELU,
    "GELUActivation": GELU,
    "GELUTanh": TANH_GELU,
    "NewGELUActivation": TANH_GELU,
    "FastGELUActivation": TANH_GELU,
    "AccurateGELUActivation": TANH_GELU,
}


class NotCovered(TypeError, ValueError):
    """No theorem of the book describes this module. It can still be measured."""


def stock_name(module: object) -> str | None:
    """The class's name, if it is the library's own. A subclass may compute anything at all."""
    kind = type(module)
    return kind.__name__ if kind.__module__.startswith(("torch.nn.", "transformers.")) else None


def require_stock(module: nn.Module, where: str, *names: str) -> None:
    if stock_name(module) not in names:
        raise NotCovered(
            f"{where} is an unknown module, {type(module).__name__}, in place of {names[0]}"
        )
    if "forward" in vars(module):
        raise NotCovered(f"the forward method of {where} has been replaced")
    for name, weight in module.named_parameters(where, recurse=False):
        if not weight.is_floating_point() or name.endswith(("_orig", "_g")):
            raise NotCovered(f"{name} is quantized, pruned or reparametrized")


def require_finite_weights(model: nn.Module, prefix: str = "") -> None:
    for name, weight in model.named_parameters(prefix):
        if weight.is_meta or nn.parameter.is_lazy(weight):
            raise ValueError(f"{name} holds no floating-point values: load the weights")
        if not torch.isfinite(weight.detach()).all():
            raise ValueError(f"{name} has non-finite weights (NaN or infinity)")


def affine(weight: Tensor, bias: Tensor | None) -> Affine:
    bias = torch.zeros(len(weight)) if bias is None else bias
    return Affine(*(x.detach().to("cpu", torch.float64, copy=True) for x in (weight, bias)))


def read_linear(module: Any, where: str) -> Affine:
    require_stock(module, where, "Linear", "NonDynamicallyQuantizableLinear", "Conv1D")
    transposed = stock_name(module) == "Conv1D"
    return affine(module.weight.T if transposed else module.weight, module.bias)


def read_norm(module: Any, where: str) -> Readout:
    """LayerNorm is normalization followed by the affine map z -> diag(gain) z + shift."""
    require_stock(module, where, "LayerNorm")
    if len(module.normalized_shape) != 1:
        raise NotCovered(f"{where} does not normalize each token alone")
    if not 0 < module.eps < math.inf:
        raise NotCovered(f"{where} has eps = {module.eps}, and a Lipschitz bound needs eps > 0")
    gain = torch.ones(module.normalized_shape) if module.weight is None else module.weight
    return Readout(affine(torch.diag(gain), module.bias), module.eps)


def read_activation(activation: Any, where: str) -> Activation:
    if activation in (functional.relu, torch.relu):
        return RELU
    if activation is functional.gelu:
        return GELU
    if stock_name(activation) == "GELU":
        return TANH_GELU if activation.approximate == "tanh" else GELU
    if known := ACTIVATIONS.get(stock_name(activation) or ""):
        return known
    name = getattr(activation, "__name__", type(activation).__name__)
    raise NotCovered(f"{where} is an unknown activation, {name}, and not ReLU or GELU")
