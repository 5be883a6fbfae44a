"""The exchange format: JSON Lines of tables, labels, documents, keys and queries."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, TypeVar

import msgspec

from extraction.errors import InputError
from extraction.periods import with_report_years
from extraction.tables import Document, Index, Passage, Table

MAX_LINE_CHARACTERS = 100_000_000

Origin = Literal["agreement", "adjudication", "import", "auto-accept"]
Record = TypeVar("Record")


class Place(msgspec.Struct, frozen=True):
    table: str
    cell: tuple[Index, Index]


class LabelRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """With `document`, the label answers for the whole document; without, for its table."""

    id: str | int
    table: str | None
    key: str
    cell: tuple[Index, Index] | None
    group: str | None = None
    value: str | None = None
    origin: Origin | None = None
    split: Literal["train", "val", "test"] | None = None
    document: str | None = None
    template: str | None = None
    value_corrected: bool = False
    also: list[Place] = []
    rejected: list[str] = []

    def __post_init__(self) -> None:
        if self.table is None and (self.cell is not None or self.document is None):
            raise ValueError('a label needs a `table`, or a `document` and `"cell": null`')


class Phrase(msgspec.Struct, frozen=True):
    """Part of one of a document's passages, in code points, with the text that stands there."""

    passage: Index
    start: Index
    end: Index
    text: str


class Mark(NamedTuple):
    """A cell, and its role in a table or towards a phrase."""

    table: str
    row: Index
    col: Index
    role: str


class MarkingRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A table's cell roles, or a phrase's links. Without `marks`, it is a task still to do."""

    id: str | int
    kind: Literal["roles", "links"]
    document: str
    table: str | None = None
    phrase: Phrase | None = None
    marks: list[Mark] | None = None
    origin: Origin | None = None
    split: Literal["train", "val", "test"] | None = None

    def __post_init__(self) -> None:
        if (self.table if self.kind == "roles" else self.phrase) is None:
            raise ValueError("roles need a `table`, and links a `phrase`")


class DocumentRecord(msgspec.Struct, omit_defaults=True):
    document: str
    meta: dict[str, str] = {}
    prose: list[Passage] = []
    # The unit that a senior gave a table, by the table's id.
    units: dict[str, str] = {}


class KeyRecord(msgspec.Struct, omit_defaults=True):
    key: str
    group: str = ""
    description: str = ""
    value_type: str = ""
    only_where: dict[str, str] = {}
    everywhere: bool = True
    archived: bool = False


class Query(msgspec.Struct):
    id: str | int
    key: str
    table: str | None = None
    document: str | None = None

    def __post_init__(self) -> None:
        if self.table is None and self.document is None:
            raise ValueError("a query needs a `table` or a `document`")


def open_file(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error


def text_lines(stream: IO[bytes], name: str) -> Iterator[str]:
    """Streams a UTF-8 file, unpacking it where its name ends in `.gz`."""
    source: Any = gzip.GzipFile(fileobj=stream) if name.lower().endswith(".gz") else stream
    text = io.TextIOWrapper(source, encoding="utf-8-sig")
    try:
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters.")
            yield line
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is not a whole gzip file: {error}.") from error


def _decode(line: str, kind: type[Record], where: str) -> Record:
    try:
        record = msgspec.json.decode(line, type=kind, strict=False)  # Takes 1.0 and "1" for 1.
        if isinstance(record, Table):
            record.check()
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"{where}: {error}") from error
    return record


def _numbered_lines(stream: IO[bytes], name: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(text_lines(stream, name), 1):
        if not line.isspace():
            yield line, f"{name}, line {number}"


def records_in(stream: IO[bytes], name: str, kind: type[Record]) -> Iterator[Record]:
    for line, where in _numbered_lines(stream, name):
        yield _decode(line, kind, where)


def read_records(path: Path, kind: type[Record]) -> Iterator[Record]:
    with open_file(path) as stream:
        yield from records_in(stream, path.name, kind)


def _kind_of(line: str, where: str) -> type:
    fields = _decode(line, dict[str, msgspec.Raw], where).keys()
    if "cells" in fields:
        return Table
    if "cell" in fields:
        return LabelRecord
    if "key" in fields:
        return Query if {"table", "document"} & fields else KeyRecord
    if "kind" in fields:
        return MarkingRecord
    if "document" in fields and "id" not in fields:
        return DocumentRecord
    raise InputError(f"{where}: not a table (no `cells`), label, query, key or document.")


def read_mixed(stream: IO[bytes], name: str, only: type | None = None) -> Iterator[Any]:
    """Reads any exchange file, telling each line's kind by its fields."""
    for line, where in _numbered_lines(stream, name):
        if only in (None, kind := _kind_of(line, where)):
            yield _decode(line, kind, where)


def encode_line(record: object) -> bytes:
    return msgspec.json.encode(record, order="deterministic") + b"\n"


def index_tables(tables: Iterable[Table]) -> dict[str, Table]:
    indexed: dict[str, Table] = {}
    for table in with_report_years(tables):
        known = indexed.setdefault(table.id, table)
        if known is not table and known.digest != table.digest:
            raise InputError(f"Two different tables have the id {table.id!r}.")
    return indexed


def group_documents(tables: Iterable[Table]) -> dict[str, Document]:
    documents: dict[str, Document] = {}
    for table in tables:
        if table.document not in documents:
            documents[table.document] = Document(table.document)
        documents[table.document].tables.append(table)
    return documents
