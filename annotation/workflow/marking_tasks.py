"""Making `roles` and `links` tasks: on request, and from imported records."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.corpus.models import Document, StoredTable
from annotation.corpus.tables import chunks, passages_of, storable
from annotation.jobs.models import Job, JobKind
from annotation.jobs.services import start_job, start_scan
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from annotation.workflow import rounds
from annotation.workflow.kinds import MARKINGS
from annotation.workflow.models import Origin, Task, TaskKind
from annotation.workflow.tasks import new_task
from extraction.errors import InputError
from extraction.exchange import MarkingRecord, Phrase
from extraction.marking.items import phrase_at

PHRASE_LENGTH = 2000


def _roles_task(project: Project, document: Document, table: StoredTable) -> Task:
    task = new_task(project, document, None, table.title or table.name, table.pk)
    task.kind = TaskKind.ROLES
    return task


def _links_task(project: Project, document: Document, phrase: Phrase, before: int) -> Task:
    """It opens on the last table before its phrase."""
    if not phrase.text.strip() or len(phrase.text) > PHRASE_LENGTH:
        raise InputError(_("A phrase is 1 to %s characters.") % PHRASE_LENGTH)
    span = f"{phrase.passage}:{phrase.start}:{phrase.end}"
    task = new_task(project, document, None, span)
    tables = document.tables.filter(is_current=True).order_by("order")
    task.table = tables.filter(order__lt=before).last() or tables.first()
    task.kind, task.span, task.question = TaskKind.LINKS, span, storable(phrase.text)
    return task


def _stored(task: Task) -> Task:
    """The one that is already there, if any."""
    Task.objects.bulk_create([task], ignore_conflicts=True)
    same = Task.objects.filter(document=task.document_id, kind=task.kind, span=task.span)
    return (same.filter(table=task.table_id) if task.pinned else same).get()


@transaction.atomic
def ask_roles(*, admin: Member, document: Document) -> Job:
    """A task for each of the document's tables that has none."""
    for tables in chunks(document.tables.filter(is_current=True), 500):
        tasks = [_roles_task(admin.project, document, table) for table in tables]
        Task.objects.bulk_create(tasks, ignore_conflicts=True)
    log(admin.project_id, admin, "asked for cell roles", document)
    return start_scan(admin.project)


@transaction.atomic
def ask_links(
    *, member: Member, document: Document, passage: int, start: int, end: int
) -> tuple[Task, Job]:
    """The job suggests the task's cells at once, as its maker is waiting."""
    prose = passages_of(document.pk)
    phrase = phrase_at(prose, passage, start, end)
    task = _stored(_links_task(member.project, document, phrase, prose[passage].before))
    return task, start_job(member.project, JobKind.SUGGEST, member, task=task.pk)


def import_markings(
    project: Project, document: Document, records: Iterable[MarkingRecord]
) -> list[str]:
    """Gives what was wrong with the records that it passed over."""
    tables = {table.name: table for table in document.tables.all()}
    prose, errors = passages_of(document.pk), []

    def known(name: str | None) -> StoredTable:
        if name not in tables:
            raise InputError(f"its document has no table {name!r}.")
        return tables[name or ""]

    def task_for(record: MarkingRecord) -> Task:
        if record.kind == "roles" or (phrase := record.phrase) is None:
            return _roles_task(project, document, known(record.table))
        if phrase_at(prose, phrase.passage, phrase.start, phrase.end) != phrase:
            raise InputError("its text does not stand at that place in the document.")
        return _links_task(project, document, phrase, prose[phrase.passage].before)

    for record in records:
        try:
            task = task_for(record)
            marks = [(known(table).pk, *rest) for table, *rest in record.marks or []]
            answer = MARKINGS[record.kind].on_cells(task, marks)
            task = _stored(task)
            if record.marks is not None and record.origin != Origin.AUTO.value:
                rounds.settle_by_import(task.pk, answer, Origin.IMPORT)
        except InputError as error:
            errors.append(f"Label {record.id!r}: {error}")
    return errors
