"""The one way in which a table is written for a notebook or a page."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from html import escape


class Summary(ABC):
    """Shows itself as a title over named values, in a terminal and in a notebook."""

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def _rows(self) -> list[tuple[str, str]]: ...

    def __repr__(self) -> str:
        return "\n".join([self._title(), *(f"  {name:<14}{value}" for name, value in self._rows())])

    def _repr_html_(self) -> str:
        return html_table([self._title(), ""], self._rows())


def html_table(headers: Sequence[str], rows: Iterable[Sequence[str]], unbroken: int = 12) -> str:
    """Every cell stays text. One of up to `unbroken` characters, as (1, 2, 2), keeps to a line."""

    def cell(column: int, text: str) -> str:
        shown = escape(text).replace(" ", "&nbsp;") if len(text) <= unbroken else escape(text)
        if column == 0 and not headers[0]:  # an empty corner: the first column names the rows
            return f'<th scope="row">{shown}</th>'
        return f"<td>{shown}</td>"

    head = "".join(f"<th>{escape(text)}</th>" if text else "<td></td>" for text in headers)
    lines = "".join(f"<tr>{''.join(cell(*pair) for pair in enumerate(row))}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table>"
    return f'<div class="results" style="overflow-x:auto">{table}</div>'
