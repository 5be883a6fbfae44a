"""Stored tables as `extraction` tables, and back."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from annotation.corpus.models import Document, Prose, StoredTable
from extraction import tables as plain
from extraction.periods import years
from extraction.shortlist import Shortlist
from extraction.tables import Cell, Passage, Table
from extraction.values.normalise import Value, read_value
from extraction.values.units import unit_in

Item = TypeVar("Item")
_DECODER = msgspec.json.Decoder(Table)


def chunks(items: Iterable[Item], size: int = 2000) -> Iterable[list[Item]]:
    """Databases limit the values in one query."""
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def storable(text: str) -> str:
    """PostgreSQL refuses NUL in text."""
    return text.replace("\0", "")


def to_store(table: Table, document: Document, order: int, unit: str = "") -> StoredTable:
    first = next((cell.text for cell in table.cells if cell.text), "")
    # The last line is often only a date or a unit.
    short = [t for t in table.context if len(t) < 80 and not years(t) and unit_in(t) is None]
    short = [line for line in short if line[:1] not in "□√☐☑"] or short
    return StoredTable(
        project_id=document.project_id,
        document=document,
        name=table.id,
        order=order,
        title=storable((short or table.context or [first])[-1])[:200],
        content=msgspec.json.encode(table),
        digest=table.digest,
        inherited_unit=storable(unit)[-200:],
    )


@lru_cache(512)
def load_table(pk: int) -> Table:
    """Safe to cache, as a stored table never changes."""
    return _DECODER.decode(StoredTable.objects.values_list("content", flat=True).get(pk=pk))


def load_tables(pks: Iterable[int]) -> dict[int, Table]:
    return {
        pk: _DECODER.decode(content)
        for chunk in chunks(pks)
        for pk, content in StoredTable.objects.filter(pk__in=chunk).values_list("pk", "content")
    }


def current_tables(document: int) -> list[StoredTable]:
    found = StoredTable.objects.filter(document=document, is_current=True)
    return list(found.order_by("order", "pk"))


@lru_cache(8)
def _shortlist(pks: tuple[int, ...]) -> Shortlist:
    tables = load_tables(pks)
    return Shortlist([tables[pk] for pk in pks])


def search_tables(document: int, text: str, count: int) -> Sequence[StoredTable]:
    """Tables that hold the very text come first, then those that share most of its words."""
    stored = current_tables(document)
    if not text.strip() or not stored:
        return stored[:count]
    scores = _shortlist(tuple(table.pk for table in stored)).search(text)
    return [stored[index] for index in (-scores).argsort(kind="stable")[:count]]


def value_of(stored: StoredTable, table: Table, cell: Cell) -> Value:
    return read_value(table, cell, stored.inherited_unit, stored.corrected_unit)


def passages_of(document: int) -> list[Passage]:
    stored = Prose.objects.filter(document=document).values_list("passages", flat=True).first()
    return msgspec.json.decode(stored, type=list[Passage]) if stored else []


def load_document(pk: int) -> plain.Document:
    """As it now stands: its prose keeps its place among the tables that corrections have left."""
    stored = current_tables(pk)
    tables, orders = load_tables(table.pk for table in stored), [table.order for table in stored]
    prose = [replace(p, before=bisect_left(orders, p.before)) for p in passages_of(pk)]
    name = Document.objects.values_list("name", flat=True).get(pk=pk)
    return plain.Document(name, [tables[table.pk] for table in stored], prose)
