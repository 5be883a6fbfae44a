"""A table as HTML, for every page that shows one. Built by hand, as a template is too slow."""

from collections import defaultdict
from functools import lru_cache
from html import escape

from django.utils.safestring import SafeString, mark_safe

from annotation.corpus.tables import load_table
from extraction.tables import Cell, Table
from extraction.text import Shape, shape_of

MAX_HEAD_ROWS = 4


def _head_rows(table: Table) -> int:
    """The rows above the first figure or label, which stay in view."""
    figures = [c.row for c in table.cells if shape_of(c.text) in (Shape.NUMBER, Shape.NIL)]
    if figures:
        above = [c for c in table.cells if c.row < min(figures) and c.col > 0 and c.text]
        rows = max((c.rows.stop for c in above if c.col >= table.shape[1] // 2), default=0)
    else:
        rows = int(table.shape[1] > 2 or any(c.header for c in table.cells if c.col > 0))
    while any(cell.row < rows < cell.rows.stop for cell in table.cells):
        rows += 1
    return rows if rows <= MAX_HEAD_ROWS and rows < table.shape[0] else 0


def _cell(cell: Cell, is_head: bool) -> str:
    tag = "th" if cell.text and (is_head or cell.header) else "td"
    attributes = f' data-cell="{cell.row},{cell.col}"'
    if cell.rowspan > 1:
        attributes += f' rowspan="{cell.rowspan}"'
    if cell.colspan > 1:
        attributes += f' colspan="{cell.colspan}"'
    if not cell.text:
        attributes += ' class="blank"'
    elif shape_of(cell.text) != Shape.TEXT:
        attributes += ' class="figure"'
    elif cell.indent and not is_head:
        attributes += f' class="indent-{min(cell.indent, 4)}"'
    return f"<{tag}{attributes}>{escape(cell.text)}</{tag}>"


def render_table(table: Table) -> SafeString:
    head = _head_rows(table)
    rows: dict[int, list[str]] = defaultdict(list)
    for row, line in enumerate(table.grid):
        for col, cell in enumerate(line):
            if cell is None:
                rows[row].append('<td class="hole"></td>')
            elif cell.row == row and cell.col == col:
                rows[row].append(_cell(cell, row < head))
    lines = [f"<tr>{''.join(rows[row])}</tr>" for row in range(table.shape[0])]
    context = "".join(f"<p>{escape(line)}</p>" for line in table.context[-4:])
    return mark_safe(
        f'<div class="context">{context}</div><table class="source">'
        f"<thead>{''.join(lines[:head])}</thead><tbody>{''.join(lines[head:])}</tbody></table>"
    )


@lru_cache(512)
def table_html(pk: int) -> SafeString:
    return render_table(load_table(pk))
