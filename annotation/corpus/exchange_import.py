"""Stores exchange records. Each step can be repeated: what is already there is passed over."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import msgspec

from annotation.corpus.keys import new_key
from annotation.corpus.models import NAME_LENGTH, Document, Key, Prose, StoredTable
from annotation.corpus.tables import chunks, load_tables, storable, to_store, value_of
from annotation.projects.models import Project
from annotation.sql import insert_rows, update_rows
from annotation.workflow import rounds
from annotation.workflow.kinds import Answer
from annotation.workflow.marking_tasks import import_markings
from annotation.workflow.models import Decision, Origin, State, Task
from annotation.workflow.tasks import new_task
from extraction.errors import InputError
from extraction.exchange import DocumentRecord, KeyRecord, LabelRecord, MarkingRecord, Query
from extraction.periods import with_report_years
from extraction.tables import Table
from extraction.values.units import inherited_units


def check_name(kind: str, name: str, limit: int = NAME_LENGTH) -> None:
    if not 0 < len(name) <= limit or "\0" in name:
        raise InputError(f"The {kind} {name[:60]!r} must be 1 to {limit} characters, with no NUL.")


@dataclass
class _Chunk:
    """What a chunk of labels and queries refers to."""

    stored: dict[str, StoredTable]
    tables: dict[int, Table]
    documents: dict[int, Document]
    named: dict[str, Document]


@dataclass
class Importer:
    project: Project
    meta: dict[str, str]
    errors: list[str]
    counts: Counter[str] = field(default_factory=Counter)
    # Their labels must not land on the other tables that already have these ids.
    _refused: set[str] = field(default_factory=set)
    _keys: dict[str, Key] = field(default_factory=dict)

    def _documents(self, names: set[str]) -> dict[str, Document]:
        found = {d.name: d for d in self.project.documents.filter(name__in=names)}
        fresh = [
            Document(project_id=self.project.pk, name=name, meta=self.meta)
            for name in sorted(names - found.keys())
        ]
        self.counts["documents"] += len(fresh)
        return found | {d.name: d for d in Document.objects.bulk_create(fresh)}

    def add_tables(self, tables: Sequence[Table]) -> None:
        known = StoredTable.objects.filter(project=self.project)
        digests = {
            name: digest
            for chunk in chunks(table.id for table in tables)
            for name, digest in known.filter(name__in=chunk).values_list("name", "digest")
        }
        fresh = []
        for table in tables:
            if table.id not in digests:
                digests[table.id] = table.digest
                fresh.append(table)
            elif digests[table.id] != table.digest:
                self._refused.add(table.id)
                self.errors.append(
                    f"Table {table.id!r} differs from the one that has this id here."
                )
        fresh = with_report_years(fresh)
        documents, units = self._documents({t.document for t in fresh}), inherited_units(fresh)
        grown = [document.pk for document in documents.values() if document.table_count]
        rows = []
        for table in fresh:
            document = documents[table.document]
            rows.append(to_store(table, document, document.table_count, units.get(table.id, "")))
            document.table_count += 1
        insert_rows(StoredTable, rows)
        update_rows(Document, ["table_count"], [(d.table_count, d.pk) for d in documents.values()])
        Task.objects.filter(document__in=grown, state=State.OPEN).update(scanned_with=None)
        self.counts["tables"] += len(rows)

    def add_details(self, records: Sequence[DocumentRecord]) -> None:
        documents = self._documents({record.document for record in records})
        for record in records:
            document = documents[record.document]
            details = {storable(name): storable(value) for name, value in record.meta.items()}
            if details.items() - document.meta.items():
                Document.objects.filter(pk=document.pk).update(meta=document.meta | details)
            if record.prose:
                passages = {"passages": msgspec.json.encode(record.prose)}
                Prose.objects.get_or_create(document=document, defaults=passages)
            for name, unit in record.units.items():
                document.tables.filter(name=storable(name)).update(
                    corrected_unit=storable(unit)[:200]
                )

    def add_keys(self, records: Sequence[KeyRecord]) -> None:
        self._keys = self._keys or {key.text: key for key in self.project.keys.all()}
        fresh = []
        for record in records:
            if record.key not in self._keys:
                try:
                    fresh.append(self._keys.setdefault(record.key, new_key(self.project, record)))
                except InputError as error:
                    self.errors.append(str(error))
        Key.objects.bulk_create(fresh, batch_size=500)
        self.counts["keys"] += len(fresh)

    def _load(self, records: Sequence[LabelRecord | Query]) -> _Chunk:
        labels = [record for record in records if isinstance(record, LabelRecord)]
        picked = {name for r in labels for name in (r.table, *(place.table for place in r.also))}
        names = picked | {r.table for r in records} | {name for r in labels for name in r.rejected}
        stored = {
            table.name: table
            for chunk in chunks(storable(name) for name in names - self._refused if name)
            for table in StoredTable.objects.filter(project=self.project, name__in=chunk)
        }
        wanted = {storable(record.document) for record in records if record.document}
        named = {d.name: d for d in self.project.documents.filter(name__in=wanted)}
        documents = Document.objects.in_bulk({table.document_id for table in stored.values()})
        tables = load_tables(stored[name].pk for name in picked if name in stored)
        return _Chunk(stored, tables, documents, named)

    def _task(self, record: LabelRecord | Query, chunk: _Chunk) -> Task:
        """A label that names its document answers for all of it; any other is pinned."""
        key = self._keys.get(getattr(record, "template", None) or record.key)
        if key is None or "\0" in record.key:
            raise InputError("its key was refused.")
        is_pinned = record.document is None or (isinstance(record, Query) and record.table)
        table = _known(chunk.stored, "table", record.table) if record.table is not None else None
        if is_pinned and table:
            return new_task(
                self.project, chunk.documents[table.document_id], key, record.key, table.pk
            )
        task = new_task(
            self.project, _known(chunk.named, "document", record.document), key, record.key
        )
        task.table_id = table.pk if table else None
        return task

    def add_tasks(self, records: Sequence[LabelRecord | Query]) -> None:
        """A query becomes an open task, and a label a settled one."""
        self.add_keys([_key_of(record) for record in records])
        chunk = self._load(records)
        made: list[tuple[Any, Task, Decision | None]] = []
        for record in records:
            try:
                task = self._task(record, chunk)
                decision = (
                    _decision(record, task, chunk) if isinstance(record, LabelRecord) else None
                )
                made.append((record.id, task, decision))
            except InputError as error:
                self.errors.append(f"Label or query {record.id!r}: {error}")
        existing = Task.objects.filter(
            document__in={task.document_id for _, task, _ in made},
            key__in={task.key_id for _, task, _ in made},
        )
        known = {_identity(task): task for task in existing}
        fresh, repeated = [], []
        for name, task, decision in made:
            first = known.setdefault(_identity(task), task)
            if first is task:
                task.state = State.SETTLED if decision else State.OPEN
                fresh.append((task, decision))
            elif decision:
                repeated.append((name, first, decision))
        self._create(fresh)
        for name, task, decision in repeated:
            self._settle_existing(name, task, decision)

    def _create(self, fresh: list[tuple[Task, Decision | None]]) -> None:
        insert_rows(Task, [task for task, _ in fresh])
        decisions = []
        for task, decision in fresh:
            if decision:
                decision.task_id = task.pk
                decisions.append(decision)
        insert_rows(Decision, decisions)
        update_rows(Task, ["decision_id"], [(d.pk, d.task_id) for d in decisions])
        self.counts["labels"] += len(decisions)
        self.counts["tasks"] += len(fresh) - len(decisions)

    def _settle_existing(self, name: object, task: Task, new: Decision) -> None:
        details = {"value": new.value, "value_corrected": new.value_corrected}
        try:
            self.counts["labels"] += rounds.settle_by_import(
                task.pk, new.answer, new.origin, **details
            )
        except InputError as error:
            self.errors.append(f"Label {name!r}: {error}")

    def add_markings(self, records: Sequence[MarkingRecord]) -> None:
        for name, group in groupby(records, lambda record: record.document):
            own, document = list(group), self.project.documents.filter(name=storable(name)).first()
            errors = [f"Label {record.id!r}: there is no document {name!r}." for record in own]
            if document:
                before = _tally(document)
                errors = import_markings(self.project, document, own)
                self.counts += _tally(document) - before
            self.errors += errors


def _tally(document: Document) -> Counter[str]:
    settled = document.tasks.exclude(decision=None).count()
    return Counter(labels=settled, tasks=document.tasks.count() - settled)


def _known(found: dict[str, Any], kind: str, name: str | None) -> Any:
    if name not in found:
        raise InputError(f"there is no {kind} {name!r}. Import its tables first, or with it.")
    return found[name]


def _identity(task: Task) -> tuple[int, int | None, int | None]:
    return task.document_id, task.key_id, task.table_id if task.pinned else None


def _key_of(record: LabelRecord | Query) -> KeyRecord:
    if isinstance(record, Query):
        return KeyRecord(record.key, everywhere=False)
    return KeyRecord(record.template or record.key, record.group or "", everywhere=False)


def _decision(label: LabelRecord, task: Task, chunk: _Chunk) -> Decision:
    def table_id(name: str | None) -> int:
        stored = _known(chunk.stored, "table", name)
        if stored.document_id != task.document_id:
            raise InputError(f"table {name!r} is in another document.")
        return int(stored.pk)

    def place(name: str | None, position: tuple[int, int]) -> Answer:
        pk = table_id(name)
        return {"table": pk, "cell": list(chunk.tables[pk].cell_at(position).position)}

    answer: Answer = {"table": task.table_id if task.pinned else None, "cell": None}
    text, value = "", None
    if label.cell and label.table:
        answer = place(label.table, label.cell)
        table = chunk.tables[answer["table"]]
        cell = table.cell_at(label.cell)
        text, value = (
            cell.text,
            label.value or value_of(chunk.stored[label.table], table, cell).normal,
        )
    if label.also:
        answer["also"] = [place(other.table, other.cell) for other in label.also]
    if label.rejected:
        answer["rejected"] = sorted(map(table_id, label.rejected))
    return Decision(
        round=1,
        origin=Origin.AUTO if label.origin == Origin.AUTO.value else Origin.IMPORT,
        answer=answer,
        text=storable(text),
        value=value and storable(value),
        value_corrected=label.value_corrected,
    )
