"""What a senior does: settle conflicts, check agreed tasks, reopen and correct."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from annotation.projects.activity import log
from annotation.projects.models import Activity, Member
from annotation.workflow import gate, rounds
from annotation.workflow.kinds import KINDS, Answer
from annotation.workflow.models import Decision, Origin, Slot, State, Task
from extraction.errors import InputError


def _not_own(senior: Member, tasks: QuerySet[Task]) -> QuerySet[Task]:
    if senior.project.self_review:
        return tasks
    own = Slot.objects.filter(task=OuterRef("pk"), round=OuterRef("round"), member=senior)
    return tasks.filter(~Exists(own.exclude(label=None)))


def conflicts_for(senior: Member) -> QuerySet[Task]:
    return _not_own(senior, senior.project.tasks.filter(state=State.REVIEW)).order_by("pk")


def spot_check_for(senior: Member) -> Task | None:
    """An agreed task that no senior has looked at, in a fixed random order."""
    tasks = senior.project.tasks.filter(state=State.SETTLED, decision__origin=Origin.AGREEMENT)
    confirmed = Activity.objects.filter(task=OuterRef("pk"), action="confirmed")
    unchecked = _not_own(senior, tasks).filter(~Exists(confirmed)).order_by("draw")
    # In a large project, the first hundredth spares checking and sorting all the rest.
    return unchecked.filter(draw__lt=0.01).first() or unchecked.first()


def may_rule(senior: Member, task: Task) -> bool:
    return _not_own(senior, Task.objects.filter(pk=task.pk)).exists()


def _lock_for(senior: Member, task: Task) -> Task:
    (task,) = rounds.locked([task.pk])
    if not may_rule(senior, task):
        raise PermissionDenied(_("You labelled this task, so another senior must decide it."))
    return task


@transaction.atomic
def adjudicate(
    *, senior: Member, task: Task, answer: Answer, note: str = "", replaces: int | None = None
) -> Decision | None:
    """`replaces` is the decision that the senior saw, so that nobody overrules one unawares."""
    task = _lock_for(senior, task)
    kind = KINDS[task.kind]
    answer = kind.validate(task, answer)
    current = task.decision
    if current and current.origin != Origin.AUTO and kind.same(current.answer, answer) and not note:
        if current.origin == Origin.AGREEMENT:
            log(task.project_id, senior, "confirmed", task=task.pk)
        return current
    if current and current.pk != replaces:
        if (current.member_id, current.note) == (senior.pk, note) and kind.same(
            current.answer, answer
        ):
            return current
        raise InputError(_("This task was settled while you were looking. Open it again."))
    slots = rounds.round_slots(task)
    labels = [rounds.answer_of(slot) for slot in slots if slot.label]
    merged = kind.merge([answer, *(label for label in labels if kind.same(label, answer))])
    rounds.decide(task, merged, Origin.ADJUDICATION, slots, member=senior, note=note)
    return task.decision


@transaction.atomic
def reopen(*, senior: Member, task: Task, reason: str) -> None:
    (task,) = rounds.locked([task.pk])
    if task.state not in (State.SETTLED, State.REVIEW):
        raise InputError(_("This task is still open."))
    rounds.new_round(task, senior, reason)


@transaction.atomic
def take_to_review(*, senior: Member, task: Task) -> None:
    """For an open task that nobody can finish, as when all have skipped it."""
    (task,) = rounds.locked([task.pk])
    if task.state == State.OPEN:
        task.slots.filter(member=senior, label=None).update(number=None, expires=None, skipped=True)
        rounds.send_to_review(task, senior, "flagged", "")


def _settled(senior: Member, task: Task) -> tuple[Task, Decision]:
    (task,) = rounds.locked([task.pk])
    if task.decision is None or not gate.may_see_answers(senior, task):
        raise InputError(_("This task is not settled yet."))
    return task, task.decision


@transaction.atomic
def correct_value(*, senior: Member, task: Task, value: str, note: str) -> None:
    """Keeps the cell, and records another reading of it."""
    task, current = _settled(senior, task)
    if not current.answer.get("cell"):
        raise InputError(_("This task has no cell, so it has no value to correct."))
    details = {"member": senior, "note": note, "value": value, "value_corrected": True}
    rounds.decide(task, current.answer, Origin.ADJUDICATION, None, **details)


@transaction.atomic
def set_gold(*, senior: Member, task: Task, gold: bool) -> None:
    task, decision = _settled(senior, task)
    if gold and decision.origin == Origin.AUTO:
        raise InputError(_("An auto-accepted value cannot check people. Confirm it first."))
    task.gold = gold
    task.save(update_fields=["gold"])
    log(task.project_id, senior, "changed a gold task", gold, task.pk)
