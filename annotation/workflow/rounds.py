"""A round's outcome. Every change to a task's state or decision happens here, on a locked task."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from annotation.corpus.tables import chunks
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from annotation.sql import select, update_row
from annotation.workflow.checks import failed_checks
from annotation.workflow.kinds import KINDS, Answer
from annotation.workflow.models import Decision, Label, Origin, Slot, State, Task
from annotation.workflow.verdicts import PENDING, verdict_for
from extraction.agreement import pattern_of
from extraction.errors import InputError

LOCK = "FOR NO KEY UPDATE"


def locked(pks: Iterable[int]) -> list[Task]:
    """In order of id, so that two transactions never wait for each other."""
    ordered = chunks(sorted(pks))
    return [
        t for chunk in ordered for t in select(Task, "id IN ({}) ORDER BY id", chunk, lock=LOCK)
    ]


def slots_of(task: Task) -> list[Slot]:
    """Of every round, in order, with their labels."""
    slots = select(Slot, "task_id = %s ORDER BY round, number NULLS LAST", task.pk)
    if pks := [slot.label_id for slot in slots if slot.label_id]:
        labels = {label.pk: label for label in select(Label, "id IN ({})", pks)}
        for slot in slots:
            slot.label = labels.get(slot.label_id or 0)
    return slots


def round_slots(task: Task) -> list[Slot]:
    return [slot for slot in slots_of(task) if slot.round == task.round]


def answer_of(slot: Slot) -> Answer:
    return (slot.label and slot.label.answer) or {}


def has_ruling(task: Task) -> bool:
    """A decision that labels cannot move."""
    return task.decision is not None and task.decision.origin != Origin.AGREEMENT


def _set_decision(task: Task, decision: Decision | None, slots: list[Slot], **changes: Any) -> None:
    kind, hit = KINDS[task.kind], None
    if decision and decision.origin != Origin.AUTO and task.suggestion:
        for slot in slots:
            if slot.shown_id == task.suggestion_id:
                slot.shown = task.suggestion  # Spares a query.
        suggested = kind.suggested(task.suggestion.answers, task.suggestion.present)
        hit = kind.same(suggested, decision.answer)
    for slot in slots:
        if slot.label:
            verdict = PENDING
            if decision and decision.origin != Origin.AUTO:
                verdict = verdict_for(task, slot, answer_of(slot), decision.answer)
            if verdict != slot.verdict:
                slot.verdict = verdict
                update_row(slot, "verdict")
    task.decision, task.hit = decision, hit
    for name, value in changes.items():
        setattr(task, name, value)
    update_row(task, "decision_id", "hit", *changes)


def decide(
    task: Task, answer: Answer, origin: str, slots: list[Slot] | None = None, **details: Any
) -> None:
    text, value = KINDS[task.kind].describe(answer)
    decision = Decision.objects.create(
        task=task,
        round=task.round,
        origin=origin,
        answer=answer,
        **{"text": text, "value": value, **details},
    )
    slots = round_slots(task) if slots is None else slots
    _set_decision(task, decision, slots, state=State.SETTLED, flagged=False)
    transaction.on_commit(lambda: enforce_checks(task), robust=True)


def settle_by_import(pk: int, answer: Answer, origin: str, **details: Any) -> bool:
    """False where the task already has this answer. People's work is never overruled."""
    (task,) = locked([pk])
    if task.decision is None and not task.labelled and not task.flagged:
        decide(task, answer, origin, None, **details)
        return True
    if task.decision is None or not KINDS[task.kind].same(task.decision.answer, answer):
        raise InputError("its task already has other labels, which stand.")
    return False


def enforce_checks(task: Task) -> None:
    """After the commit, so that two values that settle at once are both seen."""
    for check, pks in failed_checks(task):
        with transaction.atomic():
            for failing in locked(pks):
                if failing.decision and failing.decision.origin in (Origin.AGREEMENT, Origin.AUTO):
                    send_to_review(failing, None, "failed a check", str(check))


def send_to_review(task: Task, member: Member | None, action: str, reason: str) -> None:
    _set_decision(task, None, round_slots(task), state=State.REVIEW, flagged=True, gold=False)
    log(task.project_id, member, action, reason, task.pk)


def settle(task: Task, project: Project, slots: list[Slot]) -> None:
    """Brings a task in line with its round's labels."""
    kind = KINDS[task.kind]
    counted = [slot for slot in slots if slot.label and slot.number is not None]
    is_full = len(counted) >= project.labels_per_task
    sets: list[list[Answer]] = []
    for answer in map(answer_of, counted):
        if equal := next((found for found in sets if kind.same(found[0], answer)), None):
            equal.append(answer)
        else:
            sets.append([answer])
    task.labelled = len(counted)
    task.first_labeller = counted[0].member_id if counted else 0
    task.pattern = pattern_of([(len(s), kind.is_absent(s[0])) for s in sets]) if is_full else ""
    update_row(task, "labelled", "first_labeller", "pattern")
    if has_ruling(task):
        _set_decision(task, task.decision, slots)
    elif is_full and len(sets) == 1 and not task.flagged:
        answer = kind.merge(sets[0])
        if task.decision is None or task.decision.answer != answer:
            decide(task, answer, Origin.AGREEMENT, slots)
    elif is_full or task.flagged:
        _set_decision(task, None, slots, state=State.REVIEW, gold=False)
    elif task.state not in (State.OPEN, State.PAUSED):
        _set_decision(task, None, slots, state=_waiting_state(task), gold=False)


def _waiting_state(task: Task) -> str:
    return State.PAUSED if task.key and task.key.archived else State.OPEN


def new_round(task: Task, member: Member | None, reason: str) -> None:
    """Earlier labels and decisions stay in the task's history."""
    task.slots.filter(expires__isnull=False).update(number=None, expires=None)
    fresh = {"labelled": 0, "first_labeller": 0, "pattern": "", "flagged": False, "gold": False}
    _set_decision(task, None, [], state=_waiting_state(task), round=task.round + 1, **fresh)
    log(task.project_id, member, "reopened", reason, task.pk)


def close_full_rounds(project: Project) -> None:
    """For when a project comes to need fewer labels."""
    full = project.tasks.filter(state=State.OPEN, labelled__gte=project.labels_per_task)
    for task in locked(full.values_list("pk", flat=True)):
        settle(task, project, round_slots(task))
