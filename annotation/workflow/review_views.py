"""A senior's pages."""

from typing import Any
from urllib.parse import urlencode

import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.corpus.models import StoredTable
from annotation.corpus.rendering import table_html
from annotation.corpus.tables import load_table, search_tables
from annotation.pages import PositionField, cleaned, go, page, paged, project_page
from annotation.projects.models import Member, Role
from annotation.rest import MAX_ID
from annotation.workflow import gate, review, rounds, selectors
from annotation.workflow.kinds import KINDS, Answer
from annotation.workflow.marking import PAINTS, Marks
from annotation.workflow.models import State, Task, TaskKind
from annotation.workflow.phrases import prose_around
from extraction.errors import InputError

FILTERS = ("q", "member", "key", "document", "kind")


class RulingForm(forms.Form):
    place = forms.RegexField(r"^(none|[0-9]{1,18}:[0-9]{1,7},[0-9]{1,7}|\[.*)$", label="Cell")
    note = forms.CharField(max_length=2000, required=False)
    replaces = forms.IntegerField(min_value=0, max_value=MAX_ID, required=False)


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=2000)


class ValueForm(forms.Form):
    value = forms.CharField(max_length=2000)
    note = forms.CharField(max_length=2000, required=False)


def _list(request: HttpRequest, member: Member, tasks: Any, template: str) -> HttpResponse:
    found = paged(
        request, selectors.filtered(member, tasks, request.GET).values_list("pk", flat=True)
    )
    rows = Task.objects.filter(pk__in=list(found)).select_related("document", "decision")
    team = member.project.members.select_related("user")
    return page(
        request,
        member,
        template,
        tasks=found,
        rows=rows.order_by("pk"),
        team=team,
        states=State.choices,
        kinds=TaskKind.choices,
    )


@project_page(Role.SENIOR)
def conflicts(request: HttpRequest, member: Member) -> HttpResponse:
    return _list(request, member, review.conflicts_for(member), "workflow/conflicts.html")


@project_page(Role.SENIOR)
def task_list(request: HttpRequest, member: Member) -> HttpResponse:
    return _list(request, member, selectors.visible_tasks(member), "workflow/tasks.html")


@project_page(Role.SENIOR)
def spot_check(request: HttpRequest, member: Member) -> HttpResponse:
    if task := review.spot_check_for(member):
        return redirect(f"{reverse('task', args=[member.project_id, task.pk])}?spot=1")
    messages.info(request, _("No agreed task is left to check."))
    return go(member, "conflicts")


def _place_of(answer: Answer) -> tuple[Any, ...]:
    if "marks" in answer:
        return tuple(map(tuple, answer["marks"]))
    return (answer["table"], *answer["cell"]) if answer["cell"] else ()


def _answer_at(place: str) -> Answer:
    """From a button of the review page: "none", "table:row,col", or marks as JSON."""
    if place.startswith("["):
        try:
            return {"marks": msgspec.json.decode(place, type=Marks)}
        except msgspec.DecodeError as error:
            raise InputError(str(error)) from error
    table, _colon, cell = place.partition(":")
    return {
        "table": int(table) if cell else None,
        "cell": PositionField(required=False).clean(cell),
    }


def _picks(task: Task) -> list[dict[str, Any]]:
    """In the table's order, which says nothing of who made them."""
    kind = KINDS[task.kind]
    answers = [
        rounds.answer_of(s) for s in rounds.round_slots(task) if s.label and s.number is not None
    ]
    found = {_place_of(answer): answer for answer in answers}
    ordered = [found[place] for place in sorted(found, key=lambda place: (not place, place))]
    return [
        {"letter": letter, **answer, "described": kind.describe(answer)}
        for letter, answer in zip("ABCDE", ordered, strict=False)
    ]


def _panes(request: HttpRequest, task: Task, answers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    wanted = [answer["table"] for answer in answers if answer.get("cell")]
    wanted += [mark[0] for answer in answers for mark in answer.get("marks", [])]
    wanted = list(dict.fromkeys(wanted)) or [task.table_id]
    if (chosen := request.GET.get("table", "")).isdecimal() and not task.pinned:
        wanted.insert(0, int(chosen[:18]))
    known = StoredTable.objects.filter(document=task.document_id).in_bulk(filter(None, wanted))
    return [
        {"table": known[pk], "html": table_html(pk), "has_page": bool(load_table(pk).page)}
        for pk in dict.fromkeys(wanted)
        if pk in known
    ]


@project_page(Role.SENIOR)
def task_page(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    task = get_object_or_404(member.project.tasks.select_related("document", "key"), pk=pk)
    context: dict[str, Any] = {"task": task, "history": selectors.history(member, task)}
    if gate.may_see_answers(member, task):
        picks, decision = _picks(task), task.decision
        search = request.GET.get("find", "")[:500]
        context |= {
            "is_visible": True,
            "picks": picks,
            "decision": decision,
            "panes": _panes(request, task, [*([decision.answer] if decision else []), *picks]),
            "may_rule": review.may_rule(member, task),
            "found": search_tables(task.document_id, search, 8) if search else [],
            "suggestion": task.suggestion if decision else None,
        }
    if task.kind == TaskKind.COI:
        return page(request, member, "workflow/task.html", **context)
    context |= {"paints": PAINTS[task.kind], "prose": task.span and prose_around(task)}
    return page(request, member, "workflow/task_marking.html", **context)


def _next_review(request: HttpRequest, member: Member, task: Task) -> HttpResponse:
    filters = {name: request.GET[name] for name in FILTERS if request.GET.get(name)}
    waiting = selectors.filtered(member, review.conflicts_for(member), filters)
    if following := waiting.filter(pk__gt=task.pk).first() or waiting.first():
        return redirect(
            f"{reverse('task', args=[member.project_id, following.pk])}?{urlencode(filters)}"
        )
    return go(member, "conflicts")


@project_page(Role.SENIOR, "POST")
def decide(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    task, data = get_object_or_404(member.project.tasks, pk=pk), cleaned(RulingForm(request.POST))
    answer = _answer_at(data.pop("place"))
    review.adjudicate(senior=member, task=task, answer=answer, **data)
    messages.success(request, _("Settled: %s") % task.question)
    if request.GET.get("spot"):
        return go(member, "spot-check")
    return (
        _next_review(request, member, task) if data["replaces"] is None else go(member, "task", pk)
    )


@project_page(Role.SENIOR, "POST")
def change_task(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    task, action = get_object_or_404(member.project.tasks, pk=pk), request.POST.get("action")
    if action == "reopen":
        review.reopen(senior=member, task=task, **cleaned(ReasonForm(request.POST)))
    elif action == "value":
        review.correct_value(senior=member, task=task, **cleaned(ValueForm(request.POST)))
    elif action == "review":
        review.take_to_review(senior=member, task=task)
    elif action in ("gold", "not-gold"):
        review.set_gold(senior=member, task=task, gold=action == "gold")
    return go(member, "task", pk)
