"""How far each labelled statement is established, in the words that the site uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lemmabook.checking.kernel import Twin, twins
from lemmabook.checking.ledger import SCOPE_IN_WORDS, Claim, find_claim, widest
from tools.notebooks import directive, is_claim_label, label, proofs, read, statements, title


@dataclass(frozen=True)
class Supporting:
    """A labelled statement that is not a claim of the ledger."""

    label: str
    kind: str
    title: str
    standing: str
    checks: list[str]  # the names of those that the standing rests on


@dataclass(frozen=True)
class Wording:
    """How one place on the site says what a machine has proved."""

    whole: str
    refuted: str
    in_part: str
    given: str = ", {proviso}"  # follows any of those three
    without_twin: str = "machine proof of {scope}"
    unproved: str = "no machine proof"


IN_FULL = Wording(
    whole="kernel proof of the whole statement",
    refuted="kernel proof that it is false",
    in_part="kernel proof, which leaves out {clauses}",
)
IN_A_TABLE = Wording(  # under the heading "Machine proof"
    whole="the whole statement, in Coq",
    refuted="its refutation, in Coq",
    in_part="all but a clause, in Coq",
    without_twin="{scope}",
    unproved="none",
)
IN_ONE_LINE = Wording(  # of a phone
    whole="kernel proof",
    refuted="kernel refutation",
    in_part="kernel {argument} in part",
    given=", given a theorem",
)


def kernel_share(twin: Twin, wording: Wording = IN_FULL) -> str:
    complete = wording.refuted if twin.refutes else wording.whole
    share = wording.in_part if twin.left_out else complete
    return (share + wording.given if twin.given else share).format(
        argument="refutation" if twin.refutes else "proof",
        clauses="; ".join(clause.rstrip(".") for clause in twin.left_out),
        proviso=twin.proviso,
    )


def machine_share(claim: Claim, wording: Wording = IN_FULL) -> str:
    if claim.twin:
        return kernel_share(claim.twin, wording)
    if claim.scope:
        return wording.without_twin.format(scope=SCOPE_IN_WORDS[claim.scope])
    return wording.unproved


def supporting_statements(path: Path) -> Iterator[Supporting]:
    notebook = read(path)
    claims = map(find_claim, filter(is_claim_label, statements(notebook)))
    checks = [entry for claim in claims for entry in claim.checks if entry.is_proof]
    proved = {name for name, _ in proofs(notebook)}
    for cell in notebook.cells:
        family, _, kind = directive(cell).partition(":")
        if family != "prf" or is_claim_label(name := label(cell)):
            continue
        scope = widest(entry.covers[name] for entry in checks if name in entry.covers)
        if kind == "definition":
            standing = "nothing to prove"
        elif name in twins():
            written = "written proof, and " if name in proved else ""
            standing, scope = written + kernel_share(twins()[name]), None
        elif name not in proved:
            standing = "quoted without proof"
        elif scope:
            standing = f"written proof, and machine proof of {SCOPE_IN_WORDS[scope]}"
        else:
            standing = "written proof only"
        behind = [entry.name for entry in checks if scope and entry.covers.get(name) == scope]
        yield Supporting(name, kind, title(cell), standing, behind)
