"""Pages for keys and checks."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotation.corpus import forms, keys
from annotation.corpus.models import KEY_LENGTH, Key
from annotation.learning.asking import start_preview
from annotation.pages import errors_on, go, page, paged, posted, project_page
from annotation.projects.models import Member, Role
from extraction.errors import InputError
from extraction.exchange import KeyRecord


@project_page(Role.ADMIN, "GET", "POST")
def key_list(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.NewKeysForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            lines, file = form.cleaned_data["text"].splitlines(), form.cleaned_data["file"]
            records = [KeyRecord(line) for line in lines if line.strip()]
            records += keys.keys_in(file) if file else []
            if not records:
                raise InputError(_("Type a key, or choose a list."))
            added = keys.add_keys(admin=member, records=records)
            messages.success(request, _("New keys: %s.") % len(added))
            return go(member, "keys")
    text = request.GET.get("q", "")
    found = member.project.keys.filter(Q(text__icontains=text) | Q(group__icontains=text))
    listed = paged(request, found.order_by("archived", "-everywhere", "-pk"))
    scan = member.project.jobs.filter(kind="scan").order_by("pk").last()
    return page(request, member, "corpus/keys.html", form=form, keys=listed, job=scan)


@project_page(Role.ADMIN, "POST")
def preview(request: HttpRequest, member: Member) -> HttpResponse:
    """Of the line that is being typed."""
    typed = [line.strip() for line in request.POST.get("text", "").replace("\0", "").splitlines()]
    text = next(filter(None, reversed(typed)), "")[:KEY_LENGTH]
    if len(text) < 2:
        return HttpResponse()
    try:
        return page(
            request, member, "jobs/job.html#job", job=start_preview(admin=member, text=text)
        )
    except InputError:
        return HttpResponse()


@project_page(Role.ADMIN, "GET", "POST")
def key(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    found = get_object_or_404(member.project.keys, pk=pk)
    form = forms.KeyForm(posted(request), instance=Key.objects.get(pk=pk))
    if not keys.has_labels(found):
        del form.fields["labels_hold"]
    if form.is_valid():
        with errors_on(form):
            keys.change_key(admin=member, key=found, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return go(member, "keys")
    return page(request, member, "corpus/key.html", key=found, form=form)


@project_page(Role.ADMIN, "GET", "POST")
def checks(request: HttpRequest, member: Member) -> HttpResponse:
    found = member.project.checks.select_related("total").prefetch_related("plus", "minus")
    if (pk := request.POST.get("remove", "")).isdecimal():
        keys.remove_check(admin=member, check=get_object_or_404(found, pk=pk[:18]))
        return go(member, "checks")
    form = forms.CheckForm(member.project, posted(request))
    if form.is_valid():
        with errors_on(form):
            keys.add_check(admin=member, **form.cleaned_data)
            return go(member, "checks")
    return page(request, member, "corpus/checks.html", form=form, checks=found.order_by("pk"))
