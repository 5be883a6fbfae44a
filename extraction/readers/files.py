"""Chooses a file's reader, opens archives and folders, and joins files into documents."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import IO, Literal

import msgspec

from extraction.errors import InputError
from extraction.exchange import open_file
from extraction.periods import with_report_years
from extraction.tables import Document

MAX_FILE_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_ARCHIVE_FILES = 20_000
# Readers are imported on use, as some of their libraries take a second to load.
READERS = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".csv", ".tsv"], "delimited"),
    **dict.fromkeys([".xlsx", ".xlsm"], "workbook"),
    ".docx": "word",
    ".pdf": "pdf",
}
EXCHANGE_SUFFIXES = (".jsonl", ".jsonl.gz", ".ndjson")

Grouping = Literal["file", "folder", "all"]


@dataclass(frozen=True)
class Source:
    """A file, on disk or in an archive. `name` may have folders in it."""

    name: str
    open: Callable[[], IO[bytes]]
    # Found in a folder or an archive, where files of other kinds are expected and passed over.
    is_bundled: bool = False

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def is_exchange(self) -> bool:
        return self.name.lower().endswith(EXCHANGE_SUFFIXES)

    def read(self) -> bytes:
        try:
            with self.open() as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError(f"{self.name} cannot be unpacked: {error}.") from error
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{self.name} is over {MAX_FILE_BYTES >> 20} MB, which is the limit.")
        return data


def _natural(name: str) -> list[tuple[str, int]]:
    """So that part 10 follows part 9."""
    return [(text, int(number or 0)) for text, number in re.findall(r"(\D*)(\d{0,18})", name)]


def _is_litter(name: str) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)


def open_archive(stream: IO[bytes], limit: int = MAX_UNPACKED_BYTES) -> zipfile.ZipFile:
    """Python never unpacks more than an entry declares, so the declared sizes bound the work."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError("It is damaged, password-protected or of another format.") from error
    entries = archive.infolist()
    if len(entries) > MAX_ARCHIVE_FILES or sum(entry.file_size for entry in entries) > limit:
        raise InputError(f"It unpacks to over {limit >> 20:,} MB or {MAX_ARCHIVE_FILES:,} files.")
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError("It is password-protected.")
    return archive


def unpacked(source: Source) -> list[Source]:
    """A ZIP's files, or else the file itself."""
    if source.suffix != ".zip":
        return [source]
    try:
        archive = open_archive(source.open())
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error
    names = [e.filename for e in archive.infolist() if not (e.is_dir() or _is_litter(e.filename))]
    folder = source.name[: -len(".zip")]
    return [Source(f"{folder}/{name}", partial(archive.open, name), True) for name in names]


def sources_at(path: Path) -> list[Source]:
    if not path.is_dir():
        return [Source(path.name, partial(open_file, path))]
    found = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
    return [
        Source(f"{path.resolve().name}/{name}", partial(open_file, file), True)
        for name, file in found.items()
        if not _is_litter(name)
    ]


def grouped(
    sources: Iterable[Source], grouping: Grouping, name: str = ""
) -> list[tuple[str, list[Source]]]:
    """Each document's name and files."""
    ordered = sorted(sources, key=lambda source: _natural(source.name))
    if grouping == "file":
        return [(source.name, [source]) for source in ordered]
    groups: dict[str, list[Source]] = {}
    for source in ordered:
        folder = source.name.rpartition("/")[0]
        own = folder or source.name if grouping == "folder" else name or folder or ordered[0].name
        groups.setdefault(next(iter(groups), own) if grouping == "all" else own, []).append(source)
    return list(groups.items())


def read_file(data: bytes, name: str) -> Document:
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if suffix not in READERS:
            raise InputError(f"Keycell reads {', '.join(READERS)}, .zip and .jsonl files.")
        if not data:
            raise InputError("It is empty.")
        document: Document = import_module(f"extraction.readers.{READERS[suffix]}").read(data, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return document


def join(name: str, parts: Iterable[Document], needs_tables: bool = True) -> Document:
    whole = Document(name)
    ids: set[str] = set()
    for part in parts:
        before = len(whole.tables)
        whole.prose += [msgspec.structs.replace(p, before=p.before + before) for p in part.prose]
        whole.warnings += [f"{part.id}: {warning}" for warning in part.warnings]
        whole.roles |= part.roles
        whole.links |= part.links
        for table in part.tables:
            own = f"{part.id}#{table.id}" if table.id in ids else table.id
            ids.add(own)
            whole.tables.append(msgspec.structs.replace(table, id=own, document=name))
    if needs_tables and not whole.tables:
        raise InputError(f"{name} has no tables.")
    whole.tables = with_report_years(whole.tables)
    return whole


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_readable(source: Source) -> bool:
    return source.suffix in READERS or not source.is_bundled


def attempt(
    step: Callable[..., list[Source]], items: Iterable[object], errors: list[str]
) -> Iterator[Source]:
    """One bad file is reported by name, and the rest go on."""
    for item in items:
        try:
            yield from step(item)
        except InputError as error:
            errors.append(str(error))
