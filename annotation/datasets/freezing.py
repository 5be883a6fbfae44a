"""Freezes a project's decisions, with their split, as exchange records in a scratch file."""

import hashlib
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from typing import IO, Any

import msgspec

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import chunks
from annotation.datasets import splits
from annotation.projects.models import Project
from annotation.workflow.kinds import KINDS
from annotation.workflow.models import Origin, TaskKind, phrase_of
from extraction.errors import InputError
from extraction.exchange import LabelRecord, Mark, MarkingRecord, Place, encode_line
from extraction.iemt.examples import group_hash, item_hash
from extraction.progress import Progress, silent
from extraction.text import short_hash

TASKS_PER_READ = 5000
_FIELDS = (
    "pk", "kind", "question", "span", "pinned", "table", "document", "document__name", "key__text",
    "key__group", "decision__answer", "decision__value", "decision__value_corrected",
    "decision__origin",
)  # fmt: skip


@dataclass
class Frozen:
    """Only hashes and ids are held in memory."""

    method: str
    content_hash: str = ""
    counts: dict[str, Any] = field(default_factory=dict)
    documents: dict[str, int] = field(default_factory=dict)
    retired_tables: set[int] = field(default_factory=set)  # Named by a decision all the same.
    # By kind and split.
    parts: dict[tuple[str, str | None], IO[bytes]] = field(default_factory=dict)

    def lines(self, kind: str | None, *wanted: str | None) -> Iterator[bytes]:
        """Of one kind or of all, in these splits or in all."""
        for (own_kind, split), file in self.parts.items():
            if kind in (None, own_kind) and (split in wanted or not wanted):
                file.seek(0)
                yield from file

    def labels(self, *wanted: str | None) -> Iterator[LabelRecord]:
        return map(msgspec.json.Decoder(LabelRecord).decode, self.lines(TaskKind.COI, *wanted))

    def markings(self, kind: str) -> Iterator[MarkingRecord]:
        return map(msgspec.json.Decoder(MarkingRecord).decode, self.lines(kind))


def _label(row: Any, names: dict[int, str]) -> LabelRecord:
    answer, template = (
        row.decision__answer,
        row.key__text if row.key__text != row.question else None,
    )
    return LabelRecord(
        id=row.pk,
        table=names.get(answer["table"]),
        key=row.question,
        cell=answer["cell"] and tuple(answer["cell"]),
        group=row.key__group or template,
        template=template,
        value=row.decision__value,
        value_corrected=row.decision__value_corrected,
        origin=row.decision__origin,
        document=None if row.pinned else row.document__name,
        also=[Place(names[p["table"]], tuple(p["cell"])) for p in answer.get("also", [])],
        rejected=[names[table] for table in answer.get("rejected", [])],
    )


def _marking(row: Any, names: dict[int, str]) -> MarkingRecord:
    return MarkingRecord(
        id=row.pk,
        kind=row.kind,
        document=row.document__name,
        table=None if row.span else names[row.table],
        phrase=phrase_of(row.span, row.question),
        marks=[Mark(names[table], *rest) for table, *rest in row.decision__answer["marks"]],
        origin=row.decision__origin,
    )


def _pages(project: Project, kind: str | None) -> Iterator[list[Any]]:
    """By ranges of ids, so that no cursor stays open while people label."""
    settled = project.tasks.exclude(decision=None)
    settled = settled.filter(kind=kind) if kind else settled
    pks = sorted(settled.values_list("pk", flat=True))
    for chunk in chunks(pks, TASKS_PER_READ):
        yield list(settled.filter(pk__in=chunk).order_by("pk").values_list(*_FIELDS, named=True))


def _records(
    project: Project, kind: str | None, frozen: Frozen
) -> Iterator[tuple[LabelRecord | MarkingRecord, splits.Item, str]]:
    """Each with what it belongs to, and the hash of its table and question."""
    for rows in _pages(project, kind):
        named = {pk for row in rows for pk in KINDS[row.kind].tables_in(row.decision__answer)}
        named |= {row.table for row in rows if row.pinned}
        names, digests = {}, {}
        for chunk in chunks(named):
            found = StoredTable.objects.filter(pk__in=chunk)
            for pk, name, digest, is_current in found.values_list(
                "pk", "name", "digest", "is_current"
            ):
                names[pk], digests[name] = name, sys.intern(digest)
                frozen.retired_tables.update([] if is_current else [pk])
        for row in rows:
            record = _label(row, names) if row.kind == TaskKind.COI else _marking(row, names)
            group = (
                sys.intern(group_hash(record.group or record.key))
                if isinstance(record, LabelRecord)
                else None
            )
            document = sys.intern(short_hash(row.document__name))
            content = digests[record.table] if record.table else document
            frozen.documents[row.document__name] = row.document
            yield record, splits.Item(group, content, document), item_hash(content, row.question)


def _counts(sides: list[str | None], hashes: list[int]) -> dict[str, Any]:
    trained = {item for side, item in zip(sides, hashes, strict=True) if side == "train"}
    sizes = Counter(sides)
    repeats = Counter(side for side, item in zip(sides, hashes, strict=True) if item in trained)
    return {
        **{split: sizes[split] for split in splits.SPLITS},
        "auto_accepted": sizes[None],
        "repeats_of_training_items": {split: repeats[split] for split in ("val", "test")},
    }


def freeze(
    project: Project, method: str, kind: str | None = None, progress: Progress = silent
) -> Frozen:
    """Of one kind, or of all. Auto-accepted decisions are on no side, as they are never truth."""
    frozen, digest = Frozen(method), hashlib.sha256()
    items, hashes, is_truth, kinds = list[splits.Item](), [], [], []
    with tempfile.TemporaryFile() as unsplit:
        for record, item, content in _records(project, kind, frozen):
            progress("Freezing the decisions", len(items), 0)
            unsplit.write(msgspec.json.encode(record) + b"\n")
            items.append(item)
            hashes.append(int(content, 16))
            is_truth.append(record.origin != Origin.AUTO.value)
            kinds.append(sys.intern(getattr(record, "kind", "coi")))
        if not items:
            raise InputError("No task is settled yet.")
        dealt = iter(splits.assign(project, method, list(compress(items, is_truth))))
        sides = [next(dealt) if counts else None for counts in is_truth]
        unsplit.seek(0)
        for line, item, own, side in zip(unsplit, items, kinds, sides, strict=True):
            read: Any = msgspec.json.decode(
                line, type=LabelRecord if own == "coi" else MarkingRecord
            )
            read.split = side
            if (own, side) not in frozen.parts:
                frozen.parts[own, side] = tempfile.TemporaryFile()  # noqa: SIM115
            frozen.parts[own, side].write(line := encode_line(read))
            digest.update(line + item.table.encode())
    frozen.content_hash, frozen.counts = digest.hexdigest(), _counts(sides, hashes)
    return frozen


def tables_for(frozen: Frozen) -> Iterator[bytes]:
    """Every table of the decisions' documents, as stored and in reading order."""
    for documents in chunks((pk for _, pk in sorted(frozen.documents.items())), 100):
        stored = StoredTable.objects.filter(document__in=documents)
        listed = stored.order_by("document__name", "order", "pk").values_list("pk", "is_current")
        for chunk in chunks(
            [pk for pk, current in listed if current or pk in frozen.retired_tables], 500
        ):
            contents = dict(StoredTable.objects.filter(pk__in=chunk).values_list("pk", "content"))
            yield from (bytes(contents[pk]) for pk in chunk)
