"""Find each statement's formal twin and its examples, and ask the kernel what they rest on."""

import re
from pathlib import Path
from typing import Any

from tools.proofs import coq
from tools.proofs.sources import Declaration, Marker, ProofError, Source, names_in

# Those of Coq's real numbers. Its own `ln_increasing` uses all four.
AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}
STATING = ("Twin of", "Refutation of")
# These are refused before anything is compiled, and even where nothing uses them.
SHORTCUT = re.compile(
    r"\b(?:Admitted|Admit|admit|give_up|Abort|Axioms?|Parameters?|Conjectures?|bypass_check"
    r"|Unset\s+\w+\s+Checking|Declare\s+ML|Load)\b"
)


def refuse_shortcuts(source: Source) -> None:
    if found := SHORTCUT.search(source.code):
        raise ProofError(f"{source.where(found.start())}: {found[0]} is not allowed")


def marked(source: Source, marker: Marker, keyword: str) -> Declaration:
    found, place = source.following(marker.end), source.where(marker.end)
    if not found or found.keyword != keyword:
        raise ProofError(f"{place}: '{marker.heading}' needs its {keyword} next")
    if source.in_section(found.start):
        raise ProofError(f"{place}: {found.name} is in a section, which could hide a hypothesis")
    return found


def find_twins(sources: list[Source]) -> dict[str, dict[str, Any]]:
    """What the markers say of each statement of the book, by its label."""
    twins: dict[str, dict[str, Any]] = {}
    markers = [
        (source, marker) for source in sources for marker in source.markers() if marker.label
    ]
    for source, marker in sorted(markers, key=lambda pair: pair[1].kind not in STATING):
        place = source.where(marker.end)
        if marker.kind in STATING:
            if marker.label in twins:
                raise ProofError(f"{place}: {marker.label} has a twin already")
            theorem = marked(source, marker, "Theorem").name
            lists = {"examples": [], "left_out": [], "reading": []}
            refutes = marker.kind == "Refutation of"
            twins[marker.label] = {"file": source.name, "theorem": theorem, "refutes": refutes}
            twins[marker.label] |= lists
        elif not (twin := twins.get(marker.label)):
            raise ProofError(f"{place}: {marker.label} has no twin")
        elif marker.kind == "Example for":
            example = marked(source, marker, "Example")
            proof = source.code[example.start + len(example.statement) : source.proof_end(example)]
            if twin["theorem"] not in names_in(proof):
                raise ProofError(f"{place}: {example.name} does not apply {twin['theorem']}")
            twin["examples"].append({"file": source.name, "name": example.name})
        else:
            twin["left_out" if marker.kind == "Left out of" else "reading"].append(marker.words)
    if bare := [
        label for label, twin in twins.items() if not (twin["examples"] or twin["refutes"])
    ]:
        raise ProofError(f"no example meets the hypotheses of {', '.join(bare)}")
    return twins


def _axioms(printed: str, name: str) -> list[str]:
    """Every line counts, so that a proof made with a check switched off is refused too."""
    lines = set(re.findall(r"^\S.*?(?= :|$)", printed, re.MULTILINE))
    used = lines - {"Axioms:", "Closed under the global context"}
    if others := sorted(used - AXIOMS):
        raise ProofError(f"{name} rests on more than the reals' axioms: {', '.join(others)}")
    return sorted(used)


def audit_twins(build: Path, module: str, twins: list[dict[str, Any]]) -> None:
    """Add to a file's twins the kernel's own statement, and the axioms that the proof uses."""
    mine = {f"{module}.{twin['theorem']}": twin for twin in twins if twin["file"] == module}
    # Before the import, an axiom is printed with its module, and cannot pose as another.
    questions = [*(f"Print Assumptions {name}" for name in mine), f"Import {module}"]
    answers = coq.ask(build, [module], [*questions, *(f"Check @{name}" for name in mine)])
    statements = answers[len(questions) :]
    for twin, axioms, statement in zip(mine.values(), answers, statements, strict=False):
        twin["assumptions"] = _axioms(axioms, twin["theorem"])
        twin["statement"] = " ".join(statement.partition(":")[2].split())
        if twin["refutes"] and "~" not in twin["statement"]:
            raise ProofError(f"{twin['theorem']} is marked as a refutation, and denies nothing")


def audit_the_rest(build: Path, sources: list[Source]) -> None:
    """The examples, and every other proof, in one question."""
    names = [
        f"let _ := @{source.name}.{found.name} in"
        for source in sources
        for found in source.declarations
        if found.keyword != "Ltac"
    ]
    everything = " ".join(["Definition everything :=", *names, "tt"])
    modules = [source.name for source in sources]
    printed = coq.ask(build, modules, [everything, "Print Assumptions everything"])
    _axioms(printed[1], "an example or a lemma")
