"""Tables whose cells are drawn. A missing rule between two positions is a merge."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from extraction.readers.pdf.grid import Placed
from extraction.readers.pdf.lines import Line, has_figures, is_caption, is_figure, lines_of, stacked
from extraction.readers.pdf.page import THIN, Page, Rule, Text

MAX_RULES = 1500  # A page with more is a drawing.


@dataclass
class Frame:
    """Rules that touch one another, and the edges that they make."""

    across: list[Rule]
    down: list[Rule]
    xs: list[float]
    ys: list[float]

    def holds(self, word: Text) -> bool:
        return self.xs[0] < word.x < self.xs[-1] and self.ys[0] < word.y < self.ys[-1]


def _edges(rules: Sequence[Rule], crossing: Sequence[Rule]) -> list[float]:
    """An open side ends where the crossing rules do."""
    places = sorted({rule.place for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < places[0] - 2 * THIN) + places + [end] * (end > places[-1] + 2 * THIN)


def frames(page: Page) -> Iterator[Frame]:
    if not page.across or not page.down or len(page.across) + len(page.down) > MAX_RULES:
        return
    (y, left, right), (x, top, bottom) = (
        np.array([(r.place, r.start - THIN, r.end + THIN) for r in rules]).T
        for rules in (page.across, page.down)
    )
    touch = (left[:, None] < x) & (x < right[:, None]) & (top < y[:, None]) & (y[:, None] < bottom)
    rows, cols = touch.nonzero()
    size = len(y) + len(x)
    _, groups = connected_components(
        csr_array((np.ones(len(rows)), (rows, cols + len(y))), (size, size))
    )
    for group in np.unique(groups[rows]):
        across = [page.across[i] for i in np.flatnonzero(groups[: len(y)] == group)]
        down = [page.down[i] for i in np.flatnonzero(groups[len(y) :] == group)]
        frame = Frame(across, down, _edges(down, across), _edges(across, down))
        if len(frame.xs) > 2 and len(frame.ys) > 2:
            yield frame


def _walls(rules: Sequence[Rule], edges: list[float], others: list[float]) -> set[tuple[int, int]]:
    """(edge, stretch) wherever a rule runs along that edge for that stretch."""
    middles = [(a + b) / 2 for a, b in zip(others, others[1:], strict=False)]
    return {
        (edges.index(rule.place), stretch)
        for rule in rules
        for stretch in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


def _boxes(frame: Frame) -> Iterator[tuple[range, range]]:
    sides, floors = _walls(frame.down, frame.xs, frame.ys), _walls(frame.across, frame.ys, frame.xs)
    height, width = len(frame.ys) - 1, len(frame.xs) - 1
    taken: set[tuple[int, int]] = set()
    for row, col in ((r, c) for r in range(height) for c in range(width) if (r, c) not in taken):
        right, bottom = col + 1, row + 1
        while right < width and (right, row) not in sides and (row, right) not in taken:
            right += 1
        while bottom < height and not any(
            (bottom, c) in floors or (c > col and (c, bottom) in sides) for c in range(col, right)
        ):
            bottom += 1
        taken.update((r, c) for r in range(row, bottom) for c in range(col, right))
        yield range(row, bottom), range(col, right)


def _lacks_rules(contents: list[list[Line]]) -> bool:
    """Boxes that hold figures side by side, or one above another, hold more than one cell."""
    crowded = single = stacks = 0
    for lines in contents:
        figures = [phrase for line in lines for phrase in line if is_figure(phrase.text)]
        if len(figures) > 1 and (2 * len(figures) > len(lines) or any(map(has_figures, lines))):
            crowded += len(figures)
            stacks += len(figures) == len(lines) > 2
        else:
            single += 1
    return crowded > 0.35 * single or stacks > 1


def _in_box(rows: range, cols: range, lines: list[Line]) -> Iterator[Placed]:
    """Headers that share one wide box, with no rules between them, share its columns."""
    count = len(lines[0])
    if len(lines) == 1 and 1 < count < len(cols) and len(cols) % count == 0:
        width = len(cols) // count
        for index, phrase in enumerate(lines[0]):
            yield Placed(rows, cols[index * width : (index + 1) * width], phrase)
    else:
        yield Placed(rows, cols, stacked([phrase for line in lines for phrase in line]))


def without_captions(frame: Frame, words: Sequence[Text]) -> Frame:
    """A box is often drawn around a table's title and notes too."""
    ys = list(frame.ys)
    for edge, band in ((0, slice(0, 2)), (-1, slice(-2, None))):
        top, bottom = ys[band]
        lines = lines_of([w for w in words if frame.holds(w) and top < w.y < bottom])
        if len(ys) > 3 and lines and is_caption(stacked(lines[0]).text):
            del ys[edge]
    return Frame([rule for rule in frame.across if rule.place in ys], frame.down, frame.xs, ys)


def ruled_cells(frame: Frame, words: Sequence[Text]) -> list[Placed] | None:
    """None where the rules do not give the cells, and empty where there is no table."""
    boxes = list(_boxes(frame))
    box_at = {(r, c): i for i, (rows, cols) in enumerate(boxes) for r in rows for c in cols}
    inside: dict[int, list[Text]] = {}
    for word in words:
        position = bisect(frame.ys, word.y) - 1, bisect(frame.xs, word.x) - 1
        inside.setdefault(box_at[position], []).append(word)
    contents = {index: lines_of(own) for index, own in sorted(inside.items())}
    if _lacks_rules(list(contents.values())):
        return None
    placed = [item for index, lines in contents.items() for item in _in_box(*boxes[index], lines)]
    rows, cols = ({getattr(item, axis).start for item in placed} for axis in ("rows", "cols"))
    # A chart has a grid too, but little in it.
    is_table = len(rows) > 1 and len(cols) > 1 and len(placed) > max(3, 0.25 * len(boxes))
    return placed if is_table else []
