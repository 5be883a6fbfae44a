"""The `roles` and `links` kinds. An answer is {marks}, each [table, row, col, role], sorted."""

from collections import Counter
from typing import Annotated, Any

import msgspec
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import load_table
from annotation.workflow.models import Task
from extraction.editing import Moves
from extraction.errors import InputError
from extraction.marking.config import ROLES

Answer = dict[str, Any]
_Number = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Marks = list[tuple[_Number, _Number, _Number, str]]
PAINTS = {
    "roles": {
        "header": gettext_lazy("Header"),
        "attribute": gettext_lazy("Attribute"),
        "data": gettext_lazy("Data"),
        "metadata": gettext_lazy("Metadata"),
    },
    "links": {"name": gettext_lazy("Name"), "value": gettext_lazy("Value")},
}


def answer_from(marks: Any) -> Answer:
    return {"marks": [list(mark) for mark in sorted(set(map(tuple, marks)))]}


def _unmarked(table: int, answer: Answer) -> list[tuple[int, int]]:
    marked = {(row, col) for _table, row, col, _role in answer["marks"]}
    return [c.position for c in load_table(table).cells if c.text and c.position not in marked]


class _Marking:
    name: str

    def on_cells(self, task: Task, marks: Any) -> Answer:
        """Marks that name real cells of the task's document, each by its top left."""
        if marks is None:
            raise InputError(_("This task's answer is a list of `marks`."))
        if unknown := {mark[3] for mark in marks} - set(ROLES[self.name]):
            known = ", ".join(ROLES[self.name])
            raise InputError(_("“%(role)s” is not one of: %(known)s.") % {
                "role": min(unknown)[:40], "known": known
            })  # fmt: skip
        tables = {mark[0] for mark in marks}
        current = StoredTable.objects.filter(document=task.document_id, is_current=True)
        if task.pinned and tables - {task.table_id}:
            raise InputError(_("This task is about one table, and that is another."))
        if len(tables) > 500 or current.filter(pk__in=tables).count() < len(tables):
            raise InputError(_("That table is not in this document, or has been corrected."))
        return answer_from(
            (table, *load_table(table).cell_at((row, col)).position, role)
            for table, row, col, role in marks
        )

    def is_absent(self, answer: Answer) -> bool:
        return not answer["marks"]

    def same(self, first: Answer, second: Answer) -> bool:
        return bool(first["marks"] == second["marks"])

    def merge(self, answers: list[Answer]) -> Answer:
        return answers[0]

    def tables_in(self, answer: Answer) -> set[int]:
        return {mark[0] for mark in answer["marks"]}

    def follow(self, answer: Answer, moves: Moves, new: int | None) -> Answer | None:
        marks = []
        for table, row, col, role in answer["marks"]:
            if table in moves and (row, col) not in moves[table]:
                return None
            marks.append(
                (new, *moves[table][row, col], role) if table in moves else (table, row, col, role)
            )
        return answer_from(marks)

    def text_of(self, answer: Answer) -> str:
        counts = Counter(mark[3] for mark in answer["marks"])
        return ", ".join(f"{role} {counts[role]}" for role in ROLES[self.name] if counts[role])

    def describe(self, answer: Answer) -> tuple[str, str | None]:
        return self.text_of(answer), None

    def suggested(self, answers: list[Answer], present: float) -> Answer:
        return answers[0]


class Links(_Marking):
    name = "links"

    def validate(self, task: Task, answer: Answer) -> Answer:
        return self.on_cells(task, answer.get("marks"))


class Roles(_Marking):
    name = "roles"

    def on_cells(self, task: Task, marks: Any) -> Answer:
        """An empty cell has no role, and any other has one at most."""
        table = load_table(task.table_id or 0)
        placed = super().on_cells(task, marks)["marks"]
        kept = [mark for mark in placed if table.cell_at((mark[1], mark[2])).text]
        for first, second in zip(kept, kept[1:], strict=False):
            if first[:3] == second[:3]:
                raise InputError(_("The cell at %s has two roles.") % first[1:3])
        return {"marks": kept}

    def validate(self, task: Task, answer: Answer) -> Answer:
        answer = self.on_cells(task, answer.get("marks"))
        if missing := _unmarked(task.table_id or 0, answer):
            raise InputError(_("The cell at %s has no role yet.") % list(missing[0]))
        return answer

    def follow(self, answer: Answer, moves: Moves, new: int | None) -> Answer | None:
        """A correction that adds text to the table leaves cells with no role."""
        moved = super().follow(answer, moves, new)
        if moved and new and moved != answer and _unmarked(new, moved):
            return None
        return moved
