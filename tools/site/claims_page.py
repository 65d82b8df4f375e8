"""The claims page: a table of every result, and the entries with their errata."""

import re
from collections import Counter
from html import escape
from pathlib import Path

from lemmabook.checking.kernel import count_in_words
from lemmabook.checking.ledger import Claim
from tools.notebooks import CHAPTERS, is_claim_label
from tools.site.badges import evidence, verdict
from tools.site.dependencies import Statement, dependencies
from tools.site.standing import IN_A_TABLE, machine_share, supporting_statements

CHAPTER_PAGES = {int(path.name[:2]): f"{path.stem}.html" for path in CHAPTERS}
MENTION = re.compile(r"Chapters? \d+(?:(?:, | and | to )\d+\b)*|\b(?:H|R|book)-\w+(?:[-.]\w+)*")


def chapter_number(claim: Claim) -> int:
    return int(Path(claim.chapter).name.partition("-")[0])


def statement_address(claim: Claim) -> str:
    return f"{Path(claim.chapter).stem}.html#{claim.id}"


def overview(claims: list[Claim]) -> str:
    from_papers = [claim for claim in claims if not claim.id.startswith("book-")]
    count = Counter(claim.verdict for claim in from_papers)
    rows = "".join(
        f'<tr><td><a href="#{claim.id}">{claim.id}</a></td><td>{verdict(claim)}</td>'
        f'<td class="line">{escape(claim.title)}</td>'
        '<td class="line" data-label="Machine proof">'
        f"{escape(machine_share(claim, IN_A_TABLE))}</td></tr>"
        for claim in claims
    )
    return (
        f"<p>Of {len(from_papers)} results from the papers, <strong>{count['holds']} hold, "
        f"{count['repaired']} are repaired and {count['refuted']} are refuted</strong>. "
        f"The book adds {len(claims) - len(from_papers)} of its own. "
        f'<a href="kernel.html">{count_in_words()}</a></p>'
        '<div class="results ledger wide"><table><thead><tr><th>Claim</th><th>Verdict</th>'
        f"<th>Result</th><th>Machine proof</th></tr></thead><tbody>{rows}</tbody></table></div>"
    )


def _chapter_link(number: re.Match[str]) -> str:
    return f'<a href="{CHAPTER_PAGES[int(number[1])]}">{number[0]}</a>'


def _entry(claim: Claim, statements: dict[str, Statement]) -> str:
    def link(label: str) -> str:
        statement = statements[label]
        address = f"#{label}" if is_claim_label(label) else statement.address
        return f'<a href="{address}">{statement.name}</a>'

    def links(mention: re.Match[str]) -> str:
        if mention[0].startswith("Chapter"):
            return re.sub(r"(?:Chapter )?(\d+)", _chapter_link, mention[0])
        return link(mention[0]) if mention[0] in statements else mention[0]

    def linked(text: str) -> str:
        """The ledger's plain text, with a link for each chapter and claim that it names."""
        return MENTION.sub(links, escape(text))

    parts = {"What stands": linked(claim.summary)}
    if claim.note:
        parts["Note"] = linked(claim.note)
    if claim.erratum:
        parts["As printed"] = linked(claim.erratum.printed)
        parts["Fails at"] = linked(claim.erratum.instance)
        parts["Repair"] = linked(claim.erratum.repair)
    if uses := statements[claim.id].uses:
        parts["Uses"] = ", ".join(map(link, uses))
    details = "".join(f"<dt>{name}</dt><dd>{text}</dd>" for name, text in parts.items())
    return (
        f'<div class="claim" id="{claim.id}"><p><strong>{claim.id} {escape(claim.title)}</strong> '
        f'{verdict(claim)}</p><p class="badge-line">{escape(claim.source)} · '
        f'<a href="{statement_address(claim)}">Chapter {chapter_number(claim)}</a> · '
        f"{evidence(claim)}</p><dl>{details}</dl></div>"
    )


def entries(claims: list[Claim]) -> str:
    statements = dependencies(claims)
    return "".join(_entry(claim, statements) for claim in claims)


def supporting(_: list[Claim]) -> str:
    """The book's other labelled statements, definitions aside."""
    rows = "".join(
        f'<tr><td data-label="Chapter">{int(path.name[:2])}</td>'
        f'<td><a href="{path.stem}.html#{statement.label}">{escape(statement.title)}</a></td>'
        f'<td class="line">{escape(statement.standing)}</td></tr>'
        for path in CHAPTERS
        for statement in supporting_statements(path)
        if statement.kind != "definition"
    )
    return (
        '<div class="results ledger supporting wide"><table><thead><tr><th>Chapter</th>'
        f"<th>Statement</th><th>Standing</th></tr></thead><tbody>{rows}</tbody></table></div>"
    )
