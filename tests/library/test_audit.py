import math
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils import prune
from tqdm import tqdm

from lemmaformer.auditing import audit as audit_module
from lemmaformer.auditing.audit import audit
from lemmaformer.auditing.covering_bound import PreLNShape, gap_bound
from tests.library.audited import X, encoder, randomized, slope, table, worst_of

SKEW = torch.tensor([[0.0, 1, 0], [0, 0, 0], [1, 1, 0]])


def stock_layers(model, mask):
    """The layers as functions of one (L, d) sequence, from PyTorch's own modules."""
    for block in model.layers:
        if block.norm_first:
            yield lambda x, block=block: x + block._sa_block(block.norm1(x), mask, None)
            yield lambda x, block=block: x + block._ff_block(block.norm2(x))
        else:
            yield lambda x, block=block: block.norm1(x + block._sa_block(x, mask, None))
            yield lambda x, block=block: block.norm2(x + block._ff_block(x))
    yield model.norm


@pytest.mark.parametrize(
    ("masking", "hidden"),
    [
        ({}, [[0, 0, 0], [0, 0, 0], [0, 0, 0]]),
        ({"causal": True}, [[0, 1, 1], [0, 0, 1], [0, 0, 0]]),
        ({"mask": SKEW.bool()}, SKEW.tolist()),
        ({"mask": (1 - SKEW).log(), "causal": True}, [[0, 1, 1], [0, 0, 1], [1, 1, 0]]),
    ],
    ids=["no-mask", "causal", "boolean-mask", "additive-mask-and-causal"],
)
@pytest.mark.parametrize(
    "options",
    [{}, {"activation": "gelu", "bias": False}, {"activation": nn.GELU("tanh")}],
    ids=["relu", "gelu-no-bias", "tanh-gelu"],
)
@pytest.mark.parametrize("norm_first", [True, False], ids=["pre-ln", "post-ln"])
def test_measurements_equal_the_stock_jacobians(norm_first, options, masking, hidden):
    model, x = encoder(D=2, norm_first=norm_first, **options), X[0].double()
    report = audit(model, X[0], **masking)
    mask, model = torch.tensor(hidden).bool(), model.double().eval()
    assert report.measured == pytest.approx(slope(lambda x: model(x, mask), x))
    assert math.log10(report.measured) <= report.log10_local_bound
    for row, layer in zip(report.layers, stock_layers(model, mask), strict=True):
        assert row.measured == pytest.approx(slope(layer, x))
        x = layer(x).detach()
        assert row.measured <= row.local_bound
        assert row.token_norm == pytest.approx(float(x.norm(dim=1).max()))
        assert row.token_norm <= row.token_norm_bound


@pytest.mark.parametrize("seed", range(60))
def test_no_bound_lies_below_a_full_jacobian(seed):
    """Single heads and coordinates leave the bounds little room."""
    draw = random.Random(seed)
    H, m, L = draw.choice([1, 1, 2, 3]), draw.choice([1, 2, 3]), draw.randint(1, 5)
    options = {"activation": draw.choice(["relu", "gelu"]), "norm_first": seed % 2 == 0}
    layer = nn.TransformerEncoderLayer(
        H * m, H, draw.choice([1, 5]), layer_norm_eps=draw.choice([1e-5, 1, 100]), **options
    )
    model = nn.TransformerEncoder(layer, 2, nn.LayerNorm(H * m), enable_nested_tensor=False)
    model = randomized(model, seed, std=draw.choice([0.2, 1, 3])).double().eval()
    generator = torch.Generator().manual_seed(seed)
    scales = 10.0 ** torch.randint(-3, 3, (L, 1), generator=generator)
    x = (scales * torch.randn(L, H * m, generator=generator)).double()
    mask = (torch.rand(L, L, generator=generator) < 0.3) & ~torch.eye(L, dtype=torch.bool)
    for row, layer in zip(
        audit(model, x, mask=mask).layers, stock_layers(model, mask), strict=True
    ):
        assert max(slope(layer, x), row.measured) <= row.local_bound
        x = layer(x).detach()
        assert x.norm(dim=1).max() <= row.token_norm_bound


def test_neurons_on_their_kinks_count_towards_the_local_bound():
    layer = nn.TransformerEncoderLayer(4, 1, 8, norm_first=True, bias=False)
    both_ways = torch.cat([torch.eye(4), -torch.eye(4)])  # relu(z) - relu(-z) = z
    layer.linear1.weight.data, layer.linear2.weight.data = both_ways, both_ways.T
    assert audit(layer, torch.zeros(1, 4)).layers[1].local_bound >= 1 + 1e-5**-0.5


@pytest.mark.parametrize("shift", [0, 0.1])
def test_a_slope_on_kinks_is_one_that_nearby_inputs_have(shift):
    """relu(t) - relu(-t) - relu(t + 2) + 2 is zero, but autograd gives it the slope -1 at 0."""
    layer = nn.TransformerEncoderLayer(2, 1, 3, norm_first=True).double()
    nn.init.zeros_(layer.self_attn.out_proj.weight)
    for linear, W, b in [
        (layer.linear1, [[1, 0], [-1, 0], [1, 0]], [0, 0, 2]),
        (layer.linear2, [[1, -1, -1], [0, 0, 0]], [2, 0]),
    ]:
        linear.load_state_dict({"weight": torch.tensor(W), "bias": torch.tensor(b)})
    x = torch.full((1, 2), shift, dtype=torch.float64)
    assert slope(layer.eval(), x) > 200
    report = audit(nn.TransformerEncoder(layer, 2, enable_nested_tensor=False), x)
    assert [report.measured, *(row.measured for row in report.layers)] == pytest.approx([1] * 5)
    branch = nn.Sequential(layer.linear1, nn.ReLU(), layer.linear2)
    assert "DOUBTFUL: the model" in str(audit(branch, 0 * x))


def test_a_post_ln_layer_is_steep_where_its_sum_is_flat():
    model, x = encoder(norm_first=False).double().eval(), X[0].double()
    block = model.layers[0]
    block.self_attn.out_proj.bias.data -= (x + block._sa_block(x, None, None))[0].detach()
    row, true = audit(model, x).layers[0], slope(next(stock_layers(model, None)), x)
    assert 100 < true <= row.local_bound < 20 * true


def test_an_unusual_but_stock_encoder_keeps_its_bounds():
    model, head = encoder(D=2), nn.Linear(4, 1)
    model.norm = model.layers[0].norm1
    expected = audit(model, X, head=head)
    model.layers = nn.Sequential(*model.layers)
    model.layers[0].unused = Doubled(1, 1)
    assert audit(model, X, head=head) == expected and expected.gap is not None


def test_post_ln_attention_is_bounded_only_within_a_radius():
    model = encoder(D=2, norm_first=False)
    short, long = audit(model, X).layers, audit(model, 100 * X).layers
    assert short[0].radius == pytest.approx(float(X.norm(dim=-1).max()))
    assert long[0].lipschitz_bound > 1000 * short[0].lipschitz_bound
    assert short[2].radius == short[1].token_norm_bound and short[1].radius is None
    assert [row.lipschitz_bound for row in long[1:]] == [row.lipschitz_bound for row in short[1:]]
    report = audit(model, X, head=nn.Linear(4, 1))
    assert report.gap is None and report.unmet == (
        "The blocks must be Pre-LN, but these are Post-LN.",
    )


def test_local_bounds_are_near_the_measurements():
    layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True, norm_first=True)
    inputs = torch.randn(16, 32, generator=torch.Generator().manual_seed(0))
    attention, feed_forward = audit(randomized(layer, std=0.5), inputs).layers
    assert attention.local_bound < 6 * attention.measured
    assert feed_forward.local_bound < 3 * feed_forward.measured


@pytest.mark.parametrize("filler", [0, math.nan])
@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize("norm_first", [True, False])
def test_padding_changes_no_figure(norm_first, batch_first, filler):
    model = encoder(norm_first=norm_first, batch_first=batch_first)
    padding = torch.tensor([[0, 0, 1], [1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 0, 1]]).bool()
    inputs = torch.randn(5, 3, 4, generator=torch.Generator().manual_seed(1))
    alone = [
        audit(model, x[real], mask=SKEW.bool()[real][:, real])
        for x, real in zip(inputs, ~padding, strict=True)
    ]
    inputs[padding] = filler
    inputs = inputs if batch_first else inputs.transpose(0, 1)
    for form in (padding, padding.numpy(), padding.tolist(), (~padding).float().log()):
        report = audit(model, inputs, padding_mask=form, mask=SKEW.bool())
        assert worst_of([report]) == pytest.approx(worst_of(alone), rel=1e-9)
        assert "5 sequences of up to 2 tokens" in str(report) and "seem" not in str(report)
    assert "seem to be padded" in str(audit(model, inputs.nan_to_num()))


def test_no_more_than_a_batch_is_run_at_once(monkeypatch):
    model, sizes = encoder(), []
    model.register_forward_hook(lambda module, arguments, output: sizes.append(len(output)))
    monkeypatch.setattr(audit_module, "ENTRIES_PER_BATCH", 3 * 4 * 4)
    audit(model, X.repeat(5, 1, 1))
    assert sizes == [4, 4, 2]


def test_the_progress_bar_ends_full(monkeypatch):
    bars = []
    monkeypatch.setattr(audit_module, "tqdm", lambda **o: bars.append(tqdm(**o)) or bars[0])
    audit(encoder(D=3), X, padding_mask=torch.eye(3, dtype=torch.bool)[:2])
    assert bars[0].n == pytest.approx(bars[0].total) and not bars[0].pos


def test_numpy_flags_float_counts_and_short_types_are_read():
    report = audit(encoder().bfloat16(), X.bfloat16(), causal=np.True_, n=1e6)
    assert report == audit(encoder().bfloat16(), X.bfloat16(), causal=True, n=10**6)
    assert "exact arithmetic" in " ".join(str(report).split())


def test_bounds_and_norms_by_hand():
    model = encoder(final_norm=False, layer_norm_eps=0.25)
    block = model.layers[0]
    with torch.no_grad():
        block.self_attn.in_proj_weight.copy_(torch.cat([k * torch.eye(4) for k in (1, 2, 3)]))
        block.self_attn.in_proj_bias.fill_(0.5**0.5)
        block.self_attn.out_proj.weight.copy_(5 * torch.eye(4))
        block.norm1.weight.fill_(1)
        block.norm1.bias.zero_()
    attention, feed_forward = audit(model, torch.zeros(9, 4)).layers
    head = 3 * (3 + 2 * 2 * (2 * 1 + 3 * (2 * 1 + 1)) / math.sqrt(2))
    assert attention.weight_norms == pytest.approx({"W_Q": 1, "W_K": 2, "W_V": 3, "W_O": 5})
    assert attention.lipschitz_bound == pytest.approx(1 + 2 * 5 * math.sqrt(2) * head)
    shift = block.self_attn.out_proj.bias.norm().item()
    assert attention.token_norm_bound == pytest.approx(5 * math.sqrt(2) * (2 * 3 + 1) + shift)
    matrices = (block.linear1.weight * block.norm2.weight, block.linear2.weight)
    first, second = (torch.linalg.matrix_norm(W, 2).item() for W in matrices)
    assert feed_forward.lipschitz_bound == pytest.approx(1 + 2 * first * second)


def test_a_model_of_zeros_is_the_identity():
    model = encoder(final_norm=False)
    for weight in model.parameters():
        nn.init.zeros_(weight)
    for row in audit(model, X).layers:
        assert row.measured == pytest.approx(1) and row.measured <= row.local_bound < 1 + 1e-8


@pytest.mark.parametrize(("level", "spread"), [(0.37, 0), (1e8, 1), (1e12, 1)])
def test_rounding_in_nearly_constant_tokens_is_not_blamed_on_the_model(level, spread):
    layer = nn.TransformerEncoderLayer(24, 2, 8, batch_first=True, norm_first=True, bias=False)
    model = nn.TransformerEncoder(layer, 4, nn.LayerNorm(24), enable_nested_tensor=False)
    generator = torch.Generator().manual_seed(0)
    for weight in model.parameters():
        nn.init.normal_(weight, std=0.7, generator=generator)
    inputs = level + spread * torch.randn(3, 24, generator=generator, dtype=torch.float64)
    assert all(row.measured <= row.local_bound for row in audit(model, inputs).layers)


def test_layout_batching_and_grad_mode_do_not_matter(monkeypatch):
    expected = pytest.approx(table(audit(encoder(), X)))
    assert table(audit(encoder(batch_first=False), X.transpose(0, 1).numpy())) == expected
    for form in (X.tolist(), list(X), X.numpy()[::-1]):
        assert table(audit(encoder(), form)) == expected
    with torch.inference_mode():
        assert table(audit(encoder(), X.clone())) == expected
    monkeypatch.setattr(audit_module, "ENTRIES_PER_BATCH", 1)
    with torch.no_grad():
        assert table(audit(encoder(), X)) == expected


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
def test_the_model_is_left_as_it_was(dtype):
    class Recorder(list):
        def record(self, module, arguments, output):
            self.append(output + torch.rand(1))

    model, inputs = encoder(D=2).to(dtype), X.to(dtype).clone().requires_grad_()
    model.layers[0].linear1.register_forward_hook(Recorder().record)
    model.layers[0].norm1.requires_grad_(False)
    model.layers[1].eval()
    model(inputs).sum().backward()

    def snapshot():
        weights = [inputs, *model.parameters()]
        return (
            [(m.training, dict(m._forward_hooks), sorted(vars(m))) for m in model.modules()],
            [(id(w), w.dtype, w.requires_grad, w.tolist()) for w in weights],
            [None if w.grad is None else w.grad.tolist() for w in weights],
            [layer.activation_relu_or_gelu for layer in model.layers],
            torch.get_rng_state().tolist(),
        )

    before = snapshot()
    audit(model, inputs)
    assert snapshot() == before


def test_the_risk_bound_and_its_hypotheses():
    model, head = encoder(), nn.Linear(4, 1)
    with torch.no_grad():
        model.layers[0].linear2.bias.fill_(10.25)  # the largest norm of all: 20.5
    report = audit(model, X, head=head, n=10**7, delta=0.01, loss_lipschitz=3)
    assert report.gap == gap_bound(PreLNShape.standard(4, 1, 2, 6), 21, 10**7, 0.01, 3)
    assert audit(model, X, head=head, n=np.int32(2**31 - 1)).gap < report.gap
    assert not report.unmet and not report.vacuous and "VACUOUS" not in str(report)
    report = audit(model, X, head=head)
    assert report.n == 2 and report.vacuous and "VACUOUS" in report._repr_html_()
    report = audit(encoder(final_norm=False), X, head=nn.Linear(4, 3))
    assert report.gap is None and "norm=None" in report.unmet[0] and "3 outputs" in str(report)


def replaced(path, value):
    model = encoder()
    owner, _, name = f"layers.0.{path}".rpartition(".")
    setattr(model.get_submodule(owner), name, value)
    return model


def hooked(change, module=None):
    """An encoder with a hook inside it, or else the given module with the hook."""
    model = module or encoder()
    owner = module or model.layers[0].linear2
    owner.register_forward_hook(lambda module, arguments, output: change(output))
    return model


def magnify_large_entries(out):
    out[out.abs() > 1000] *= 100


def pruned():
    model = encoder()
    prune.l1_unstructured(model.layers[0].linear1, "weight", 0.5)
    return model


def weight_normed():
    model = encoder()
    nn.utils.parametrizations.weight_norm(model.layers[0].linear1)
    return model


class Doubled(nn.Linear):
    def forward(self, x):
        return 2 * super().forward(x)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: encoder(activation=torch.tanh), "unknown activation, tanh"),
        (lambda: encoder(layer_norm_eps=0.0), "norm1 has eps = 0"),
        (lambda: replaced("norm2", nn.RMSNorm(4)), "norm2 is an unknown module, RMSNorm"),
        (lambda: replaced("norm2", nn.LayerNorm((3, 4))), "each token alone"),
        (lambda: replaced("linear1", Doubled(4, 6)), "linear1 is an unknown module, Doubled"),
        (lambda: replaced("dropout1", nn.Tanh()), "dropout1 is an unknown module"),
        (lambda: replaced("self_attn.add_zero_attn", True), "add_zero_attn"),
        (lambda: replaced("norm1.forward", torch.neg), "forward method of norm1"),
        (pruned, "pruned"),
        (weight_normed, "ParametrizedLinear"),
    ],
)
def test_a_block_outside_the_proofs_is_measured_and_told_why(build, cause):
    model = build()
    report = audit(model, X[:1], head=nn.Linear(4, 1))
    block, norm = report.layers
    assert (block.local_bound, block.lipschitz_bound, block.token_norm_bound) == (None,) * 3
    assert cause in block.unbounded_because and cause in " ".join(str(report).split())
    assert report.gap is report.log10_lipschitz_bound is None and norm.local_bound >= norm.measured
    assert block.measured == pytest.approx(slope(model.eval().layers[0], X[:1]), rel=1e-4)


@pytest.mark.parametrize("path", ["", "layers.0", "layers.0.self_attn", "norm"])
def test_a_hook_that_acts_only_on_the_inputs_is_refused(path):
    model = encoder()

    def hook(module, arguments, output):
        if seen[-1] > 10:
            (output[0] if isinstance(output, tuple) else output).detach().numpy()[:] *= 2

    seen = []
    model.layers[0].norm1.register_forward_pre_hook(lambda _, x: seen.append(x[0].abs().max()))
    model.get_submodule(path).register_forward_hook(hook)
    assert audit(model, X).covered
    with pytest.raises(ValueError, match="a hook or a setting changes it"):
        audit(model, 10 * X)


def test_the_fast_path_is_mentioned_only_where_it_would_differ():
    assert "fast path" in str(audit(encoder(activation=nn.GELU("tanh")), X))
    assert "fast path" in str(audit(replaced("dropout1", nn.Tanh()), X))
    assert "fast path" not in str(audit(encoder(activation="gelu"), X))
    model = encoder(batch_first=False)  # which never takes it
    model.layers[0].activation = nn.functional.gelu
    assert audit(model, X) == audit(encoder(batch_first=False, activation="gelu"), X)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: torch.neg, "must be a torch.nn.Module"),
        (lambda: encoder().to("meta"), "no floating-point values"),
        (lambda: replaced("activation", nn.functional.gelu), "changed after it was built"),
        (lambda: replaced("activation", torch.tanh), "changed after it was built"),
        (
            lambda: replaced("linear2.bias", nn.Parameter(torch.full((4,), math.nan))),
            "layers.0.linear2.bias has non-finite",
        ),
        (lambda: hooked(lambda out: out.mul_(1.001)), "a hook or a setting changes it"),
        (lambda: hooked(magnify_large_entries), "a hook or a setting changes it"),
        (lambda: hooked(lambda out: out.clamp(max=1e9)), "hook on model.layers.0.linear2 replaces"),
        (lambda: hooked(lambda out: out @ torch.eye(4)), "fails on a float64 copy"),
    ],
)
def test_a_model_that_is_not_what_it_seems_is_refused(build, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        audit(build(), X)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"inputs": X.long()}, "as floats"),
        ({"inputs": X.mT}, r"must be \(sequences, length, 4\)"),
        ({"inputs": X[:0]}, "empty"),
        ({"inputs": X / 0}, "non-finite"),
        ({"inputs": 1e200 * X.double()}, "overflow"),
        ({"inputs": {"input_ids": X, "images": X}}, "images"),
        ({"inputs": torch.zeros(16_000, 4)}, "16,000 tokens, and the audit stops at 2,048"),
        ({"max_length": 2}, "raise max_length"),
        ({"padding_mask": torch.ones(2, 3).long().tril()}, "attention_mask == 0"),
        ({"padding_mask": torch.zeros(3, 2).bool()}, r"must be \(sequences, length\) = \(2, 3\)"),
        ({"padding_mask": [[False] * 3, [True] * 3]}, "sequence 1 is all padding"),
        ({"layers": "blocks"}, "names 'blocks', but the model has only: layers, norm"),
        ({"layers": "layers.7"}, "has only: layers.0"),
        ({"layers": [nn.ReLU()]}, "no module of the model"),
        ({"layers": []}, "not be empty"),
        ({"inputs": np.ma.masked_less(X.numpy(), 0)}, "inputs has masked"),
        ({"inputs": list(np.ma.masked_less(X.numpy(), 0))}, "inputs has masked"),
        ({"inputs": [list(rows) for rows in np.ma.masked_less(X.numpy(), 0)]}, "inputs has masked"),
        ({"mask": np.ma.masked_equal(np.eye(3, dtype=bool), True)}, "mask has masked"),
        ({"head": nn.Linear(5, 1)}, "5 features"),
        ({"head": hooked(torch.exp, nn.Linear(4, 1))}, "hook on head"),
        ({"inputs": [X[0], X[1, :2]]}, "equal length"),
        ({"causal": "no"}, "True or False"),
        ({"mask": torch.zeros(2, 3)}, "padding"),
        ({"mask": torch.zeros(4, 4)}, r"\(3, 3\), got \(4, 4\)"),
        ({"mask": torch.ones(3, 3).tril()}, "only 0 and -inf"),
        ({"mask": torch.eye(3).bool(), "causal": True}, "nothing to attend to"),
        ({"n": 0}, "n must"),
        ({"delta": 2}, "delta must"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        audit(encoder(), **{"inputs": X} | arguments)


@pytest.mark.filterwarnings("ignore:The PyTorch API of MaskedTensors")
def test_a_masked_tensor_is_refused_and_an_array_with_nothing_masked_is_read():
    with pytest.raises(ValueError, match="inputs has masked"):
        audit(encoder(), torch.masked.masked_tensor(X, X > 0))
    assert audit(encoder(), np.ma.array(X.numpy())).layers == audit(encoder(), X).layers


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
@pytest.mark.parametrize("layout", [torch.strided, torch.jagged])
def test_a_nested_tensor_is_refused_by_name(layout):
    nested = torch.nested.nested_tensor([X[0], X[1, :2]], layout=layout)
    with pytest.raises(ValueError, match="inputs is a nested tensor.*to_padded_tensor"):
        audit(encoder(), nested)
    with pytest.raises(ValueError, match="input2 is a nested tensor"):
        audit(nn.Bilinear(4, 4, 2), {"input1": X, "input2": nested})


def test_the_audit_needs_only_numpy_torch_and_tqdm():
    program = (
        "import sys, lemmaformer.auditing.audit;"
        "print(*{'matplotlib', 'scipy', 'z3', 'flint', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
