"""A badge says no more than its checks show, and a construction takes the reader's sizes."""

import subprocess
import sys
from fractions import Fraction
from typing import get_args

import numpy as np
import pytest

from lemmabook import check
from lemmabook.checking import ledger
from lemmabook.checking.findings import decide
from lemmabook.checking.sizes import Sizes
from tools.notebooks import CHAPTERS, ROOT, is_claim_label, proofs, read, statements
from tools.site.standing import machine_share, supporting_statements

CLAIMS = {claim.id: claim for claim in ledger.all_claims()}
every_claim = pytest.mark.parametrize("claim", CLAIMS.values(), ids=CLAIMS)


@pytest.fixture
def trial(monkeypatch):
    monkeypatch.setattr(ledger, "_REGISTRY", dict(ledger._REGISTRY))
    return ledger.Claim(id="trial", title="", source="", chapter="", verdict="holds", summary="")


@pytest.fixture
def runs(trial):
    seen = []

    @trial.check("exact", scope="instance", sizes=Sizes("M ** d <= 100", "M >= 2 and eps < 1"))
    def sized(d=1, M=3, eps=Fraction(1, 2), nudge=0):
        seen.append((d, M, eps))
        return decide(True, "")

    return seen


def test_checks_of_weights_fail_without_a_forward_pass():
    program = [sys.executable, "-m", "tests.disabled_passes"]
    unmoved = subprocess.run(program, cwd=ROOT, capture_output=True, text=True, check=True)
    assert unmoved.stdout.split() == []


@pytest.mark.parametrize("name", ["H-4.1", "H-D.1", "R-layernorm", "R-deep", "R-end-to-end"])
def test_these_rest_on_a_proof_that_runs_weights(name):
    assert any(entry.is_proof and entry.on_weights for entry in CLAIMS[name].checks)


@every_claim
def test_scopes_are_known_and_name_proved_statements_of_the_chapter(claim):
    proved = {name for name, _ in proofs(read(ROOT / claim.chapter)) if not is_claim_label(name)}
    for entry in claim.checks:
        assert {entry.scope, *entry.covers.values()} <= set(get_args(ledger.Scope))
        assert entry.covers.keys() <= proved
        assert entry.is_proof or (entry.scope != "statement" and not entry.covers)


@every_claim
def test_a_construction_takes_sizes_and_refuses_absurd_ones(claim):
    sized = [entry for entry in claim.checks if entry.sizes]
    assert sized or not any(entry.on_weights and not entry.is_witness for entry in claim.checks)
    for entry in sized:
        usual = entry.chosen({})
        assert usual and entry.sizes.objection(usual) is None
        for name in (name for name, value in usual.items() if isinstance(value, int)):
            assert entry.sizes.objection(usual | {name: 10**12}), (entry.name, name)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_every_statement_has_a_standing(path):
    labels = [name for name in statements(read(path)) if not is_claim_label(name)]
    assert [statement.label for statement in supporting_statements(path)] == labels


def test_only_proofs_of_the_verdict_widen_the_scope(trial):
    trial.check("sampled", scope="instance")(lambda: None)
    trial.witness("exact", scope="instance")(lambda: None)
    assert trial.scope is None and machine_share(trial) == "no machine proof"
    for scope in ["steps", "instance", "statement"]:
        trial.check("symbolic", scope=scope)(lambda: None)
        assert trial.scope == scope


def test_a_check_runs_at_the_readers_sizes_and_prints_them(runs, capsys):
    check("trial", M=np.int64(5), eps=0.1)
    assert runs == [(1, 5, Fraction(1, 10))]
    assert "sizes: d = 1, M = 5, eps = 1/10" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"d": 10**9}, r"too long unless M \*\* d <= 100"),
        ({"M": 1}, "needs M >= 2"),
        ({"M": 2.5}, "M must be"),
        ({"d": 0}, "d must be"),
        ({"nudge": 1}, "no size 'nudge': its sizes are d, M, eps"),
    ],
)
def test_bad_sizes_are_refused_before_anything_runs(runs, sizes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        check("trial", **sizes)
    assert runs == []
