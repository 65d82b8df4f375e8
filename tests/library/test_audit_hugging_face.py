"""The audit on tiny Hugging Face models, built from configurations. Nothing is downloaded."""

import copy

import pytest
import torch
from torch import nn

from lemmaformer import audit
from tests.library.audited import X, randomized, slope, worst_of

transformers = pytest.importorskip("transformers")

IDS = torch.tensor([[3, 5, 4]])
SIZES = {"vocab_size": 11, "hidden_size": 4, "num_hidden_layers": 2, "num_attention_heads": 2}
SPECIAL = {"bos_token_id": 0, "eos_token_id": 0, "max_position_embeddings": 5}
NARROW = {"intermediate_size": 6}


def tiny(family, auto=transformers.AutoModel, **options):
    config = transformers.AutoConfig.for_model(family, **SIZES, **SPECIAL, **options)
    return randomized(auto.from_config(config))


def slope_from_first_block(model, block):
    """The full Jacobian of the model's own forward pass, from what enters the block."""
    tokens = []
    with block.register_forward_pre_hook(lambda _, args: tokens.append(args[0])):
        model(IDS)

    def function(x):
        with block.register_forward_pre_hook(lambda _, args: (x, *args[1:])):
            return model(IDS)[0]

    return slope(function, tokens[0])


@pytest.mark.parametrize(
    ("family", "first", "options"),
    [
        ("gpt2", "h.0", {}),
        ("gpt2", "h.0", {"activation_function": "gelu", "scale_attn_by_inverse_layer_idx": True}),
        ("gpt2", "h.0", {"activation_function": "relu", "scale_attn_weights": False}),
        ("gpt2", "h.0", {"activation_function": "gelu_fast", "attn_implementation": "eager"}),
        ("gpt2", "h.0", {"reorder_and_upcast_attn": True, "output_hidden_states": True}),
        ("bert", "encoder.layer.0", NARROW),
        ("bert", "encoder.layer.0", NARROW | {"is_decoder": True}),
        ("bert", "encoder.layer.0", NARROW | {"is_decoder": True, "attn_implementation": "eager"}),
        ("bert", "encoder.layer.0", NARROW | {"is_decoder": True, "is_causal": False}),
        ("bert", "encoder.layer.0", NARROW | {"is_causal": True}),
        ("bert", "encoder.layer.0", NARROW | {"is_causal": True, "attn_implementation": "eager"}),
        ("roberta", "encoder.layer.0", NARROW),
        ("xlm-roberta", "encoder.layer.0", NARROW),
        ("camembert", "encoder.layer.0", NARROW),
        ("electra", "encoder.layer.0", NARROW | {"embedding_size": 3}),
        ("distilbert", "transformer.layer.0", {"hidden_dim": 6}),
    ],
)
def test_a_covered_family(family, first, options):
    model = tiny(family, **options)
    twin, settings = copy.deepcopy(model).double().eval(), model.config.to_dict()
    report = audit(model, IDS, head=nn.Linear(4, 1))
    assert model.training and model.dtype == torch.float32 and model.config.to_dict() == settings
    assert model.config._attn_implementation == twin.config._attn_implementation
    assert not any(module._forward_hooks for module in model.modules())
    assert report.covered and report.gap is None and "embedding" in report.unmet[0]
    assert all(row.measured <= row.local_bound for row in report.layers)
    assert all(row.token_norm <= row.token_norm_bound for row in report.layers)
    assert report.measured == pytest.approx(slope_from_first_block(twin, twin.get_submodule(first)))


@pytest.mark.parametrize("family", ["gpt2", "bert", "llama"])
def test_vectors_in_place_of_ids(family):
    model = tiny(family, **NARROW).eval()
    vectors = model.get_input_embeddings()(IDS)
    expected = worst_of([audit(model, IDS)])
    padded = {"attention_mask": [[1, 1, 1, 0]], "inputs_embeds": vectors[:, [0, 1, 2, 0]]}
    for given in (
        {"input_ids": None, "inputs_embeds": vectors},
        {"inputs_embeds": vectors[0]},
        padded,
    ):
        assert worst_of([audit(model, given)]) == pytest.approx(expected, rel=1e-4)
    with pytest.raises(TypeError, match="inputs_embeds=vectors"):
        audit(model, vectors)
    with pytest.raises(ValueError, match="shape|length, 4"):
        audit(model, {"inputs_embeds": vectors.mT})


@pytest.mark.parametrize("kernel", ["sdpa", "eager"])
def test_gpt2_without_its_causal_mask(kernel):
    causal = tiny("gpt2", attn_implementation=kernel)
    model = tiny("gpt2", attn_implementation=kernel, is_causal=False)
    report, twin = audit(model, IDS, causal=False), copy.deepcopy(model).double().eval()
    assert report.covered and report.layers != audit(causal, IDS).layers
    assert report.measured == pytest.approx(slope_from_first_block(twin, twin.h[0]))
    assert audit(causal, {"input_ids": IDS, "is_causal": False}).layers == report.layers
    with pytest.raises(ValueError, match="never causal"):
        audit(model, IDS, causal=True)


def test_chunks_in_the_feed_forward_layer_change_nothing():
    data = {"input_ids": [[3, 5, 4, 0], [6, 2, 7, 8]], "attention_mask": [[1, 1, 1, 0], [1] * 4]}
    model = tiny("bert", **NARROW, chunk_size_feed_forward=2)
    assert audit(model, data) == audit(tiny("bert", **NARROW), data)
    assert model.encoder.layer[0].chunk_size_feed_forward == 2


def test_an_earlier_look_at_the_hidden_states_costs_no_bounds():
    """Early releases of transformers 5 replace each layer's forward method to collect them."""
    model = tiny("bert", **NARROW)
    model(IDS, output_hidden_states=True)
    assert audit(model, IDS).covered


def test_a_tiny_llama_is_measured():
    model = tiny("llama", transformers.AutoModelForCausalLM, num_key_value_heads=1, **NARROW)
    report = audit(model, IDS, causal=True)
    assert [row.name for row in report.layers] == ["layers.0", "layers.1", "norm"]
    assert all(
        row.local_bound is None and "Llama" in row.unbounded_because for row in report.layers
    )
    body = model.model.eval()
    states = body(IDS, output_hidden_states=True).hidden_states
    assert report.layers[0].token_norm == pytest.approx(states[1].norm(dim=-1).max().item())
    expected = slope(lambda x: body(inputs_embeds=x)[0], states[0])
    assert report.measured == pytest.approx(expected, rel=1e-4)

    def first_block(x):
        return body(inputs_embeds=x, output_hidden_states=True).hidden_states[1]

    assert report.layers[0].measured == pytest.approx(slope(first_block, states[0]), rel=1e-4)


@pytest.mark.parametrize("family", ["bert", "distilbert", "gpt2", "llama", "mpnet"])
def test_a_tokenizers_output_gives_the_figures_of_each_sequence_alone(family):
    model = tiny(family, **NARROW, hidden_dim=6)
    alone = worst_of([audit(model, [3, 5, 4]), audit(model, [6, 2])])
    for ids, real in [([6, 2, 0], [1, 1, 0]), ([0, 6, 2], [0, 1, 1]), ([6, 2], [1, 1])]:
        data = {"input_ids": [[3, 5, 4], ids], "attention_mask": [[1, 1, 1], real]}
        report = audit(model, transformers.BatchEncoding(data))
        assert worst_of([report]) == pytest.approx(alone)


def test_an_encoder_and_a_decoder_padded_in_different_places():
    config = transformers.T5Config(
        vocab_size=11, d_model=4, d_kv=2, d_ff=6, num_layers=1, num_heads=2
    )
    model = randomized(transformers.T5Model(config)).eval()
    pairs = [([3, 5, 4], [0, 7]), ([6, 2], [0, 8, 9])]
    alone = [audit(model, {"input_ids": x, "decoder_input_ids": y}) for x, y in pairs]
    decoder = {"decoder_input_ids": torch.tensor([[0, 7]])}
    expected = slope(lambda x: model(inputs_embeds=x, **decoder)[0], model.shared(IDS))
    assert alone[0].measured == pytest.approx(expected, rel=1e-4)
    padded = {
        "decoder_input_ids": [[0, 7, 0], [0, 8, 9]],
        "decoder_attention_mask": [[1, 1, 0], [1, 1, 1]],
        "input_ids": [[3, 5, 4], [6, 2, 0]],
        "attention_mask": [[1, 1, 1], [1, 1, 0]],
    }
    assert worst_of([audit(model, padded)]) == pytest.approx(worst_of(alone), rel=1e-4)
    ragged = dict(zip(["input_ids", "decoder_input_ids"], zip(*pairs, strict=True), strict=True))
    assert audit(model, ragged).layers == audit(model, padded).layers
    with pytest.raises(ValueError, match="add decoder_input_ids"):
        audit(model, IDS)
    with pytest.raises(ValueError, match="does not feed labels"):
        audit(model, {"input_ids": IDS, "labels": IDS})


def test_token_types_reach_the_model():
    model = tiny("bert", transformers.AutoModelForSequenceClassification, **NARROW)
    data = {"input_ids": IDS, "token_type_ids": torch.tensor([[0, 1, 1]])}
    longest = model.eval().bert(**data)[0].norm(dim=-1).max().item()
    assert audit(model, data).layers[-1].token_norm == pytest.approx(longest, rel=1e-5)
    assert audit(model, data).measured != pytest.approx(audit(model, IDS).measured, rel=1e-3)
    assert "seem to be padded" in str(audit(model, [3, 5, 0]))


class Passing(nn.Module):
    def __init__(self, inner, **options):
        super().__init__()
        self.inner, self.options = inner, options

    def forward(self, ids, **more):
        return self.inner(ids, **self.options, **more)


@pytest.mark.parametrize("family", ["bert", "gpt2", "llama"])
def test_a_wrapper_with_a_cache_or_keywords_changes_no_layer(family):
    model, data = tiny(family, **NARROW), {"input_ids": IDS, "position_ids": [[2, 3, 4]]}
    expected = worst_of([audit(model, data)])
    found = worst_of([audit(Passing(model, use_cache=True), data)])
    assert found[1:] == pytest.approx(expected[1:], rel=1e-3)


def test_naming_the_layers_leaves_the_head_out():
    model = tiny("gpt2", transformers.AutoModelForCausalLM)
    assert audit(model, IDS, layers=["transformer.h", "transformer.ln_f"]) == audit(model, IDS)
    assert audit(model, IDS, layers=["lm_head"]).layers[0].name == "lm_head"


def test_a_forward_pass_that_ignores_the_configuration_is_refused():
    """The default kernel of transformers before 5.4 leaves out GPT-2's factor for the layer."""
    model = tiny("gpt2", scale_attn_by_inverse_layer_idx=True)
    model.h[1].attn.scaling = model.h[0].attn.scaling
    with pytest.raises(ValueError, match="model.h.1 differs from what its weights give"):
        audit(model, IDS)


def test_bad_requests_are_named():
    model = tiny("gpt2", transformers.AutoModelForCausalLM)
    for bad, cause in [(IDS + 7, "between 0 and 10"), (IDS.repeat(1, 2), "5 pos"), (X, "integer")]:
        with pytest.raises((TypeError, ValueError), match=cause):
            audit(model, bad)
    with pytest.raises(ValueError, match="always causal"):
        audit(model, IDS, causal=False)
    model.transformer.wte.register_forward_hook(lambda module, arguments, out: 2 * out)
    with pytest.raises(ValueError, match="a hook"):
        audit(model, IDS)
