"""Freezes a project's decisions, with their split, as exchange records."""

import gzip
import hashlib
import uuid
from collections import Counter
from collections.abc import Iterator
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
from annotation.workflow.models import Origin
from extraction.errors import InputError
from extraction.exchange import LabelRecord, Place, encode_line
from extraction.iemt.examples import group_hash, item_hash
from extraction.text import short_hash

_FIELDS = (
    "pk", "question", "pinned", "document__name", "key__text", "key__group", "decision__answer",
    "decision__value", "decision__value_corrected", "decision__origin",
)  # fmt: skip


@dataclass
class Frozen:
    method: str
    labels: list[LabelRecord]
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


def _counts(labels: list[LabelRecord], hashes: list[str]) -> dict[str, Any]:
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


def freeze(project: Project, method: str) -> Frozen:
    """Auto-accepted decisions are on no side, as they are never truth."""
    rows = list(project.tasks.exclude(decision=None).order_by("pk").values_list(*_FIELDS))
    if not rows:
        raise InputError("No task is settled yet.")
    tables = list(StoredTable.objects.filter(project=project).values_list("pk", "name", "digest"))
    names, digests = {pk: name for pk, name, _ in tables}, {name: d for _, name, d in tables}
    labels = [_record(row, names) for row in rows]
    contents = [digests[r.table] if r.table else short_hash(r.document or "") for r in labels]
    truth = [i for i, label in enumerate(labels) if label.origin != Origin.AUTO.value]
    items = [
        splits.Item(
            group_hash(labels[i].group or labels[i].key), contents[i], short_hash(rows[i][3])
        )
        for i in truth
    ]
    for index, split in zip(truth, splits.assign(project, method, items), strict=True):
        labels[index].split = split  # type: ignore[assignment]
    digest = hashlib.sha256()
    for label, content in zip(labels, contents, strict=True):
        digest.update(encode_line(label) + content.encode())
    hashes = [
        item_hash(content, label.key) for label, content in zip(labels, contents, strict=True)
    ]
    return Frozen(method, labels, digest.hexdigest(), _counts(labels, hashes))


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
    packed = gzip.compress(b"".join(map(encode_line, frozen.labels)), compresslevel=3)
    snapshot.labels.save(f"{uuid.uuid4().hex}.jsonl.gz", ContentFile(packed), save=False)
    return snapshot


def tables_for(project: Project, labels: list[LabelRecord]) -> Iterator[bytes]:
    """Every table of the labels' documents, as stored and in reading order."""
    named = {name for r in labels for name in (r.table, *r.rejected, *(p.table for p in r.also))}
    stored = StoredTable.objects.filter(project=project)
    rows = stored.values_list("pk", "name", "document__name", "is_current")
    listed = list(rows.order_by("document__name", "order", "pk"))
    documents = {r.document for r in labels} | {doc for _, name, doc, _ in listed if name in named}
    pks = [
        pk for pk, name, doc, current in listed if doc in documents and (current or name in named)
    ]
    for chunk in chunks(pks, 1000):
        contents = dict(StoredTable.objects.filter(pk__in=chunk).values_list("pk", "content"))
        yield from (bytes(contents[pk]) for pk in chunk)
