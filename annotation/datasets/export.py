"""Writes a snapshot as a ZIP of exchange files."""

import zipfile
from collections.abc import Container, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import IO, Any

import msgspec

from annotation.corpus.models import Prose, StoredTable
from annotation.corpus.tables import chunks, load_document
from annotation.datasets import dataset
from annotation.datasets.freezing import Frozen, tables_for
from annotation.datasets.models import Snapshot
from annotation.datasets.splits import SPLITS
from annotation.projects.models import Project
from annotation.workflow.kinds import MARKINGS
from annotation.workflow.models import TaskKind
from extraction.exchange import DocumentRecord, KeyRecord, MarkingRecord, encode_line
from extraction.marking import ufo
from extraction.progress import Progress
from extraction.tables import Passage

FORMAT = 1
MANIFEST = "manifest.json"


def _keys(project: Project) -> Iterator[bytes]:
    fields = ("text", "group", "description", "value_type", "only_where", "everywhere", "archived")
    for row in project.keys.order_by("pk").values_list(*fields):
        yield encode_line(KeyRecord(*row))


def _documents(project: Project, names: Container[str]) -> Iterator[bytes]:
    units: dict[int, dict[str, str]] = {}
    corrected = StoredTable.objects.filter(project=project).exclude(corrected_unit="")
    for document, name, unit in corrected.values_list("document", "name", "corrected_unit"):
        units.setdefault(document, {})[name] = unit
    rows = project.documents.order_by("name").values_list("pk", "name", "meta")
    for chunk in chunks((row for row in rows if row[1] in names), 200):
        found = Prose.objects.filter(document__in=[row[0] for row in chunk])
        prose = dict(found.values_list("document", "passages"))
        for pk, name, meta in chunk:
            passages = msgspec.json.decode(prose.get(pk, b"[]"), type=list[Passage])
            yield encode_line(DocumentRecord(name, meta, passages, units.get(pk, {})))


def _ufo_answers(project: Project, records: list[MarkingRecord]) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    by_document = attrgetter("document")
    for name, own in groupby(sorted(records, key=by_document), by_document):
        answers |= ufo.answers(load_document(project.documents.get(name=name).pk), own)
    return answers


def write_export(
    target: IO[bytes],
    snapshot: Snapshot,
    frozen: Frozen,
    options: dict[str, Any],
    progress: Progress,
) -> None:
    project = snapshot.project

    def tables() -> Iterator[bytes]:
        for count, content in enumerate(tables_for(frozen)):
            progress("Writing tables", count, 0)
            yield content + b"\n"

    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def write(name: str, lines: Iterable[bytes]) -> None:
            with archive.open(name, "w", force_zip64=True) as file:
                for chunk in chunks(lines, 500):
                    file.write(b"".join(chunk))

        manifest = {
            "format": FORMAT,
            "name": snapshot.name,
            "method": snapshot.method,
            "seed": snapshot.seed,
            "hash": snapshot.content_hash,
            "counts": snapshot.counts,
        }
        write(MANIFEST, [msgspec.json.format(encode_line(manifest))])
        write("tables.jsonl", tables())
        write("documents.jsonl", _documents(project, frozen.documents))
        write("keys.jsonl", _keys(project))
        for split in (*SPLITS, None):
            if split or (TaskKind.COI, split) in frozen.parts:
                write(f"{split or 'auto-accepted'}.labels.jsonl", frozen.lines(TaskKind.COI, split))
        for kind in MARKINGS:
            if own := list(frozen.markings(kind)):
                write(f"{kind}.jsonl", frozen.lines(kind))
                write(f"ufo/{kind}.json", [encode_line(_ufo_answers(project, own))])
        if options.get("dataset"):
            dataset.write_splits(archive, snapshot, frozen, progress)
        if options.get("raw_labels"):
            dataset.write_raw_labels(archive, project, frozen)
