"""Read the Coq files as text: their declarations, and the comments that tie them to the book."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).parents[2]
FORMAL = ROOT / "formal"
PROJECT = "_CoqProject"
DECLARATION = re.compile(
    r"^(Theorem|Lemma|Remark|Corollary|Example|Definition|Fixpoint|Record|Class|Inductive|Ltac)"
    r"\s+([\w']+)(?s:.*?)\.(?=\s|\Z)",
    re.MULTILINE,
)
END_OF_PROOF = re.compile(r"\b(?:Qed|Defined|Admitted)\.")
MARKER = re.compile(
    r"(Twin of|Refutation of|Example for|Left out of|Reading of) "
    r"([\w-]+(?:\.\w+)*)[.:](?:\s+|\Z)(.*)",
    re.DOTALL,
)
CITATION = re.compile(r"Cited: (.*?)\.?")


class ProofError(Exception):
    """The proofs, or their record, cannot be accepted."""


@dataclass(frozen=True)
class Declaration:
    keyword: str
    name: str
    start: int
    statement: str  # up to the first full stop, with its comments


@dataclass(frozen=True)
class Marker:
    """A comment such as (** Twin of H-4.7. Words. *), or (** Cited: Words. *) with no label."""

    kind: str
    label: str
    words: str
    end: int

    @property
    def heading(self) -> str:
        return f"{self.kind} {self.label}" if self.label else f"{self.kind}: {self.words}"


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    @cached_property
    def comments(self) -> list[tuple[int, int]]:
        """Where each begins and ends. Comments nest."""
        spans, opened = [], []
        for bracket in re.finditer(r"\(\*|\*\)", self.text):
            if bracket[0] == "(*":
                opened.append(bracket.start())
            elif len(opened) == 1:
                spans.append((opened.pop(), bracket.end()))
            else:
                del opened[-1:]
        return spans

    @cached_property
    def code(self) -> str:
        """The text with its comments blanked, so that everything keeps its place."""
        letters = list(self.text)
        for start, end in self.comments:
            letters[start:end] = re.sub(r"[^\n]", " ", self.text[start:end])
        return "".join(letters)

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [
            Declaration(found[1], found[2], found.start(), self.text[found.start() : found.end()])
            for found in DECLARATION.finditer(self.code)
        ]

    def prose(self) -> Iterator[tuple[int, int, str]]:
        """The (** comments *) that begin a line, each with its start and end."""
        for start, end in self.comments:
            if self.text.startswith("(** ", start) and self.text[start - 1 : start] in ("", "\n"):
                yield start, end, self.text[start + 4 : end - 2].strip()

    def markers(self) -> Iterator[Marker]:
        for _, end, words in self.prose():
            line = " ".join(words.split())
            if found := MARKER.fullmatch(line):
                yield Marker(found[1], found[2], found[3], end)
            elif found := CITATION.fullmatch(line):
                yield Marker("Cited", "", found[1], end)

    def following(self, place: int) -> Declaration | None:
        """The declaration that comes next, with only comments between."""
        found = next((d for d in self.declarations if d.start >= place), None)
        return found if found and not self.code[place : found.start].strip() else None

    def proof_end(self, declaration: Declaration) -> int:
        found = END_OF_PROOF.search(self.code, declaration.start)
        return found.end() if found else len(self.code)

    def in_section(self, place: int) -> bool:
        words = re.findall(r"^\s*(Section|Module|End)\s", self.code[:place], re.MULTILINE)
        return 2 * words.count("End") < len(words)

    def where(self, place: int) -> str:
        line = self.text.count("\n", 0, place) + 1
        return f"formal/{self.name}.v, line {line}"


def names_in(code: str) -> set[str]:
    return set(re.findall(r"[\w']+", code))


def read_sources(folder: Path = FORMAL) -> list[Source]:
    """The files of the project, in its order."""
    listed = re.findall(r"^\w+\.v$", (folder / PROJECT).read_text(encoding="utf-8"), re.MULTILINE)
    if stray := {path.name for path in folder.glob("*.v")} ^ set(listed):
        raise ProofError(f"formal/ and its {PROJECT} disagree on {', '.join(sorted(stray))}")
    return [Source(name[:-2], (folder / name).read_text(encoding="utf-8")) for name in listed]


def digest(folder: Path = FORMAL) -> str:
    """Of the text, so that a checkout with Windows's line endings has the same one."""
    paths = sorted([folder / PROJECT, *folder.glob("*.v")], key=lambda path: path.name)
    text = "\0".join(f"{path.name}\0{path.read_text(encoding='utf-8')}" for path in paths)
    return hashlib.sha256(text.encode()).hexdigest()
