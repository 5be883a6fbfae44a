"""The `coi` kind: which cell holds a key's value.

An answer is {table, cell}, with `rejected` (tables that lack the key) and `also` (other right
cells) where there are any. `cell` is None for "not there".
"""

from typing import Any

from django.utils.translation import gettext as _

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import load_table, storable, value_of
from annotation.workflow.models import Task
from extraction.editing import Moves
from extraction.errors import InputError
from extraction.headers import row_label
from extraction.values.normalise import Value

Answer = dict[str, Any]
NOT_THERE: Answer = {"table": None, "cell": None}


def places(answer: Answer) -> list[Answer]:
    found = [answer, *answer.get("also", [])] if answer["cell"] else []
    return [{"table": place["table"], "cell": place["cell"]} for place in found]


def answer_from(first: Answer, also: list[Answer], rejected: list[int]) -> Answer:
    """Empty lists are left out, so that equal answers compare equal."""
    extras = {"also": also, "rejected": rejected}
    return first | {name: extra for name, extra in extras.items() if extra}


def _label_of(place: Answer) -> str:
    table = load_table(place["table"])
    return row_label(table, table.cell_at(tuple(place["cell"])))


def _value_of(place: Answer) -> Value:
    table, (stored,) = load_table(place["table"]), StoredTable.objects.filter(pk=place["table"])
    return value_of(stored, table, table.cell_at(tuple(place["cell"])))


def _is_repeat(first: Answer, second: Answer) -> bool:
    """One figure printed twice: the same row label and the same value, which is not nil."""
    if not _label_of(first) or _label_of(first) != _label_of(second):
        return False
    ours, theirs = _value_of(first), _value_of(second)
    return ours.normal is not None and ours.kind != "nil" and ours.normal == theirs.normal


class CellOfInterest:
    def validate(self, task: Task, answer: Answer) -> Answer:
        if "cell" not in answer:
            raise InputError(_("This task's answer is a `cell`, or null for “not there”."))
        table, cell = answer.get("table"), answer["cell"]
        rejected = set(answer.get("rejected", [])) - {table if cell else None}
        if task.pinned:
            if table not in (None, task.table_id):
                raise InputError(_("This task is about one table, and that is another."))
            table, rejected = task.table_id, set()
        elif cell is None:
            table = None
        elif table is None:
            raise InputError(_("A cell needs its table."))
        if others := {pk for pk in (table, *rejected) if pk is not None and pk != task.table_id}:
            known = StoredTable.objects.filter(document=task.document_id, is_current=True)
            if known.filter(pk__in=others).count() < len(others):
                raise InputError(_("That table is not in this document, or has been corrected."))
        if cell is not None and table is not None:
            cell = list(load_table(table).cell_at(tuple(cell)).position)
        return answer_from({"table": table, "cell": cell}, [], sorted(rejected))

    def is_absent(self, answer: Answer) -> bool:
        return answer["cell"] is None

    def same(self, first: Answer, second: Answer) -> bool:
        ours, theirs = places(first), places(second)
        if not ours or not theirs:
            return ours == theirs
        return any(place in theirs for place in ours) or _is_repeat(ours[0], theirs[0])

    def merge(self, answers: list[Answer]) -> Answer:
        found: list[Answer] = []
        for answer in answers:
            found += [place for place in places(answer) if place not in found]
        rejected = {table for answer in answers for table in answer.get("rejected", [])}
        rejected -= {place["table"] for place in found}
        first = {"table": answers[0]["table"], "cell": answers[0]["cell"]}
        return answer_from(first, found[1:], sorted(rejected))

    def tables_in(self, answer: Answer) -> set[int]:
        picked = (place["table"] for place in places(answer))
        return {answer["table"], *answer.get("rejected", []), *picked} - {None}

    def follow(self, answer: Answer, moves: Moves, new: int | None) -> Answer | None:
        moved = []
        for place in places(answer):
            if place["table"] in moves:
                if (cell := moves[place["table"]].get(tuple(place["cell"]))) is None:
                    return None
                place = {"table": new, "cell": list(cell)}
            moved.append(place)
        if not moved and answer["table"] in moves and len(moves) > 1:
            return None  # "Not in this table" says nothing of the half that was added.
        first = (
            moved[0]
            if moved
            else {"table": new if answer["table"] in moves else answer["table"], "cell": None}
        )
        rejected = [table for table in answer.get("rejected", []) if table not in moves]
        return answer_from(first, moved[1:], rejected)

    def text_of(self, answer: Answer) -> str:
        cell = answer["cell"] and load_table(answer["table"]).cell_at(tuple(answer["cell"]))
        return cell.text if cell else ""

    def describe(self, answer: Answer) -> tuple[str, str | None]:
        if answer["cell"] is None:
            return "", None
        normal = _value_of(answer).normal
        return storable(self.text_of(answer)), normal and storable(normal)

    def suggested(self, answers: list[Answer], present: float) -> Answer:
        return answers[0] if answers and present >= 0.5 else NOT_THERE
