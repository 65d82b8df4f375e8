"""One description of a Transformer block, and a thin reader for each family of stock blocks.

To add a family, write its reader and give it a row in READERS. Every audit compares the
description with the block itself, so a wrong reader is refused.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import torch
from torch import nn

from lemmaformer.auditing.plain_network import Affine, AttentionLayer, FeedForwardLayer, Layer
from lemmaformer.auditing.stock_modules import (
    NotCovered,
    affine,
    read_activation,
    read_linear,
    read_norm,
    require_stock,
    stock_name,
)


@dataclass(frozen=True)
class Description:
    """Where a block keeps its parts, as paths from the block, and how it uses them."""

    QKV: tuple[str, ...]  # three maps, or one that stacks them
    O: str
    feed_forward: tuple[str, str, str]  # first map, activation, second map
    norms: tuple[str, str]
    H: int
    pre_ln: bool = False
    causal: bool = False
    score_scale: float | None = None  # by default 1/sqrt(m)


def torch_block(block: Any) -> Description:
    heads = block.self_attn
    require_stock(heads, "self_attn", "MultiheadAttention")
    if heads.in_proj_weight is None or heads.bias_k is not None or heads.add_zero_attn:
        raise NotCovered("self_attn uses kdim, vdim, add_bias_kv or add_zero_attn")
    return Description(
        QKV=("self_attn",),
        O="self_attn.out_proj",
        feed_forward=("linear1", "activation", "linear2"),
        norms=("norm1", "norm2"),
        H=heads.num_heads,
        pre_ln=block.norm_first,
    )


def gpt2_block(block: Any) -> Description:
    heads = block.attn
    scale = heads.head_dim**-0.5 if heads.scale_attn_weights else 1.0
    return Description(
        QKV=("attn.c_attn",),
        O="attn.c_proj",
        feed_forward=("mlp.c_fc", "mlp.act", "mlp.c_proj"),
        norms=("ln_1", "ln_2"),
        H=heads.num_heads,
        pre_ln=True,
        causal=True,
        score_scale=scale / (heads.layer_idx + 1 if heads.scale_attn_by_inverse_layer_idx else 1),
    )


def bert_block(block: Any) -> Description:
    return Description(
        QKV=("attention.self.query", "attention.self.key", "attention.self.value"),
        O="attention.output.dense",
        feed_forward=("intermediate.dense", "intermediate.intermediate_act_fn", "output.dense"),
        norms=("attention.output.LayerNorm", "output.LayerNorm"),
        H=block.attention.self.num_attention_heads,
        causal=block.is_decoder,
    )


def distilbert_block(block: Any) -> Description:
    return Description(
        QKV=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        O="attention.out_lin",
        feed_forward=("ffn.lin1", "ffn.activation", "ffn.lin2"),
        norms=("sa_layer_norm", "output_layer_norm"),
        H=block.attention.n_heads,
    )


BERTS = ("Bert", "Roberta", "XLMRoberta", "Camembert", "Electra")
READERS: dict[str | None, Callable[[Any], Description]] = {
    "TransformerEncoderLayer": torch_block,
    "GPT2Block": gpt2_block,
    "TransformerBlock": distilbert_block,
    **{f"{family}Layer": bert_block for family in BERTS},
}


def read_layers(module: nn.Module) -> tuple[Layer, ...] | str:
    """The module as plain layers, or the reason why it has none."""
    try:
        if stock_name(module) == "LayerNorm":
            return (read_norm(module, "the LayerNorm"),)
        described = READERS[stock_name(module)](module)
        require_stock_parts(module, described)
        return fold(module, described)
    except NotCovered as reason:
        return str(reason)
    except (KeyError, AttributeError):  # the second, for another family's block of the same name
        return f"no theorem covers the class {type(module).__name__}"


def require_stock_parts(block: nn.Module, described: Description) -> None:
    """Check what `fold` does not read: the dropouts, and the modules that hold its parts."""
    if hasattr(block, "crossattention"):
        raise NotCovered("it has cross-attention")
    paths = (*described.QKV, described.O, *described.feed_forward, *described.norms)
    for name, part in block.named_modules():
        if "dropout" in name.rpartition(".")[2]:
            require_stock(part, name, "Dropout", "Identity")
        elif not name or any(path.startswith(f"{name}.") for path in paths):
            require_stock(part, name or "the block", stock_name(part) or "the stock one")


def fold(block: nn.Module, described: Description) -> tuple[AttentionLayer, FeedForwardLayer]:
    """Move any extra factor on the scores, and a Pre-LN block's gains and shifts, into the maps."""

    def linear(path: str) -> Affine:
        part = attrgetter(path)(block)
        if stock_name(part) == "MultiheadAttention":
            return affine(part.in_proj_weight, part.in_proj_bias)
        return read_linear(part, path)

    maps = [linear(path) for path in described.QKV]
    QKV = Affine(torch.cat([A.W for A in maps]), torch.cat([A.b for A in maps]))
    first, second = map(linear, described.feed_forward[::2])
    path = described.feed_forward[1]
    activation = read_activation(attrgetter(path)(block), path)
    norms = [read_norm(attrgetter(path)(block), path) for path in described.norms]
    if described.pre_ln:
        QKV, first = QKV.after(norms[0].out), first.after(norms[1].out)
    after = [None if described.pre_ln else norm.out for norm in norms]

    Q, K, V = map(Affine, QKV.W.chunk(3), QKV.b.chunk(3))
    if described.score_scale is not None:
        factor = described.score_scale * math.sqrt(len(Q.b) // described.H)
        Q = Affine(factor * Q.W, factor * Q.b)
    O, H = linear(described.O), described.H
    return (
        AttentionLayer(Q, K, V, O, H, norms[0].eps, described.causal, after=after[0]),
        FeedForwardLayer(first, second, activation, norms[1].eps, after[1]),
    )
