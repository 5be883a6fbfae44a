"""Lists of keys: plain lines, a CSV or XLSX sheet, or exchange records."""

import io

from extraction.errors import InputError
from extraction.exchange import KeyRecord, read_mixed
from extraction.readers.decoding import decode
from extraction.readers.files import Source
from extraction.text import squeeze

MAX_KEYS = 20_000
_COLUMNS = {
    "key": ("key", "keys", "text", "name", "キー", "項目", "键", "指标"),
    "description": ("description", "説明", "描述", "说明"),
    "group": ("group", "グループ", "分组"),
    "value_type": ("value_type", "valuetype", "type", "型", "类型"),
}
_FIELD_OF = {name: field for field, names in _COLUMNS.items() for name in names}


def _rows(source: Source, data: bytes) -> list[list[str]]:
    if source.suffix in (".xlsx", ".xlsm"):
        from extraction.readers.workbook import sheets

        cells = next((cells for _, cells in sheets(data) if cells), [])
        columns = sorted({cell.col for cell in cells})[:50]
        texts = {cell.position: cell.text for cell in cells}
        rows = dict.fromkeys(cell.row for cell in cells)
        return [[texts.get((row, col), "") for col in columns] for row in rows]
    text = decode(data)
    if source.suffix not in (".csv", ".tsv"):
        return [[line] for line in text.splitlines()]
    from extraction.readers.delimited import read_rows

    return read_rows(text)


def _records(rows: list[list[str]]) -> list[KeyRecord]:
    """Under a row of headings, wherever it stands; without one, the keys are the only column."""
    rows = [[" ".join(text.split()) for text in row] for row in rows if "".join(row).strip()]
    for index, row in enumerate(rows[:20]):
        fields = [_FIELD_OF.get(squeeze(text)) for text in row]
        # In a bare list, "Name" is a key like any other.
        if "key" in fields and (
            sum(map(bool, row)) > 1 or squeeze("".join(row)) in ("key", "keys")
        ):
            named = [dict(reversed(list(zip(fields, r, strict=False)))) for r in rows[index + 1 :]]
            return [KeyRecord(**{f: v for f, v in r.items() if f}) for r in named if r.get("key")]  # type: ignore[arg-type]
    if any(sum(map(bool, row)) > 1 for row in rows):
        raise InputError('It has several columns, so one must be headed "key".')
    return [KeyRecord("".join(row)) for row in rows]


def read_keys(source: Source) -> list[KeyRecord]:
    data = source.read()
    if source.is_exchange:
        found = [r for r in read_mixed(io.BytesIO(data), source.name) if isinstance(r, KeyRecord)]
    else:
        try:
            found = _records(_rows(source, data))
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from error
    if not 0 < len(found) <= MAX_KEYS:
        raise InputError(f"{source.name} has {len(found):,} keys; it needs 1 to {MAX_KEYS:,}.")
    return found
