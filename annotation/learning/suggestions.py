"""Which tasks need a suggestion, and storing those that a worker made."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.learning.models import ModelVersion, Suggestion
from annotation.projects.models import Project
from annotation.sql import update_rows
from annotation.workflow.models import Slot, State, Task


def stale_tasks(project: Project, version: ModelVersion) -> QuerySet[Task]:
    return project.tasks.filter(kind=version.kind, state=State.OPEN).exclude(
        scanned_with=version.number
    )


def store_suggestions(version: ModelVersion, made: Sequence[tuple[Task, dict[str, Any]]]) -> None:
    """A task that was reworded or settled in the meantime is left as it is."""
    pks = [task.pk for task, _ in made]
    current = Task.objects.select_for_update(no_key=True).filter(pk__in=pks, state=State.OPEN)
    questions = dict(current.order_by("pk").values_list("pk", "question"))
    kept = [(task, fields) for task, fields in made if questions.get(task.pk) == task.question]
    stored = Suggestion.objects.bulk_create(
        Suggestion(task_id=task.pk, version=version, **fields) for task, fields in kept
    )
    # A task that someone has open stays on the table that they are looking at.
    held = set(
        Slot.objects.filter(task__in=pks).exclude(expires=None).values_list("task", flat=True)
    )
    rows = []
    for (task, fields), suggestion in zip(kept, stored, strict=True):
        stays = task.pinned or not fields["tables"] or (task.pk in held and task.table_id)
        table = task.table_id if stays else fields["tables"][0]
        rows.append((suggestion.pk, version.number, table, task.pk))
    update_rows(Task, ["suggestion_id", "scanned_with", "table_id"], rows)
    replaced = Suggestion.objects.filter(
        pk__in=[t.suggestion_id for t, _ in kept if t.suggestion_id]
    )
    replaced.filter(~Exists(Slot.objects.filter(shown=OuterRef("pk")))).delete()
