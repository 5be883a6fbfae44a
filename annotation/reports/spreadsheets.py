"""Rows as CSV or XLSX. Text from documents never becomes a formula."""

import codecs
import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import IO

from django.http import FileResponse, StreamingHttpResponse

from annotation.corpus.tables import chunks
from extraction.errors import InputError

Rows = Iterable[Sequence[object]]
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
EXCEL_DIGITS, EXCEL_COLUMNS, EXCEL_ROWS = 15, 16_384, 1_048_576


def _inert(value: object) -> object:
    if isinstance(value, Decimal):
        return f"{value:f}"
    is_risky = (
        isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@＝＋－＠") and len(value) > 1
    )
    return f"'{value}" if is_risky else value


def _csv(rows: Rows) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # Excel needs it to read UTF-8.
    for chunk in chunks(rows, 50):
        text = io.StringIO()
        csv.writer(text).writerows(map(_inert, row) for row in chunk)
        yield text.getvalue().encode()


def _xlsx(rows: Rows, file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Keycell")
    sheet.freeze_panes = "B2"
    sheet.column_dimensions["A"].width = 36
    sheet.sheet_format.defaultColWidth = 22

    def cell(value: object) -> object:
        if isinstance(value, Decimal) and len(value.normalize().as_tuple().digits) > EXCEL_DIGITS:
            value = f"{value:f}"
        if isinstance(value, Decimal):
            made = WriteOnlyCell(sheet, float(value))
            made.number_format = "#,##0" if value == value.to_integral() else "General"
            return made
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        made = WriteOnlyCell(sheet, _CONTROL.sub("", value))
        made.data_type = "s"
        return made

    for count, row in enumerate(rows, 1):
        if len(row) > EXCEL_COLUMNS or count > EXCEL_ROWS:
            raise InputError("This is more than Excel can hold. Choose CSV.")
        sheet.append([cell(value) for value in row])
    book.save(file)


def spreadsheet(rows: Rows, name: str, extension: str) -> StreamingHttpResponse:
    """CSV is sent as it is made, so that a large one does not keep a proxy waiting."""
    if extension == "csv":
        headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return StreamingHttpResponse(
            _csv(rows), content_type="text/csv; charset=utf-8", headers=headers
        )
    file = tempfile.TemporaryFile()  # noqa: SIM115 (The response closes it.)
    _xlsx(rows, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.xlsx")
