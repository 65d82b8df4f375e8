"""Coq source as HTML, in which each of the project's names links to where it is defined."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from tools.proofs.sources import Declaration, Source, read_sources

FOLDER = "formal"  # in the site
LEXER, FORMATTER = get_lexer_by_name("coq"), HtmlFormatter(nowrap=True)
NAME = re.compile(r'<span class="n\w?">([\w\']+)</span>')
FIELD = re.compile(r"[{;]\s*(\w+) :")
# A name that the text binds for itself is not the project's.
BOUND = re.compile(r"(?:\b(?:let|forall|exists|fun|intros|as) |\((?=[\w' ]+ :[ =]))([\w' ]+)")


@cache
def sources() -> dict[str, Source]:
    return {source.name: source for source in read_sources()}


def address(file: str, name: str = "") -> str:
    """From a page of the book, or from another file's page."""
    return f"../{FOLDER}/{file}.html" + (f"#{name}" if name else "")


def declaration(file: str, name: str) -> Declaration:
    return next(found for found in sources()[file].declarations if found.name == name)


def _imported(file: str) -> Iterator[str]:
    for names in re.findall(r"From Lemmaformer Require \w+ ([^.]+)", sources()[file].code):
        yield from names.split()


@cache
def _addresses(file: str) -> dict[str, str]:
    known = {name: place for other in _imported(file) for name, place in _addresses(other).items()}
    for found in sources()[file].declarations:
        fields = FIELD.findall(found.statement) if found.keyword == "Record" else []
        known |= dict.fromkeys([found.name, *fields], address(file, found.name))
    return known


def comment_text(words: str) -> str:
    """With coqdoc's [code] marked. An interval has a comma, and is no code."""
    return re.sub(r"(?<!\w)\[([A-Za-z#%][^][,]*)\]", r"<code>\1</code>", escape(words, quote=False))


def code_block(code: str, file: str, anchor: str = "") -> str:
    """`code` is read as a part of `file`."""
    known = _addresses(file)
    bound = {anchor, *" ".join(BOUND.findall(Source(file, code).code)).split()}

    def link(found: re.Match[str]) -> str:
        is_ours = found[1] in known and found[1] not in bound and len(found[1]) > 1
        return f'<a href="{known[found[1]]}">{found[0]}</a>' if is_ours else found[0]

    coloured = highlight(code, LEXER, FORMATTER)
    place = f' id="{anchor}"' if anchor else ""
    return (
        f'<div class="coq notranslate"{place}><div class="highlight">'
        f"<pre>{NAME.sub(link, coloured)}</pre></div></div>"
    )
