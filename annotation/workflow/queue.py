"""Serves tasks. Serving leases a slot, and all the keys that open on a table come in one visit."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.corpus.tables import search_tables
from annotation.jobs.services import is_scanning
from annotation.projects.models import Member, Role
from annotation.sql import select, update_row, update_rows
from annotation.workflow import gate
from annotation.workflow.models import Slot, State, Task, TaskKind
from annotation.workflow.rounds import LOCK
from extraction.errors import InputError

LEASE = timedelta(minutes=15)
KEYS_PER_VISIT = 30
# Worded so that the `task_queue` index serves it.
QUEUE = (
    "project_id = %s AND kind = %s AND state = 'open' AND audit = %s AND first_labeller <> %s "
    "AND (scanned_with IS NOT NULL OR %s) "
    "ORDER BY labelled DESC, priority DESC, rank LIMIT %s OFFSET %s"
)


def is_taken(slot: Slot, now: datetime) -> bool:
    has_lease = slot.expires is not None and slot.expires > now
    return slot.number is not None and (slot.label_id is not None or has_lease)


def free_number(slots: list[Slot], needed: int, now: datetime) -> int | None:
    taken = {slot.number for slot in slots if is_taken(slot, now)}
    return min(set(range(needed)) - taken) if len(taken) < needed else None


def vacate(slots: list[Slot], number: int) -> None:
    """Takes a number from the expired lease that still has it."""
    for slot in slots:
        if slot.number == number:
            slot.number = slot.expires = None
            slot.save(update_fields=["number", "expires"])


def _available(member: Member, tasks: list[Task], now: datetime) -> list[tuple[Task, list[Slot]]]:
    """The tasks that this person may take, each with the slots of its round."""
    by_round: dict[tuple[int, int], list[Slot]] = defaultdict(list)
    for slot in select(Slot, "task_id IN ({})", [task.pk for task in tasks]):
        by_round[slot.task_id, slot.round].append(slot)
    seen = gate.sighted(member, tasks)
    found = []
    for task in tasks:
        slots = by_round[task.pk, task.round]
        if (
            task.state == State.OPEN
            and free_number(slots, member.project.labels_per_task, now) is not None
            and not any(s.member_id == member.pk and (s.label_id or s.skipped) for s in slots)
            and (task.pk not in seen or gate.may_label_after_sighting(task, member))
        ):
            found.append((task, slots))
    return found


def _candidates(member: Member, kind: str, audit: bool, now: datetime) -> Iterator[Task]:
    """In queue order. Its head is mostly free, so pages start small."""
    start, size, asked, unscanned = 0, 4, False, True
    mine = member.project_id, kind, audit, member.pk
    while page := select(Task, QUEUE, *mine, unscanned, size, start):
        if not asked and any(task.scanned_with is None for task in page):
            asked = True
            if is_scanning(member.project_id):  # Worth the wait: its suggestion is on the way.
                start, unscanned = 0, False
                continue
        yield from (task for task, _slots in _available(member, page, now))
        start, size = start + size, min(size * 4, 1000)


def _reason(task: Task, member: Member) -> str:
    if task.audit:
        return "audit"
    if task.blind:
        return "auto-accept sample"
    return (
        "half-labelled"
        if task.labelled
        else "priority"
        if task.priority > 0
        else member.project.queue_order
    )


def _shares_visits(task: Task) -> bool:
    return task.kind == TaskKind.COI and task.table_id is not None and not task.audit


def _lease(member: Member, first: Task, now: datetime, reason: str = "") -> list[Slot]:
    """Checks again under lock. A visit is wholly assisted or wholly blind."""
    where, pk = ("table_id", first.table_id) if _shares_visits(first) else ("id", first.pk)
    locked = select(Task, f"{where} = %s ORDER BY id", pk, lock=f"{LOCK} SKIP LOCKED")
    alike = [task for task in locked if _shares_visits(task) or task.pk == first.pk]
    free = sorted(_available(member, alike, now), key=lambda item: item[0].pk != first.pk)
    if not free or free[0][0].pk != first.pk:
        return []
    assisted = gate.may_assist(free[0][0], member)
    leased = []
    for task, slots in [f for f in free if gate.may_assist(f[0], member) == assisted][
        :KEYS_PER_VISIT
    ]:
        own = next((slot for slot in slots if slot.member_id == member.pk), None)
        slot = own or Slot(round=task.round, member=member)
        number = slot.number
        if number is None:
            number = free_number(slots, member.project.labels_per_task, now) or 0
            vacate(slots, number)
        slot.task, slot.number, slot.expires = task, number, now + LEASE
        slot.reason = (reason or _reason(task, member)) if task.pk == first.pk else "same table"
        slot.shown_id = task.suggestion_id if assisted else None
        slot.save()
        leased.append(slot)
    if assisted:
        update_rows(Task, ["anchor_id"], [(member.pk, slot.task_id) for slot in leased])
    return leased


def _held(member: Member, kind: str, now: datetime) -> list[Slot]:
    """A reload, or a second tab, gets the same visit again."""
    leased = select(Slot, "member_id = %s AND expires IS NOT NULL", member.pk)
    slots = sorted((s for s in leased if s.expires and s.expires > now), key=lambda slot: slot.pk)
    live = [s for s in slots if s.task.state == State.OPEN or (s.reason == "gold" and s.task.gold)]
    live = [slot for slot in live if slot.task.kind == kind]

    def visit(slot: Slot) -> object:
        task = slot.task
        return (task.table_id, not slot.shown_id) if _shares_visits(task) else task.pk

    return [slot for slot in live if visit(slot) == visit(live[0])]


def _gold(member: Member, kind: str, now: datetime) -> list[Slot]:
    """A settled task, served blind to check an annotator. Seniors can look its answer up."""
    if member.role != Role.ANNOTATOR:
        return []
    tasks = Task.objects.filter(project=member.project_id, gold=True).exclude(slots__member=member)
    task = tasks.filter(kind=kind).order_by("draw").first()
    if task is None:
        return []
    details = {"reason": "gold", "expires": now + LEASE}
    slot, _new = Slot.objects.get_or_create(
        task=task, round=task.round, member=member, defaults=details
    )
    return [slot]


def _open_on_a_table(slots: list[Slot]) -> list[Slot]:
    """Without a model, a task opens on the table that shares most of its words."""
    for task in (slot.task for slot in slots if slot.task.table_id is None):
        task.table = next(iter(search_tables(task.document_id, task.question, 1)), None)
        task.save(update_fields=["table"])
    return slots


def _from_pool(member: Member, kind: str, audit: bool, now: datetime) -> list[Slot]:
    leases = (_lease(member, task, now) for task in _candidates(member, kind, audit, now))
    return next(filter(None, leases), [])


@transaction.atomic(savepoint=False)
def next_visit(*, member: Member, kind: str = TaskKind.COI) -> list[Slot]:
    """Empty when nothing is left for this person."""
    now = timezone.now()
    if held := _held(member, kind, now):
        return held
    audit_is_due = member.audit_credit >= 1
    slots = _gold(member, kind, now) if audit_is_due else []
    for audit in (audit_is_due, not audit_is_due):
        slots = slots or _from_pool(member, kind, audit, now)
    if slots:
        is_audit = slots[0].reason in ("audit", "gold")
        credit = member.audit_credit + member.project.audit_share * len(slots) - is_audit
        member.audit_credit = min(max(credit, 0), KEYS_PER_VISIT)
        update_row(member, "audit_credit")
    return _open_on_a_table(slots)


@transaction.atomic(savepoint=False)
def visit_task(*, member: Member, task: Task) -> list[Slot]:
    """One task by choice: to revise a label, or to settle one that has no good candidate."""
    now = timezone.now()
    own = gate.revisable(member).filter(task=task, round=F("task__round")).select_related("task")
    slots = list(own) or _lease(member, task, now, "chosen")
    if not slots:
        raise InputError(_("You cannot label this task now. Others have it, or it is done."))
    return _open_on_a_table(slots)
