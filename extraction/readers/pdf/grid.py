"""What both ways of finding a table give: texts at grid positions."""

from dataclasses import dataclass

from extraction.readers.outline import check_size, indent_levels
from extraction.readers.pdf.page import Text
from extraction.tables import Cell


@dataclass(slots=True)
class Placed:
    rows: range
    cols: range
    text: Text


@dataclass
class Found:
    top: float
    bottom: float
    left: float
    right: float
    cells: list[Cell]


def table_of(placed: list[Placed], page: int) -> Found:
    """Without the rows and columns in which no text starts, and with blanks filled in."""
    row_of = {row: i for i, row in enumerate(sorted({item.rows.start for item in placed}))}
    col_of = {col: i for i, col in enumerate(sorted({item.cols.start for item in placed}))}
    check_size(len(row_of), len(col_of))
    margin = min(item.text.left for item in placed)
    taken: set[tuple[int, int]] = set()
    cells = []
    for item in placed:
        rows = [row_of[row] for row in item.rows if row in row_of]
        cols = [col_of[col] for col in item.cols if col in col_of]
        taken.update((row, col) for row in rows for col in cols)
        text = item.text
        left, top, right, bottom = (
            round(e, 1) for e in (text.left, text.top, text.right, text.bottom)
        )
        indent = round((left - margin) / 5) if cols[0] == 0 and left - margin < 40 else 0
        box = page, left, top, right, bottom
        cells.append(
            Cell(rows[0], cols[0], text.text, len(rows), len(cols), indent=max(indent, 0), box=box)
        )
    everywhere = ((row, col) for row in row_of.values() for col in col_of.values())
    cells += [Cell(*position, "") for position in everywhere if position not in taken]
    return Found(
        min(item.text.top for item in placed),
        max(item.text.bottom for item in placed),
        margin,
        max(item.text.right for item in placed),
        indent_levels(sorted(cells, key=lambda cell: cell.position)),
    )
