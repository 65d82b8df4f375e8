"""What the book shows of the kernel's record: a statement's twin, the list, and a rejection."""

from functools import cache
from html import escape

from lemmabook.checking.kernel import count_in_words
from lemmabook.checking.ledger import Claim
from tools.proofs.record import read_record
from tools.site.coq_text import address, code_block, comment_text, declaration, sources
from tools.site.dependencies import dependencies
from tools.site.formal_pages import title

_record = cache(read_record)  # each reading hashes all of formal/


def _cited_link(name: str) -> str:
    cited = _record()["cited"][name]
    return f'<a href="{address(cited["file"], name)}">{escape(cited["words"])}</a>'


def twin_badge(label: str) -> str:
    """A fold that opens the formal statement."""
    twin = _record()["twins"][label]
    file, theorem = twin["file"], twin["theorem"]
    notes = [f"It is given {_cited_link(name)}, as a hypothesis." for name in twin["given"]]
    notes += map(comment_text, twin["reading"])
    links = [f'<a href="{address(file, theorem)}">Its proof</a>']
    links += [
        f'<a href="{address(example["file"], example["name"])}">An example that meets its '
        f"{'other ' if twin['given'] else ''}hypotheses</a>"
        for example in twin["examples"][:1]
    ]
    given = ' <span class="verdict kernel">given</span>' if twin["given"] else ""
    return (
        f'<details class="twin"><summary><span class="verdict kernel">kernel</span>{given} '
        f"The {'refutation' if twin['refutes'] else 'statement'} that Coq checked</summary>"
        + code_block(declaration(file, theorem).statement, file)
        + "".join(f"<p>{note}</p>" for note in notes)
        + f'<p>{" · ".join(links)} · <a href="kernel.html">How to read it</a></p></details>'
    )


def count(_: list[Claim]) -> str:
    return f"<p><strong>{count_in_words()}</strong></p>"


def twin_table(claims: list[Claim]) -> str:
    twins = _record()["twins"]
    rows = "".join(
        f'<tr><td><a href="{statement.address}">{statement.name}</a></td>'
        f"<td>{escape(statement.title)}"
        + "".join(f"<br><small>Left out: {escape(words)}</small>" for words in twin["left_out"])
        + "".join(f"<br><small>Given {_cited_link(name)}</small>" for name in twin["given"])
        + f'</td><td class="line"><a href="{address(twin["file"], twin["theorem"])}">'
        f"<code>{twin['theorem']}</code></a></td></tr>"
        for label, statement in dependencies(claims).items()
        if (twin := twins.get(label))
    )
    return (
        '<div class="results ledger supporting wide"><table><thead><tr><th>Statement</th>'
        f"<th>Title</th><th>Twin</th></tr></thead><tbody>{rows}</tbody></table></div>"
    )


def cited_list(claims: list[Claim]) -> str:
    """Each theorem that is a hypothesis, with the claims that are given it."""
    items = ""
    for name in _record()["cited"]:
        users = [claim.id for claim in claims if claim.twin and name in claim.twin.given]
        links = ", ".join(f'<a href="claims.html#{user}">{user}</a>' for user in users)
        items += f"<li>Given {_cited_link(name)}: {links or 'only supporting statements'}.</li>"
    return f"<ul>{items}</ul>"


def file_list(_: list[Claim]) -> str:
    items = "".join(f'<li><a href="{address(file)}">{title(file)}</a></li>' for file in sources())
    return f'<ul class="formal-files">{items}</ul>'


def rejection(_: list[Claim]) -> str:
    found = _record()["rejection"]
    source = sources()[found["file"]]
    lines = source.text.splitlines(keepends=True)
    changed = next(line for line in lines if found["right"] in line).strip()
    place = len("".join(lines[: found["line"]]))
    proof = [each for each in source.declarations if each.start < place][-1].name
    return (
        code_block(changed.replace(found["right"], found["wrong"]), source.name)
        + f"<p>Coq still accepts the definition. It stops at line {found['line']} of the file, in "
        f'the proof of <a href="{address(source.name, proof)}"><code>{proof}</code></a>:</p>'
        + code_block(lines[found["line"] - 1].strip(), source.name)
        + f'<pre class="complaint">{escape(found["complaint"])}</pre>'
    )
