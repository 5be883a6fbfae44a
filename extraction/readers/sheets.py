"""Finds the tables in a sheet's grid: titles, stacked tables, spacer rows and notes."""

from collections.abc import Sequence
from typing import Any

import msgspec

from extraction.readers.outline import Outline, check_size, indent_levels
from extraction.tables import Cell
from extraction.text import Shape, shape_of

Row = list[Cell]  # Only the cells that have text.


def _has_figures(row: Row) -> bool:
    return any(shape_of(cell.text) in (Shape.NUMBER, Shape.NIL) for cell in row[1:])


def _starts_table(rows: Sequence[Row], index: int, block: list[Row]) -> bool:
    """After a gap, a new table is a new row of headers, perhaps under a title."""
    if len(block) < 2 or rows[index][0].row == max(cell.rows.stop for cell in block[-1]):
        return False
    ahead = next((row for row in rows[index : index + 8] if len(row) > 1), None)
    if ahead is None:
        return False
    if any(map(_has_figures, block)):
        return not _has_figures(ahead)
    width = max(map(len, block))
    return ahead is not rows[index] and len(ahead) != width and not _has_figures(ahead)


def _blocks(rows: list[Row]) -> list[list[Row]]:
    blocks: list[list[Row]] = [[]]
    wide = 0
    for index, row in enumerate(rows):
        if wide > 1 and _starts_table(rows, index, blocks[-1]):
            blocks.append([])
            wide = 0
        blocks[-1].append(row)
        wide += len(row) > 1
    return blocks


def _grid(rows: list[Row]) -> tuple[list[Cell], list[int], list[int]]:
    """Without empty rows and columns, and with blanks filled in. Gives those that were kept."""
    cells = [cell for row in rows for cell in row]
    kept_rows, kept_cols = sorted({c.row for c in cells}), sorted({c.col for c in cells})
    check_size(len(kept_rows), len(kept_cols))
    row_of = {row: index for index, row in enumerate(kept_rows)}
    col_of = {col: index for index, col in enumerate(kept_cols)}
    placed: dict[tuple[int, int], Cell | None] = {}
    for cell in cells:
        down = [row_of[row] for row in cell.rows if row in row_of]
        across = [col_of[col] for col in cell.cols if col in col_of]
        placed |= {(row, col): None for row in down for col in across}
        placed[down[0], across[0]] = msgspec.structs.replace(
            cell, row=down[0], col=across[0], rowspan=len(down), colspan=len(across)
        )
    everywhere = ((row, col) for row in row_of.values() for col in col_of.values())
    filled = (placed.get(position, Cell(*position, "")) for position in everywhere)
    return indent_levels([cell for cell in filled if cell]), kept_rows, kept_cols


def add_sheet(outline: Outline, cells: list[Cell], sheet: str | None = None) -> None:
    """`cells` are in reading order. A named sheet's tables record where they came from."""
    by_row: dict[int, Row] = {}
    for cell in cells:
        by_row.setdefault(cell.row, []).append(cell)
    titles: list[str] = []
    for block in _blocks(list(by_row.values())):
        wide = [index for index, row in enumerate(block) if len(row) > 1]
        if not wide:  # A sheet of notes.
            for row in block:
                outline.add_text(row[0].text)
            continue
        first, last = (wide[0], wide[-1] + 1) if len(wide) > 1 else (0, len(block))
        left = min(cell.col for row in block for cell in row)
        # A lone header over the figures belongs to the table; a title starts at the left edge.
        while first and block[first - 1][0].col > left and block[first - 1][0].colspan > 1:
            first -= 1
        own = [" ".join(cell.text for cell in row) for row in block[:first]]
        for line in own:
            outline.add_text(line)
        # Under a sheet's title and unit line, each table has a shorter title of its own.
        shared = titles[: max(len(titles) - len(own), 0)] if own else []
        titles = [*shared, *own]
        grid, rows, cols = _grid(block[first:last])
        meta: dict[str, Any] = {"sheet": sheet, "rows": rows, "cols": cols} if sheet else {}
        outline.add_table(grid, meta=meta, shared=shared)
        for row in block[last:]:
            outline.add_text(" ".join(cell.text for cell in row))
