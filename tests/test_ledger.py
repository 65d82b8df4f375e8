"""The ledger agrees with the chapters, and every check can fail.

The chapters run the checks themselves, under nbval.
"""

import ast
import inspect
import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from lemmabook.checking.ledger import all_claims
from lemmabook.pages import show_checks
from lemmaformer.proving.findings import Finding
from tools.notebooks import CHAPTERS, NOTEBOOKS, ROOT, is_claim_label, proofs, read, statements

CLAIMS = {claim.id: claim for claim in all_claims()}
every_claim = pytest.mark.parametrize("claim", CLAIMS.values(), ids=CLAIMS)
MUTATIONS = {
    f"{claim.id}: {entry.name}: {name}": (entry.function, arguments)
    for claim in CLAIMS.values()
    for entry in claim.checks
    for name, arguments in entry.mutations.items()
}


@pytest.fixture(scope="module")
def citations():
    cited = defaultdict(set)
    for path in NOTEBOOKS:
        for proved, labels in proofs(read(path)):
            cited[proved].update(labels)
    return dict(cited)


@every_claim
def test_its_chapter_states_and_checks_it(claim):
    notebook = read(ROOT / claim.chapter)
    assert statements(notebook).count(claim.id) == 1
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert re.search(rf'^check\([^)]*"{re.escape(claim.id)}"', code, re.MULTILINE)
    assert claim.evidence


@every_claim
def test_a_failure_has_an_erratum_and_a_witness(claim):
    failed = claim.verdict != "holds"
    assert failed == (claim.erratum is not None)
    assert not failed or any(entry.is_witness for entry in claim.checks)


@every_claim
def test_it_has_a_mutation(claim):
    assert any(entry.mutations for entry in claim.checks)


@every_claim
def test_it_has_a_proof_unless_cited_or_refuted(claim, citations):
    assert claim.id in citations or "cited" in claim.evidence or claim.verdict == "refuted"


@every_claim
def test_every_result_that_its_proof_cites_is_an_edge(claim, citations):
    seen, waiting = set(), [claim.id]
    while waiting:
        cited = citations.get(waiting.pop(), set()) - seen
        seen |= cited
        waiting += [name for name in cited if name not in CLAIMS]
    assert (seen & CLAIMS.keys()) - {claim.id} <= set(claim.uses) <= CLAIMS.keys()


def test_every_statement_with_a_claim_id_is_in_the_ledger():
    labels = {name for path in NOTEBOOKS for name in statements(read(path))}
    assert set(filter(is_claim_label, labels)) == CLAIMS.keys()


def test_the_map_has_no_cycle():
    order = TopologicalSorter({claim.id: claim.uses for claim in CLAIMS.values()}).static_order()
    assert set(order) == CLAIMS.keys()


@pytest.mark.parametrize(("function", "arguments"), MUTATIONS.values(), ids=MUTATIONS)
def test_a_mutation_fails_its_check(function, arguments):
    assert function(**arguments).outcome == "fail"


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_lists_the_source_of_every_check_that_it_runs(path):
    imports, *cells = (cell.source for cell in read(path).cells if cell.cell_type == "code")
    exec(imports, namespace := {})
    listed = "".join(eval(cell, namespace).rich for cell in cells if cell.startswith("show_checks"))
    run = []
    for call in (n for n in ast.walk(ast.parse("\n".join(cells))) if isinstance(n, ast.Call)):
        if (name := ast.unparse(call.func)) == "check":
            run += [entry.function for claim in call.args for entry in CLAIMS[claim.value].checks]
        elif re.fullmatch(r"\w+(\.\w+)?", name) and name.partition(".")[0] in namespace:
            function = eval(name, namespace)
            if getattr(function, "__annotations__", {}).get("return") is Finding:
                run.append(function)
    assert run and [f.__name__ for f in run if inspect.getsource(f) not in listed] == []


def test_a_listing_brings_the_helpers_that_a_check_rests_on():
    listing = show_checks("book-precision").rich.split("<details>")[2]
    for name in ["AS_PRINTED =", "def _all_certified", "def certified", "def _with_wrong_digit"]:
        assert name in listing
    assert "Claim(" not in listing and "CORRECTED =" not in listing
