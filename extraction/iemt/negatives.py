"""Tables that lack an example's key. Labels rarely name one, yet most tables are."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from extraction.exchange import group_documents
from extraction.iemt.examples import Example
from extraction.shortlist import Shortlist
from extraction.tables import Table
from extraction.text import Shape, bare_value, shape_of, squeeze

ABSENT_TABLES = 10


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


def _foreign_table(example: Example, others: Sequence[Example], rng: random.Random) -> Table | None:
    """Another document's table, in which nothing names the answer's row."""
    labels = example.table.left_of(example.table.cell_at(example.cells[0]))
    names = {squeeze(cell.text) for cell in labels if shape_of(cell.text) == Shape.TEXT}
    other = rng.choice(others).table
    text = squeeze(" ".join(cell.text for cell in other.cells))
    unrelated = other.document != example.table.document and not any(n in text for n in names)
    return other if names and unrelated else None


def negatives_for(examples: Sequence[Example], rng: random.Random) -> list[list[Table]]:
    """For each example, tables that lack its key, the hardest first."""
    negatives = []
    for index, example in enumerate(examples):
        tables: list[Table | None] = list(example.absent)
        if example.cells and rng.random() < (0.15 if tables else 0.4):
            tables.insert(0, without_answer(example))
        if example.cells and not example.absent:
            # Neighbours in the list come from one source, so share a language and a subject.
            nearby = examples[max(0, index - 300) : index + 300]
            tables += [_foreign_table(example, nearby, rng) for _ in range(2)]
        negatives.append([table for table in tables if table])
    return negatives
