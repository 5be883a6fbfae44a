"""Cell roles from the grid: each cell's words and shape, and how they compare with its lines'."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from extraction.exchange import Mark
from extraction.iemt.layout import CELL_TRAITS, layout_of
from extraction.iemt.phrases import bucket, phrase
from extraction.marking.config import ROLES, MarkerConfig
from extraction.marking.items import Item, Prediction
from extraction.marking.network import BUCKETS, GridMarker, Sheet
from extraction.progress import Progress
from extraction.tables import Cell, Table
from extraction.text import Shape, shape_of

NAMES = ROLES["roles"]
TRAITS = CELL_TRAITS + 16 + 12 + 8
GRAMS = 24
_BARE_YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d")
_FIGURES = re.compile(r"0[0,.]*")


def _as_trained(text: str) -> str:
    """English reports head a column with a bare year. The starter's Japanese ones never do."""
    return f"{text[-4:]}年3月期" if _BARE_YEAR.fullmatch(text) else text


def _grams(masked: str) -> list[int]:
    text = "^" + _FIGURES.sub("0", masked).replace(" ", "") + "$"
    ends = text if len(text) <= 18 else text[:9] + text[-9:]
    found = [text, text[:3], text[-3:], text[-4:], *map(str.__add__, ends, ends[1:])]
    return [1 + bucket(gram) % (BUCKETS - 1) for gram in found] + [0] * (GRAMS - len(found))


def _own_traits(cell: Cell, shape: tuple[int, int]) -> list[float]:
    words = phrase(text := _as_trained(cell.text))
    return [
        words.is_total, bool(words.years), words.years_back is not None,
        "。" in text or ". " in text,
        text[:1] in "(（" and text[-1:] in ")）", text[:1].isdigit(), min(cell.indent, 3) / 2,
        sum(map(str.isdigit, text)) / max(len(text), 1), np.log1p(len(text)) / 2,
        np.log(shape[0]) / 2, np.log(shape[1]) / 2, shape[1] == 2, np.log1p(cell.row) / 2,
        np.log1p(cell.col) / 2, np.log(cell.rowspan), np.log(cell.colspan),
    ]  # fmt: skip


def _likeness(
    lines: Sequence[int], values: Sequence[Hashable], filled: Sequence[bool]
) -> list[float]:
    """The share of the line's other filled cells that have the cell's value."""
    pairs = list(zip(lines, values, strict=True))
    same = Counter(pair for pair, kept in zip(pairs, filled, strict=True) if kept)
    sizes = Counter(line for line, kept in zip(lines, filled, strict=True) if kept)
    return [max(same[pair] - 1, 0) / max(sizes[pair[0]] - 1, 1) for pair in pairs]


def _line_traits(cells: list[Cell], masked: list[str]) -> np.ndarray:
    shapes = [shape_of(cell.text) for cell in cells]
    filled = [shape != Shape.EMPTY for shape in shapes]
    is_figure = np.array([shape in (Shape.NUMBER, Shape.NIL) for shape in shapes])
    patterns = [_FIGURES.sub("0", text) for text in masked]
    views: list[Sequence[Hashable]] = [
        [cell.text for cell in cells], patterns, [text[-1:] for text in patterns],
        [text[:1] for text in patterns], shapes, [cell.colspan for cell in cells],
    ]  # fmt: skip
    columns: list[Sequence[float] | np.ndarray] = []
    for lines in np.array([cell.position for cell in cells]).T:
        columns += [_likeness(lines.tolist(), view, filled) for view in views]
        sizes = np.bincount(lines, filled)
        first_figure = lines[is_figure].min(initial=lines.max() + 1)
        rank = np.searchsorted(np.flatnonzero(sizes), lines)
        shares = np.bincount(lines, is_figure) / np.maximum(sizes, 1)
        columns += [shares[lines], np.log1p(sizes[lines]) / 2, lines < first_figure, rank == 1]
    return np.array(columns, np.float32).T


def sheet_of(table: Table) -> Sheet:
    layout = layout_of(table)
    masked = [phrase(_as_trained(cell.text)).encoded for cell in layout.cells]
    own = np.array([_own_traits(cell, table.shape) for cell in layout.cells], np.float32)
    return Sheet(
        places=[(table.id if cell.text else "", *cell.position) for cell in layout.cells],
        traits=np.hstack([layout.cell_traits, own, _line_traits(layout.cells, masked)]),
        lines=layout.lines,
        neighbours=layout.neighbours,
        texts=masked,
        buckets=np.array([_grams(text) for text in masked], np.int32),
    )


class GridRoles(GridMarker):
    def __init__(self, config: MarkerConfig) -> None:
        super().__init__(config, TRAITS, len(NAMES), reads_words=True)

    def sheets(self, items: Sequence[Item], progress: Progress) -> list[Sheet]:
        sheets = [sheet_of(item.table) for item in items]
        self.store.load(["", *(text for sheet in sheets for text in sheet.texts)], progress)
        return sheets

    def targets(self, item: Item, sheet: Sheet) -> np.ndarray:
        """From 1; 0 where the cell has no label."""
        truth = {mark[:3]: 1 + NAMES.index(mark.role) for mark in item.truth}
        return np.array([truth.get(place, 0) for place in sheet.places])

    def loss(self, cells: Tensor, whole: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
        """Large tables count for more than small ones, but less than in proportion."""
        each = F.cross_entropy(
            cells.mT, targets - 1, ignore_index=-1, reduction="none", label_smoothing=0.01
        )
        return (each.sum(1) / (targets > 0).sum(1).clamp(min=1).sqrt()).mean() / 5

    def chances(self, logits: Tensor) -> Tensor:
        return logits.softmax(-1)

    def decode(self, sheet: Sheet, cells: np.ndarray, whole: np.ndarray) -> Prediction:
        """A table is as sure as its least sure cell."""
        roles = zip(sheet.places, cells.argmax(1), strict=True)
        marks = [Mark(*place, NAMES[role]) for place, role in roles if place[0]]
        return Prediction(marks, float(cells.max(1).min()), [mark.table for mark in marks[:1]])
