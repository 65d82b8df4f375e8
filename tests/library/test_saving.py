"""A saved network comes back the same, and a bad file says what is wrong with it."""

import json
import os
import pickle
import zipfile
from fractions import Fraction

import numpy as np
import pytest
import torch

import lemmaformer as lf
from lemmaformer.models import files
from lemmaformer.models.embedding import unwrapped
from lemmaformer.network.balls import Balls
from tests.library.released.write import inputs, others, requests, target
from tests.library.test_released import kinds, opened

BUILDERS = requests(target) | others()
SMALL = lf.Transformer([[0, 1]], [lf.FeedForward([[1]], [Fraction(1, 3)], [[2]], [0])])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.npz"


def assert_same_after_saving(net, X, path):
    net.save(path)
    twin = lf.load(path)
    assert type(twin) is type(net) and repr(twin) == repr(net)
    assert unwrapped(twin).layers == unwrapped(net).layers
    assert twin(X).tobytes() == net(X).tobytes()
    assert repr(twin.trace(X[0])) == repr(net.trace(X[0]))
    for name in ("plan", "columns", "error", "error_is_proved", "domain", "stages"):
        assert repr(getattr(twin, name, None)) == repr(getattr(net, name, None))
    return twin


@pytest.mark.parametrize("name", BUILDERS)
def test_each_kind_prints_and_computes_the_same(name, path):
    net = BUILDERS[name]()
    twin = assert_same_after_saving(net, inputs(name), path)
    if "interpolant" in name:
        assert all(map(torch.equal, twin.to_encoder().parameters(), net.to_encoder().parameters()))


@pytest.mark.parametrize(("folder", "name"), kinds("networks.pickle"))
def test_an_old_pickle_can_be_saved(folder, name, path):
    entry = opened(folder, "networks.pickle")[name]
    assert_same_after_saving(entry["net"], entry["X"], path)


@pytest.mark.parametrize("seed", range(20))
def test_random_networks_of_floats_and_fractions(seed, path):
    rng = np.random.default_rng(seed)
    d, L = rng.integers(1, 4, size=2)

    def weights(*shape):
        floats = rng.normal(size=shape)
        return floats if rng.random() < 0.5 else np.frompyfunc(Fraction, 1, 1)(floats) / 7

    def layer():
        w, heads, m = rng.integers(1, 3, size=3)
        if rng.random() < 0.7:
            return lf.FeedForward(weights(w, d), weights(w), weights(d, w), weights(d))
        return lf.Attention(*(weights(heads, m, d) for _ in range(3)), weights(heads, d, m))

    net = lf.Transformer(weights(d, L), [layer() for _ in range(rng.integers(6))])
    assert_same_after_saving(net, rng.random((5, d, L)), path)


def test_numbers_of_any_length_and_names_in_any_script(path):
    long = Fraction(-(7**9000), 3**9000)
    layers = [lf.FeedForward([[1]], [2**60 - 1], [[long]], [0])]
    lf.Transformer([[0]], layers, {"größe/<b>\n": range(1)}).save(str(path))
    twin = lf.load(str(path))
    assert twin.exact([[1]]) == 1 + long * 2**60 and list(twin.stages) == ["größe/<b>\n"]


def test_plain_numpy_reads_the_documented_fields(path):
    SMALL.save(path)
    with np.load(path, allow_pickle=False) as file:
        assert file["lemmaformer_format"] == 3
        description = json.loads(file["description"].item())
        assert description == {"kind": "transformer", "runs": ["feed-forward"], "stages": {}}
        assert file["positional"].tolist() == [[0, 1]] and file["0.W2"].tolist() == [[[2]]]
        assert file["fractions"].item().split()[file["0.b1.exact"][0, 0]] == b"1/3"


@pytest.mark.parametrize("name", ["deep to eps", "interpolant", "digits"])
def test_the_description_is_strict_json(name, path):
    BUILDERS[name]().save(path)
    with np.load(path) as file:
        assert json.loads(file["description"].item(), parse_constant=pytest.fail)["kind"]


def test_the_documented_recipe_runs_a_vector_network(path):
    net = lf.approximate_vector(np.sin, dx=4, dy=4, L=2, K=1, M=2)
    net.save(path)
    x, file = np.array([0.1, 0.6, 0.2, 0.9]), dict(np.load(path))
    X = (file["E_in"] @ x).reshape(2, 2).T + file["positional"]
    for n, kind in enumerate(json.loads(file["description"].item())["runs"]):
        if kind == "attention":
            WK, WQ, WV, WO = (file[f"{n}.{name}"] for name in ("WK", "WQ", "WV", "WO"))
            weights = np.exp((WK @ X).mT @ (WQ @ X))
            X = X + (WO @ WV @ X @ (weights / weights.sum(axis=1, keepdims=True))).sum(axis=0)
            continue
        arrays = (file[f"{n}.{name}"] for name in ("W1", "b1", "W2", "b2"))
        for W1, b1, W2, b2 in zip(*arrays, strict=True):
            X = X + W2 @ np.maximum(W1 @ X + b1[:, None], 0) + b2[:, None]
    assert file["E_out"] @ X.T.ravel() == pytest.approx(np.sin([0, 0.5, 0, 0.5]), abs=1e-6)


def test_columns_in_an_array_are_saved_as_names(path):
    lf.VectorTransformer(np.eye(2), SMALL, np.eye(2), np.array(["age", "dose"])).save(path)
    assert lf.load(path).columns == ("age", "dose")


def test_the_name_is_kept_as_given(tmp_path):
    SMALL.save(tmp_path / "weights")
    assert os.listdir(tmp_path) == ["weights"]


@pytest.mark.parametrize("failure", [OSError("No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(failure, path, monkeypatch):
    def fail_half_way(file, **arrays):
        file.write(b"PK")
        raise failure

    SMALL.save(path)
    before = path.read_bytes()
    monkeypatch.setattr(np, "savez_compressed", fail_half_way)
    with pytest.raises(type(failure)):
        lf.Transformer([[5]], []).save(path)
    assert path.read_bytes() == before and os.listdir(path.parent) == [path.name]


def test_what_cannot_be_saved_is_refused(path, monkeypatch):
    with Balls(64) as balls, pytest.raises(ValueError, match="positional.*found a arb"):
        lf.Transformer(balls.array([[0]]), []).save(path)
    with pytest.raises(ValueError, match="a Doubled is called in its own way"):
        type("Doubled", (lf.Transformer,), {"__call__": lambda net, X: 2 * X})([[0]], []).save(path)
    for place in (path.parent, path / "missing" / "net.npz"):
        with pytest.raises(ValueError, match="a file in a folder that exists"):
            SMALL.save(place)
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="too large"):
        SMALL.save(path)
    assert not os.listdir(path.parent)


def test_a_file_cut_anywhere_says_so(path):
    SMALL.save(path)
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="cut short"):
            lf.load(path)


def test_a_changed_byte_is_refused_or_harmless(path):
    SMALL.save(path)
    whole = path.read_bytes()
    for n in range(0, len(whole), 3):
        path.write_bytes(whole[:n] + bytes([whole[n] ^ 0x21]) + whole[n + 1 :])
        try:
            twin = lf.load(path)
        except ValueError as error:
            assert "damaged" in str(error) or "not a network" in str(error)
        else:
            assert twin.layers == SMALL.layers and (twin.positional == SMALL.positional).all()


@pytest.mark.parametrize(
    "write",
    [
        lambda path: np.savez(path, weights=np.eye(2)),
        lambda path: path.write_bytes(pickle.dumps(SMALL)),
        lambda path: torch.save(SMALL.to_torch().state_dict(), path),
        lambda path: path.write_text("W1,b1\n1,2\n"),
    ],
)
def test_a_foreign_file_says_so(write, path):
    write(path)
    with pytest.raises(ValueError, match="not a network that net.save wrote"):
        lf.load(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"lemmaformer_format": 4}, "has format 4.*newer"),
        ({"positional": np.zeros((2, 2))}, "damaged.*a layer has d = 1"),
        ({"positional": np.array([[print]])}, "damaged.*pickle"),
        ({"positional": [[np.nan, 0]]}, "damaged.*finite"),
        ({"description": "{}"}, "damaged.*kind"),
        ({"fractions": b"1/0"}, "damaged"),
    ],
)
def test_a_newer_or_altered_file_says_so(change, cause, path):
    SMALL.save(path)
    with np.load(path) as file:
        fields = dict(file)
    np.savez(path, **fields | change)
    with pytest.raises(ValueError, match=cause):
        lf.load(path)


def test_an_oversized_file_is_refused_before_it_is_unpacked(path, monkeypatch):
    lf.Transformer(np.zeros((100, 100)), []).save(path)
    monkeypatch.setattr(files, "MAX_BYTES", 50_000)
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *_: pytest.fail("it was unpacked"))
    with pytest.raises(ValueError, match="too large"):
        lf.load(path)
