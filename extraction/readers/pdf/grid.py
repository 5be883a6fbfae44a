"""What both ways of finding a table give: texts at grid positions."""

import re
from dataclasses import dataclass, replace

from extraction.readers.outline import check_size, indent_levels
from extraction.readers.pdf.page import Text
from extraction.tables import Cell

_ROW_NUMBER = re.compile(r"\d{1,3}\.")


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


def _with_numbered_labels(placed: list[Placed]) -> list[Placed]:
    """Row numbers under a wider label, with no header of their own, belong to their labels."""
    starts = sorted({item.cols.start for item in placed})
    if len(starts) < 3:
        return placed
    first = [item for item in placed if item.cols.start == starts[0]]
    numbers = {item.rows: item for item in first if starts[1] not in item.cols}
    labels = [item for item in placed if item.cols.start == starts[1]]
    if (
        len(numbers) == len(first)
        or not all(_ROW_NUMBER.fullmatch(item.text.text) for item in numbers.values())
        or not numbers.keys() <= {item.rows for item in labels}
    ):
        return placed
    for label in labels:
        if number := numbers.get(label.rows):
            label.text = replace(
                label.text, text=f"{number.text.text} {label.text.text}", left=number.text.left
            )
    for item in first:
        item.cols = range(starts[1], item.cols.stop)
    return [item for item in placed if item.cols]


def table_of(placed: list[Placed], page: int) -> Found:
    """Without the rows and columns in which no text starts, and with blanks filled in."""
    placed = _with_numbered_labels(placed)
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
