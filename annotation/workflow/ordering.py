"""Writes the queue's order on its tasks. Audit tasks keep their random one."""

from django.db import transaction

from annotation.corpus.tables import chunks
from annotation.projects.models import Project, QueueOrder
from annotation.sql import update_rows
from annotation.workflow.models import State, Task
from extraction.ranking import uncertainty_order


def rerank(project: Project) -> None:
    tasks = project.tasks.filter(state=State.OPEN, audit=False, blind=False)
    if project.queue_order == QueueOrder.UNCERTAINTY:
        rows = list(
            tasks.exclude(suggestion=None).values_list(
                "pk", "suggestion__margin", "key__group", "key", "table"
            )
        )
        order = uncertainty_order(
            [row[1] for row in rows], [row[2] or row[3] for row in rows], [row[4] for row in rows]
        )
        pks = [rows[index][0] for index in order]
    else:
        fields = (
            ["draw"] if project.queue_order == QueueOrder.RANDOM else ["document", "table__order"]
        )
        pks = list(tasks.order_by(*fields, "pk").values_list("pk", flat=True))
    # Short transactions, each in order of id, so that labelling goes on meanwhile.
    for rows_to_write in chunks(sorted(enumerate(pks), key=lambda row: row[1])):
        with transaction.atomic():
            update_rows(Task, ["rank"], rows_to_write)
