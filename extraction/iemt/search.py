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
MOST_PRIOR = 5

Question = tuple[Table | Sequence[Table], str]  # A table or a document's tables, and a key.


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


def combine(tables: Sequence[Table], readings: Sequence[Reading], prior: float = 1) -> Finding:
    """The tables compete with each other, and with "none of them"."""
    *shares, nowhere = softmax(
        np.array([*(reading.log_odds for reading in readings), -np.log(prior)])
    )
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


def _prior(place: Table | Sequence[Table], searched: int) -> float:
    """The odds, before reading it, that a searched table holds the key.

    They are even for a table that is asked about by name. A document usually holds the key
    somewhere, so each table of a short one is the likelier.
    """
    return 1 if isinstance(place, Table) else min(SHORTLIST / max(searched, 1), MOST_PRIOR)


def search(
    model: Model, questions: Sequence[Question], progress: Progress = silent
) -> list[Finding]:
    """Share one list of tables among a document's keys, so that it is indexed once."""
    shortlists: dict[int, Shortlist] = {}
    chosen = []
    for place, key in questions:
        tables = [
            table for table in ([place] if isinstance(place, Table) else place) if table.cells
        ]
        if len(tables) > SHORTLIST:
            if id(place) not in shortlists:
                shortlists[id(place)] = Shortlist(tables)
            tables = shortlists[id(place)].top(key, SHORTLIST)
        chosen.append((tables, key, _prior(place, len(tables))))
    readings = iter(
        model.read([Pair(t, key) for tables, key, _ in chosen for t in tables], progress)
    )
    return [combine(tables, [next(readings) for _ in tables], prior) for tables, _, prior in chosen]
