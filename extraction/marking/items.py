"""One question of either kind: a table's roles, or a phrase's links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from extraction.errors import InputError
from extraction.exchange import Mark, MarkingRecord, Phrase
from extraction.tables import Document, Passage, Table
from extraction.text import short_hash


@dataclass(frozen=True, eq=False)
class Item:
    document: Document
    record: MarkingRecord

    @property
    def table(self) -> Table:
        return next(table for table in self.document.tables if table.id == self.record.table)

    @property
    def phrase(self) -> Phrase:
        assert self.record.phrase is not None
        return self.record.phrase

    @property
    def passage(self) -> Passage:
        return self.document.prose[self.phrase.passage]

    @property
    def truth(self) -> list[Mark]:
        return self.record.marks or []

    @property
    def hash(self) -> str:
        """Names the content, under any id."""
        if self.record.kind == "roles":
            return short_hash(self.table.digest)
        near = self.document.tables[max(self.passage.before - 1, 0) :][:1]
        return short_hash(self.passage.text, self.phrase.text, *(table.digest for table in near))


@dataclass(frozen=True)
class Prediction:
    marks: list[Mark]
    confidence: float
    tables: list[str]  # Worth a look, the likeliest first.


def phrase_at(prose: list[Passage], passage: int, start: int, end: int) -> Phrase:
    if not (passage < len(prose) and start < end <= len(prose[passage].text)):
        raise InputError("The document has no text at that place.")
    return Phrase(passage, start, end, prose[passage].text[start:end])


def occurrences(prose: list[Passage], text: str) -> Iterator[Phrase]:
    """The first in each passage, whatever its spacing and case."""
    pattern = re.compile(r"\s*".join(map(re.escape, "".join(text.split()))), re.I)
    for number, passage in enumerate(prose):
        if (found := pattern.search(passage.text)) and found[0]:
            yield Phrase(number, *found.span(), found[0])
