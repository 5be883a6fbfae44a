"""CSV and TSV, in any encoding and with any separator."""

import csv
import io
import re

import clevercsv

from extraction.errors import InputError
from extraction.readers.decoding import decode
from extraction.readers.outline import MAX_CELLS, Outline
from extraction.readers.sheets import add_sheet
from extraction.tables import Cell, Document

SAMPLE_CHARACTERS = 20_000
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\r?\n')  # Excel's own first line.


def read_rows(text: str) -> list[list[str]]:
    if declared := _DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        dialect = clevercsv.Detector().detect(text[:SAMPLE_CHARACTERS], delimiters=list(",;\t|"))
        separator = (dialect and dialect.delimiter) or "\x1f"
    rows = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return list(rows)
    except csv.Error as error:
        raise InputError(f"Line {rows.line_num} is not valid CSV: {error}.") from error


def read(data: bytes, name: str) -> Document:
    text = decode(data)
    if max(map(text.count, ",;\t|\n")) > 2 * MAX_CELLS:
        raise InputError(f"It has over {MAX_CELLS:,} cells, which is the limit for one file.")
    cells = [
        Cell(row, col, value.strip())
        for row, values in enumerate(read_rows(text))
        for col, value in enumerate(values)
        if value.strip()
    ]
    outline = Outline(name)
    add_sheet(outline, cells)
    return outline.document
