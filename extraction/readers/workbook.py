"""XLSX, as Excel shows it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from extraction.errors import InputError
from extraction.readers.files import open_archive
from extraction.readers.number_formats import displayed
from extraction.readers.outline import MAX_CELLS, Outline
from extraction.readers.sheets import add_sheet
from extraction.tables import Cell, Document

MAX_XML_BYTES = 500 * 2**20
# openpyxl's full mode makes an object for each position under a merge, which one merged column
# turns into minutes. Its streaming mode is quick but drops merges, so they are read here.
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell [^>]*?ref="([A-Z]+\d+:[A-Z]+\d+)"')


def _spans(archive: zipfile.ZipFile, sheet: Any) -> dict[tuple[int, int], tuple[int, int]]:
    spans = {}
    for merge in _MERGE.findall(archive.read(sheet._worksheet_path)):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(merge.decode()))
        spans[top - 1, left - 1] = bottom - top + 1, right - left + 1
    return spans


def _cells(archive: zipfile.ZipFile, sheet: Any) -> list[Cell]:
    sheet.reset_dimensions()  # Some programs write wrong ones.
    found = []
    for line in sheet.iter_rows():
        for cell in line:
            if (
                cell.value is not None
                and (text := displayed(cell.value, cell.number_format or "")).strip()
            ):
                depth = 2 * int(cell.alignment.indent) + len(text) - len(text.lstrip())
                indent = (
                    depth
                    if isinstance(cell.value, str) and cell.alignment.horizontal != "right"
                    else 0
                )
                found.append((cell.row - 1, cell.column - 1, text.strip(), indent))
        if len(found) > MAX_CELLS:
            raise InputError(f"It has over {MAX_CELLS:,} cells, which is the limit for one file.")
    spans = _spans(archive, sheet)
    rows = 1 + max((cell[0] for cell in found), default=0)
    cols = 1 + max((cell[1] for cell in found), default=0)
    hidden_until: dict[int, int] = {}
    cells = []
    for row, col, text, indent in found:
        if hidden_until.get(col, 0) <= row:  # A merge hides what was typed under it.
            down, across = spans.get((row, col), (1, 1))
            cell = Cell(
                row, col, text, min(down, rows - row), min(across, cols - col), indent=indent
            )
            hidden_until |= dict.fromkeys(cell.cols, cell.rows.stop)
            cells.append(cell)
    return cells


def sheets(data: bytes) -> Iterator[tuple[str, list[Cell]]]:
    """Each visible sheet's name, and its cells that have text."""
    archive = open_archive(io.BytesIO(data), MAX_XML_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), True, data_only=True, keep_links=False)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield from [(sheet.title, _cells(archive, sheet)) for sheet in visible]
    except (
        KeyError,
        ValueError,
        TypeError,
        IndexError,
        OSError,
        SyntaxError,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(f"It is not a whole Excel workbook ({error}).") from error


def read(data: bytes, name: str) -> Document:
    outline = Outline(name)
    for title, cells in sheets(data):
        outline.add_text(title, heading_level=1)
        add_sheet(outline, cells, title)
    return outline.document
