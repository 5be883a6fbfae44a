"""A senior's corrections to a table. Labels follow their cells where that is certain."""

from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from annotation.corpus.models import Document, StoredTable
from annotation.corpus.tables import current_tables, load_table, to_store
from annotation.jobs.services import start_scan
from annotation.projects.activity import log
from annotation.projects.models import Member
from annotation.workflow import rounds
from annotation.workflow.kinds import KINDS
from annotation.workflow.models import Label, State, Task
from extraction import editing
from extraction.editing import Moves
from extraction.errors import InputError
from extraction.values.units import unit_in

OPERATIONS = ("edit", "merge", "split", "join", "discard", "unit")


def _edit(
    stored: StoredTable, operation: str, details: dict[str, Any]
) -> tuple[editing.Edit, list[StoredTable]]:
    table = load_table(stored.pk)
    if operation == "discard":
        return editing.discard(table), [stored]
    if operation == "join":
        siblings = current_tables(stored.document_id)
        following = siblings[siblings.index(stored) + 1 :][:1]
        if not following:
            raise InputError(_("This is the document's last table."))
        return editing.join(table, load_table(following[0].pk)), [stored, *following]
    if not details.get("cell"):
        raise InputError(_("Choose a cell first."))
    cell = tuple(details["cell"])
    if operation == "merge":
        return editing.merge(table, cell, tuple(details.get("to") or cell)), [stored]
    if operation == "split":
        return editing.split(table, cell), [stored]
    return editing.edit_text(table, cell, details.get("text", "")), [stored]


def _move_task(task: Task, senior: Member, moves: Moves, new: int | None) -> None:
    slots = [slot for slot in rounds.round_slots(task) if slot.label]
    kind = KINDS[task.kind]
    labels = [(slot, kind.follow(rounds.answer_of(slot), moves, new)) for slot in slots]
    decision = task.decision
    if task.table_id in moves:
        twin = Task.objects.filter(table=new, kind=task.kind, key=task.key_id, pinned=True)
        if task.pinned and (new is None or twin.exists()):
            rounds.new_round(task, senior, _("Its table is gone."))
            Task.objects.filter(pk=task.pk).update(state=State.PAUSED)
            return
        Task.objects.filter(pk=task.pk).update(table=new)
    answer = kind.follow(decision.answer, moves, new) if decision else None
    if answer is None if decision else any(label is None for _slot, label in labels):
        rounds.new_round(task, senior, _("Its cell was changed by a correction."))
        return
    for slot, label in labels:
        if label and label != rounds.answer_of(slot):
            slot.label = Label.objects.create(slot=slot, answer=label)
            slot.save(update_fields=["label"])
    if decision and answer and kind.tables_in(decision.answer) & moves.keys():
        kept = (
            {"value": decision.value, "value_corrected": True} if decision.value_corrected else {}
        )
        rounds.decide(
            task, answer, decision.origin, slots, member=senior, note=decision.note, **kept
        )


def _lock(stored: StoredTable) -> tuple[Document, list[Task]]:
    document = Document.objects.select_for_update(no_key=True).get(pk=stored.document_id)
    if not StoredTable.objects.filter(pk=stored.pk, is_current=True).exists():
        raise InputError(_("This table has been corrected since. Open the document again."))
    return document, rounds.locked(document.tasks.values_list("pk", flat=True))


def _rescan(senior: Member, document: Document) -> None:
    unsettled = document.tasks.exclude(state=State.SETTLED)
    unsettled.update(scanned_with=None, suggestion=None)
    start_scan(senior.project)


@transaction.atomic
def _correct_grid(
    senior: Member, stored: StoredTable, operation: str, details: dict[str, Any]
) -> StoredTable | None:
    """The old version stays, for the history."""
    document, tasks = _lock(stored)
    edit, old = _edit(stored, operation, details)
    new = None
    if edit.table:
        name = f"{stored.name.partition('~')[0][:350]}~{document.tables.count()}"
        new = to_store(
            msgspec.structs.replace(edit.table, id=name),
            document,
            stored.order,
            stored.inherited_unit,
        )
        new.corrected_unit = stored.corrected_unit
        new.save()
    StoredTable.objects.filter(pk__in=[table.pk for table in old]).update(is_current=False)
    Document.objects.filter(pk=document.pk).update(
        table_count=F("table_count") - len(old) + (1 if new else 0)
    )
    moves = {table.pk: found for table, found in zip(old, edit.moves, strict=True)}
    for task in tasks:
        if task.table_id in moves:
            task.slots.exclude(expires=None).update(number=None, expires=None)
        _move_task(task, senior, moves, new.pk if new else None)
    log(senior.project_id, senior, "corrected a table", f"{stored.name}: {operation} {details}")
    _rescan(senior, document)
    return new


@transaction.atomic
def _correct_unit(senior: Member, stored: StoredTable, unit: str) -> None:
    """An empty unit goes back to what the table says. Its settled values are read again."""
    if unit and unit != "1" and unit_in(unit) is None:
        raise InputError(
            _("Write a unit such as “in millions”, “百万円” or “万元”, or 1 for none.")
        )
    document, tasks = _lock(stored)
    StoredTable.objects.filter(pk=stored.pk).update(corrected_unit=unit)
    for task in tasks:
        decision = task.decision
        if decision and decision.answer.get("table") == stored.pk and not decision.value_corrected:
            rounds.decide(task, decision.answer, decision.origin, member=senior, note=decision.note)
    log(senior.project_id, senior, "corrected a table", f"{stored.name}: unit “{unit}”")
    _rescan(senior, document)


def correct(
    *, senior: Member, stored: StoredTable, operation: str, **details: Any
) -> StoredTable | None:
    """Any correction. Gives the table as it now stands, or None once it is discarded."""
    if operation != "unit":
        return _correct_grid(senior, stored, operation, details)
    _correct_unit(senior, stored, details.get("text", "")[:200])
    return stored
