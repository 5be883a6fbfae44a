"""Lists of tasks, and a task's history as one person may see it."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_noop

from annotation.projects.models import Member
from annotation.workflow import gate
from annotation.workflow.models import Label, Origin, Slot, State, Task, TaskKind

WEAK = 0.5
LABELLED, UNDID, DECIDED = gettext_noop("labelled"), gettext_noop("undid"), gettext_noop("decided")


def _id(filters: Mapping[str, Any], name: str) -> int | None:
    text = str(filters.get(name) or "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 18 else None


def filtered(member: Member, tasks: QuerySet[Task], filters: Mapping[str, Any]) -> QuerySet[Task]:
    """By `key`, `document`, `member`, `kind`, `state`, `conflicts`, their `errors` and `q`."""
    for name in ("key", "document"):
        if pk := _id(filters, name):
            tasks = tasks.filter(**{name: pk})
    if pk := _id(filters, "member"):
        slots = Slot.objects.filter(member=pk).exclude(verdict="")
        if filters.get("errors"):
            slots = slots.filter(Q(verdict__endswith=":wrong") | Q(verdict__endswith=":followed"))
        tasks = tasks.filter(pk__in=slots.values("task"))
    if filters.get("state") in State.values:
        tasks = tasks.filter(state=filters["state"])
    if filters.get("kind") in TaskKind.values:
        tasks = tasks.filter(kind=filters["kind"])
    if filters.get("conflicts"):
        tasks = tasks.filter(pattern__contains=",")
    if text := filters.get("q"):
        keys = member.project.keys.filter(text__icontains=text).values("pk")
        documents = member.project.documents.filter(name__icontains=text).values("pk")
        tasks = tasks.filter(
            Q(key__in=keys) | Q(document__in=documents) | Q(key=None, question__icontains=text)
        )
    return tasks


def visible_tasks(senior: Member) -> QuerySet[Task]:
    """Without those whose state would tell the senior how the other person answered."""
    hidden = gate.revisable(senior).values_list("task", flat=True)
    alone = senior.project.labels_per_task == 1
    return senior.project.tasks.exclude(pk__in=[] if alone else list(hidden)).order_by("pk")


def without_candidate(member: Member) -> QuerySet[Task]:
    """Open tasks for which the model found nothing good."""
    tasks = member.project.tasks.filter(
        kind=TaskKind.COI, state=State.OPEN, audit=False, blind=False
    )
    tasks = tasks.filter(suggestion__confidence__lt=WEAK).exclude(first_labeller=member.pk)
    if not member.is_senior:
        tasks = tasks.filter(Q(anchor=None) | Q(anchor=member))
    return tasks.order_by("pk")


def own_labels(member: Member) -> QuerySet[Slot]:
    slots = member.slots.exclude(labelled_at=None).exclude(label=None).order_by("-labelled_at")
    return slots.select_related("label", "task__document", "task__decision")


def outcome_for(slot: Slot, revisable: set[int]) -> dict[str, Any]:
    """What came of a person's own label, once they can no longer change it."""
    task = slot.task
    if slot.pk in revisable and slot.round == task.round:
        return {"can_revise": True}
    if task.decision is None or slot.round != task.round or ":" not in slot.verdict:
        return {}
    return {
        "agrees": slot.verdict.endswith(":right"),
        "decided": task.decision.text,
        "note": task.decision.note if task.decision.origin == Origin.ADJUDICATION else "",
    }


def history(member: Member, task: Task) -> list[dict[str, Any]]:
    """Oldest first. Answers need the gate's leave, and names wait for the decision."""
    shows_answers = gate.may_see_answers(member, task)
    shows_names = shows_answers and task.state == State.SETTLED

    def entry(item: Any, who: Member | None, what: str, **details: Any) -> dict[str, Any]:
        name = str(who) if who and (shows_names or who == member) else ""
        return {"at": item.created, "who": name, "what": what, **details}

    entries = [
        entry(event, event.member, event.action, note=event.detail)
        for event in task.activity.select_related("member__user")
        if shows_answers or event.action in ("skipped", "reopened")
    ]
    if shows_answers:
        for label in Label.objects.filter(slot__task=task).select_related("slot__member__user"):
            slot = label.slot
            details = {"round": slot.round, "answer": label.answer, "seconds": label.seconds}
            if shows_names:  # Knowing who was assisted would give the model's pick away.
                details |= {"assisted": slot.shown_id is not None, "served_as": slot.reason}
            details["counts"] = slot.label_id == label.pk and slot.number is not None
            entries.append(
                entry(label, slot.member, LABELLED if label.answer else UNDID, **details)
            )
        for decision in task.decisions.select_related("member__user"):
            details = {"round": decision.round, "answer": decision.answer, "note": decision.note}
            details |= {"origin": decision.origin, "value": decision.value}
            entries.append(entry(decision, decision.member, DECIDED, **details))
    return sorted(entries, key=lambda item: item["at"])
