"""Freezes a project's decisions, with their split, as exchange records."""

import gzip
import hashlib
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.files.base import ContentFile
from django.utils import timezone

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import chunks
from annotation.datasets import splits
from annotation.datasets.models import Snapshot
from annotation.jobs.models import Job, JobKind
from annotation.jobs.services import start_job
from annotation.projects.models import Member, Project
from annotation.workflow.models import Origin, TaskKind, phrase_of
from extraction.errors import InputError
from extraction.exchange import LabelRecord, Mark, MarkingRecord, Place, encode_line
from extraction.iemt.examples import group_hash, item_hash
from extraction.text import short_hash

_FIELDS = (
    "pk", "question", "pinned", "document__name", "key__text", "key__group", "decision__answer",
    "decision__value", "decision__value_corrected", "decision__origin",
)  # fmt: skip
_MARKING_FIELDS = (
    "pk", "kind", "document__name", "table", "span", "question", "decision__answer",
    "decision__origin",
)  # fmt: skip


@dataclass
class Frozen:
    method: str
    labels: list[LabelRecord]
    markings: list[MarkingRecord]
    content_hash: str
    counts: dict[str, Any]


def start_export(*, admin: Member, method: str, name: str = "", **options: bool) -> Job:
    name = name or f"{admin.project.name[:150]} {method} {timezone.localdate()}"
    return start_job(admin.project, JobKind.EXPORT, admin, method=method, name=name, **options)


def _record(row: Any, names: dict[int, str]) -> LabelRecord:
    pk, question, pinned, document, text, group, answer, value, corrected, origin = row
    return LabelRecord(
        id=pk,
        table=names.get(answer["table"]),
        key=question,
        cell=answer["cell"] and tuple(answer["cell"]),
        group=group or (text if text != question else None),
        template=text if text != question else None,
        value=value,
        value_corrected=corrected,
        origin=origin,
        document=None if pinned else document,
        also=[Place(names[p["table"]], tuple(p["cell"])) for p in answer.get("also", [])],
        rejected=[names[table] for table in answer.get("rejected", [])],
    )


def _marking(row: Any, names: dict[int, str]) -> MarkingRecord:
    pk, kind, document, table, span, question, answer, origin = row
    return MarkingRecord(
        id=pk,
        kind=kind,
        document=document,
        table=None if span else names[table],
        phrase=phrase_of(span, question),
        marks=[Mark(names[table], *rest) for table, *rest in answer["marks"]],
        origin=origin,
    )


def _counts(labels: Sequence[LabelRecord | MarkingRecord], hashes: list[str]) -> dict[str, Any]:
    trained = {item for label, item in zip(labels, hashes, strict=True) if label.split == "train"}
    sizes = Counter(label.split or Origin.AUTO.value for label in labels)
    repeats = Counter(
        label.split for label, item in zip(labels, hashes, strict=True) if item in trained
    )
    return {
        **{split: sizes[split] for split in splits.SPLITS},
        "auto_accepted": sizes[Origin.AUTO.value],
        "repeats_of_training_items": {split: repeats[split] for split in ("val", "test")},
    }


def freeze(project: Project, method: str, kind: str | None = None) -> Frozen:
    """Of one kind, or of all. Auto-accepted decisions are on no side, as they are never truth."""
    settled = project.tasks.exclude(decision=None).order_by("pk")
    settled = settled.filter(kind=kind) if kind else settled
    rows = list(settled.filter(kind=TaskKind.COI).values_list(*_FIELDS))
    marked = list(settled.exclude(kind=TaskKind.COI).values_list(*_MARKING_FIELDS))
    if not rows and not marked:
        raise InputError("No task is settled yet.")
    tables = list(StoredTable.objects.filter(project=project).values_list("pk", "name", "digest"))
    names, digests = {pk: name for pk, name, _ in tables}, {name: d for _, name, d in tables}
    labels, markings = [_record(r, names) for r in rows], [_marking(r, names) for r in marked]
    records: list[LabelRecord | MarkingRecord] = [*labels, *markings]
    contents = [digests[r.table] if r.table else short_hash(r.document or "") for r in records]
    groups = [*(group_hash(r.group or r.key) for r in labels), *[None] * len(markings)]
    documents = [*(row[3] for row in rows), *(record.document for record in markings)]
    truth = [i for i, record in enumerate(records) if record.origin != Origin.AUTO.value]
    items = [splits.Item(groups[i], contents[i], short_hash(documents[i])) for i in truth]
    for index, split in zip(truth, splits.assign(project, method, items), strict=True):
        records[index].split = split  # type: ignore[assignment]
    digest = hashlib.sha256()
    for record, content in zip(records, contents, strict=True):
        digest.update(encode_line(record) + content.encode())
    questions = [*(r.key for r in labels), *(r.phrase.text if r.phrase else "" for r in markings)]
    hashes = list(map(item_hash, contents, questions))
    return Frozen(method, labels, markings, digest.hexdigest(), _counts(records, hashes))


def unsaved_snapshot(project: Project, frozen: Frozen, name: str) -> Snapshot:
    """Its file is stored. It exists for users once the caller saves it."""
    snapshot = Snapshot(
        project=project,
        name=name,
        method=frozen.method,
        seed=project.seed,
        content_hash=frozen.content_hash,
        counts=frozen.counts,
    )
    packed = gzip.compress(
        b"".join(map(encode_line, [*frozen.labels, *frozen.markings])), compresslevel=3
    )
    snapshot.labels.save(f"{uuid.uuid4().hex}.jsonl.gz", ContentFile(packed), save=False)
    return snapshot


def tables_for(project: Project, frozen: Frozen) -> Iterator[bytes]:
    """Every table of the labels' documents, as stored and in reading order."""
    labels = frozen.labels
    named = {name for r in labels for name in (r.table, *r.rejected, *(p.table for p in r.also))}
    stored = StoredTable.objects.filter(project=project)
    rows = stored.values_list("pk", "name", "document__name", "is_current")
    listed = list(rows.order_by("document__name", "order", "pk"))
    documents = {r.document for r in labels} | {doc for _, name, doc, _ in listed if name in named}
    documents |= {record.document for record in frozen.markings}
    pks = [
        pk for pk, name, doc, current in listed if doc in documents and (current or name in named)
    ]
    for chunk in chunks(pks, 1000):
        contents = dict(StoredTable.objects.filter(pk__in=chunk).values_list("pk", "content"))
        yield from (bytes(contents[pk]) for pk in chunk)
