"""Find the theorems that are taken as hypotheses, and the twins that are given them."""

from typing import Any

from tools.proofs.sources import ProofError, Source, names_in
from tools.proofs.twins import marked

DEFINING = ("Definition", "Fixpoint", "Record", "Class", "Inductive")


def find_cited(sources: list[Source]) -> dict[str, dict[str, str]]:
    """Each comment (** Cited: Words. *) marks the definition that states such a theorem."""
    cited = {}
    for source in sources:
        for marker in source.markers():
            if marker.kind == "Cited":
                name = marked(source, marker, "Definition").name
                if name in cited:
                    raise ProofError(f"{source.where(marker.end)}: {name} is cited already")
                cited[name] = {"file": source.name, "words": marker.words}
    for source in sources:
        for each in source.declarations:
            code = source.code[each.start : each.start + len(each.statement)]
            body = names_in(code) - {each.name}
            if each.keyword in DEFINING and (hidden := sorted(body & cited.keys())):
                raise ProofError(f"{source.where(each.start)}: {each.name} hides {hidden[0]}")
    return cited


def given(twin: dict[str, Any], cited: dict[str, dict[str, str]]) -> dict[str, str]:
    """Read off the kernel's own statement, so that no badge can omit one."""
    used = names_in(twin["statement"])
    return {name: theorem["words"] for name, theorem in cited.items() if name in used}
