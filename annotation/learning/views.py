from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.corpus.models import StoredTable
from annotation.jobs.models import QUEUES
from annotation.learning import autoaccept, versions
from annotation.learning.asking import CONFIDENT
from annotation.learning.models import PolicyState
from annotation.pages import cleaned, errors_on, go, page, posted, project_page
from annotation.projects.access import membership
from annotation.projects.models import Member, Role
from annotation.reports.progress import live_accuracy
from annotation.workflow.models import TaskKind

MEASURES = {
    "all keys": _("All keys"),
    "seen keys": _("Seen keys"),
    "unseen keys": _("Unseen keys"),
    "top 3": _("In the top three"),
    "cell accuracy": _("Accuracy"),
    "macro F1": _("Macro-F1"),
    "total F1": _("Total F1"),
    "name F1": _("F1 of names"),
    "value F1": _("F1 of values"),
}


class ModelForm(forms.Form):
    file = forms.FileField()


class PolicyForm(forms.Form):
    percent = forms.DecimalField(
        label=_("Precision, in percent"),
        initial=Decimal(99),
        decimal_places=2,
        min_value=autoaccept.LEAST_PRECISION * 100,
        max_value=autoaccept.MOST_PRECISION * 100,
    )
    sample_size = forms.IntegerField(
        label=_("Sample size"),
        initial=1000,
        min_value=1,
        max_value=100_000,
        help_text=_("99% takes at least 299 labels. A larger sample can bear a few errors."),
    )


def _scores(report: dict[str, Any]) -> list[tuple[Any, Any, Any]]:
    """Each measure's name, and its figures on validation and test. The headline comes first."""
    found = [name for name in MEASURES if name in report.get("val", {})]
    return [(MEASURES[name], report["val"][name], report["test"][name]) for name in found]


@project_page(Role.ADMIN, "GET", "POST")
def model_list(request: HttpRequest, member: Member) -> HttpResponse:
    project, action = member.project, request.POST.get("action")
    kind = request.GET["kind"] if request.GET.get("kind") in TaskKind.values else TaskKind.COI
    if action == "train":
        job = versions.start_training(project=project, admin=member, kind=kind)
        return go(member, "job", job.pk)
    if action == "pretrain":
        job = versions.start_pretraining(admin=member, triples=request.FILES.get("triples"))
        return go(member, "job", job.pk)
    if action == "upload":
        upload = cleaned(ModelForm(request.POST, request.FILES))["file"]
        return go(member, "model", versions.upload_version(admin=member, upload=upload).pk)
    live = {row["version"]: row for row in live_accuracy(project)}
    own = list(project.versions.filter(kind=kind).order_by("number"))
    rows = [{"version": version, "live": live.get(version.number)} for version in reversed(own)]
    curve = [
        {"labels": report["labels"], "accuracy": _scores(report)[0][1]["value"]}
        for report in (version.report for version in own if version.snapshot_id)
    ]
    last = project.jobs.filter(kind__in=QUEUES["train"], params__of=kind).order_by("pk").last()
    context = {"rows": rows, "curve": curve, "job": last, "kind": kind, "kinds": TaskKind.choices}
    return page(request, member, "learning/models.html", **context)


@project_page(Role.SENIOR, "GET", "POST")
def model(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    version = get_object_or_404(member.project.versions, pk=pk)
    if request.method == "POST":
        versions.activate(
            version=version, admin=membership(request.user, member.project_id, Role.ADMIN)
        )
        messages.success(
            request, _("%s is now active. Open tasks get its suggestions shortly.") % version
        )
        return redirect(f"{reverse('models', args=[member.project_id])}?kind={version.kind}")
    report = version.report
    errors, weakest = report.get("errors", []), report.get("weakest", [])
    # A task that has been reopened since is blind again.
    settled = member.project.tasks.exclude(decision=None)
    listed = settled.filter(pk__in=[item["label"] for item in (*errors, *weakest)])
    visible = dict(listed.values_list("pk", "question"))
    stored = StoredTable.objects.filter(
        project=member.project, name__in=[e["table"] for e in errors]
    )
    tables = dict(stored.values_list("name", "pk"))
    context = {
        "errors": [
            {**e, "table": tables[e["table"]], "is_disputed": e["confidence"] >= CONFIDENT}
            for e in errors
            if e["label"] in visible
        ],
        "weakest": [
            {**w, "question": visible[w["label"]]} for w in weakest if w["label"] in visible
        ],
        "scores": _scores(report),
    }
    return page(request, member, "learning/model.html", version=version, report=report, **context)


@project_page(Role.ADMIN, "GET", "POST")
def auto_accept(request: HttpRequest, member: Member) -> HttpResponse:
    if "stop" in request.POST:
        autoaccept.turn_off(admin=member, revert=request.POST["stop"] == "revert")
        return go(member, "auto-accept")
    form = PolicyForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            precision = float(form.cleaned_data["percent"] / 100)
            autoaccept.start(
                admin=member, precision=precision, sample_size=form.cleaned_data["sample_size"]
            )
            return go(member, "auto-accept")
    status = autoaccept.status(member.project)
    state = PolicyState(status["state"])
    context = {"status": status, "state": state.label, "in_force": state in autoaccept.IN_FORCE}
    return page(request, member, "learning/auto_accept.html", form=form, **context)
