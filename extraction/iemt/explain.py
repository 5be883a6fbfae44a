"""The paper's occlusion explanation: which cells led to an answer."""

import msgspec

from extraction.iemt.model import Model, Reading
from extraction.iemt.scorer import Pair
from extraction.tables import Cell, Position, Table
from extraction.text import Shape, shape_of

UNKNOWN = "[UNK]"
MAX_OCCLUSIONS = 150


def _probability(reading: Reading, answer: Position) -> float:
    pairs = zip(reading.cells, reading.chances, strict=True)
    return reading.present * float(sum(p for cell, p in pairs if cell.position == answer))


def explain(model: Model, table: Table, key: str, answer: Position) -> list[tuple[Cell, float]]:
    """How far the answer's probability drops when each cell's words are hidden, largest first.

    A large table is explained by the worded cells closest to the answer's row and column.
    """
    row, col = answer = table.cell_at(answer).position
    worded = [cell for cell in table.cells if shape_of(cell.text) == Shape.TEXT]
    worded.sort(key=lambda c: 0 if row in c.rows or col in c.cols else abs(c.row - row))
    hidden = worded[:MAX_OCCLUSIONS]
    variants = [
        table.with_cells(
            [msgspec.structs.replace(c, text=UNKNOWN) if c is cell else c for c in table.cells]
        )
        for cell in hidden
    ]
    whole, *rest = (
        _probability(reading, answer)
        for reading in model.read([Pair(variant, key) for variant in (table, *variants)])
    )
    drops = [(cell, whole - without) for cell, without in zip(hidden, rest, strict=True)]
    return sorted(drops, key=lambda drop: -drop[1])
