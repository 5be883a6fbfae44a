"""A visit as the workbench gets it. A blind one holds nothing that the model said about a cell."""

from typing import Any

from annotation.corpus.models import Document, Key, StoredTable
from annotation.corpus.rendering import table_html
from annotation.learning.asking import wants_second_opinion
from annotation.learning.models import Suggestion
from annotation.projects.models import Member
from annotation.sql import select
from annotation.workflow.models import Origin, Slot, Task
from annotation.workflow.phrases import prose_around

EXAMPLES = 3


def _task(slot: Slot, description: str, suggestion: Suggestion | None) -> dict[str, Any]:
    task = slot.task
    shown = suggestion if slot.shown_id else None
    candidates = [task.table_id, *(suggestion.tables if suggestion and not task.pinned else [])]
    return {
        "id": task.pk,
        "round": slot.round,
        "kind": task.kind,
        "question": task.question,
        "description": description,
        "pinned": task.pinned,
        "tables": [table for table in dict.fromkeys(candidates) if table],
        "suggestions": shown.answers if shown else [],
        "present": shown.present if shown else None,
        "answer": slot.label.answer if slot.label_id and slot.label else None,
        "prose": prose_around(task) if task.span else None,
        "second_opinion": shown is not None and wants_second_opinion(task, shown),
    }


def describe_visit(slots: list[Slot]) -> dict[str, Any] | None:
    if not slots:
        return None
    first = slots[0].task
    keys = select(Key, "id IN ({})", [slot.task.key_id for slot in slots])
    descriptions = {key.pk: key.description for key in keys}
    (document,) = select(Document, "id = %s", first.document_id)
    wanted = [slot.shown_id or slot.task.suggestion_id or 0 for slot in slots]
    suggestions = {found.pk: found for found in select(Suggestion, "id IN ({})", wanted)}
    tasks = [
        _task(slot, descriptions.get(slot.task.key_id or 0, ""), suggestions.get(pk))
        for slot, pk in zip(slots, wanted, strict=True)
    ]
    # Top to bottom, so that the eye moves down the table.
    tasks.sort(key=lambda task: [answer.get("cell") for answer in task["suggestions"][:1]])
    return {
        "assisted": slots[0].shown_id is not None,
        "document": {"id": document.pk, "name": document.name, "meta": document.meta},
        "table": first.table_id and {"id": first.table_id, "html": table_html(first.table_id)},
        "tasks": tasks,
    }


def examples_for(member: Member, task: Task) -> list[dict[str, Any]]:
    """The key's settled values in other documents."""
    settled = Task.objects.filter(key=task.key_id or 0, decision__isnull=False, gold=False)
    settled = settled.exclude(document=task.document_id).exclude(decision__origin=Origin.AUTO)
    settled = settled.exclude(slots__member=member).exclude(decision__text="")
    found = list(settled.select_related("decision", "document").order_by("-pk")[:EXAMPLES])
    decisions = [(other, other.decision) for other in found if other.decision]
    tables = StoredTable.objects.in_bulk([decision.answer["table"] for _, decision in decisions])
    return [
        {
            "document": other.document.name,
            "title": tables[decision.answer["table"]].title,
            "text": decision.text,
            "table": decision.answer["table"],
            "cell": decision.answer["cell"],
        }
        for other, decision in decisions
    ]
