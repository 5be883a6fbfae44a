"""Keeps one task for each document and each key that applies to it."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotation.corpus.models import Document, Key
from annotation.corpus.tables import chunks
from annotation.projects.models import Member, Project
from annotation.workflow.models import State, Task
from annotation.workflow.rounds import locked, new_round
from extraction.keys import question_for
from extraction.text import short_hash, squeeze

UNRANKED = 1e9
TASKS_PER_WRITE = 3000


def question_of(key: Key, document: Document) -> str | None:
    """None where the key does not apply to the document."""
    details = {squeeze(name): squeeze(value) for name, value in document.meta.items()}
    if any(details.get(squeeze(name)) != squeeze(value) for name, value in key.only_where.items()):
        return None
    return question_for(key.text, document.meta)


def lot_for(
    project: Project, document: Document, question: str, table: int | None = None
) -> tuple[bool, float]:
    """Whether a task is in the audit sample, and its random place. Both follow from the seed."""
    lot = int(short_hash(str(project.seed), document.name, question, str(table or "")), 16)
    return lot % 10**6 < project.audit_share * 10**6, lot / 16**12


def new_task(
    project: Project, document: Document, key: Key | None, question: str, table: int | None = None
) -> Task:
    audit, draw = lot_for(project, document, question, table)
    return Task(
        project_id=project.pk,
        document_id=document.pk,
        key_id=key.pk if key else None,
        question=question,
        table_id=table,
        pinned=table is not None,
        draw=draw,
        audit=audit,
        rank=draw if audit else UNRANKED,
        priority=0 if audit else document.priority,
    )


def _update(pk: int, question: str | None, member: Member | None, labels_hold: bool) -> None:
    row = Task.objects.filter(pk=pk)
    if question is None:
        row.filter(state=State.OPEN).update(state=State.PAUSED)
        return
    (task,) = locked([pk])
    if question != task.question:
        if not labels_hold and (task.decision_id or task.slots.filter(round=task.round).exists()):
            new_round(task, member, f"{task.question} → {question}")
        row.update(question=question)
        row.exclude(state=State.SETTLED).update(scanned_with=None, suggestion=None)
    row.filter(state=State.PAUSED).update(state=State.OPEN)


def add_missing_tasks(
    project: Project, documents: Iterable[Document] | None = None, keys: Iterable[Key] | None = None
) -> None:
    """It changes no task, so it is safe beside an edit to a key or a document."""
    general = [
        key
        for key in (project.keys.filter(everywhere=True) if keys is None else keys)
        if key.everywhere and not key.archived
    ]
    found = project.documents.all() if documents is None else documents
    for batch in chunks(found, max(1, TASKS_PER_WRITE // max(len(general), 10))) if general else ():
        tasks = Task.objects.filter(document__in=batch, pinned=False)
        known = set(tasks.values_list("document", "key"))
        missing = ((d, key) for d in batch for key in general if (d.pk, key.pk) not in known)
        asked = ((document, key, question_of(key, document)) for document, key in missing)
        fresh = [new_task(project, document, key, text) for document, key, text in asked if text]
        Task.objects.bulk_create(fresh, ignore_conflicts=True, batch_size=500)


def follow_edit(tasks: QuerySet[Task], member: Member, labels_hold: bool = False) -> None:
    """Rewords, pauses and resumes tasks after their key or document changed. None is deleted."""
    for task in (
        tasks.select_related("key", "document", "table").defer("table__content").order_by("pk")
    ):
        if task.key is None:
            continue
        question = None if task.key.archived else question_of(task.key, task.document)
        if task.pinned and not task.key.archived:
            if not (task.table and task.table.is_current):
                continue  # Its table was discarded.
            question = question or task.question  # It was asked for by name.
        if question != task.question or task.state == State.PAUSED:
            _update(task.pk, question, member, labels_hold)
