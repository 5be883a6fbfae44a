"""Keeps one task for each document and each key that applies to it."""

from collections.abc import Iterable

from django.db import transaction

from annotation.corpus.models import Document, Key
from annotation.corpus.tables import chunks
from annotation.projects.models import Member, Project
from annotation.workflow.models import State, Task
from annotation.workflow.rounds import locked, new_round
from extraction.keys import question_for
from extraction.text import short_hash, squeeze

UNRANKED = 1e9
TASKS_PER_WRITE = 3000
_COMPARED = ("pk", "document", "key", "pinned", "question", "state", "table__is_current")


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
    project: Project, document: Document, key: Key, question: str, table: int | None = None
) -> Task:
    audit, draw = lot_for(project, document, question, table)
    return Task(
        project_id=project.pk,
        document_id=document.pk,
        key_id=key.pk,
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


def sync_tasks(
    project: Project,
    *,
    documents: Iterable[Document] | None = None,
    keys: Iterable[Key] | None = None,
    member: Member | None = None,
    labels_hold: bool = False,
) -> None:
    """Adds, rewords, pauses and resumes tasks. It never deletes one."""
    by_id = {key.pk: key for key in (project.keys.all() if keys is None else keys)}
    general = [key for key in by_id.values() if key.everywhere and not key.archived]
    every_key = keys is None
    found = project.documents.all() if documents is None else documents
    for batch in chunks(found, max(1, TASKS_PER_WRITE // max(len(general), 10))):
        by_pk = {document.pk: document for document in batch}
        tasks = Task.objects.filter(document__in=by_pk)
        with transaction.atomic():
            known = set()
            rows = (tasks if every_key else tasks.filter(key__in=by_id)).values_list(*_COMPARED)
            for pk, document_id, key_id, pinned, old, state, is_current in list(rows):
                if key := by_id.get(key_id):
                    question = None if key.archived else question_of(key, by_pk[document_id])
                    if pinned and not key.archived:  # It was asked for by name.
                        question = question or old
                    # A pinned task whose table was discarded stays paused.
                    if (question != old or state == State.PAUSED) and (is_current or not pinned):
                        _update(pk, question, member, labels_hold)
                    known.add(None if pinned else (document_id, key_id))
            missing = ((d, key) for d in batch for key in general if (d.pk, key.pk) not in known)
            asked = ((document, key, question_of(key, document)) for document, key in missing)
            Task.objects.bulk_create(
                [new_task(project, document, key, text) for document, key, text in asked if text],
                ignore_conflicts=True,
                batch_size=500,
            )
