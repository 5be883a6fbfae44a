"""Collects a file's prose and tables in order, and gives each table its context."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from extraction.errors import InputError
from extraction.tables import MAX_POSITIONS, Cell, Document, Passage, Span, Table

MAX_CELLS = 5_000_000
CONTEXT_LINES = 5
CONTEXT_LENGTH = 200
# So that a footnote mark never becomes a digit of the figure before it.
RAISED = str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")
_CURRENCY = re.compile(r"(?:US|[ACS])?[$€£] ?\(?|\(")
_CLOSER = re.compile(r"\)|%|\) ?%|% ?\)")
_FIGURE = re.compile(r"[$€£( ]*[-–—]?[\d,. ]*[\d—–-]\)?")

Marked = tuple[str, str, str]  # A phrase's id, the text before it, and its own text.


def check_size(rows: int, cols: int) -> None:
    if rows * cols > MAX_POSITIONS:
        raise InputError(
            f"It has a table of {rows:,} rows by {cols:,} columns; "
            f"the limit is {MAX_POSITIONS:,} positions."
        )


def join_split_figures(cells: list[Cell]) -> list[Cell]:
    """Filings put "$" and ")" in cells of their own, to line the digits up."""
    joined: list[Cell] = []
    for cell in cells:
        last = joined[-1] if joined else None
        if (
            last
            and not (last.id or cell.id)  # Labels may name either.
            and last.text
            and cell.text
            and (last.row, last.rowspan, last.col + last.colspan)
            == (cell.row, cell.rowspan, cell.col)
            and (
                (_CURRENCY.fullmatch(last.text) and _FIGURE.fullmatch(cell.text))
                or (_CLOSER.fullmatch(cell.text) and _FIGURE.fullmatch(last.text))
            )
        ):
            span = last.colspan + cell.colspan
            joined[-1] = msgspec.structs.replace(last, text=last.text + cell.text, colspan=span)
        else:
            joined.append(cell)
    return joined


def indent_levels(cells: list[Cell]) -> list[Cell]:
    """From distances, in any unit, to 0, 1, 2 within each column."""
    distances: dict[int, set[int]] = defaultdict(set)
    for cell in cells:
        if cell.text:
            distances[cell.col].add(cell.indent)
    levels = {col: {d: i for i, d in enumerate(sorted(found))} for col, found in distances.items()}
    return [
        msgspec.structs.replace(c, indent=levels[c.col][c.indent] if c.text else 0)
        if c.indent
        else c
        for c in cells
    ]


def _span_in(text: str, name: str, before: str, phrase: str) -> Span:
    start = text.find(phrase.strip(), len(before.strip()))
    return (
        Span(name, start, start + len(phrase.strip())) if start >= 0 else Span(name, 0, len(text))
    )


class Outline:
    def __init__(self, name: str) -> None:
        self.document = Document(name)
        self._headings: list[tuple[int, str]] = []
        self._lines: list[str] = []
        self._after_table = False
        self._cells = 0
        self._ids: set[str] = set()

    def add_text(self, text: str, heading_level: int = 0, marked: Sequence[Marked] = ()) -> None:
        if not (text := text.strip().strip("\ufeff")):
            return
        spans = tuple(_span_in(text, *phrase) for phrase in marked)
        before = len(self.document.tables)
        self.document.prose.append(Passage(text, before, heading_level > 0, spans))
        if heading_level or self._after_table:
            self._lines, self._after_table = [], False
        if heading_level:
            self._headings = [kept for kept in self._headings if kept[0] < heading_level]
            self._headings.append((heading_level, text))
        else:
            self._lines = [*self._lines[-2:], text]

    def add_table(
        self,
        cells: list[Cell],
        *,
        name: str | None = None,
        caption: str = "",
        shared: Sequence[str] = (),
        page: int | None = None,
        meta: dict[str, Any] | None = None,
    ) -> None:
        """A table straight after another shares its context, as it often continues it."""
        if not any(cell.text for cell in cells):
            return
        self._cells += len(cells)
        if self._cells > MAX_CELLS:
            raise InputError(f"It has over {MAX_CELLS:,} cells, which is the limit for one file.")
        if caption:
            self._lines = [caption] if self._after_table else [*self._lines, caption]
        lines = [*(text for _, text in self._headings), *shared, *self._lines][-CONTEXT_LINES:]
        # A long paragraph names its table, and often the unit, at its end.
        context = tuple(line[-CONTEXT_LENGTH:] for line in lines)
        tables = self.document.tables
        if not name or name in self._ids:
            name = f"{self.document.id}#{len(tables) + 1}"
        self._ids.add(name)
        tables.append(Table(name, self.document.id, tuple(cells), context, page, meta or {}))
        self._after_table = True
