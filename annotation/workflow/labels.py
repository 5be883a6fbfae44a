"""What an annotator does with a task: label, undo, skip or flag."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.projects.activity import log
from annotation.projects.models import Member
from annotation.workflow import gate, queue, rounds
from annotation.workflow.kinds import KINDS, Answer
from annotation.workflow.models import Label, Slot, State, Task
from annotation.workflow.verdicts import PENDING, verdict_for
from extraction.errors import InputError

# A longer time means a break, not work.
MAX_SECONDS = 600


@dataclass
class _Place:
    task: Task
    own: Slot
    slots: list[Slot]  # Of the same round, the member's own included.


def _place(member: Member, task: int, round: int | None) -> _Place:
    found = next(iter(rounds.locked([task])), None)
    slots = rounds.slots_of(found) if found else []
    own = [slot for slot in slots if slot.member_id == member.pk and round in (None, slot.round)]
    if found is None or not own:
        raise InputError(_("Task %s was not served to you.") % task)
    return _Place(found, own[-1], [slot for slot in slots if slot.round == own[-1].round])


def _check_revisable(place: _Place) -> None:
    if place.own.round != place.task.round:
        raise InputError(_("This task was reopened, so your earlier label stands as it was."))
    if rounds.has_ruling(place.task) and place.own.reason != "gold":
        raise InputError(_("A senior has ruled on this task, so your label stands as it was."))
    if not gate.in_revision_time(place.own, timezone.now()):
        raise InputError(
            _("A label can be changed for ten minutes. Ask a senior to reopen the task.")
        )


def _regain_slot(place: _Place, member: Member) -> None:
    """After a lost lease or a skip, a label counts if the round still has room for it."""
    task, own = place.task, place.own
    is_current = own.round == task.round and task.state == State.OPEN and own.reason != "gold"
    if is_current and (
        not gate.sighted(member, [task]) or gate.may_label_after_sighting(task, member)
    ):
        number = queue.free_number(place.slots, member.project.labels_per_task, timezone.now())
        if number is not None:
            queue.vacate(place.slots, number)
            own.number = number


@transaction.atomic(savepoint=False)
def submit_label(
    *, member: Member, task: int, answer: Answer, seconds: float = 0, round: int | None = None
) -> bool:
    """Whether the label counts. One that comes too late is kept all the same.

    Sending the same answer again changes nothing, so a client may always retry.
    """
    place = _place(member, task, round)
    own = place.own
    answer = KINDS[place.task.kind].validate(place.task, answer)
    if rounds.answer_of(own) != answer:
        if own.label:
            _check_revisable(place)
        elif own.number is None:
            _regain_slot(place, member)
        seconds = min(seconds, MAX_SECONDS)
        own.label = Label.objects.create(slot=own, answer=answer, seconds=seconds)
        own.labelled_at = own.labelled_at or own.label.created
        own.seconds = (own.seconds or 0) + seconds
        own.expires, own.skipped, own.verdict = None, False, PENDING
        if own.reason == "gold" and place.task.decision:
            own.verdict = verdict_for(place.task, own, answer, place.task.decision.answer)
        own.save()
        if own.number is not None and own.round == place.task.round:
            rounds.settle(place.task, member.project, place.slots)
    return own.number is not None or own.reason == "gold"


@transaction.atomic
def undo(*, member: Member, task: int) -> None:
    """Takes back a label, a skip or the member's own flag, and leases the task to them again."""
    place = _place(member, task, None)
    own = place.own
    if own.label:
        _check_revisable(place)
        Label.objects.create(slot=own, answer=None)
        own.label, own.verdict = None, ""
    elif own.skipped:
        flag = place.task.activity.order_by("pk").last()
        is_own_flag = flag is not None and (flag.action, flag.member_id) == ("flagged", member.pk)
        # A senior may have read the other labels since.
        if place.task.flagged and is_own_flag and not member.is_senior:
            place.task.flagged = False
            place.task.save(update_fields=["flagged"])
            rounds.settle(place.task, member.project, place.slots)
        own.skipped = False
        _regain_slot(place, member)
    counts = own.number is not None
    own.expires = timezone.now() + queue.LEASE if counts or own.reason == "gold" else None
    own.save()
    if counts and own.round == place.task.round:
        rounds.settle(place.task, member.project, place.slots)


@transaction.atomic
def skip(*, member: Member, task: int, reason: str = "", flag: bool = False) -> None:
    """Leaves the task to others or, with `flag`, to a senior. A skip is not a label."""
    place = _place(member, task, None)
    if place.own.label:
        raise InputError(_("You have labelled this task. Undo your label first."))
    if place.own.skipped:
        return
    place.own.number, place.own.expires, place.own.skipped = None, None, True
    place.own.save()
    if flag and place.task.state == State.OPEN:
        rounds.send_to_review(place.task, member, "flagged", reason)
    else:
        log(member.project_id, member, "skipped", reason, task)
