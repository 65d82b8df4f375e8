"""The audit on modules that it has never seen."""

import copy
import dataclasses
import functools
import json
import math
import types

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from lemmaformer import audit
from tests.library.audited import X, encoder, randomized, slope, table, worst_of

IDS = torch.tensor([[3, 1, 4], [1, 5, 2]])


def close(value):
    return pytest.approx(value, rel=1e-4)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.norm = nn.Linear(4, 12), nn.RMSNorm(4)
        self.mlp = nn.Sequential(
            nn.Linear(4, 6), nn.SiLU(inplace=True), nn.Dropout(), nn.Linear(6, 4)
        )

    def forward(self, x, gate=1.0):
        q, k, v = self.qkv(self.norm(x))[:, None].chunk(3, dim=-1)
        x = x + gate * functional.scaled_dot_product_attention(q, k, v, is_causal=True)[:, 0]
        return x + self.mlp(x)


class Speaker(nn.Module):
    def __init__(self):
        super().__init__()
        self.places, self.words = nn.Embedding(5, 4), nn.Embedding(7, 4)
        self.blocks = nn.ModuleList([Block(), Block()])
        self.norm, self.head = nn.LayerNorm(4), nn.Linear(4, 7)

    def forward(self, ids):
        places = self.places(torch.arange(ids.shape[1]))
        return self.after_embedding(self.words(ids) + places)

    def after_embedding(self, start):
        x = start
        for block in self.blocks:
            x = block(x, gate=0.5)
        return self.head(self.norm(x + start))


class Wrapper(nn.Module):
    def __init__(self, inner, forward):
        super().__init__()
        self.inner, self.rule = inner, forward

    def forward(self, x):
        return self.rule(self.inner, x)


def test_a_hand_written_language_model():
    model = randomized(Speaker())
    report = audit(model, IDS)
    assert model.training and not any(m._forward_hooks for m in model.modules())
    assert [row.name for row in report.layers] == ["blocks.0", "blocks.1", "final norm"]
    assert "No bounds for blocks.0, blocks.1: no theorem covers the class Block." in str(report)
    x = model.eval().words(IDS) + model.places.weight[:3]
    assert report.measured == close(slope(model.after_embedding, x))
    for row, block in zip(report.layers[:2], model.blocks, strict=True):
        assert row.measured == close(slope(lambda x, block=block: block(x, 0.5), x))
        x = block(x, 0.5).detach()
        assert row.token_norm == close(float(x.norm(dim=-1).max())) and row.local_bound is None
    assert report.log10_lipschitz_bound is report.log10_local_bound is None
    assert json.loads(json.dumps(dataclasses.asdict(report)))["covered"] is False


def test_padded_and_ragged_ids_give_the_figures_of_each_sequence_alone():
    model = randomized(Speaker())
    alone = worst_of([audit(model, [[3, 1, 4]]), audit(model, [[5, 2]])])
    real = torch.tensor([[1, 1, 1], [0, 1, 1]])
    for report in (
        audit(model, IDS, padding_mask=real == 0),
        audit(model, {"input_ids": IDS, "attention_mask": real, "offset_mapping": None}),
        audit(model, [[3, 1, 4], [5, 2]]),
        audit(model, np.array([np.array([3, 1, 4]), np.array([5, 2])], dtype=object)),
    ):
        assert worst_of([report]) == pytest.approx(alone)
    with pytest.raises(ValueError, match="disagrees"):
        audit(model, {"input_ids": IDS, "attention_mask": real}, padding_mask=real == 1)


def test_layers_are_named_in_any_form():
    model = randomized(Speaker())
    expected = audit(model, IDS).layers[:2]
    for layers in ("blocks", model.blocks, [*model.blocks], ["blocks.1", model.blocks[0]]):
        assert audit(model, IDS, layers=layers).layers == expected
    inner = audit(model, IDS, layers=[block.mlp for block in model.blocks])
    assert [row.name for row in inner.layers] == ["blocks.0.mlp", "blocks.1.mlp"]
    with pytest.raises(ValueError, match="words never turns floats into floats"):
        audit(model, IDS, layers=["blocks", "words"])


class NumpySine(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.slope = x.detach().cos().numpy()
        return x.sin()

    @staticmethod
    def backward(context, gradient):
        return torch.from_numpy(gradient.detach().numpy() * context.slope)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(
    ("build", "names"),
    [
        (Block, ["model"]),
        (lambda: nn.LSTM(4, 5, batch_first=True), ["model"]),
        (lambda: nn.GRU(4, 5), ["model"]),
        (lambda: nn.Sequential(nn.ReLU(inplace=True), nn.Linear(4, 2)), ["layer 0", "layer 1"]),
        (lambda: nn.Sequential(nn.Conv1d(3, 2, 2), nn.BatchNorm1d(2)), ["layer 0", "layer 1"]),
        (lambda: nn.Sequential(*[Block()] * 2), ["layer 0", "layer 0, run 2"]),
        (lambda: Wrapper(Block(), lambda block, x: block(x).mean(dim=1)), ["model"]),
        (lambda: Wrapper(Block(), lambda f, x: x + NumpySine.apply(f(x))), ["model"]),
        (lambda: Wrapper(nn.MultiheadAttention(4, 2), lambda f, x: f(x, x, x)[0]), ["model"]),
        (lambda: Wrapper(Block(), functools.partial(checkpoint, use_reentrant=False)), ["model"]),
        (lambda: torch.jit.script(nn.Sequential(nn.Linear(4, 4), nn.Tanh())), ["model"]),
    ],
)
def test_the_whole_slope_is_that_of_the_full_jacobian(build, names):
    model = randomized(build()).eval()
    report = audit(model, X)

    def function(x):
        output = model(x.clone())
        return output[0] if isinstance(output, tuple) else output

    assert [row.name for row in report.layers] == names
    assert report.measured == close(slope(function, X))
    assert len(report.plot().axes) == 2 and "DOUBTFUL" not in str(report)


@pytest.mark.parametrize("norm_first", [True, False])
def test_stock_layers_keep_their_bounds_inside_a_stranger(norm_first):
    stock = encoder(D=2, batch_first=False, norm_first=norm_first)
    causal = nn.Transformer.generate_square_subsequent_mask(3)
    model = Wrapper(stock, lambda stock, x: 3 * stock(2 * x.transpose(0, 1), causal))
    report, alone = audit(model, X), audit(stock, 2 * X.transpose(0, 1), causal=True)
    assert table(report)[1:] == close(table(alone)[1:])
    assert report.measured == close(6 * alone.measured) and "2 sequences of up to 3" in str(report)
    assert report.log10_lipschitz_bound is None


def test_bounds_on_tokens_start_afresh_after_other_code():
    def with_a_jump(layers, x):
        return layers[1](100 * layers[0](x))

    rows = audit(Wrapper(encoder(D=2).layers, with_a_jump), X).layers
    assert rows[2].token_norm > rows[1].token_norm_bound
    assert all(row.token_norm <= row.token_norm_bound for row in rows)


def test_masks_that_a_stranger_passes_are_read_or_named():
    hide_last = torch.tensor([[False, False, True]])
    padded = Wrapper(encoder(), lambda stock, x: stock(x, src_key_padding_mask=hide_last))
    expected = audit(encoder(), X[:1], mask=hide_last.expand(3, 3))
    assert table(audit(padded, X[:1])) == close(table(expected))
    biased = Wrapper(encoder(), lambda stock, x: stock(x, -torch.ones(3, 3).triu(1)))
    assert audit(biased, X).layers[0].unbounded_because == "its src_mask adds to the scores"


def test_a_single_stock_layer_and_a_compiled_model():
    model = encoder(final_norm=False, norm_first=False)
    assert audit(model.layers[0], X, causal=True) == audit(model, X, causal=True)
    assert audit(torch.compile(model, backend="eager"), X) == audit(model, X)


def never_compile(graph, inputs):
    pytest.fail("the audit compiled a graph")


def compiled(module):
    return torch.compile(module, backend=never_compile)


@pytest.mark.parametrize("path", ["inner", "inner.layers.1", "inner.layers.1.linear1"])
def test_a_compiled_part_changes_nothing(path):
    model = Wrapper(encoder(D=2), lambda stock, x: 2 * stock(x))
    expected = audit(model, X), audit(model.inner, X), audit(model, X, layers="inner.layers.1")
    owner, _, name = path.rpartition(".")
    setattr(model.get_submodule(owner), name, wrapper := compiled(model.get_submodule(path)))
    assert (audit(model, X), audit(model.inner, X)) == expected[:2]
    for layers in ("inner.layers.1", model.inner.layers[1]):
        assert audit(model, X, layers=layers) == expected[2]
    assert model.get_submodule(path) is wrapper and model.training


def test_a_compiled_method_and_a_hook_on_a_wrapper():
    block = randomized(Block())
    expected = audit(block, X).measured
    wrapper = compiled(block)
    wrapper.register_forward_hook(lambda module, arguments, output: 3 * output)
    assert audit(wrapper, X).measured == close(3 * expected)
    block.forward = compiled(block.forward)
    assert audit(block, X).measured == close(expected)


def test_rows_that_were_chosen_keep_their_paths():
    report = audit(encoder(D=2), X, layers=["layers.1", "layers.1.norm2"])
    names = ["layers.1.norm2", "layers.1 attention", "layers.1 feed-forward"]
    assert [row.name for row in report.layers] == names
    assert [label.get_text() for label in report.plot().axes[0].get_xticklabels()][1] == "A1"


def test_a_closure_over_the_model_runs_the_copy():
    norm, linear = nn.BatchNorm1d(3), randomized(nn.Linear(4, 4))
    inner = functools.partial(nn.Linear.forward, linear)
    model = Wrapper(nn.ModuleDict({"bn": norm, "map": linear}), lambda _, x: inner(norm(x)))
    report = audit(model.bfloat16(), X)
    assert norm.num_batches_tracked == 0
    assert report.measured == close(slope(model.float().eval(), X))


GLOBAL = nn.BatchNorm1d(3)


def test_a_global_that_is_still_training_is_not_run():
    model = Wrapper(GLOBAL, lambda _, x: GLOBAL(x))
    with pytest.raises(ValueError, match=r"global variable.*model.eval\(\) first"):
        audit(model, X)
    assert GLOBAL.num_batches_tracked == 0 and audit(model.eval(), X).measured == close(1)


class Conditioned(nn.Module):
    def forward(self, bias, x, cache):
        cache.seen.append(x)
        return x.mean()[None], {"attention": x @ x.mT, "logits": 3 * cache.seen[0] + bias}


def test_the_tokens_are_told_from_other_arguments_and_results():
    def rule(blocks, x):
        return blocks[0](x=x, bias=torch.ones(3, 4), cache=types.SimpleNamespace(seen=[]))

    report = audit(Wrapper(nn.ModuleList([Conditioned()]), rule), X)
    assert report.measured == close(3) and report.layers[0].measured == close(3)


def test_a_branch_that_autograd_cannot_see_is_pointed_out():
    assert "DOUBTFUL: the model" in str(audit(Wrapper(Block(), lambda f, x: x + f(x).detach()), X))
    report = audit(Wrapper(nn.ModuleList([Block()]), lambda f, x: f[0](x.detach())), X)
    assert report.measured is None and report.layers[0].measured > 1
    assert "autograd cannot follow" in " ".join(report.remarks)


def test_a_slope_that_only_autograd_sees_is_pointed_out():
    straight_through = Wrapper(None, lambda _, x: x + (x.sign() - x).detach())
    assert "DOUBTFUL: the model" in str(audit(straight_through, X))
    identity, x = Wrapper(None, lambda _, x: 2 * x - x.relu() + (-x).relu()), X.repeat(1, 40, 1)
    assert "DOUBTFUL" not in str(audit(identity, x))
    x[0, 0, 0] = 0  # on two kinks, where autograd's slope is 2
    assert "DOUBTFUL: the model" in str(audit(identity, x))


def test_a_tie_in_a_pool_is_not_doubted_but_a_jump_is():
    assert "DOUBTFUL" not in str(audit(nn.MaxPool1d(2), (X - 1).relu()))
    assert "DOUBTFUL" in str(audit(Wrapper(None, lambda _, x: x + x.sign()), X.relu()))


def test_masked_logits_leave_the_layers_figures_standing():
    blocks = randomized(nn.ModuleList([Block()])).eval()
    banned = Wrapper(blocks, lambda f, x: f[0](x).masked_fill(torch.arange(4) == 0, -math.inf))
    assert audit(banned, X).layers[0].measured == close(slope(blocks[0], X))
    with pytest.raises(ValueError, match="the model overflows or gives NaN"):
        audit(Wrapper(blocks, lambda f, x: f[0](x) * math.nan), X)


def test_an_idle_expert_and_a_silent_head_do_no_harm():
    experts = nn.ModuleList([nn.Tanh(), nn.Tanh()])
    report = audit(Wrapper(experts, lambda f, x: f[0](x) + f[1](x[:, :0]).sum()), X)
    assert [row.name for row in report.layers] == ["inner.0"]
    blocks = randomized(nn.ModuleList([Block()])).eval()
    silent = Wrapper(blocks, lambda f, x: 0 * f[0](x.transpose(0, 1)))
    assert audit(silent, X.transpose(0, 1)).layers[0].measured == close(slope(blocks[0], X))


@pytest.mark.parametrize("block", [Block(), encoder(final_norm=False, activation=torch.tanh)])
def test_attention_kernels_do_not_blunt_the_search(block):
    """Without second derivatives it would steer by steps that are too long for these tokens."""
    x = 1e-3 * torch.randn(1, 24, 4, generator=torch.Generator().manual_seed(0))
    expected = slope(randomized(block).eval(), x)
    assert audit(block, x).measured == pytest.approx(expected, rel=1e-3)


def test_half_precision_is_measured_in_float32():
    model = randomized(Block()).half()
    assert audit(model, X) == audit(copy.deepcopy(model).float(), X)


def test_a_name_stays_text():
    model = nn.Sequential()
    model.add_module("<b>$\\x$", nn.Tanh())
    report = audit(model, X)
    assert "<b>" not in report._repr_html_() and report.plot()._repr_html_()


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda f, x: functional.dropout(f(x)), "random"),
        (lambda f, x: f(x) - x.mean(dim=(0, 1)), "with the others in its batch"),
        (lambda f, x: f(x).detach(), "autograd cannot follow"),
        (lambda f, x: f(x).argmax(dim=-1), "no tensor of floats"),
        (lambda f, x: f(x.mT), r"fails on inputs of shape \(2, 3, 4\)"),
        (lambda f, x: f(), "pass them all by name"),
        (lambda f, x: f(x) * math.inf, "overflows"),
        (lambda f, x: (x - x).sqrt(), "derivative is not finite"),
    ],
)
def test_what_has_no_slope_is_refused(rule, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        audit(Wrapper(randomized(Block()), rule), X)


def test_a_stranger_is_handed_no_mask_and_no_endless_sequence():
    with pytest.raises(ValueError, match="cannot know how a Block takes a mask"):
        audit(Block(), X, causal=True)
    with pytest.raises(ValueError, match="16,000 tokens"):
        audit(Block(), torch.zeros(2, 16_000, 4))
