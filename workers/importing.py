"""The import job: documents one by one, then exchange records in order of what needs what."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from django.core.files.storage import default_storage

from annotation.corpus import documents
from annotation.corpus.exchange_import import Importer, check_name
from annotation.corpus.tables import chunks, storable
from annotation.datasets import dataset
from annotation.datasets.export import MANIFEST
from annotation.jobs.services import start_scan
from extraction.errors import InputError
from extraction.exchange import (
    DocumentRecord,
    KeyRecord,
    LabelRecord,
    MarkingRecord,
    Query,
    read_mixed,
)
from extraction.marking import ufo
from extraction.readers import files
from extraction.tables import Table
from workers.run import Run

RECORDS_PER_WRITE = 1000
MAX_NOTES = 200


def uploaded(run: Run) -> list[files.Source]:
    return [
        files.Source(file["name"], partial(default_storage.open, file["path"]))
        for file in run.params["files"]
    ]


def _import_documents(run: Run, sources: list[files.Source], importer: Importer) -> None:
    groups = files.grouped(sources, run.params["group"], run.params["name"])
    for done, (name, parts) in enumerate(groups):
        run.progress("Reading documents", done, len(groups))
        try:
            contents = [(source.name, source.read()) for source in parts]
            hashes = [files.fingerprint(data) for _, data in contents]
            if twin := documents.already_imported(run.project, hashes):
                run.result["repeated"].append(storable(f"{name} = {twin}"))
                continue
            read = files.join(name, (files.read_file(data, own) for own, data in contents))
            with run.writing():
                stored = documents.store_document(run.project, read, contents, run.params["meta"])
                importer.add_markings(ufo.given_records(stored))
        except InputError as error:
            importer.errors.append(str(error))
            continue
        importer.errors += read.warnings
        importer.counts.update(documents=1, tables=len(read.tables))


def _records(source: files.Source, only: type | None = None) -> Iterator[Any]:
    with source.open() as stream:
        yield from read_mixed(stream, source.name, only)


def _survey(run: Run, source: files.Source) -> dict[type, int]:
    """Reads a file through before any of it is stored, so that a bad one leaves nothing."""
    counts: dict[type, int] = {}
    for number, record in enumerate(_records(source)):
        run.progress(f"Checking {storable(source.name)}", number, 0)
        counts[type(record)] = counts.get(type(record), 0) + 1
        if isinstance(record, Table):
            check_name("table id", record.id, 400)
        if isinstance(record, Table | DocumentRecord):
            check_name("document", record.document)
    if not counts and not source.is_bundled:  # An export may have an empty split.
        raise InputError(f"{source.name} is empty.")
    return counts


def _whole_documents(tables: Iterator[Table]) -> Iterator[list[Table]]:
    batch: list[Table] = []
    for _, own in groupby(tables, lambda table: table.document):
        batch += own
        if len(batch) >= RECORDS_PER_WRITE:
            yield batch
            batch = []
    yield batch


def _import_records(run: Run, sources: list[files.Source], importer: Importer) -> None:
    surveys = {}
    for source in sources:
        try:
            surveys[source] = _survey(run, source)
        except InputError as error:
            importer.errors.append(str(error))
    steps: list[tuple[str, type, Callable[[Sequence[Any]], None]]] = [
        ("Storing keys", KeyRecord, importer.add_keys),
        ("Storing tables", Table, importer.add_tables),
        ("Storing documents", DocumentRecord, importer.add_details),
        ("Storing labels", LabelRecord, importer.add_tasks),
        ("Storing labels", MarkingRecord, importer.add_markings),
        ("Storing tasks", Query, importer.add_tasks),
    ]
    for stage, kind, store in steps:
        holders = [source for source, counts in surveys.items() if kind in counts]
        records = (r for source in holders for r in _records(source, kind))
        done, total = 0, sum(surveys[source][kind] for source in holders)
        split: Any = _whole_documents if kind is Table else partial(chunks, size=RECORDS_PER_WRITE)
        for batch in filter(None, split(records)):
            run.progress(stage, done, total)
            with run.writing():
                store(batch)
            done += len(batch)


def _without_datasets(sources: list[files.Source]) -> list[files.Source]:
    """An export's `data` folder repeats its labels in another form."""
    roots = [s.name.removesuffix(MANIFEST) for s in sources if s.name.endswith(f"/{MANIFEST}")]
    repeats = tuple(f"{root}{dataset.FOLDER}/" for root in roots)
    return [source for source in sources if not source.name.startswith(repeats)]


def run_import(run: Run) -> None:
    run.result = {"repeated": []}
    importer = Importer(run.project, run.params["meta"], errors=[])
    sources = _without_datasets(list(files.attempt(files.unpacked, uploaded(run), importer.errors)))
    readable = [s for s in sources if files.is_readable(s) and not s.is_exchange]
    records = [source for source in sources if source.is_exchange]
    try:
        _import_documents(run, readable, importer)
        _import_records(run, records, importer)
    finally:
        if any(importer.counts.values()) or records:
            start_scan(run.project)
    errors = [storable(error) for error in importer.errors[:MAX_NOTES]]
    if not any(importer.counts.values()) and not run.result["repeated"] and (errors or not records):
        raise InputError("\n".join(errors) or "There is no file here that Keycell reads.")
    run.result |= {
        "added": {name: count for name, count in importer.counts.items() if count},
        "errors": errors,
        "error_count": len(importer.errors),
        "repeated": run.result["repeated"][:MAX_NOTES],
    }
    run.finish()
