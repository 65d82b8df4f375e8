"""An interpolant in PyTorch: as a module of its own, and as a stock encoder."""

import io
import pickle

import numpy as np
import pytest
import torch
from torch import nn

import lemmaformer as lf

pytestmark = pytest.mark.filterwarnings("error")


def mixing(X):
    return np.sin(3 * X + 2 * X[..., ::-1, ::-1] ** 2)


def unlike_outputs(x):
    return np.stack([5e3 + 1e3 * np.cos(x[..., 0] * x[..., 1] / 300), 1e-6 * x[..., 0] ** 2], -1)


REQUESTS = {
    "two tokens": (mixing, {"d": 1, "L": 2, "M": 20}),
    "three tokens": (mixing, {"d": 1, "L": 3, "M": 4, "domain": (-1, 0.5)}),
    "tall tokens": (mixing, {"d": 2, "L": 2, "M": 3}),
    "one token": (mixing, {"d": 2, "L": 1, "M": 5}),
    "vectors": (unlike_outputs, {"dx": 2, "dy": 2, "M": 9, "domain": [(-2, 3), (100, 300)]}),
    "numbers": (np.exp, {"dx": 1, "dy": 1, "M": 50}),
}


@pytest.fixture(scope="module", params=REQUESTS)
def net(request):
    f, options = REQUESTS[request.param]
    return lf.interpolate(f, **options)


@pytest.fixture(scope="module")
def small():
    return lf.interpolate(mixing, d=1, L=2, M=4)


def inputs(net, count=200):
    """In float32, and many on faces and corners."""
    low, high = net.domain
    shares = np.random.default_rng(7).uniform(-0.2, 1.2, (count, *low.shape)).clip(0, 1)
    return torch.tensor(low + shares * (high - low), dtype=torch.float32)


def assert_agrees(model, net, share=1e-4, dtype=torch.float32):
    X = inputs(net)
    found, wanted = model(X.to(dtype)), net(X)
    assert found.dtype == dtype and found.shape == wanted.shape
    assert (np.abs(found.detach().numpy() - wanted) <= share * np.ptp(wanted, axis=0)).all()


def saved_and_loaded(thing, **options):
    torch.save(thing, file := io.BytesIO())
    file.seek(0)
    return torch.load(file, **{"weights_only": True} | options)


def test_to_torch(net):
    assert_agrees(net.to_torch(), net, 1e-11, torch.float64)
    assert_agrees(net.to_torch(torch.float32), net)
    assert_agrees(saved_and_loaded(net.to_torch().float(), weights_only=False), net)
    assert sum(weight.numel() for weight in net.to_torch().parameters()) == net.parameters


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_the_encoder_agrees_in_every_mode(net, training, mode):
    model = net.to_encoder().train(training)
    with mode():
        assert_agrees(model, net)


def test_the_encoder_is_unmodified(net):
    model = net.to_encoder()
    assert type(model.encoder) is nn.TransformerEncoder
    assert type(model.embed) is type(model.unembed) is nn.Linear
    assert len(model.encoder.layers) == net.plan.blocks
    for part in model.modules():
        assert type(part).__module__.startswith("torch.nn.")
        assert not (part._forward_hooks or part._forward_pre_hooks or "forward" in vars(part))
    assert all(w.dtype == torch.float32 and w.requires_grad for w in model.parameters())
    assert b"lemmaformer" not in pickle.dumps(model)
    assert_agrees(saved_and_loaded(model, weights_only=False), net)


def test_its_state_dict_fills_an_encoder_that_pytorch_made(net):
    source = net.to_encoder()
    state = saved_and_loaded(source.state_dict())
    width, size = state["encoder.layers.0.linear1.weight"].shape
    block = nn.TransformerEncoderLayer(size, 1, width, 0.0, batch_first=True, norm_first=True)
    fresh = nn.ModuleDict(
        {
            "embed": nn.Linear(*source.embed.weight.shape[::-1]),
            "encoder": nn.TransformerEncoder(block, net.plan.blocks, nn.LayerNorm(size), False),
            "unembed": nn.Linear(*source.unembed.weight.shape[::-1]),
        }
    )
    fresh.load_state_dict(state)

    def model(X):
        tokens = fresh.embed(X.flatten(1)).reshape(len(X), -1, size)
        return fresh.unembed(fresh.encoder(tokens).flatten(1)).reshape(-1, *net.plan.output_shape)

    assert_agrees(model, net)


def test_every_block_of_the_encoder_is_needed(small):
    for index in range(small.plan.blocks):
        model = small.to_encoder()
        del model.encoder.layers[index]
        assert np.abs(model(inputs(small)).detach().numpy() - small(inputs(small))).max() > 0.1


def test_one_input_needs_no_batch_axis(net):
    X = inputs(net)
    for model in (net.to_encoder(), net.to_torch(torch.float32)):
        torch.testing.assert_close(model(X[0]), model(X)[0], rtol=1e-4, atol=1e-4)


def test_tokens_as_rows_are_refused(small):
    with pytest.raises(RuntimeError):
        small.to_encoder()(inputs(small).mT)
    with pytest.raises(ValueError, match=r"must end in the shape \(1, 2\)"):
        small.to_torch()(inputs(small).mT)


def test_gradients_are_the_facets_slopes():
    net = lf.interpolate(lambda x: x[..., 0] ** 2 - 3 * x[..., 1], dx=2, dy=1, M=4)
    for model in (net.to_encoder(), net.to_torch(torch.float32)):
        x = torch.tensor([[0.3, 0.6]], requires_grad=True)
        model(x).sum().backward()
        np.testing.assert_allclose(x.grad, [[0.75, -3]], atol=1e-4)


def test_exporting_leaves_the_seed_alone_and_shares_no_weights(small):
    state, before = torch.get_rng_state(), small(inputs(small))
    for model in (small.to_encoder(), small.to_torch()):
        for weight in model.parameters():
            nn.init.zeros_(weight)
    assert torch.equal(state, torch.get_rng_state())
    np.testing.assert_array_equal(small(inputs(small)), before)


HOUR = (1.7e9, 1.7e9 + 3600)


@pytest.mark.parametrize(
    ("f", "request_"),
    [
        (lambda x: np.sin(6 * x), {"eps": 1e-6}),
        (lambda t: np.sin((t - HOUR[0]) / 600), {"eps": 1e-3, "domain": HOUR}),
        (lambda x: 1e6 + x, {"M": 4}),
        (lambda x: 3 * x + 1, {"eps": 1e-9}),
        (np.square, {"eps": 2.5001e-5, "K": 2, "alpha": 2}),  # the bound is attained
        (lambda x: x - 1e6, {"M": 4, "domain": (1e6, 1e6 + 1)}),
    ],
)
def test_float32_is_refused_where_it_would_miss_the_error_and_float64_meets_it(f, request_):
    net = lf.interpolate(f, dx=1, dy=1, **request_)
    with pytest.raises(ValueError, match=r"float32 changes.*to_encoder\(torch.float64\)"):
        net.to_encoder()
    with pytest.raises(ValueError, match="float32 changes.*Keep float64"):
        net.to_torch(torch.float32)
    x = np.linspace(*net.domain, 1001)
    for model in (net.to_encoder(torch.float64), net.to_torch()):
        error = np.abs(model(torch.tensor(x)).detach().numpy() - f(x)).max()
        assert error <= 1.01 * net.error + 1e-9


@pytest.mark.parametrize(
    "f", [lambda X: 3 * X[..., ::-1] - 1, lambda X: 0 * X + 7.3, np.zeros_like]
)
def test_a_network_without_any_error_still_goes_to_float32(f):
    net = lf.interpolate(f, d=1, L=2, M=3)
    for model in (net.to_encoder(), net.to_torch(torch.float32)):
        np.testing.assert_allclose(model(inputs(net)).detach(), net(inputs(net)), atol=1e-5)


def test_a_slope_too_narrow_for_random_inputs_still_rules_out_float32(tmp_path):
    net = lf.interpolate(
        lambda x: np.tanh(1500 * (x - 100.7)), dx=1, dy=1, eps=0.01, domain=(100, 101)
    )
    net.save(path := tmp_path / "net.npz")
    for twin in (net, lf.load(path), pickle.loads(pickle.dumps(net))):
        for export in (twin.to_encoder, twin.to_torch().float):
            with pytest.raises(ValueError, match="float32 changes.*float64"):
                export()


def test_training_that_flips_a_sign_does_not_cut_off_the_box(small):
    model = small.to_torch()
    with torch.no_grad():
        model.transformer.layers[0].output.weight.neg_()
    confined = model.promise.confined(X := inputs(small).double(), model)
    assert torch.equal(confined, X)


def strays(net):
    """Each entry is inside, or outside by a little, a lot, or as much as can be."""
    rng, X = np.random.default_rng(8), inputs(net).numpy()
    sides = rng.choice([0, 0, 0.1, 0.9, 3, 1e4, 1e30, np.inf], X.shape) * rng.choice(
        [-1, 1], X.shape
    )
    return torch.tensor(X + sides * net.plan.box.width, dtype=torch.float32)


def assert_takes_the_nearest_point(model, net):
    X = strays(net)
    wanted = net(np.clip(X.numpy(), *net.domain))
    assert (np.abs(model(X).detach().numpy() - wanted) <= 1e-4 * np.ptp(wanted, axis=0)).all()


def test_outside_the_box_the_exports_give_the_value_at_the_nearest_point(net):
    for model in (net.to_torch(), net.to_torch(torch.float32), net.to_encoder()):
        assert_takes_the_nearest_point(model, net)


def test_so_does_a_compiled_graph(small):
    model = torch.compile(small.to_torch(), backend="eager", fullgraph=True)
    assert_takes_the_nearest_point(model, small)


def test_so_does_onnx(small, tmp_path, recwarn):
    model, path = small.to_encoder().eval(), tmp_path / "encoder.onnx"
    torch.onnx.export(model, (inputs(small),), path, input_names=["X"], verbose=False)
    runtime = pytest.importorskip("onnxruntime").InferenceSession(path)
    assert_takes_the_nearest_point(
        lambda X: torch.tensor(runtime.run(None, {"X": X.numpy()})[0]), small
    )


@pytest.mark.parametrize("export", [lf.Interpolant.to_torch, lf.Interpolant.to_encoder])
def test_loaded_weights_bring_their_own_box(export):
    net = lf.interpolate(mixing, d=1, L=2, M=4, domain=[(-3, -2.9), (2, 5)])
    blank = export(lf.interpolate(np.zeros_like, d=1, L=2, M=4))
    blank.load_state_dict(export(net).state_dict())
    assert_takes_the_nearest_point(blank.float(), net)


def test_the_encoder_can_be_made_under_autocast(small):
    with torch.autocast("cpu"):
        model = small.to_encoder()
    assert_agrees(model, small)


def test_half_precision_is_refused():
    net = lf.interpolate(mixing, d=1, L=2, M=20)
    with pytest.raises(ValueError, match="bfloat16 changes"):
        net.to_torch(torch.bfloat16)
    with pytest.raises(ValueError, match="use float32 or float64"):
        net.to_encoder(torch.float16)


def test_an_encoder_past_the_limit_is_refused(small, monkeypatch):
    monkeypatch.setattr("lemmaformer.interpolation.stock_encoder.MOST_PARAMETERS", 1000)
    with pytest.raises(ValueError, match="pads every block"):
        small.to_encoder()
