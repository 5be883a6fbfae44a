"""Given the right cell, how often its normal form equals U4's gold value."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from benchmarks.data import load
from extraction.exchange import LabelRecord
from extraction.metrics import accuracy
from extraction.text import Shape, shape_of, squeeze
from extraction.values.normalise import read_value
from extraction.values.units import inherited_units


def _comparable(value: str) -> object:
    """Numbers as decimals, all dashes as nil, and other text without width or spaces."""
    try:
        return Decimal(value)
    except InvalidOperation:
        return Shape.NIL if shape_of(value) == Shape.NIL else squeeze(value)


def readings(part: str) -> Iterator[tuple[LabelRecord, str | None, bool]]:
    data = load("u4", part)
    units = inherited_units(list(data.tables.values()))
    for label, example in zip(data.labels, data.examples, strict=True):
        table = example.table
        normal = read_value(table, table.cell_at(example.cells[0]), units.get(table.id, "")).normal
        yield (
            label,
            normal,
            bool(normal) and _comparable(normal or "") == _comparable(label.value or ""),
        )


def run() -> dict[str, object]:
    return {"value_accuracy": accuracy([right for _, _, right in readings("valid")])}
