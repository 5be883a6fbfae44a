"""The scan job: suggestions for every open task that lacks one from the active model."""

import time
from typing import Any

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import load_tables, storable, value_of
from annotation.learning import autoaccept
from annotation.learning.asking import record_previews
from annotation.learning.models import ModelVersion
from annotation.learning.selectors import active_version
from annotation.learning.suggestions import stale_tasks, store_suggestions
from annotation.workflow.models import Task, TaskKind
from annotation.workflow.ordering import rerank
from annotation.workflow.tasks import add_missing_tasks
from extraction.iemt.model import Model
from extraction.iemt.search import Finding, Question, search
from extraction.progress import Progress
from extraction.ranking import margin
from extraction.tables import Table
from workers import marking
from workers.loading import model_to_ask
from workers.run import Run

SECONDS_PER_TURN = 10
DOCUMENTS_PER_STEP, TASKS_PER_STEP = 8, 60
ANSWERS, TABLES = 5, 8

Ask = tuple[int, int | None, str]  # A document, the table that it is pinned to, and a key.


def _fields(finding: Finding, stored: dict[str, StoredTable]) -> dict[str, Any]:
    answers: list[dict[str, Any]] = []
    for found in finding.candidates[:ANSWERS]:
        if not answers or found.confidence >= 0.005:
            value = value_of(stored[found.table.id], found.table, found.cell)
            answers.append({
                "table": stored[found.table.id].pk,
                "cell": list(found.cell.position),
                "confidence": round(found.confidence, 4),
                "text": storable(found.cell.text)[:200],
                "value": value.normal and storable(value.normal)[:200],
            })  # fmt: skip
    tables = dict.fromkeys(stored[found.table.id].pk for found in finding.candidates)
    return {
        "answers": answers,
        "tables": list(tables)[:TABLES],
        "confidence": next(iter(finding.rivals), 0),
        "present": finding.present,
        "margin": margin(finding.rivals),
    }


def suggest(model: Model, questions: list[Ask], progress: Progress) -> list[dict[str, Any]]:
    whole = {document for document, pinned, _ in questions if pinned is None}
    rows = StoredTable.objects.filter(document__in=whole, is_current=True)
    rows |= StoredTable.objects.filter(pk__in=[pinned for _, pinned, _ in questions if pinned])
    stored = list(rows.order_by("order", "pk"))
    tables = load_tables(table.pk for table in stored)
    in_document: dict[int, list[Table]] = {document: [] for document in whole}
    for table in stored:
        if table.document_id in whole and table.is_current:
            in_document[table.document_id].append(tables[table.pk])
    asked: list[Question] = [
        (tables[pin] if pin else in_document[doc], key) for doc, pin, key in questions
    ]
    try:
        findings = search(model, asked, progress)
    finally:
        model.scorer.release()
    by_name = {table.name: table for table in stored}
    return [_fields(finding, by_name) for finding in findings]


def _step(tasks: list[Task]) -> list[Task]:
    """A few documents at a time, so that the first suggestions show soon."""
    searched = list(dict.fromkeys(task.document_id for task in tasks if not task.pinned))
    return [t for t in tasks if t.pinned or t.document_id in searched[:DOCUMENTS_PER_STEP]]


def _suggest_for(
    version: ModelVersion, tasks: list[Task], progress: Progress
) -> list[dict[str, Any]]:
    if version.kind != TaskKind.COI:
        return marking.suggest(version, tasks, progress)
    questions = [(t.document_id, t.table_id if t.pinned else None, t.question) for t in tasks]
    return suggest(model_to_ask(version), questions, progress)


def run_scan(run: Run) -> None:
    project, started = run.project, time.monotonic()
    run.progress("Suggesting cells", run.job.done, run.job.total)
    if "scanned" not in run.result:
        add_missing_tasks(project)
        run.result["scanned"] = 0
    kinds = [kind for kind in TaskKind.values if project.tasks.filter(kind=kind).exists()]
    versions = [active_version(project, kind) for kind in kinds]
    before = done = run.result["scanned"]
    total = done + sum(stale_tasks(project, version).count() for version in versions)
    for version in versions:
        stale = stale_tasks(project, version).order_by("-priority", "document", "pk")
        while tasks := _step(list(stale[:TASKS_PER_STEP])):
            if time.monotonic() - started > SECONDS_PER_TURN and done > before:
                return
            made = _suggest_for(
                version, tasks, lambda *_, at=done: run.progress("Suggesting cells", at, total)
            )
            run.result["scanned"] = done = done + len(tasks)
            with run.writing():
                record_previews(project, [task for task in tasks if task.scanned_with is None])
                store_suggestions(version, list(zip(tasks, made, strict=True)))
    rerank(project)
    accepted = 1
    while accepted:
        with run.writing():
            accepted = autoaccept.accept_some(project)
    run.finish()
