"""The `ledger` directive, which writes one view of the claims into a page."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from lemmabook.checking.ledger import Claim, all_claims
from tools.site import kernel_views
from tools.site.claims_map import dependency_map
from tools.site.claims_page import entries, overview, supporting
from tools.site.drawn_views import map_pdf
from tools.site.pictures import picture_node

VIEWS = {
    "overview": overview,
    "entries": entries,
    "supporting": supporting,
    "map": dependency_map,
    "count": kernel_views.count,
    "twins": kernel_views.twin_table,
    "cited": kernel_views.cited_list,
    "files": kernel_views.file_list,
    "rejection": kernel_views.rejection,
}


def reading_order(claims: list[Claim]) -> list[Claim]:
    """The chapters' order, except that a result comes after all that it uses."""
    by_id, placed = {claim.id: claim for claim in claims}, {}

    def place(claim: Claim) -> None:
        if claim.id not in placed:
            for name in claim.uses:
                place(by_id[name])
            placed[claim.id] = claim

    for claim in claims:
        place(claim)
    return list(placed.values())


class LedgerView(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        view, claims = self.arguments[0], reading_order(all_claims())
        html = VIEWS[view](claims)
        if view == "map":
            return [picture_node(html, map_pdf(claims))]
        return [nodes.raw("", html, format="html")]


def connect(app: Sphinx) -> None:
    app.add_directive("ledger", LedgerView)
