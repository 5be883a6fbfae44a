"""Tables that are set out by white space, with few rules or none."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from extraction.readers.pdf.grid import Placed
from extraction.readers.pdf.lines import Line, glued, has_figures, is_caption, is_figure, stacked
from extraction.readers.pdf.page import Rule, Text

PROSE_LENGTH = 45
MAX_LABEL_LINES = 4
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?\W?|\d\d?/\d\d?/\d{2,4}")

Column = list[float]


def _is_row(line: Line) -> bool:
    """Two columns of prose are not a row, and nor is a numbered paragraph."""
    return len(line) > 1 and (has_figures(line) or all(len(p.text) < PROSE_LENGTH for p in line))


def _is_data(line: Line) -> bool:
    figures = [p.text for p in line[1:] if is_figure(p.text) and not _YEAR.fullmatch(p.text)]
    return 2 * len(figures) >= len(line) - 1 > 0


def _gap(above: Line, below: Line) -> float:
    """In line heights."""
    return (min(p.top for p in below) - max(p.bottom for p in above)) / above[0].height


def _interrupts(line: Line, rows: list[Line]) -> bool:
    left, right = min(r[0].left for r in rows), max(r[-1].right for r in rows)
    is_wide = (
        line[0].right - line[0].left > 0.72 * (right - left) and len(line[0].text) > PROSE_LENGTH
    )
    return is_wide or is_caption(line[0].text)


def _with_head(lines: Sequence[Line], start: int, floor: int) -> int:
    """Goes up over headers that stand alone above the figures."""
    margin = min(line[0].left for line in lines[start : start + 5])
    if _is_data(lines[start]):  # A lone year may stand above a unit line and a section's label.
        for above in range(start - 1, max(floor, start - 3) - 1, -1):
            if len(lines[above][0].text) > PROSE_LENGTH or _gap(*lines[above : above + 2]) > 2:
                break
            if _YEAR.fullmatch(lines[above][0].text) and lines[above][0].left > margin + 100:
                return above
    while start > floor and _gap(lines[start - 1], lines[start]) < 1.2:
        first = lines[start - 1][0]
        indent = max(5 * first.height, 0.8 * (first.right - first.left))
        if first.left < margin + min(indent, 150) or len(first.text) > 70 or is_caption(first.text):
            break
        start -= 1
    return start


def runs(lines: Sequence[Line]) -> Iterator[range]:
    """The stretches of lines that look like a table."""
    index = floor = 0
    while index < len(lines):
        if not _is_row(lines[index]) or any(is_caption(phrase.text) for phrase in lines[index]):
            index += 1
            continue
        rows, last = [lines[index]], index
        for at in range(index + 1, len(lines)):
            line = lines[at]
            # There may be more room under a header than between rows.
            widest = 3 if _is_data(rows[-1]) or not _is_data(line) else 4
            if _gap(lines[at - 1], line) > widest or at - last > MAX_LABEL_LINES + 1:
                break
            if _is_row(line) and not (is_caption(line[0].text) and not _is_data(line)):
                rows, last = [*rows, line], at
            elif _interrupts(line, rows):
                break
        data = sum(map(_is_data, rows))
        if data >= 2 and len(rows) >= 3 and data >= 0.3 * len(rows):
            while not has_figures(lines[last]):
                last -= 1
            yield range(_with_head(lines, index, floor), last + 1)
            floor = last + 1
        index = last + 1


def _overlapping(columns: list[Column], left: float, right: float) -> list[int]:
    return [i for i, (start, end) in enumerate(columns) if start < right - 1 and left + 1 < end]


def _columns(lines: Sequence[Line]) -> list[Column]:
    """The fullest lines set the columns. A phrase that touches two of them spans both."""
    columns: list[Column] = []
    for line in sorted(lines, key=len, reverse=True):
        for phrase in line:
            found = _overlapping(columns, phrase.left, phrase.right)
            if len(found) == 1:
                column = columns[found[0]]
                column[:] = min(column[0], phrase.left), max(column[1], phrase.right)
            elif not found:
                columns.append([phrase.left, phrase.right])
    columns.sort()
    # Ragged entries may make two columns that no line uses together.
    used = [{i for p in line for i in _overlapping(columns, p.left, p.right)[:1]} for line in lines]
    for i in reversed(range(1, len(columns))):
        if columns[i][0] - columns[i - 1][1] < 12 and not any({i - 1, i} <= own for own in used):
            columns[i - 1][1] = columns.pop(i)[1]
            used = [{c - (c >= i) for c in own} for own in used]
    return columns


def _span(phrase: Text, columns: list[Column]) -> range:
    """The columns that a phrase covers a good part of, or else the nearest."""
    shared = [min(end, phrase.right) - max(start, phrase.left) for start, end in columns]
    width, best = phrase.right - phrase.left, shared.index(max(shared))
    found = [i for i, (a, b) in enumerate(columns) if shared[i] > 0.25 * min(b - a, width)]
    return range(found[0], found[-1] + 1) if found else range(best, best + 1)


def _placed_line(line: Line, row: int, columns: list[Column]) -> list[Placed]:
    placed: list[Placed] = []
    for phrase in line:
        cols = _span(phrase, columns)
        if placed and cols.start < placed[-1].cols.stop:
            before = placed[-1]
            if len(before.cols) > 1 and cols.start > before.cols.start:
                before.cols = range(before.cols.start, cols.start)
            elif len(cols) > 1 and cols.stop > before.cols.stop:
                cols = range(before.cols.stop, cols.stop)
            else:
                before.text = before.text.joined(phrase, " ")
                continue
        placed.append(Placed(range(row, row + 1), cols, phrase))
    return placed


def _bounds(
    text: Text, across: Sequence[Rule], down: Sequence[Rule]
) -> Iterator[tuple[float, float]]:
    """The box around a header, then the rule under it."""
    if walls := [rule.place for rule in down if rule.start < text.y < rule.end]:
        left = max((wall for wall in walls if wall < text.x), default=0)
        yield left, min((wall for wall in walls if wall > text.x), default=float("inf"))
    for rule in across:
        if 0 < rule.place - text.y < 1.5 * text.height and rule.start < text.x < rule.end:
            yield rule.start, rule.end


def _wraps_onto(text: Text, below: list[Placed], across: Sequence[Rule]) -> Placed | None:
    """The next line of the same header: close under it, in line with it, with no rule between."""
    for item in below:
        other = item.text
        offset = min(
            abs(text.x - other.x), abs(text.left - other.left), abs(text.right - other.right)
        )
        is_close = other.top - text.bottom < 0.35 * text.height
        if offset < 0.4 * text.height and is_close and not _is_ruled_off(text, other, across):
            return item
    return None


def _widen(
    row: list[Placed],
    above: list[Placed],
    below: list[Placed],
    columns: list[Column],
    across: Sequence[Rule],
    down: Sequence[Rule],
) -> None:
    """A header covers the columns that its box or its underline does, or that it is centred on."""
    centres = [(start + end) / 2 for start, end in columns]
    is_sparse = 2 * sum(item.cols.start > 0 for item in row) < len(columns)
    for index, item in enumerate(row):
        low = row[index - 1].cols.stop if index else min(1, item.cols.start)
        high = row[index + 1].cols.start if index + 1 < len(row) else len(columns)
        spans = [
            range(start, stop)
            for start in range(low, item.cols.start + 1)
            for stop in range(item.cols.stop, high + 1)
        ]
        drawn = [
            [i for i, x in enumerate(centres) if start < x < end]
            for start, end in _bounds(item.text, across, down)
        ]
        wrapped = _wraps_onto(item.text, below, across)
        is_wrapped = any(_wraps_onto(other.text, [item], across) for other in above)
        if fitting := [span for cols in drawn for span in spans if list(span) == cols]:
            item.cols = fitting[0]
        elif wrapped and low <= wrapped.cols.start and wrapped.cols.stop <= high:
            item.cols = wrapped.cols
        elif is_sparse and item.cols.start and spans and not is_wrapped:
            offsets = [
                abs((columns[s[0]][0] + columns[s[-1]][1]) / 2 - item.text.x) - len(s)
                for s in spans
            ]
            item.cols = spans[offsets.index(min(offsets))]


def _under(above: list[Placed], row: list[Placed], columns: list[Column]) -> list[Placed]:
    """Parts the wrapped lines of neighbouring headers, where they almost touch."""
    parted = []
    for item in row:
        heads = [other.cols for other in above if other.cols.start in item.cols]
        if len(heads) < 2 or not item.text.parts:
            parted.append(item)
            continue
        for col, words in groupby(item.text.parts, lambda word: _span(word, columns).start):
            parted.append(Placed(item.rows, range(col, col + 1), stacked(list(words))))
    return parted


def _is_ruled_off(above: Text, below: Text, across: Sequence[Rule]) -> bool:
    return any(above.y < r.place < below.y and r.start < below.x < r.end for r in across)


def _head(rows: list[list[Placed]], across: Sequence[Rule]) -> list[Placed]:
    """Wrapped headers become one cell each, and each reaches down to the next below it."""
    cells: list[Placed] = []
    for item in (item for row in rows for item in row):
        above = next((c for c in reversed(cells) if set(c.cols) & set(item.cols)), None)
        if above and above.cols == item.cols and not _is_ruled_off(above.text, item.text, across):
            above.text = glued(above.text, item.text)
        else:
            cells.append(item)
    for index, cell in enumerate(cells):
        top = max(
            (c.rows.start + 1 for c in cells[:index] if set(c.cols) & set(cell.cols)), default=0
        )
        cell.rows = range(top, top + 1)
    depth = max((cell.rows.stop for cell in cells), default=0)
    for cell in cells:
        below = (
            c.rows.start
            for c in cells
            if c.rows.start > cell.rows.start and set(c.cols) & set(cell.cols)
        )
        cell.rows = range(cell.rows.start - depth, min(below, default=depth) - depth)
    return cells


def _continues(above: list[Placed], row: list[Placed], across: Sequence[Rule]) -> bool:
    """A wrapped label: the line goes on from the last, and only one of the two has figures."""
    first, text = above[0].text, row[0].text
    if text.top - max(item.text.bottom for item in above) > 0.6 * text.height or _is_ruled_off(
        first, text, across
    ):
        return False
    has_values = [
        any(i.cols.start and is_figure(i.text.text) for i in line) for line in (above, row)
    ]
    if all(has_values) or any(
        i.cols != j.cols and set(i.cols) & set(j.cols) for i in above for j in row
    ):
        return False
    if row[0].cols.start > 0:
        under_figure = any(is_figure(i.text.text) and i.cols == row[0].cols for i in above)
        return not under_figure and (not has_values[1] or len(above) == 1)
    is_cut = re.search(r"(?:[,&/-]|\b(?:and|of|or|the|for|in|to|with))$", first.text)
    return above[0].cols.start > 0 or bool(is_cut) or text.text[0].islower() or text.text[0] == "("


def _body(rows: list[list[Placed]], across: Sequence[Rule]) -> list[Placed]:
    merged: list[list[Placed]] = []
    for row in rows:
        if not (merged and _continues(merged[-1], row, across)):
            merged.append(row)
            continue
        for item in row:
            if same := next((other for other in merged[-1] if other.cols == item.cols), None):
                same.text = glued(same.text, item.text)
            else:
                merged[-1].append(Placed(merged[-1][0].rows, item.cols, item.text))
        merged[-1].sort(key=lambda item: item.cols.start)
    return [item for row in merged for item in row]


def unruled_cells(
    lines: Sequence[Line], across: Sequence[Rule], down: Sequence[Rule]
) -> list[Placed]:
    """Empty where the lines are too sparse for a table, as a chart's labels are."""
    margin = min(line[0].left for line in lines)
    labelled = (i for i, line in enumerate(lines) if _is_data(line) and line[0].left < margin + 60)
    first = next(labelled, next((i for i, line in enumerate(lines) if _is_data(line)), 0))
    columns = _columns([line for line in lines[first:] if len(line) > 1])
    if len(columns) < 2:
        return []
    rows = [_placed_line(line, row, columns) for row, line in enumerate(lines)]
    # A section's label just above the first figures is not a header.
    while first > 1 and len(rows[first - 1]) == 1 and rows[first - 1][0].cols.start == 0:
        first -= 1
    for index in range(1, first):
        rows[index] = _under(rows[index - 1], rows[index], columns)
    for index in reversed(range(first)):
        above, below = rows[:index][-1:], rows[index + 1 : first][:1]
        _widen(rows[index], sum(above, []), sum(below, []), columns, across, down)
    if sum(map(len, rows[first:])) < 0.42 * len(columns) * len(rows[first:]):
        return []
    return _head(rows[:first], across) + _body(rows[first:], across)
