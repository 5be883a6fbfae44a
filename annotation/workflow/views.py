"""An annotator's pages."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.pages import page, paged, project_page
from annotation.projects.models import Member, Role
from annotation.workflow import gate, selectors
from annotation.workflow.kinds import KINDS
from annotation.workflow.marking import PAINTS
from annotation.workflow.rounds import answer_of


@ensure_csrf_cookie
@project_page(Role.ANNOTATOR)
def workbench(request: HttpRequest, member: Member) -> HttpResponse:
    return page(request, member, "workflow/workbench.html")


@ensure_csrf_cookie
@project_page(Role.ANNOTATOR)
def marking(request: HttpRequest, member: Member, kind: str) -> HttpResponse:
    return page(request, member, "workflow/marking.html", kind=kind, paints=PAINTS[kind])


@project_page(Role.ANNOTATOR)
def my_labels(request: HttpRequest, member: Member) -> HttpResponse:
    slots = paged(request, selectors.own_labels(member), 25)
    revisable = set(gate.revisable(member).values_list("pk", flat=True))
    rows = [
        {
            "slot": slot,
            "text": KINDS[slot.task.kind].text_of(answer_of(slot)),
            **selectors.outcome_for(slot, revisable),
        }
        for slot in slots
    ]
    return page(request, member, "workflow/my_labels.html", slots=slots, rows=rows)


@project_page(Role.ANNOTATOR)
def misses(request: HttpRequest, member: Member) -> HttpResponse:
    tasks = paged(request, selectors.without_candidate(member).select_related("document"), 25)
    shown = gate.reveal_suggestions(member, tasks)
    rows = [task for task in tasks if task.pk in shown]
    return page(request, member, "workflow/misses.html", tasks=tasks, rows=rows)
