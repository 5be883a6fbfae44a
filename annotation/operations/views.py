"""For site administrators."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from rest_framework.decorators import api_view
from rest_framework.request import Request

from annotation.jobs.models import UNFINISHED, Job
from annotation.operations import status
from annotation.operations.metrics import Site

JOBS_LISTED = 50


def _check_site_administrator(user: Any) -> None:
    if not user.is_superuser:
        raise PermissionDenied(_("This is for site administrators."))


@login_required
@require_safe
def workers(request: HttpRequest) -> HttpResponse:
    _check_site_administrator(request.user)
    jobs = Job.objects.filter(state__in=UNFINISHED).select_related("project")
    context = {
        "queues": status.queues(),
        "workers": status.live_workers(),
        "jobs": jobs.order_by("-state", "pk")[:JOBS_LISTED],
    }
    return render(request, "operations/workers.html", context)


@extend_schema(exclude=True)
@api_view(["GET"])
def metrics(request: Request) -> HttpResponse:
    _check_site_administrator(request.user)
    return HttpResponse(generate_latest(Site()), CONTENT_TYPE_LATEST)
