"""Corrections to a misread table. Each gives a new table, and where the old cells went."""

from dataclasses import dataclass

from msgspec.structs import replace

from extraction.errors import InputError
from extraction.tables import Cell, Position, Table

# By the id of each table that was corrected: where its cells went.
Moves = dict[int, dict[Position, Position]]


@dataclass(frozen=True)
class Edit:
    """`moves` has, for each old table, the cells whose new place is certain."""

    table: Table | None
    moves: list[dict[Position, Position]]


def _in_place(table: Table, cells: list[Cell], moves: dict[Position, Position]) -> Edit:
    return Edit(table.with_cells(sorted(cells, key=lambda cell: cell.position)), [moves])


def _unmoved(cells: list[Cell]) -> dict[Position, Position]:
    return {cell.position: cell.position for cell in cells}


def edit_text(table: Table, position: Position, text: str) -> Edit:
    target = table.cell_at(position)
    cells = [replace(cell, text=text) if cell is target else cell for cell in table.cells]
    return _in_place(table, cells, _unmoved(cells))


def merge(table: Table, corner: Position, opposite: Position) -> Edit:
    ends = table.cell_at(corner), table.cell_at(opposite)
    rows = range(min(c.row for c in ends), max(c.rows.stop for c in ends))
    cols = range(min(c.col for c in ends), max(c.cols.stop for c in ends))
    touched = {table.grid[row][col] for row in rows for col in cols}
    inside = [cell for cell in table.cells if cell in touched]
    if len(inside) < 2:
        raise InputError("Choose two different cells to merge.")
    if any(set(cell.rows) - set(rows) or set(cell.cols) - set(cols) for cell in inside):
        raise InputError("That range cuts through a merged cell. Split it first.")
    filled = [cell for cell in inside if cell.text]
    merged = replace(
        (filled or inside)[0],
        row=rows.start,
        col=cols.start,
        rowspan=len(rows),
        colspan=len(cols),
        text=" ".join(cell.text for cell in filled),
    )
    others = [cell for cell in table.cells if cell not in touched]
    moves = _unmoved(others) | {
        cell.position: merged.position for cell in filled if len(filled) == 1
    }
    return _in_place(table, [*others, merged], moves)


def split(table: Table, position: Position) -> Edit:
    """The text stays at the top left. A plain cell splits at its last space, into two columns."""
    target = table.cell_at(position)
    others = [cell for cell in table.cells if cell is not target]
    if target.rowspan > 1 or target.colspan > 1:
        blanks = [Cell(row, col, "") for row in target.rows for col in target.cols][1:]
        kept = [*others, replace(target, rowspan=1, colspan=1)]
        return _in_place(table, [*kept, *blanks], _unmoved(kept))
    left, space, right = target.text.rpartition(" ")
    if not space:
        raise InputError("This cell is not merged, and has no space to split it at.")
    moved = [
        replace(
            cell,
            col=cell.col + (cell.col > target.col),
            colspan=cell.colspan + (target.col in cell.cols),
        )
        for cell in others
    ]
    halves = [replace(target, text=left), replace(target, col=target.col + 1, text=right, indent=0)]
    moves = {old.position: new.position for old, new in zip(others, moved, strict=True)}
    return _in_place(table, [*moved, *halves], moves)


def join(first: Table, second: Table) -> Edit:
    """Puts `second` under `first`, without the header rows that it repeats."""

    def texts(line: list[Cell | None]) -> list[str]:
        return ["".join(cell.text.split()) if cell else "" for cell in line]

    repeated = 0
    for ours, theirs in zip(first.grid, second.grid[:-1], strict=False):
        if texts(ours) != texts(theirs):
            break
        repeated += 1
    while any(cell.row < repeated < cell.rows.stop for cell in second.cells):
        repeated -= 1
    shift = first.shape[0] - repeated
    below = {c.position: replace(c, row=c.row + shift) for c in second.cells if c.row >= repeated}
    moves = {cell.position: below.get(cell.position, cell).position for cell in second.cells}
    return Edit(
        first.with_cells([*first.cells, *below.values()]), [_unmoved(list(first.cells)), moves]
    )


def discard(table: Table) -> Edit:
    return Edit(None, [{}])
