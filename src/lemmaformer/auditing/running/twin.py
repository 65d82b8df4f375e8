"""Copy a model, so that the audit can run it and leave the original as it was."""

import copy
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import Any

import torch
from torch import Tensor, nn

from lemmaformer.auditing.plain_network import GELU, RELU, TANH_GELU
from lemmaformer.auditing.running.tracing import floats_in
from lemmaformer.auditing.stock_modules import NotCovered, read_activation

COMPILED = "_orig_mod"  # where the wrapper of torch.compile keeps its module
HOOKS = (
    "_forward_pre_hooks", "_forward_pre_hooks_with_kwargs",
    "_forward_hooks", "_forward_hooks_with_kwargs",
)  # fmt: skip
SHORTCUTS = (
    "activation_relu_or_gelu", "use_nested_tensor", "reorder_and_upcast_attn",
    "chunk_size_feed_forward",
)  # fmt: skip


class Scripted(nn.Module):
    """TorchScript takes no hooks, so they go on this wrapper."""

    def __init__(self, script: nn.Module) -> None:
        super().__init__()
        self.script = script

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.script(*args, **kwargs)


def twin_of(model: nn.Module, dtype: torch.dtype | None) -> Any:
    """A copy without `torch.compile`. Given a type, it is on the CPU and in evaluation mode.

    Unlike deepcopy, it shares whatever is neither a module nor a tensor, such as what hooks hold.
    Given no type, it shares the tensors too.
    """
    memo: dict[int, Any] = {}

    def copied(value: Any) -> Any:
        if id(value) not in memo:
            memo[id(value)] = copy_once(value)
        return memo[id(value)]

    def copy_once(value: Any) -> Any:
        if dtype is None and isinstance(value, Tensor | torch.jit.ScriptModule):
            return value
        if isinstance(value, nn.Module) and COMPILED in value._modules:
            hooks = {name: copied(getattr(value, name)) for name in HOOKS}
            return with_outer_hooks(copied(value._modules[COMPILED]), hooks)
        if isinstance(value, torch.jit.ScriptModule):
            with torch.no_grad():
                return Scripted(copy.deepcopy(value).to("cpu", dtype)).eval()
        if isinstance(value, nn.Module):
            twin = memo[id(value)] = object.__new__(type(value))
            vars(twin).update({name: copied(item) for name, item in vars(value).items()})
            return twin if dtype is None else on_the_ordinary_path(twin)
        if isinstance(value, Tensor):
            kind = dtype if value.is_floating_point() else value.dtype
            tensor = value.detach().to("cpu", kind, copy=True)
            return nn.Parameter(tensor, False) if isinstance(value, nn.Parameter) else tensor
        if type(value) in (list, tuple, set):
            return type(value)(map(copied, value))
        if type(value) in (dict, OrderedDict):
            return type(value)((key, copied(item)) for key, item in value.items())
        if isinstance(value, MethodType | FunctionType | partial):
            value = getattr(value, "_torchdynamo_orig_callable", value)
            return rebound(value, lambda held: copied(held) if id(held) in inside else held)
        if hasattr(type(value), "_attn_implementation"):  # a Hugging Face configuration
            config = copy.deepcopy(value)
            config.use_cache = False
            if config._attn_implementation != "sdpa":
                config._attn_implementation = "eager"  # the other kernels need a GPU
            return config
        return value

    inside = {id(part) for part in (*model.modules(), *model.parameters(), *model.buffers())}
    return copied(model)


def with_outer_hooks(module: nn.Module, hooks: dict[str, Any]) -> nn.Module:
    """The module in place of its wrapper, whose hooks run outside its own."""
    if not any(hooks.values()):
        return module
    module = copy.copy(module)  # it may also be used without the wrapper
    for name, outer in hooks.items():
        own = getattr(module, name)
        setattr(module, name, outer | own if "pre" in name else own | outer)
    return module


def rebound(function: Any, swap: Callable[[Any], Any], depth: int = 3) -> Any:
    """A function like `lambda x: self.mlp(x)` would run the original, so swap what it holds."""

    def inner(held: Any) -> Any:
        return rebound(held, swap, depth - 1) if depth else held

    if isinstance(function, MethodType):
        return MethodType(function.__func__, swap(function.__self__))
    if isinstance(function, partial):
        keywords = {key: inner(held) for key, held in function.keywords.items()}
        return partial(inner(function.func), *map(inner, function.args), **keywords)
    if not (isinstance(function, FunctionType) and function.__closure__):
        return swap(function)
    cells = [*function.__closure__]
    for place, cell in enumerate(cells):
        with suppress(ValueError):  # an empty cell
            if (new := inner(cell.cell_contents)) is not cell.cell_contents:
                cells[place] = CellType(new)
    twin = FunctionType(function.__code__, function.__globals__, closure=tuple(cells))
    twin.__defaults__, twin.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
    vars(twin).update(vars(function))
    return twin


def on_the_ordinary_path(twin: Any) -> nn.Module:
    """Switch off training, and shortcuts that have no derivative, round, or need some lengths."""
    twin.training = False
    twin._backward_hooks.clear()
    twin._backward_pre_hooks.clear()
    vars(twin).pop("_compiled_call_impl", None)
    vars(twin).update({shortcut: False for shortcut in SHORTCUTS if shortcut in vars(twin)})
    return twin


def fused_layers(model: nn.Module) -> dict[str, bool]:
    """The layers that PyTorch may hand to its fused kernel, and whether that has their activation.

    The kernel takes the activation that a layer was built with, and only the exact GELU.
    """
    found = {}
    for path, layer in model.named_modules():
        stock = nn.TransformerEncoderLayer
        if not isinstance(layer, stock) or type(layer).forward is not stock.forward:
            continue
        heads: Any = layer.self_attn
        built_with = {1: [RELU], 2: [GELU, TANH_GELU]}.get(vars(layer)["activation_relu_or_gelu"])
        biased = getattr(heads, "in_proj_bias", None) is not None
        if not (built_with and biased and heads.batch_first and heads.num_heads % 2 == 0):
            continue
        try:
            activation = read_activation(layer.activation, "activation")
        except NotCovered:
            activation = None
        if activation not in built_with:
            raise ValueError(
                f"the activation of {path or 'the model'} was changed after it was built, and "
                "PyTorch's fast path for inference still runs the old one: build the layer with "
                "activation=..., or set its activation_relu_or_gelu to 0"
            )
        found[path] = activation is not TANH_GELU
    return found


def watched_twin(model: nn.Module, where: str) -> Any:
    """A float64 copy, whose hooks may only watch."""
    twin = twin_of(model, torch.float64)
    for path, module in twin.named_modules(prefix=where):
        for hooks in (module._forward_pre_hooks, module._forward_hooks):
            hooks.update({key: only_watching(hook, path) for key, hook in hooks.items()})
    return twin


def only_watching(hook: Callable[..., Any], where: str) -> Callable[..., None]:
    """Refuse a hook that returns or writes a value: it may be idle here, and not elsewhere."""

    def writes(arguments: Any) -> list[int]:
        return [X._version for X in floats_in(arguments)]

    def watch(*arguments: Any) -> None:
        before = writes(arguments)
        try:
            result = hook(*arguments)
        except Exception as error:
            raise ValueError(f"a hook on {where} fails on a float64 copy: remove it") from error
        if result is not None and result is not arguments[-1]:
            raise ValueError(
                f"a hook on {where} replaces a value, so no bound from the weights would be valid"
            )
        if writes(arguments) != before:
            raise altered(where)

    return watch


def require_agreement(ours: Tensor, theirs: Tensor, where: str, slack: Tensor | float = 0) -> None:
    """Compare sequence by sequence. `slack` is for inputs at which rounding is magnified."""
    sizes = ours.flatten(1).norm(dim=1)
    if not sizes.isfinite().all():
        raise ValueError(f"the output of {where} overflows float64")
    same_shape = ours.shape == theirs.shape
    if not (same_shape and ((ours - theirs).flatten(1).norm(dim=1) <= 1e-7 * sizes + slack).all()):
        raise altered(where)


def altered(where: str) -> ValueError:
    return ValueError(
        f"the output of {where} differs from what its weights give in a stock forward pass: "
        "a hook or a setting changes it, so no bound from the weights would be valid"
    )
