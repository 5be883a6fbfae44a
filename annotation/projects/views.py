from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from annotation.demo.project import create_demo
from annotation.jobs.models import QUEUES
from annotation.jobs.services import visible_jobs
from annotation.pages import errors_on, go, page, paged, posted, project_page
from annotation.projects import forms, services
from annotation.projects.models import ApiToken, Member, Project, Role
from annotation.projects.tokens import create_token
from annotation.reports.progress import state_counts
from annotation.workflow.review import conflicts_for


@login_required
@require_http_methods(["GET", "POST"])
def projects(request: HttpRequest) -> HttpResponse:
    form = forms.NewProjectForm(posted(request))
    if "demo" in request.POST:
        return go(create_demo(user=request.user), "home")
    if request.method == "POST" and not request.user.is_superuser:
        raise PermissionDenied
    if form.is_valid():
        return go(services.create_project(user=request.user, **form.cleaned_data), "home")
    own = Member.objects.filter(user=request.user.pk, is_active=True).select_related("project")
    return render(request, "projects/list.html", {"memberships": own.order_by("pk"), "form": form})


@project_page(Role.ANNOTATOR)
def home(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    context: dict[str, Any] = {"own": member.slots.exclude(labelled_at=None).count()}
    if member.is_senior:  # The counts would tell an annotator whether their last label agreed.
        states = state_counts(project)
        total = sum(states.values()) - states["paused"]
        context |= {"states": states, "total": total, "conflicts": conflicts_for(member).count()}
    if member.is_admin:
        context |= {
            "has_documents": project.documents.exists(),
            "has_keys": project.keys.exists(),
            "has_team": project.members.filter(is_active=True).count() >= project.labels_per_task,
            "jobs": visible_jobs(member).exclude(kind__in=QUEUES["interactive"])[:3],
        }
    return page(request, member, "projects/home.html", **context)


@project_page(Role.ADMIN, "GET", "POST")
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.SettingsForm(posted(request), instance=Project.objects.get(pk=member.project_id))
    if form.is_valid():
        services.change_project(admin=member, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return go(member, "settings")
    return page(request, member, "projects/settings.html", form=form)


def _members_page(request: HttpRequest, member: Member, form: Any, **context: Any) -> HttpResponse:
    """A new password is rendered at once, as a message would pass through a cookie."""
    team = member.project.members.select_related("user").order_by("pk")
    return page(
        request,
        member,
        "projects/members.html",
        form=form,
        team=team,
        roles=Role.choices,
        **context,
    )


@project_page(Role.ADMIN, "GET", "POST")
def members(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.MemberForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            added, password = services.add_member(admin=member, **form.cleaned_data)
            return _members_page(request, member, forms.MemberForm(), who=added, password=password)
    return _members_page(request, member, form)


@project_page(Role.ADMIN, "POST")
def change_member(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    other = get_object_or_404(member.project.members, pk=pk)
    if "reset" in request.POST:
        password = services.reset_password(admin=member, member=other)
        return _members_page(request, member, forms.MemberForm(), who=other, password=password)
    form = forms.MemberChangeForm(request.POST)
    if form.is_valid():
        services.change_member(admin=member, member=other, **form.cleaned_data)
        messages.success(request, _("Saved."))
    return redirect("projects") if other == member else go(member, "members")


@project_page(Role.ADMIN)
def activity(request: HttpRequest, member: Member) -> HttpResponse:
    entries = member.project.activity.select_related("member__user").order_by("-pk")
    return page(request, member, "projects/activity.html", entries=paged(request, entries))


@login_required
@require_http_methods(["GET", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    form, secret = forms.TokenForm(posted(request)), None
    if form.is_valid():
        secret, form = create_token(user=request.user, **form.cleaned_data), forms.TokenForm()
    tokens = ApiToken.objects.filter(user=request.user.pk).order_by("pk")
    return render(
        request, "accounts/account.html", {"form": form, "tokens": tokens, "secret": secret}
    )


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(ApiToken, user=request.user.pk, pk=pk).delete()
    return redirect("account")
