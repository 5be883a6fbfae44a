"""Who may see the model's answers, and other people's. Everything that shows either asks here.

A mistake of the model that two annotators both saw looks like agreement. So one person per task,
its anchor, labels with the suggestion on screen, and whoever saw it elsewhere can only be that one.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.corpus.tables import chunks
from annotation.projects.models import Member
from annotation.workflow.models import Origin, Sighting, Slot, State, Task

REVISION_TIME = timedelta(minutes=10)


def may_assist(task: Task, member: Member) -> bool:
    """Whether this person would label this task with its suggestion on screen."""
    if task.audit or task.blind or task.suggestion_id is None:
        return False
    return member.project.suggest_to_all or task.anchor_id in (None, member.pk)


def may_label_after_sighting(task: Task, member: Member) -> bool:
    """Someone who works alone must do every task, and shares an anchor with nobody."""
    return member.project.labels_per_task == 1 or may_assist(task, member)


def sighted(member: Member, tasks: Iterable[Task]) -> set[int]:
    if not member.has_sightings:
        return set()
    found = Sighting.objects.filter(member=member, task__in=[task.pk for task in tasks])
    return set(found.values_list("task", flat=True))


def _is_needed(member: Member) -> bool:
    """In so small a team, no task can be finished without this person."""
    return member.project.members.filter(is_active=True).count() <= member.project.labels_per_task


def reveal_suggestions(member: Member, tasks: Iterable[Task]) -> set[int]:
    """Records a look from outside the workbench, and gives the tasks that it may cover."""
    held = member.slots.filter(expires__isnull=False, shown=None).values_list("task", flat=True)
    blind = {*held, *revisable(member).filter(shown=None).values_list("task", flat=True)}
    only_as_anchor = not member.is_senior or _is_needed(member)
    allowed = [
        task.pk
        for task in tasks
        if task.state == State.OPEN
        and task.pk not in blind
        and (may_assist(task, member) if only_as_anchor else not (task.audit or task.blind))
    ]
    record_sightings(member, allowed)
    return set(allowed)


def record_sightings(member: Member, tasks: list[int]) -> None:
    if not tasks:
        return
    sightings = [Sighting(task_id=task, member=member) for task in tasks]
    Sighting.objects.bulk_create(sightings, ignore_conflicts=True, batch_size=500)
    Member.objects.filter(pk=member.pk).update(has_sightings=True)
    member.has_sightings = True
    if not member.is_senior or _is_needed(member):
        for chunk in chunks(tasks):
            Task.objects.filter(pk__in=chunk, anchor=None).update(anchor=member)


def in_revision_time(slot: Slot, now: datetime) -> bool:
    return slot.labelled_at is None or now - slot.labelled_at < REVISION_TIME


def revisable(member: Member) -> QuerySet[Slot]:
    """The member's labels that may still change. What came of them stays hidden until then."""
    recent = member.slots.filter(labelled_at__gt=timezone.now() - REVISION_TIME)
    unruled = Q(task__decision=None) | Q(task__decision__origin=Origin.AGREEMENT)
    return recent.filter(unruled).exclude(reason="gold")


def may_see_answers(member: Member, task: Task) -> bool:
    """Other people's labels and the task's decisions, of any round."""
    if not member.is_senior:
        return False
    if task.state in (State.OPEN, State.PAUSED):
        return False
    project = member.project
    if project.labels_per_task == 1 or (task.state == State.REVIEW and project.self_review):
        return True
    return not revisable(member).filter(task=task, round=task.round).exists()


def settled_for(member: Member, tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Those whose decision may be shown in passing. A gold task's would give a test away."""
    tasks = tasks.exclude(decision=None)
    if member.project.labels_per_task > 1:
        tasks = tasks.exclude(pk__in=revisable(member).values("task"))
    return tasks if member.is_senior else tasks.filter(gold=False)
