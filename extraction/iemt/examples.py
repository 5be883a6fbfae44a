"""Training examples, and the tables that serve as their "not in this table" counterparts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from extraction.errors import InputError
from extraction.exchange import LabelRecord, group_documents
from extraction.shortlist import Shortlist
from extraction.tables import Position, Table
from extraction.text import Shape, shape_of, short_hash, squeeze

ABSENT_TABLES = 10
_FOOTNOTE_MARK = re.compile(r"[※*]\s*\d+\s*")
_LONG_NUMBER = re.compile(r"\d[\d,.]{3,}")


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
        return short_hash(squeeze(self.group or self.key))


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


def bare_value(text: str) -> str:
    """A long number without its sign and footnote marks; any other text, squeezed."""
    if shape_of(text) == Shape.NUMBER:
        numbers = _LONG_NUMBER.findall(squeeze(_FOOTNOTE_MARK.sub("", text)))
        if len(numbers) == 1:
            return str(numbers[0])
    return squeeze(text)


def with_absent_tables(examples: Sequence[Example], tables: Iterable[Table]) -> list[Example]:
    """Gives each example the likeliest tables of its document that lack its value."""
    documents = group_documents(table for table in tables if table.cells)
    by_document: dict[str, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        if example.cells and example.table.document in documents:
            by_document[example.table.document].append(index)
    result = list(examples)
    for name, indexes in by_document.items():
        members = documents[name].tables
        if len(members) == 1:
            continue
        shortlist = Shortlist(members)
        values = {table: {bare_value(cell.text) for cell in table.cells} for table in members}
        for index in indexes:
            example = examples[index]
            value = bare_value(example.table.cell_at(example.cells[0]).text)
            ranked = shortlist.top(example.key, len(members))
            lacking = [table for table in ranked if value not in values[table]]
            result[index] = replace(example, absent=tuple(lacking[:ABSENT_TABLES]))
    return result


def without_answer(example: Example) -> Table | None:
    """The example's own table less the answer's row: the hardest table to say "no" to."""
    rows = example.table.shape[0]
    dropped = {row for cell in example.cells for row in example.table.cell_at(cell).rows}
    if not dropped or rows - len(dropped) < 3:
        return None
    table = example.table.keeping_rows([row for row in range(rows) if row not in dropped])
    value = bare_value(example.table.cell_at(example.cells[0]).text)
    return table if table.cells and all(bare_value(c.text) != value for c in table.cells) else None
