from decimal import Decimal

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from annotation.corpus.models import StoredTable
from annotation.jobs.models import QUEUES
from annotation.learning import autoaccept, versions
from annotation.learning.models import PolicyState
from annotation.pages import cleaned, errors_on, go, page, posted, project_page
from annotation.projects.access import membership
from annotation.projects.models import Member, Role
from annotation.reports.progress import live_accuracy

CONFIDENT = 0.9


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


@project_page(Role.ADMIN, "GET", "POST")
def model_list(request: HttpRequest, member: Member) -> HttpResponse:
    project, action = member.project, request.POST.get("action")
    if action == "train":
        return go(member, "job", versions.start_training(project=project, admin=member).pk)
    if action == "pretrain":
        job = versions.start_pretraining(admin=member, triples=request.FILES.get("triples"))
        return go(member, "job", job.pk)
    if action == "upload":
        upload = cleaned(ModelForm(request.POST, request.FILES))["file"]
        return go(member, "model", versions.upload_version(admin=member, upload=upload).pk)
    live = {row["version"]: row for row in live_accuracy(project)}
    rows = [
        {"version": v, "live": live.get(v.number)} for v in project.versions.order_by("-number")
    ]
    reports = [
        version.report for version in project.versions.exclude(snapshot=None).order_by("number")
    ]
    curve = [{"labels": r["labels"], "accuracy": r["val"]["all keys"]["value"]} for r in reports]
    last = project.jobs.filter(kind__in=QUEUES["train"]).order_by("pk").last()
    return page(request, member, "learning/models.html", rows=rows, curve=curve, job=last)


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
        return go(member, "models")
    errors = version.report.get("errors", [])
    # A task that has been reopened since is blind again.
    settled = member.project.tasks.filter(pk__in=[e["label"] for e in errors]).exclude(
        decision=None
    )
    visible = set(settled.values_list("pk", flat=True))
    stored = StoredTable.objects.filter(
        project=member.project, name__in=[e["table"] for e in errors]
    )
    tables = dict(stored.values_list("name", "pk"))
    rows = [
        {**error, "table": tables[error["table"]], "is_disputed": error["confidence"] >= CONFIDENT}
        for error in errors
        if error["label"] in visible
    ]
    names = {
        "all keys": _("All keys"),
        "seen keys": _("Seen keys"),
        "unseen keys": _("Unseen keys"),
        "top 3": _("In the top three"),
    }
    report = version.report
    scores = [
        (label, report["val"][n], report["test"][n])
        for n, label in names.items()
        if "val" in report
    ]
    return page(
        request,
        member,
        "learning/model.html",
        version=version,
        report=report,
        errors=rows,
        scores=scores,
    )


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
