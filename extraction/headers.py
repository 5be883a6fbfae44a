"""The cells that say what a value is: its row's labels, its section and its column's headers."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from extraction.tables import Cell, Position, Table
from extraction.text import Shape, shape_of, squeeze


def _is_text(cell: Cell) -> bool:
    return shape_of(cell.text) == Shape.TEXT


class Headers:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._filled: dict[int, list[Cell]] = {}
        for cell in sorted(
            (c for c in table.cells if c.text.strip()), key=attrgetter("row", "col")
        ):
            self._filled.setdefault(cell.row, []).append(cell)
        self._valued: dict[int, bool] = {}
        self._left_edge = min((cells[0].col for cells in self._filled.values()), default=0)

    def _has_values(self, row: int) -> bool:
        if row not in self._valued:
            self._valued[row] = not all(map(_is_text, self._filled.get(row, [])))
        return self._valued[row]

    def _is_section(self, row: int) -> bool:
        cells = self._filled.get(row, [])
        return len(cells) == 1 and _is_text(cells[0]) and cells[0].col <= self._left_edge

    def of_row(self, cell: Cell) -> list[Cell]:
        """The first run of worded cells to the left."""
        labels: list[Cell] = []
        for other in self.table.left_of(cell):
            if _is_text(other):
                labels.append(other)
            elif labels:
                break
        return labels

    def of_column(self, cell: Cell) -> list[Cell]:
        """The nearest run of headers above, from the top."""
        above = [other for other in self.table.above(cell) if not self._is_section(other.row)]
        if marked := [other for other in above if other.header]:
            return marked[-3:]
        if _is_text(cell):
            return above[:1]
        run: list[Cell] = []
        for other in reversed(above):
            if _is_text(other) and (not self._has_values(other.row) or other is above[0]):
                run.insert(0, other)
            elif run:
                break
        return run[-3:]

    def section(self, cell: Cell) -> Cell | None:
        rows = (row for row in range(cell.row - 1, 0, -1) if self._is_section(row))
        return next((self._filled[row][0] for row in rows), None)


@lru_cache(64)
def headers_of(table: Table) -> Headers:
    return Headers(table)


def row_label(table: Table, cell: Cell) -> str:
    """Squeezed, for comparing; empty where the row has no label."""
    labels = headers_of(table).of_row(cell)
    return squeeze(labels[-1].text) if labels else ""


def header_path(table: Table, cell: Cell, roles: Mapping[Position, str] | None = None) -> list[str]:
    """What names a value, its row's side first. Without roles, it goes by the layout."""
    headers = headers_of(table)
    section, across, down = headers.section(cell), headers.of_row(cell), headers.of_column(cell)
    if roles:
        across = [
            c for c in table.left_of(cell) if roles.get(c.position) in ("header", "attribute")
        ]
        above = [c for c in reversed(table.above(cell)) if c != section]
        runs = groupby(above, lambda c: roles.get(c.position) in ("header", "attribute"))
        down = next((list(run)[::-1] for is_header, run in runs if is_header), [])
    return [found.text for found in (section, *across, *down) if found]
