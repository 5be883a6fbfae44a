"""Training examples: a key, a table and the cells that answer it."""

from collections.abc import Iterable
from dataclasses import dataclass

from extraction.errors import InputError
from extraction.exchange import LabelRecord
from extraction.tables import Position, Table
from extraction.text import short_hash, squeeze


@dataclass(frozen=True, slots=True)
class Example:
    """`cells` are all right answers; none means that the table does not hold the key."""

    table: Table
    key: str
    cells: tuple[Position, ...]
    group: str = ""
    absent: tuple[Table, ...] = ()

    @property
    def item_hash(self) -> str:
        return item_hash(self.table.digest, self.key)

    @property
    def group_hash(self) -> str:
        return group_hash(self.group or self.key)


def group_hash(group: str) -> str:
    return short_hash(squeeze(group))


def item_hash(table_digest: str, key: str) -> str:
    return short_hash(table_digest, squeeze(key))


def examples_from(labels: Iterable[LabelRecord], tables: dict[str, Table]) -> list[Example]:
    """One example for each table that a label speaks of. Auto-accepted labels are not truth."""
    examples = []
    for label in labels:
        if label.origin == "auto-accept":
            continue
        answers: dict[str, list[Position]] = {name: [] for name in label.rejected}
        if label.table is not None:
            answers[label.table] = [label.cell] if label.cell else []
        for place in label.also:
            answers.setdefault(place.table, []).append(place.cell)
        for name, positions in answers.items():
            if name not in tables:
                raise InputError(f"Label {label.id!r} is for table {name!r}, which was not given.")
            try:
                cells = tuple(tables[name].cell_at(position).position for position in positions)
            except InputError as error:
                raise InputError(f"Label {label.id!r}: {error}") from error
            if tables[name].cells:
                examples.append(Example(tables[name], label.key, cells, label.group or ""))
    return examples
