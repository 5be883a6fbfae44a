"""Pages for documents and their tables."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.corpus import corrections, documents, forms
from annotation.corpus.models import StoredTable
from annotation.corpus.rendering import table_html
from annotation.corpus.selectors import find_documents
from annotation.corpus.tables import current_tables, load_table, passages_of, search_tables
from annotation.pages import cleaned, errors_on, go, page, paged, posted, project_page
from annotation.projects.models import Member, Role
from annotation.workflow.marking_tasks import ask_roles
from annotation.workflow.phrases import passage_html, settled_phrases
from extraction.values.units import table_unit

TABLES_PER_PAGE = 20


def _only_admins_post(request: HttpRequest, member: Member) -> None:
    if request.method == "POST" and not member.is_admin:
        raise PermissionDenied


@project_page(Role.ANNOTATOR, "GET", "POST")
def document_list(request: HttpRequest, member: Member) -> HttpResponse:
    _only_admins_post(request, member)
    form = forms.UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            job = documents.start_import(admin=member, **form.cleaned_data)
            return go(member, "job", job.pk)
    found = find_documents(member.project, request.GET.get("q", ""))
    return page(
        request, member, "corpus/documents.html", form=form, documents=paged(request, found)
    )


def _blocks(
    member: Member, document: int, tables: list[StoredTable], with_prose: bool, is_last: bool
) -> list[dict[str, Any]]:
    """Prose and tables in reading order."""
    blocks: list[tuple[int, int, dict[str, Any]]] = [
        (table.order, 1, {"table": table, "html": table_html(table.pk)}) for table in tables
    ]
    if with_prose and tables:
        first, last = tables[0].order, float("inf") if is_last else tables[-1].order
        shown = {n: p for n, p in enumerate(passages_of(document)) if first <= p.before <= last}
        linked = settled_phrases(member, document, shown.keys())
        blocks += [
            (p.before, 0, {"prose": passage_html(n, p.text, p.heading, linked.get(n, []))})
            for n, p in shown.items()
        ]
        blocks.sort(key=lambda block: block[:2])
    return [block for _order, _kind, block in blocks]


@ensure_csrf_cookie
@project_page(Role.ANNOTATOR, "GET", "POST")
def document(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    found = get_object_or_404(member.project.documents, pk=pk)
    _only_admins_post(request, member)
    if "delete" in request.POST:
        documents.delete_document(admin=member, document=found)
        messages.success(request, _("Deleted."))
        return go(member, "documents")
    if "roles" in request.POST:
        ask_roles(admin=member, document=found)
        messages.success(request, _("Its tables are now under Label, Cell roles."))
        return go(member, "document", pk)
    form = forms.DocumentForm(
        posted(request), initial={"meta": found.meta, "priority": found.priority}
    )
    if form.is_valid():
        documents.change_document(admin=member, document=found, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return go(member, "document", pk)
    query = request.GET.get("q", "")[:500]
    listed = search_tables(pk, query, TABLES_PER_PAGE) if query else current_tables(pk)
    tables = paged(request, listed, TABLES_PER_PAGE)
    blocks = _blocks(member, pk, list(tables), not query, not tables.has_next())
    context = {"document": found, "tables": tables, "blocks": blocks, "form": form}
    return page(
        request,
        member,
        "corpus/document.html",
        has_prose=any("prose" in b for b in blocks),
        **context,
    )


@project_page(Role.ANNOTATOR, "GET", "POST")
def table(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    stored = get_object_or_404(
        StoredTable.objects.select_related("document"), project=member.project, pk=pk
    )
    if request.method == "POST":
        if not member.is_senior:
            raise PermissionDenied
        new = corrections.correct(
            senior=member, stored=stored, **cleaned(forms.CorrectionForm(request.POST))
        )
        messages.success(request, _("Saved."))
        return go(member, "table", new.pk) if new else go(member, "document", stored.document_id)
    stated = table_unit(load_table(pk))
    unit = stated.text if stated else stored.inherited_unit
    return page(request, member, "corpus/table.html", table=stored, html=table_html(pk), unit=unit)
