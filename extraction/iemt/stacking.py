"""Makes tables that repeat for each year, as segment notes do, out of ordinary ones."""

import random
import re

from msgspec.structs import replace

from extraction.periods import years
from extraction.tables import Cell, Table
from extraction.text import Shape, shape_of

MOST_CELLS = 120
_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?![\d,.]\d)")
_PERIODS = ("{}", "{}", "Year ended December 31, {}", "Fiscal {}", "As of June 30, {}", "FY {}")


def _period(table: Table, rng: random.Random) -> str:
    is_english = all(cell.text.isascii() for cell in table.cells if cell.col == 0)
    return (rng.choice(_PERIODS) if is_english else "{}年度").format(rng.randint(2005, 2024))


def _earlier(text: str, back: int) -> str:
    return _YEAR.sub(lambda found: str(int(found[0]) - back), text)


def _repeated(block: list[Cell], top: int, step: int, rng: random.Random) -> list[Cell]:
    """From row `top` on, each copy `step` years from the last."""
    height = max(cell.rows.stop for cell in block)
    order = range(rng.choice((2, 2, 3)))[:: rng.choice((1, -1))]
    return [
        replace(cell, row=top + cell.row + place * height, text=_earlier(cell.text, back * step))
        for place, back in enumerate(order)
        for cell in block
    ]


def stacked(table: Table, rng: random.Random) -> Table:
    """The table itself where it is large, narrow, or not mostly figures."""
    figures = [cell.row for cell in table.cells if shape_of(cell.text) == Shape.NUMBER]
    if len(table.cells) > min(MOST_CELLS, 3 * len(figures)) or table.shape[1] < 3:
        return table
    if dated := {year for cell in table.cells for year in years(cell.text)}:
        return table.with_cells(_repeated(list(table.cells), 0, max(dated) - min(dated) + 1, rng))
    top, period = min(figures), _period(table, rng)
    head = [cell for cell in table.cells if cell.row < top]
    if rng.random() < 0.5 or any(cell.rows.stop > top for cell in head):
        head, top = [], 0  # The headers are repeated too, under the period.
    banner = Cell(0, 0, period) if head else Cell(0, 1, period, colspan=table.shape[1] - 1)
    body = (replace(cell, row=cell.row - top + 1) for cell in table.cells if cell.row >= top)
    return table.with_cells(head + _repeated([banner, *body], top, 1, rng))
