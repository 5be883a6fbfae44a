"""The paper's distant supervision: (entity, attribute, value) triples matched to tables."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from extraction.errors import InputError
from extraction.exchange import records_in, text_lines
from extraction.iemt.examples import Example
from extraction.readers.files import Source
from extraction.tables import Cell, Table

RELATIONAL, INFOBOX = "triples in relational tables", "triples in infoboxes"


class Triple(msgspec.Struct, gc=False):
    entity: str
    attribute: str
    value: str


def read_triples(source: Source) -> Iterator[Triple]:
    """JSON Lines, or Ownthink's three-column CSV. A heading row simply matches nothing."""
    with source.open() as stream:
        if ".csv" not in source.name.lower():
            yield from records_in(stream, source.name, Triple)
            return
        rows = csv.reader(text_lines(stream, source.name))
        try:
            for row in rows:
                if len(row) == 3:
                    yield Triple(*row)
                elif any(row):
                    raise InputError(
                        f"{source.name}, line {rows.line_num}: expected entity, attribute and "
                        f"value, separated by commas, but found {len(row)} fields."
                    )
        except csv.Error as error:
            raise InputError(f"{source.name}, line {rows.line_num}: {error}.") from error


def _down_the_rows(table: Table, subjects: int, header: Cell) -> Iterator[Example]:
    for line in table.grid[header.rows.stop :]:
        entity, value = line[subjects], line[header.col]
        if entity and value and entity != value and entity.text and value.text:
            yield Example(table, f"{entity.text} {header.text}", (value.position,), header.text)


def match_triples(tables: Sequence[Table], triples: Iterable[Triple]) -> dict[str, list[Example]]:
    """By rule. Only the tables are indexed, so memory does not grow with the triples."""
    places: dict[str, list[tuple[Table, Cell]]] = defaultdict(list)
    for table in tables:
        for cell in table.cells:
            if cell.text.strip():
                places[cell.text.strip()].append((table, cell))
    columns: dict[tuple[Table, int, Cell], None] = {}
    infobox: dict[Example, None] = {}
    for triple in triples:
        entity, attribute = triple.entity.strip(), triple.attribute.strip()
        if attribute not in places:
            continue
        for table, value in places.get(triple.value.strip(), ()):
            row = [cell for cell in table.grid[value.row] if cell and cell != value]
            subject = next((cell for cell in row if cell.text.strip() == entity), None)
            if subject:
                for header in table.above(value):
                    if header.text.strip() == attribute:
                        columns[table, subject.col, header] = None
            elif entity in (table.document, *table.context[:1]) and any(
                cell.text.strip() == attribute for cell in table.left_of(value)[-1:]
            ):
                key = f"{entity} {attribute}"
                infobox[Example(table, key, (value.position,), attribute)] = None
    relational = dict.fromkeys(found for column in columns for found in _down_the_rows(*column))
    return {RELATIONAL: list(relational), INFOBOX: list(infobox)}
