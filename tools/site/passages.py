"""Cut a built page into what search can lead to: statements, proofs, exercises, sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from bs4 import BeautifulSoup, Tag

from lemmabook.checking.ledger import find_claim
from tools.notebooks import is_claim_label
from tools.site.equations import EQUATIONS, mentioned
from tools.site.plain_math import plain_math

# Code, what it prints, and lists that only repeat other pages.
UNSEARCHED = (
    ".cell, .headerlink, .toctree-wrapper, .live-note, .proof .badge-line, "
    ".twin, .ledger, .claims-map, .map-trace"
)
# Most of a page's tags are in these, so they go before it is parsed.
BULK = re.compile(r"<(script|style|pre)[\s>].*?</\1>", re.DOTALL)
BLOCKS = "p, li, dt, dd, th, td, div"
PROOF = "Proof: "  # before each name of a proof. search.js offers those only when asked for one.


class Rank(IntEnum):
    """The order among passages that a query names equally well."""

    STATEMENT = 0
    FUNCTION = 1
    SECTION = 2
    EXERCISE = 3
    OTHER = 4


@dataclass(frozen=True)
class Passage:
    anchor: str
    title: str
    text: str
    rank: Rank = Rank.OTHER
    names: tuple[str, ...] = ()  # what a reader may call it, such as "Paper H, Lemma 4.11"
    numbers: tuple[str, ...] = ()  # shown under the title, each with whose number it is


def _words(element: Tag) -> str:
    return " ".join(element.get_text().split())


def _take(box: Tag, selector: str) -> str:
    return _words(box.select_one(selector).extract())


def _in_this_book(title: str) -> tuple[str, ...]:
    """The number that a title begins with, if any. The papers use the same numbers."""
    number = re.match(r"\w+ \d+(\.\d+)+", title)
    return (f"This book, {number[0]}",) if number else ()


def _equations(numbers: list[int]) -> tuple[str, ...]:
    return tuple(f"Paper H, eq. {number}" for number in numbers)


def _statement(box: Tag) -> Passage:
    label, title = box["id"], _take(box, ".admonition-title")
    names, numbers = (f"Book {title}",), _in_this_book(title)
    if is_claim_label(label):
        claim = find_claim(label)
        names += (f"{label} {claim.source} {claim.title}",)
        if not label.startswith("book-"):
            numbers += (f"{claim.source} ({claim.verdict})",)
    names += _equations(EQUATIONS.get(label, []))
    return Passage(label, title, _words(box), Rank.STATEMENT, names, numbers)


def _proof(box: Tag, statement: Passage) -> Passage:
    title = f"{_take(box, '.admonition-title')} of {statement.title}"
    names = tuple(f"{PROOF}{name}" for name in statement.names)
    return Passage(box["id"], title, _words(box), Rank.OTHER, names, statement.numbers)


def _boxes(article: Tag) -> Iterator[Passage]:
    """Each is taken out of the page, so that its section does not repeat it."""
    statement = Passage("", "", "")
    for box in article.select("div.proof, div.proof-body, div.exercise, div.solution, div.claim"):
        box.extract()
        if "proof" in box["class"]:
            yield (statement := _statement(box))
        elif "proof-body" in box["class"]:
            yield _proof(box, statement)
        elif "exercise" in box["class"]:
            title = _take(box, ".admonition-title")
            names, numbers = (f"Book {title}",), _in_this_book(title)
            yield Passage(box["id"], title, _words(box), Rank.EXERCISE, names, numbers)
        elif "solution" in box["class"]:
            title = _take(box, ".admonition-title")
            yield Passage(box["id"], title, _words(box), Rank.OTHER, (f"Book {title}",))
        else:
            title, text = _take(box, "strong"), _words(box)
            yield Passage(box["id"], title, text, Rank.OTHER, _equations(mentioned(text)))


def _pictures(article: Tag) -> Iterator[Passage]:
    """A chapter's, by number only. The prose around a picture says what it shows."""
    for box in article.select(".numbered-picture"):
        title = _words(box.select_one(".picture-line").extract().select_one(".picture-number"))
        if numbers := _in_this_book(title):
            yield Passage(box["id"], title, "", Rank.OTHER, (f"Book {title}",), numbers)


def _functions(article: Tag) -> Iterator[Passage]:
    for signature in reversed(article.select("dt.sig[id]")):  # a method before its class
        entry, name = signature.parent.extract(), signature["id"]
        short = name.rpartition(".")[2]
        yield Passage(name, name, _words(entry.select_one("dd")), Rank.FUNCTION, (short,))


def _sections(article: Tag) -> Iterator[Passage]:
    for heading in reversed(article.select("section > :is(h1, h2, h3, h4)")):  # inner ones first
        section = heading.parent.extract()
        title, text = _words(heading.extract()), _words(section)
        is_page, names, numbers = heading.name == "h1", _equations(mentioned(text)), ()
        if re.match(r"\d", title):
            numbered = f"{'Chapter' if is_page else 'Section'} {title}"
            names, numbers = (*names, f"Book {numbered}"), _in_this_book(numbered)
        elif is_page:
            names += (title,)
        yield Passage(section["id"], title, text, Rank.SECTION, names, numbers)


def read_page(html: str) -> tuple[str, list[Passage]]:
    """The page's title and its passages, in plain text."""
    article = BeautifulSoup(BULK.sub("", html), "html.parser").select_one("article.bd-article")
    pictures = list(_pictures(article))
    for element in article.select(UNSEARCHED):
        element.extract()
    for formula in article.select(".math"):
        formula.string = plain_math(formula.get_text())
    for block in article.select(BLOCKS):
        block.append(" ")
    title = _words(article.select_one("h1"))
    boxes, functions = list(_boxes(article)), list(_functions(article))
    return title, [*boxes, *functions[::-1], *[*_sections(article)][::-1], *pictures]
