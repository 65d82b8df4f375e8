"""Find the layers of a model, and read those that the theorems cover. Nothing is run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from torch import nn

from lemmaformer.auditing.plain_network import Layer
from lemmaformer.auditing.running.twin import COMPILED, twin_of
from lemmaformer.auditing.stock_blocks import BERTS, READERS, read_layers
from lemmaformer.auditing.stock_modules import require_finite_weights, stock_name

Choice = str | nn.Module | Iterable[str | nn.Module]

# Stock models that, after any embedding, run these parts in turn and do nothing else.
STACKS: dict[str | None, tuple[str, ...]] = {
    "TransformerEncoderLayer": ("",),
    "TransformerEncoder": ("layers", "norm"),
    "GPT2Model": ("h", "ln_f"),
    "DistilBertModel": ("transformer.layer",),
    **{f"{family}Model": ("encoder.layer",) for family in BERTS},
}


@dataclass(frozen=True)
class Reading:
    """A model's layers by their paths: each in plain form, or the reason why it has none."""

    model: nn.Module
    parts: dict[str, tuple[Layer, ...] | str]
    chosen: bool  # the caller named the layers
    whole: bool  # the model is nothing but its layers, and the theorems cover them all

    @property
    def layers(self) -> list[Layer]:
        return [x for part in self.parts.values() if not isinstance(part, str) for x in part]


def read_model(model: nn.Module, layers: Choice | None = None) -> Reading:
    if not isinstance(model, nn.Module):
        raise TypeError(f"model must be a torch.nn.Module or a network, got {type(model).__name__}")
    named = None if layers is None else named_layers(model, layers)
    if any(COMPILED in module._modules for module in model.modules()):
        model = twin_of(model, None)
    if is_hugging_face(model) and stock_name(model):
        prefix = f"{model.base_model_prefix}."
        if all(path.startswith(prefix) for path in named or ()):  # else a layer is in the head
            model = cast(Any, model).base_model
            named = named and [path.removeprefix(prefix) for path in named]
    require_finite_weights(model)
    stack = stack_of(model)
    paths = named or stack or [*found_layers(model, "")] or [""]
    modules = dict(model.named_modules(remove_duplicate=False))
    parts = {path: read_layers(modules[path]) for path in paths}
    covered = not any(isinstance(part, str) for part in parts.values())
    unpatched = not any("forward" in vars(module) for module in model.modules())
    return Reading(model, parts, named is not None, paths == stack and covered and unpatched)


def is_hugging_face(model: nn.Module) -> bool:
    return any(kind.__name__ == "PreTrainedModel" for kind in type(model).__mro__)


def members(module: nn.Module, path: str) -> list[tuple[str, nn.Module]]:
    """Unlike `named_children`, this lists a shared module each time."""
    named = module._modules.items()
    return [(f"{path}.{name}".lstrip("."), child) for name, child in named if child is not None]


def stack_of(model: nn.Module) -> list[str]:
    modules, paths = dict(model.named_modules(remove_duplicate=False)), []
    for path in STACKS.get(stock_name(model), ()):
        part = modules.get(path)
        if isinstance(part, nn.ModuleList | nn.Sequential):
            if len(part) == 0:
                raise ValueError("the model has no layers")
            paths += [name for name, _ in members(part, path)]
        elif part is not None and stock_name(part) != "Identity":
            paths.append(path)
    return paths


def found_layers(module: nn.Module, path: str) -> Iterator[str]:
    """Stock blocks, the members of the outermost lists of blocks, and the norms beside those."""
    children = members(module, path)
    if stock_name(module) in READERS:
        yield path
    elif isinstance(module, nn.ModuleList) or (
        isinstance(module, nn.Sequential)
        and (not path or any(child._modules for _, child in children))
    ):
        for name, child in children:
            holds_blocks = any(stock_name(part) in READERS for part in child.modules())
            nested = holds_blocks or isinstance(child, nn.ModuleList)
            yield from found_layers(child, name) if nested else [name]
    elif inside := [found for name, child in children for found in found_layers(child, name)]:
        yield from inside
        yield from (name for name, child in children if "Norm" in type(child).__name__)


def uncompiled(path: str) -> str:
    return ".".join(name for name in path.split(".") if name != COMPILED)


def named_layers(model: nn.Module, layers: Choice) -> list[str]:
    """The paths of the layers that the caller chose. A list of modules stands for its members."""
    everywhere = model.named_modules(remove_duplicate=False)
    modules = {uncompiled(path): module for path, module in everywhere}
    path_of = {id(module): uncompiled(path) for path, module in model.named_modules()}

    def paths(choice: Choice, outermost: bool) -> Iterator[str]:
        if isinstance(choice, str) and (choice := uncompiled(choice)) not in modules:
            parent = choice.rpartition(".")[0]
            parent = parent if parent in modules else ""
            known = ", ".join(name for name, _ in members(modules[parent], parent))
            raise ValueError(f"layers names {choice!r}, but the model has only: {known}")
        part: Any = modules[choice] if isinstance(choice, str) else choice
        part = getattr(part, COMPILED, part)
        many = isinstance(part, Iterable) and (outermost or not isinstance(part, nn.Sequential))
        if many:
            for member in part.values() if isinstance(part, nn.ModuleDict) else part:
                yield from paths(member, outermost=False)
        elif id(part) in path_of:
            yield path_of[id(part)]
        else:
            kind = type(part).__name__
            raise ValueError(f"layers holds a {kind} that is no module of the model, nor a name")

    if not (found := [*paths(layers, outermost=True)]):
        raise ValueError("layers must not be empty")
    return found
