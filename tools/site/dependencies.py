"""What each statement's proof rests on: the ledger's claims, and the lemmas that support them."""

from dataclasses import dataclass
from pathlib import Path

from lemmabook.checking.ledger import Claim
from tools.links import statement_cells, targets
from tools.notebooks import CHAPTERS, directive, label, proofs, read, title


@dataclass(frozen=True)
class Statement:
    label: str
    name: str  # a claim's id, or else the book's number: "Lemma 13.1"
    title: str
    address: str
    uses: tuple[str, ...]


def dependencies(claims: list[Claim]) -> dict[str, Statement]:
    """Every statement but the definitions, by its label and in the book's order."""
    notebooks = {path.name: read(path) for path in CHAPTERS}
    numbered, declared = targets(notebooks), {claim.id: claim.uses for claim in claims}
    titles = {
        label(cell): title(cell)
        for notebook in notebooks.values()
        for cell in statement_cells(notebook)
        if directive(cell) != "prf:definition"
    }
    titles |= {claim.id: claim.title for claim in claims}
    cited = {name: set(declared.get(name, ())) for name in titles}
    for notebook in notebooks.values():
        for proved, labels in proofs(notebook):
            cited[proved].update(labels)
    return {
        name: Statement(
            label=name,
            name=name if name in declared else numbered[name].words,
            title=titles[name],
            address=f"{Path(numbered[name].file).stem}.html#{name}",
            uses=tuple(other for other in titles if other in cited[name] and other != name),
        )
        for name in titles
    }
