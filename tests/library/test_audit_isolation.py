"""An audit changes nothing outside itself, not even for a moment."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
import torch
from torch import nn
from torch.nn import functional

from lemmaformer import audit
from tests.library.audited import X, encoder, randomized, slope


def global_state():
    kernels = torch.backends.cuda
    return (
        kernels.flash_sdp_enabled(),
        kernels.mem_efficient_sdp_enabled(),
        kernels.math_sdp_enabled(),
        torch.backends.mha.get_fastpath_enabled(),
        dict(nn.modules.module._global_forward_pre_hooks),
        dict(nn.modules.module._global_forward_hooks),
        torch.is_grad_enabled(),
        torch.get_default_dtype(),
        torch.get_num_threads(),
        [*warnings.filters],
    )


def models():
    return encoder(), randomized(nn.Sequential(encoder(activation=torch.tanh), nn.RReLU()))


@pytest.mark.parametrize("model", models(), ids=["stock", "stranger"])
def test_another_thread_notices_nothing(model):
    audit(model, X)  # PyTorch imports parts of itself on first use, and those add filters
    states, drawn = [], []

    def look():
        states.append(global_state())
        drawn.append(torch.rand(1))

    def hook(*_):
        other_thread.submit(look).result()
        torch.randn(2).uniform_(), torch.randperm(3), nn.init.normal_(torch.empty(2))

    with torch.random.fork_rng(), ThreadPoolExecutor(1) as other_thread:
        before = global_state()
        torch.manual_seed(0)
        with model.register_forward_hook(hook):
            audit(model, X)
        look()
    generator = torch.Generator().manual_seed(0)
    assert len(drawn) > 1 and drawn == [torch.rand(1, generator=generator) for _ in drawn]
    assert states == [before] * len(states)


@pytest.mark.parametrize("model", models(), ids=["stock", "stranger"])
def test_overlapping_audits_of_one_model_agree(model):
    expected, before = audit(model, X), global_state()
    together = threading.Barrier(2, timeout=60)

    def meet(*_):
        together.wait()

    with model.register_forward_hook(meet), ThreadPoolExecutor(2) as pool:
        assert [*pool.map(audit, [model] * 2, [X] * 2)] == [expected] * 2
    assert global_state() == before


@pytest.mark.parametrize(
    "noisy",
    [
        functional.dropout,
        functional.gumbel_softmax,
        lambda x: torch.dropout(x, 0.5, True),
        lambda x: functional.scaled_dot_product_attention(x, x, x, None, 0.5),
        lambda x: x + torch.randn(x.shape),
        lambda x: x * torch.bernoulli(x.detach().sigmoid()),
        lambda x: functional.scaled_dot_product_attention(x, x, x, dropout_p=0.5),
    ],
)
def test_a_random_model_is_refused_and_draws_nothing(noisy):
    model, before = nn.Identity(), torch.get_rng_state()
    model.forward = noisy
    with pytest.raises(ValueError, match="random"):
        audit(model, X)
    assert torch.get_rng_state().equal(before)


def test_a_model_that_seeds_its_own_draws_is_not_random():
    def project(x):
        with torch.random.fork_rng():
            torch.manual_seed(1234)
            return x @ torch.randn(4, 4)

    model = nn.Identity()
    model.forward = project
    assert audit(model, X).measured == pytest.approx(slope(project, X), rel=1e-4)


def test_the_plot_does_not_touch_matplotlibs_settings(monkeypatch):
    report, before, seen = audit(encoder(), X), matplotlib.rcParams["axes.spines.top"], []

    def look(*_, **__):
        seen.append(matplotlib.rcParams["axes.spines.top"])

    monkeypatch.setattr("matplotlib.axes.Axes.set_title", look)
    assert not report.plot().axes[0].spines["top"].get_visible() and seen == [before] * 3
