from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from annotation.corpus.selectors import find_documents
from annotation.learning.selectors import active_version
from annotation.pages import page, paged, project_page
from annotation.projects.models import Member, Role
from annotation.reports import results
from annotation.reports.progress import project_report

DOCUMENTS_PER_PAGE, KEYS_PER_PAGE = 25, 12


@project_page(Role.SENIOR)
def report(request: HttpRequest, member: Member) -> HttpResponse:
    found, version = project_report(member.project), active_version(member.project)
    return page(request, member, "reports/report.html", report=found, version=version)


@project_page(Role.SENIOR)
def results_sheet(request: HttpRequest, member: Member) -> HttpResponse:
    found = find_documents(member.project, request.GET.get("q", ""))
    documents = paged(request, found, DOCUMENTS_PER_PAGE)
    keys = Paginator(results.sheet_keys(member.project), KEYS_PER_PAGE).get_page(
        request.GET.get("keys")
    )
    rows = results.sheet(member, list(documents), list(keys), bool(request.GET.get("suggestions")))
    results.add_headers(member, rows)
    context = {
        "documents": documents,
        "keys": keys,
        "rows": list(zip(documents, rows, strict=True)),
    }
    return page(request, member, "reports/results.html", **context)
