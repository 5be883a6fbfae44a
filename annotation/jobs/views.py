from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.jobs import services
from annotation.jobs.models import QUEUES
from annotation.pages import back, go, page, paged, project_page
from annotation.projects.models import Member, Role


@project_page(Role.ADMIN, "GET", "POST")
def job_list(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        return go(member, "job", services.start_scan(member.project, member).pk)
    jobs = services.visible_jobs(member).exclude(kind__in=QUEUES["interactive"])
    return page(request, member, "jobs/list.html", jobs=paged(request, jobs, 15))


@project_page(Role.ADMIN, "GET", "POST")
def job(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    found = get_object_or_404(services.visible_jobs(member), pk=pk)
    if request.method == "POST":
        change = services.retry_job if "retry" in request.POST else services.cancel_job
        change(member=member, job=found)
        return back(request, member)
    is_part = request.htmx  # type: ignore[attr-defined]
    return page(request, member, "jobs/job.html#job" if is_part else "jobs/job.html", job=found)
