"""Adding, changing and deleting documents."""

import uuid
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

import msgspec
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from annotation.corpus.models import NAME_LENGTH, Document, Prose, SourceFile, StoredTable
from annotation.corpus.tables import chunks, storable, to_store
from annotation.jobs.models import Job, JobKind
from annotation.jobs.services import start_job, start_scan, store_upload
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from annotation.sql import insert_rows
from annotation.workflow.tasks import add_missing_tasks, follow_edit
from extraction import tables as plain
from extraction.errors import InputError
from extraction.readers import files
from extraction.values.units import inherited_units

MAX_UPLOAD_BYTES = 2 * 2**30


def start_import(
    *,
    admin: Member,
    uploads: Sequence[UploadedFile],
    group: str = "file",
    name: str = "",
    **details: object,
) -> Job:
    if sum(upload.size or 0 for upload in uploads) > MAX_UPLOAD_BYTES:
        raise InputError(_("One upload may be 2 GB at most."))
    stored = [store_upload(upload) for upload in uploads]
    meta = {name: str(value) for name, value in details.items() if value}
    params = {"files": stored, "group": group, "name": name, "meta": meta}
    return start_job(admin.project, JobKind.IMPORT, admin, **params)


def already_imported(project: Project, hashes: Sequence[str]) -> Document | None:
    """The document that was made from these very files."""
    for document in project.documents.filter(sources__sha256=hashes[0]):
        if set(hashes) <= set(document.sources.values_list("sha256", flat=True)):
            return document
    return None


def _free_name(project: Project, wanted: str) -> str:
    """Two reports may well both be `report.pdf`."""
    name = wanted = storable(wanted)[-(NAME_LENGTH - 10) :]
    count = 1
    while project.documents.filter(name=name).exists():
        count += 1
        name = f"{wanted} ({count})"
    return name


@transaction.atomic
def store_document(
    project: Project, read: plain.Document, sources: list[tuple[str, bytes]], meta: dict[str, str]
) -> plain.Document:
    """Gives it as it was stored: a name or an id that was taken has changed.

    `{year}` in a key means the year that the tables end on, unless `meta` says otherwise.
    """
    year = read.tables[0].year
    document = Document.objects.create(
        project=project,
        name=_free_name(project, read.id),
        meta=({"year": str(year)} if year else {}) | meta,
        table_count=len(read.tables),
    )
    known = StoredTable.objects.filter(project=project)
    ids = [table.id for table in read.tables]
    keeps_ids = all(len(name) <= NAME_LENGTH and "\0" not in name for name in ids) and not any(
        known.filter(name__in=chunk).exists() for chunk in chunks(ids)
    )
    units = inherited_units(read.tables)
    rows, tables = [], []
    for order, table in enumerate(read.tables):
        name = table.id if keeps_ids else f"{document.name}#{order + 1}"
        named = msgspec.structs.replace(table, id=name, document=document.name)
        rows.append(to_store(named, document, order, units.get(table.id, "")))
        tables.append(named)
    insert_rows(StoredTable, rows)
    Prose.objects.create(document=document, passages=msgspec.json.encode(read.prose))
    for name, data in sources:
        source = SourceFile(document=document, name=name, sha256=files.fingerprint(data))
        if PurePosixPath(name).suffix.lower() == ".pdf":
            source.file.save(f"{uuid.uuid4().hex}.pdf", ContentFile(data), save=False)
        source.save()
    add_missing_tasks(project, [document])
    return msgspec.structs.replace(read, id=document.name, tables=tables)


@transaction.atomic
def change_document(
    *, admin: Member, document: Document, meta: dict[str, str], priority: int
) -> Document:
    """A task whose question changes with the details is asked again."""
    document.meta, document.priority = meta, priority
    document.save(update_fields=["meta", "priority"])
    document.tasks.filter(audit=False, blind=False).update(priority=priority)
    follow_edit(document.tasks.all(), admin)
    add_missing_tasks(admin.project, [document])
    log(admin.project_id, admin, "changed a document", f"{document}: {meta}, {priority}")
    start_scan(admin.project)
    return document


@transaction.atomic
def delete_document(*, admin: Member, document: Document) -> None:
    worked_on = Q(decisions__isnull=False) | Q(slots__revisions__isnull=False)
    if document.tasks.filter(worked_on).exists():
        raise InputError(_("%s has labels or decisions, so it cannot be deleted.") % document)
    kept = [source.file for source in document.sources.all() if source.file]
    log(admin.project_id, admin, "deleted a document", document)
    document.delete()
    for file in kept:
        transaction.on_commit(partial(file.delete, save=False))
