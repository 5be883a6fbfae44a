"""Training examples: a key, a table and the cells that answer it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from extraction.errors import InputError
from extraction.exchange import LabelRecord, group_documents
from extraction.shortlist import Shortlist
from extraction.tables import Position, Table
from extraction.text import short_hash, squeeze

LABELS_TO_HOLD_OUT = 200


@dataclass(frozen=True, slots=True)
class Example:
    """`cells` are all right answers; none means that the table does not hold the key."""

    table: Table
    key: str
    cells: tuple[Position, ...]
    group: str = ""
    absent: tuple[Table, ...] = ()
    label: str | int = ""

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
    documents = group_documents(tables.values())

    @lru_cache(4)
    def shortlist(document: str) -> Shortlist:
        return Shortlist(documents[document].tables)

    for label in labels:
        if label.origin == "auto-accept":
            continue
        answers: dict[str, list[Position]] = {name: [] for name in label.rejected}
        if label.table is not None:
            answers[label.table] = [label.cell] if label.cell else []
        elif label.document in documents:  # Nowhere in the document, so in none of its likeliest.
            answers |= {table.id: [] for table in shortlist(label.document).top(label.key, 3)}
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
                examples.append(
                    Example(tables[name], label.key, cells, label.group or "", label=label.id)
                )
    return examples


def hold_out(
    labels: Sequence[LabelRecord], tables: dict[str, Table]
) -> dict[str, list[LabelRecord]]:
    """By each label's own `split`. Where none has one, a tenth of the documents is for scoring.

    A few labels are all needed for training, and would score nothing reliably.
    """
    chooses = len(labels) >= LABELS_TO_HOLD_OUT and not any(label.split for label in labels)

    def document(label: LabelRecord) -> str:
        return tables[label.table].document if label.table in tables else label.document or ""

    names = sorted(set(map(document, labels)), key=short_hash)
    held = set(names[: len(names) // 10] if chooses else [])
    parts: dict[str, list[LabelRecord]] = {"train": [], "val": [], "test": []}
    for label in labels:
        parts["val" if document(label) in held else label.split or "train"].append(label)
    return parts
