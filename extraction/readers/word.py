"""DOCX."""

import io
import re
import zipfile
from typing import Any

import docx
import msgspec
from docx.text.paragraph import Paragraph

from extraction.errors import InputError
from extraction.readers.files import open_archive
from extraction.readers.outline import (
    RAISED,
    Outline,
    check_size,
    indent_levels,
    join_split_figures,
)
from extraction.tables import Cell, Document

MAX_XML_BYTES = 500 * 2**20
MAX_COLUMNS = 1000
_HEADING = re.compile(r"heading (\d)|title", re.I)
# Tracked insertions, links and content controls all wrap their runs; deletions are left out.
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or w:rPr/w:vanish)]"


def _within(element: Any, name: str) -> list[Any]:
    """Children, also where a content control wraps them."""
    return list(element.xpath(f"./w:{name} | ./w:sdt/w:sdtContent/w:{name}"))


def _text(paragraph: Any) -> str:
    def shown(run: Any) -> str:
        is_raised = run.rPr is not None and run.rPr.superscript
        return str(run.text.translate(RAISED) if is_raised else run.text)

    return re.sub(r"[\t\n]+", " ", "".join(map(shown, paragraph.xpath(_RUNS))))


def _cells(table: Any) -> list[Cell]:
    """python-docx's `row.cells` repeats merged cells, so the XML is walked instead."""
    cells: list[Cell] = []
    latest: dict[int, int] = {}  # For each column, the last cell that starts in it.
    for row, line in enumerate(_within(table, "tr")):
        col, is_head = max(line.grid_before, 0), bool(line.xpath("./w:trPr/w:tblHeader"))
        for node in _within(line, "tc"):
            span = min(max(node.grid_span, 1), MAX_COLUMNS)
            check_size(row + 1, col + span)
            above = cells[latest[col]] if col in latest else None
            if (
                node.vMerge == "continue"
                and above
                and (above.rows.stop, above.colspan) == (row, span)
            ):
                cells[latest[col]] = msgspec.structs.replace(above, rowspan=above.rowspan + 1)
            else:
                raw = " ".join(map(_text, node.xpath(".//w:p")))
                offsets = node.xpath("./w:p[1]/w:pPr/w:ind/@w:left")
                indent = (
                    sum(int(o) // 100 for o in offsets if o.isdigit())
                    + len(raw)
                    - len(raw.lstrip())
                )
                latest[col] = len(cells)
                cells.append(Cell(row, col, raw.strip(), 1, span, is_head, indent))
            col += span
    return cells


def read(data: bytes, name: str) -> Document:
    open_archive(io.BytesIO(data), MAX_XML_BYTES)
    try:
        document = docx.Document(io.BytesIO(data))
    except (KeyError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise InputError(f"It is not a whole Word document ({error}).") from error
    outline = Outline(name)
    levels: dict[str | None, int] = {}
    for block in document.element.body.xpath(
        "(. | ./w:sdt/w:sdtContent)/*[self::w:p or self::w:tbl]"
    ):
        if block.tag.endswith("}tbl"):
            for table in (block, *block.xpath(".//w:tbl")):
                outline.add_table(indent_levels(join_split_figures(_cells(table))))
            continue
        if block.style not in levels:
            style = Paragraph(block, document).style
            found = _HEADING.match(style.name or "") if style else None
            levels[block.style] = int(found[1] or 1) if found else 0
        outline.add_text(_text(block), levels[block.style])
    return outline.document
