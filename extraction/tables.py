"""The table: an immutable grid of cells with the text that introduces it."""

import hashlib
from functools import cached_property
from typing import Annotated, Any

import msgspec

from extraction.errors import InputError

MAX_POSITIONS = 1_000_000

Position = tuple[int, int]
Index = Annotated[int, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(ge=1)]


class Cell(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    row: Index
    col: Index
    text: str
    rowspan: Count = 1
    colspan: Count = 1
    header: bool = False
    indent: Index = 0
    id: str | None = None
    # In a PDF: the page from 1, then left, top, right and bottom in points from its top left.
    box: tuple[int, float, float, float, float] | None = None

    @property
    def position(self) -> Position:
        return self.row, self.col

    @property
    def rows(self) -> range:
        return range(self.row, self.row + self.rowspan)

    @property
    def cols(self) -> range:
        return range(self.col, self.col + self.colspan)


class Table(msgspec.Struct, frozen=True, eq=False, omit_defaults=True, dict=True):
    """Cells never overlap, and the grid may have holes. A cell's address is its top left."""

    id: str
    document: str
    cells: tuple[Cell, ...]
    context: tuple[str, ...] = ()
    page: Count | None = None
    meta: dict[str, Any] = {}
    # The year that its document reports on, which gives "last year" a meaning.
    year: Annotated[int, msgspec.Meta(ge=1, le=9999)] | None = None

    @cached_property
    def shape(self) -> tuple[int, int]:
        return (
            max((cell.row + cell.rowspan for cell in self.cells), default=0),
            max((cell.col + cell.colspan for cell in self.cells), default=0),
        )

    @cached_property
    def grid(self) -> list[list[Cell | None]]:
        """The cell that covers each position; None in a hole."""
        rows, cols = self.shape
        if rows * cols > MAX_POSITIONS:
            raise InputError(
                f"Table {self.id!r} is {rows:,} by {cols:,}; "
                f"the limit is {MAX_POSITIONS:,} positions."
            )
        grid: list[list[Cell | None]] = [[None] * cols for _ in range(rows)]
        for cell in self.cells:
            for row in cell.rows:
                line = grid[row]
                for col in cell.cols:
                    if line[col] is not None:
                        raise InputError(f"Table {self.id!r} has two cells at [{row}, {col}].")
                    line[col] = cell
        return grid

    def check(self) -> None:
        """That it is within the limit, and that no cells overlap."""
        plain = {(c.row, c.col) for c in self.cells if c.rowspan == c.colspan == 1}
        corner = [1 + max(line) for line in zip(*plain, strict=True)] or [0, 0]
        if len(plain) < len(self.cells) or corner[0] * corner[1] > MAX_POSITIONS:
            _ = self.grid
            del self.__dict__["grid"]

    @cached_property
    def digest(self) -> str:
        """Names the content, so that a table is recognised under any id and any spacing."""
        content = sorted((c.row, c.col, "".join(c.text.split())) for c in self.cells)
        return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:32]

    def cell_at(self, position: Position) -> Cell:
        """The cell that covers a position, which may lie under a merge."""
        (row, col), (rows, cols) = position, self.shape
        cell = self.grid[row][col] if 0 <= row < rows and 0 <= col < cols else None
        if cell is None:
            raise InputError(f"Table {self.id!r} has no cell at [{row}, {col}].")
        return cell

    def left_of(self, cell: Cell) -> list[Cell]:
        """The cells with text on the same row, from the left edge."""
        return _distinct(self.grid[cell.row][: cell.col])

    def above(self, cell: Cell) -> list[Cell]:
        """The cells with text in the same column, from the top."""
        return _distinct([line[cell.col] for line in self.grid[: cell.row]])

    def with_cells(self, cells: list[Cell]) -> "Table":
        return msgspec.structs.replace(self, cells=tuple(cells))

    def keeping_rows(self, rows: list[int]) -> "Table":
        """A copy with only these rows, renumbered; merged cells shrink to fit."""
        renumbered = {row: index for index, row in enumerate(rows)}
        cells = []
        for cell in self.cells:
            if kept := [renumbered[row] for row in cell.rows if row in renumbered]:
                cells.append(msgspec.structs.replace(cell, row=kept[0], rowspan=len(kept)))
        return self.with_cells(cells)


def _distinct(line: list[Cell | None]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(line) if cell and cell.text.strip()]


class Span(msgspec.Struct, frozen=True):
    """A phrase that the source file marks, in code points of its passage."""

    id: str
    start: Index
    end: Index


class Passage(msgspec.Struct, frozen=True, omit_defaults=True):
    """A paragraph of prose. `before` is the number of the document's tables that precede it."""

    text: str
    before: Index = 0
    heading: bool = False
    spans: tuple[Span, ...] = ()


class Document(msgspec.Struct, omit_defaults=True):
    id: str
    tables: list[Table] = []
    prose: list[Passage] = []
    meta: dict[str, str] = {}
    # What could not be read, though the rest was.
    warnings: list[str] = []
    # Labels that came in the file, by the ids of cells and spans, as in UFO's answer files.
    roles: dict[str, str] = {}
    links: dict[str, dict[str, list[str]]] = {}
