"""From NTCIR-17 UFO's ids to records, and from marks to UFO's answer files."""

from collections.abc import Iterable, Iterator
from typing import Any

from extraction.errors import InputError
from extraction.exchange import Mark, MarkingRecord
from extraction.marking.config import ROLES
from extraction.marking.items import phrase_at
from extraction.tables import Document, Table


def role_records(document: Document) -> Iterator[MarkingRecord]:
    """One for each table, with the roles that the file gives it."""
    for table in document.tables:
        given = (cell for cell in table.cells if cell.text and cell.id in document.roles)
        marks = [Mark(table.id, c.row, c.col, document.roles[c.id or ""]) for c in given]
        if unknown := {mark.role for mark in marks} - set(ROLES["roles"]):
            raise InputError(f"{document.id}: {min(unknown)!r} is not a cell role.")
        yield MarkingRecord(
            id=table.id, kind="roles", document=document.id, table=table.id, marks=marks or None
        )


def link_records(document: Document) -> Iterator[MarkingRecord]:
    """One for each marked phrase, with the links that the file gives it."""
    places = {c.id: (t.id, c.row, c.col) for t in document.tables for c in t.cells if c.id}
    for number, passage in enumerate(document.prose):
        for span in passage.spans:
            given = document.links.get(span.id)
            linked = ((role, cell) for role, cells in (given or {}).items() for cell in cells)
            marks = {Mark(*places[cell], role) for role, cell in linked if cell in places}
            if span.start < span.end:
                yield MarkingRecord(
                    id=span.id,
                    kind="links",
                    document=document.id,
                    phrase=phrase_at(document.prose, number, span.start, span.end),
                    marks=None if given is None else sorted(marks),
                )


RECORDS = {"roles": role_records, "links": link_records}


def given_records(document: Document) -> list[MarkingRecord]:
    """The file's labels, and the phrases that it marks without linking them."""
    roles = [record for record in role_records(document) if record.marks] if document.roles else []
    has_phrases = any(passage.spans for passage in document.prose)
    return [*roles, *(link_records(document) if has_phrases else ())]


def _cell_id(table: Table, mark: Mark) -> str:
    return table.cell_at((mark.row, mark.col)).id or f"{table.id}-r{mark.row}c{mark.col}"


def _phrase_id(document: Document, record: MarkingRecord) -> str:
    assert record.phrase is not None
    phrase = record.phrase
    spans = document.prose[phrase.passage].spans
    same = [span.id for span in spans if (span.start, span.end) == (phrase.start, phrase.end)]
    own = f"{document.id}-p{phrase.passage}-{phrase.start}-{phrase.end}"
    return str(record.id) if record.id in same else next(iter(same), own)


def answers(document: Document, records: Iterable[MarkingRecord]) -> dict[str, Any]:
    """For records of one kind. A cell or phrase with no id is named after its place."""
    tables = {table.id: table for table in document.tables}
    found: dict[str, Any] = {}
    for record in records:
        named = [(_cell_id(tables[mark.table], mark), mark.role) for mark in record.marks or []]
        if record.kind == "roles":
            found.update(named)
        else:
            found[_phrase_id(document, record)] = {
                role: [cell for cell, own in named if own == role] for role in ROLES["links"]
            }
    return found
