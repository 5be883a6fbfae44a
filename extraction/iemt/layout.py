"""What the default network needs from a table, worked out once for all keys.

A *cue* is a cell with words in it, or a line above the table. Each candidate cell is tied to
the cues that may describe it, in each of the `RELATIONS`.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

import numpy as np

from extraction.iemt.phrases import Phrase, phrase
from extraction.tables import Cell, Table
from extraction.text import Shape, shape_of, tokens

RELATIONS = ("self", "left", "above", "right", "context", "nearest left", "nearest above",
             "section", "outer sections", "closing", "period")  # fmt: skip
CONTEXT_LINES = 5
CELL_TRAITS = 19
POSITION_TRAITS = 7
CUE_TRAITS = 12 + CELL_TRAITS + 6
# A long run of cues is cut to its two ends, which keeps the cost linear in the table's size.
RUN_END = 10
UNKNOWN_YEAR = 1000


@dataclass(slots=True)
class Layout:
    """N candidate cells and Q cues."""

    cells: list[Cell]
    cell_traits: np.ndarray  # (N, CELL_TRAITS); the first POSITION_TRAITS are positions.
    lines: np.ndarray  # (N, 2): row and column.
    neighbours: np.ndarray  # (N, 4): left, above, right, below; N where there is none.
    tie_cues: np.ndarray  # The cues of every (cell, relation), end to end.
    tie_counts: np.ndarray  # (N * len(RELATIONS),)
    texts: list[str]
    cues: list[Phrase]
    cue_traits: np.ndarray  # (Q, CUE_TRAITS)
    cue_sizes: np.ndarray  # (Q, 2): distinct tokens and pairs.
    cue_years: np.ndarray  # (Q, 2): first and last; 0 where there is none.
    cue_buckets: np.ndarray
    cue_bucket_counts: np.ndarray  # (Q,)
    year: int  # The report's, or else `latest`.
    latest: int  # The table's last year.
    numbers: dict[str, list[int]]  # The cells that hold each number.


def _ends(run: list[int]) -> list[int]:
    return run if len(run) <= 2 * RUN_END else run[:RUN_END] + run[-RUN_END:]


def _candidates(table: Table) -> list[Cell]:
    """Every cell with text, and blanks that have text both to their left and above."""
    rows: set[int] = set()
    cols: set[int] = set()
    kept = []
    ordered = sorted(table.cells, key=lambda cell: (cell.row, cell.col))
    for cell in ordered:
        if shape_of(cell.text) != Shape.EMPTY:
            rows.update(cell.rows)
            cols.update(cell.cols)
            kept.append(cell)
        elif cell.row in rows and cell.col in cols:
            kept.append(cell)
    return kept or ordered[:1]


class _Rows:
    """Finds the section that each row belongs to, from bare label rows and indentation."""

    def __init__(self, cells: list[Cell], cue_of: list[int]) -> None:
        filled: dict[int, list[int]] = defaultdict(list)
        for index, cell in enumerate(cells):
            if shape_of(cell.text) != Shape.EMPTY:
                filled[cell.row].append(index)
        self.section: dict[int, list[int]] = defaultdict(list)
        self.outer: dict[int, list[int]] = defaultdict(list)
        self.bare: set[int] = set()
        self.labels = {row: cue_of[members[0]] for row, members in filled.items()}
        headings: list[int] = []
        parents: list[tuple[tuple[int, int], int]] = []
        for row, members in filled.items():
            first, cue = cells[members[0]], cue_of[members[0]]
            depth = first.col, first.indent
            if cue >= 0:
                while parents and parents[-1][0] >= depth:
                    parents.pop()
            self.section[row] = headings[-1:]
            self.outer[row] = list({*headings[-3:-1], *(parent for _, parent in parents[-3:])})
            if cue >= 0:
                parents.append((depth, cue))
                if len(members) == 1:
                    self.bare.add(row)
                    headings.append(cue)


def _closings(labels: dict[int, int], cues: list[Phrase]) -> dict[int, list[int]]:
    """For each row, the next total's label and the next dated label: they end its block."""
    closings: dict[int, list[int]] = defaultdict(list)
    total: list[int] = []
    dated: list[int] = []
    for row, cue in reversed(labels.items()):
        closings[row] = total + dated
        if cue >= 0:
            total = [cue] if cues[cue].is_total else total
            dated = [cue] if cues[cue].years else dated
    return closings


def _periods(
    labels: dict[int, int], bare: set[int], cues: list[Phrase], context: list[int]
) -> dict[int, list[int]]:
    """For each row, the last line above it that names a period: a row's label, or a heading."""
    periods: dict[int, list[int]] = defaultdict(list)
    current = [cue for cue in context if cues[cue].years][-1:]
    for row, cue in labels.items():
        periods[row] = current
        if cue >= 0 and (cues[cue].years or (row in bare and cues[cue].years_back is not None)):
            current = [cue]
    return periods


def _cue_years(cues: list[Phrase], year: int) -> np.ndarray:
    def span(cue: Phrase) -> tuple[int, int]:
        if cue.years:
            return cue.years[0], cue.years[-1]
        return (0, 0) if cue.years_back is None else (year - cue.years_back,) * 2

    return np.array([span(cue) for cue in cues])


def _runs(
    cells: list[Cell], cue_of: list[int], axis: int
) -> tuple[list[list[int]], list[list[int]], np.ndarray]:
    """Along rows (axis 0) or columns: each cell's cues before and after, and its neighbours."""
    spans = [cell.cols if axis else cell.rows for cell in cells]
    members: dict[int, list[int]] = defaultdict(list)
    order = range(len(cells))
    for index in order if axis else sorted(order, key=lambda i: cells[i].col):
        for line in spans[index]:
            members[line].append(index)
    before: list[list[int]] = [[]] * len(cells)
    after: list[list[int]] = [[]] * len(cells)
    previous, following = [len(cells)] * len(cells), [len(cells)] * len(cells)
    for line, indexes in members.items():
        cues = [cue_of[index] for index in indexes if cue_of[index] >= 0]
        passed, seen, last = 0, list[int](), len(cells)
        for index in indexes:
            is_cue = cue_of[index] >= 0
            if spans[index][0] == line:
                before[index], previous[index] = seen, last
                after[index] = cues[passed + is_cue : passed + is_cue + RUN_END]
            elif seen and seen[-1] not in before[index]:  # A merged cell lies on several lines.
                before[index] = _ends([seen[-1], *before[index]])
            if last < len(cells) and spans[last][0] == line:
                following[last] = index
            if is_cue:
                passed, seen = passed + 1, _ends([*seen, cue_of[index]])
            last = index
    return before, after, np.array([previous, following]).T


def _cell_traits(table: Table, cells: list[Cell], bare: set[int]) -> np.ndarray:
    rows, cols = table.shape
    row, col, rowspan, colspan, shape, length, percent, point, is_bare = np.array(
        [
            (c.row, c.col, c.rowspan, c.colspan, shape_of(c.text), len(c.text),
             "%" in c.text or "％" in c.text, "." in c.text, c.row in bare)
            for c in cells
        ],
        np.float32,
    ).T  # fmt: skip
    valued = (shape == Shape.NUMBER) | (shape == Shape.NIL)
    last_value_col = col[valued].max(initial=-1)
    return np.stack(
        [
            2 * row / max(rows - 1, 1) - 1,
            2 * col / max(cols - 1, 1) - 1,
            row == row.min(),
            col == col.min(),
            row + rowspan > row.max(),
            col + colspan > col.max(),
            col == last_value_col,
            *(shape == kind for kind in Shape),
            rowspan > 1,
            colspan > 1,
            colspan == cols,
            np.isin(row, row[shape == Shape.TEXT], invert=True),
            np.log1p(length) / 3,
            percent,
            point,
            is_bare,
        ],
        axis=1,
        dtype=np.float32,
    )


def _cue_traits(cues: list[Phrase], lines: int) -> np.ndarray:
    """The last `lines` cues are the context."""
    first_line = len(cues) - lines
    dated = [cue.years[-1] for cue in cues[:first_line] if cue.years] or [0]
    latest, earliest = max(dated), min(dated)
    last_dated = max((i for i, cue in enumerate(cues) if cue.years), default=-1)
    repeats: dict[str, int] = defaultdict(int)
    traits = []
    for index, cue in enumerate(cues):
        is_line, year = index >= first_line, cue.years[-1] if cue.years else -1
        repeats[cue.core] += 1
        traits.append(
            [is_line, is_line / (len(cues) - index), is_line and index == last_dated,
             math.log1p(cue.size) / 3, cue.is_total, year > 0, len(cue.years) > 1,
             year == latest, year == earliest, bool(cue.words), repeats[cue.core] > 1]
        )  # fmt: skip
    for row, cue in zip(traits, cues, strict=True):
        row.append(repeats[cue.core] > 1)
    return np.array(traits, np.float32)


def _surroundings(cells: list[Cell], neighbours: np.ndarray) -> np.ndarray:
    """(N, 6): what tells a header from a value that happens to be words."""
    is_figure = np.array([*(shape_of(c.text) in (Shape.NUMBER, Shape.NIL) for c in cells), False])
    rows, cols = np.array([cell.position for cell in cells]).T
    shares = [
        (np.bincount(line, is_figure[:-1]) / np.maximum(np.bincount(line), 1))[line]
        for line in (rows, cols)
    ]
    from_right = np.searchsorted(rows, rows, "right") - np.arange(len(cells))
    colon = [cell.text.rstrip().endswith((":", "：")) for cell in cells]
    return np.stack([*is_figure[neighbours[:, 2:].T], *shares, from_right % 2, colon], 1)


def layout_of(table: Table) -> Layout:
    cells = _candidates(table)
    texts: list[str] = []
    cue_of = []
    numbers: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(cells):
        shape = shape_of(cell.text)
        cue_of.append(len(texts) if shape == Shape.TEXT else -1)
        if shape == Shape.TEXT:
            texts.append(cell.text)
        elif shape == Shape.NUMBER and len(parts := tokens(cell.text)) > 0:
            numbers[parts[0]].append(index)
    # The blank line gives every table a cue.
    lines = table.context[-CONTEXT_LINES:] or ("",)
    context = list(range(len(texts), len(texts) + len(lines)))
    texts += lines
    cues = [phrase(text) for text in texts]

    left, right, across = _runs(cells, cue_of, axis=0)
    above, _, down = _runs(cells, cue_of, axis=1)
    rows = _Rows(cells, cue_of)
    closings = _closings(rows.labels, cues)
    periods = _periods(rows.labels, rows.bare, cues, context)
    latest = max((cue.years[-1] for cue in cues[: context[0]] if cue.years), default=0)
    # Where no year is known, any will do: "last year" in a key must only meet "last year".
    year = table.year or latest or UNKNOWN_YEAR
    ties: list[list[int]] = []
    for i, cell in enumerate(cells):
        own = [cue_of[i]] if cue_of[i] >= 0 else []
        ties += (own, left[i], above[i], right[i], context, left[i][-1:], above[i][-1:])
        ties += (
            rows.section[cell.row],
            rows.outer[cell.row],
            closings[cell.row],
            periods[cell.row],
        )
    neighbours = np.stack([across, down], 2).reshape(-1, 4).astype(np.int32)
    cell_traits = _cell_traits(table, cells, rows.bare)
    placed = np.hstack([cell_traits, _surroundings(cells, neighbours)])[np.array(cue_of) >= 0]
    placed = np.pad(placed, ((0, len(lines)), (0, 0)))
    return Layout(
        cells=cells,
        cell_traits=cell_traits,
        lines=np.array([cell.position for cell in cells], np.int32),
        neighbours=neighbours,
        tie_cues=np.fromiter(chain.from_iterable(ties), np.int32),
        tie_counts=np.fromiter(map(len, ties), np.int8),
        texts=texts,
        cues=cues,
        cue_traits=np.hstack([placed, _cue_traits(cues, len(lines))], dtype=np.float32),
        cue_sizes=np.array([(cue.size, cue.pairs) for cue in cues], np.float32),
        cue_years=_cue_years(cues, year),
        year=year,
        latest=latest or year,
        cue_buckets=np.fromiter(chain.from_iterable(cue.buckets for cue in cues), np.int32),
        cue_bucket_counts=np.array([len(cue.buckets) for cue in cues]),
        numbers=dict(numbers),
    )
