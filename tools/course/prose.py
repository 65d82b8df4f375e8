"""Turn the book's MyST into Markdown that JupyterLab and nbgrader's pages show as it is."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from tools.links import Target
from tools.notebooks import REFERENCE, cited_label

PAGE_LINK = re.compile(r"\[([^][\n]*)\]\(([\w-]+)\.(?:ipynb|md)(#[\w-]+)?\)")


def body(cell: NotebookNode) -> str:
    """What a directive holds, without its fences and options."""
    inside = "\n".join(cell.source.strip().splitlines()[1:-1])
    return re.sub(r"\A(:\w+:.*\n)+", "", inside).strip()


@dataclass(frozen=True)
class Prose:
    statements: dict[str, Target]
    site: str  # "" if unknown, and then a link leaves only its words

    def link(self, words: str, page: str, anchor: str = "") -> str:
        return f"[{words}]({self.site}/book/{page}.html{anchor})" if self.site else words

    def plain(self, myst: str) -> str:
        def statement(reference: re.Match[str]) -> str:
            name = cited_label(reference)
            target = self.statements[name]
            return self.link(target.words, target.file.removesuffix(".ipynb"), f"#{name}")

        text = REFERENCE.sub(statement, myst)
        return PAGE_LINK.sub(lambda link: self.link(*link.groups("")), text)
