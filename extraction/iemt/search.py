"""Finds a key's cell among a document's tables: shortlist by text, then score."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from extraction.iemt.model import Model, Reading
from extraction.iemt.scorer import Pair
from extraction.progress import Progress, silent
from extraction.shortlist import Shortlist
from extraction.tables import Cell, Table
from extraction.text import long_number

SHORTLIST = 15
CELLS_PER_TABLE = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    table: Table
    cell: Cell
    confidence: float


@dataclass(frozen=True, slots=True)
class Finding:
    """The likeliest cells, best first, and the chance that the key is there at all."""

    candidates: list[Candidate]
    present: float

    @property
    def rivals(self) -> list[float]:
        """The confidence of each distinct answer. Cells that repeat one value share theirs."""
        return list({_value(c.table, c.cell): c.confidence for c in self.candidates}.values())

    @property
    def answer(self) -> Candidate | None:
        return self.candidates[0] if self.candidates and self.present >= 0.5 else None


def _value(table: Table, cell: Cell) -> object:
    """Cells that repeat one long number are one answer."""
    return long_number(cell.text) or (table.id, cell.position)


def combine(tables: Sequence[Table], readings: Sequence[Reading]) -> Finding:
    """The tables compete with each other, and with "none of them"."""
    *shares, nowhere = softmax(np.array([*(reading.log_odds for reading in readings), 0.0]))
    found = [
        (share * chance, table, cell)
        for table, reading, share in zip(tables, readings, shares, strict=True)
        for cell, chance in reading.best(CELLS_PER_TABLE)
    ]
    support: dict[object, float] = defaultdict(float)
    for chance, table, cell in found:
        support[_value(table, cell)] += float(chance)
    found.sort(key=lambda item: (-support[_value(item[1], item[2])], -item[0]))
    candidates = [Candidate(table, cell, support[_value(table, cell)]) for _, table, cell in found]
    return Finding(candidates, 1 - float(nowhere))


def search(
    model: Model, questions: Sequence[tuple[Sequence[Table], str]], progress: Progress = silent
) -> list[Finding]:
    """Each question is a key and the tables to look in. Share one list among a document's keys."""
    shortlists: dict[int, Shortlist] = {}
    chosen = []
    for tables, key in questions:
        filled = [table for table in tables if table.cells]
        if len(filled) > SHORTLIST:
            if id(tables) not in shortlists:
                shortlists[id(tables)] = Shortlist(filled)
            filled = shortlists[id(tables)].top(key, SHORTLIST)
        chosen.append([Pair(table, key) for table in filled])
    readings = iter(model.read([pair for pairs in chosen for pair in pairs], progress))
    return [combine([p.table for p in pairs], [next(readings) for _ in pairs]) for pairs in chosen]
