"""What project pages share: the access check, error messages and paging."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from annotation.projects.access import membership
from annotation.projects.models import Member
from extraction.errors import InputError, KeycellError

PAGE_SIZE = 50
View = Callable[..., HttpResponseBase]


def project_page(role: str, *methods: str) -> Callable[[View], View]:
    """The view gets the member in place of the project's id. A refusal becomes a message."""

    def decorate(view: View) -> View:
        @login_required
        @require_http_methods(methods or ["GET"])
        @wraps(view)
        def checked(request: HttpRequest, project: int, **lookups: Any) -> HttpResponseBase:
            member = membership(request.user, project, role)
            try:
                return view(request, member, **lookups)
            except KeycellError as error:
                messages.error(request, str(error))
                return back(request, member) if request.method == "POST" else go(member, "home")

        return checked

    return decorate


def page(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    return render(request, template, {"member": member, "project": member.project, **context})


def go(member: Member, name: str, *arguments: object) -> HttpResponse:
    return redirect(name, member.project_id, *arguments)


def back(request: HttpRequest, member: Member) -> HttpResponse:
    referrer = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(referrer, {request.get_host()})
    return redirect(referrer) if is_ours else go(member, "home")


def paged(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> "Page[Any]":
    return Paginator(items, size).get_page(request.GET.get("page"))


def posted(request: HttpRequest) -> Any:
    """A form's data: None, unless it was submitted."""
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Shows a refusal on the form, so that what was typed is not lost."""
    try:
        yield
    except KeycellError as error:
        form.add_error(None, str(error))


class PositionField(forms.RegexField):
    """A cell's address as a page holds it: "3,1"."""

    def __init__(self, **options: Any) -> None:
        super().__init__(r"^[0-9]{1,7},[0-9]{1,7}$", **options)

    def clean(self, value: Any) -> list[int] | None:
        text = super().clean(value)
        return [int(part) for part in text.split(",")] if text else None


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """For a form that has no page of its own to show its errors on."""
    if not form.is_valid():
        problems = (f"{form[name].label}: {found[0]}" for name, found in form.errors.items())
        raise InputError(" ".join(problems))
    return form.cleaned_data
