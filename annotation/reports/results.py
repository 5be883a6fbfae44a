"""The results sheet: one row for each document, one column for each key."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_noop

from annotation.corpus.models import Document, Key, StoredTable
from annotation.corpus.sources import place_of
from annotation.corpus.tables import chunks, load_tables
from annotation.learning.models import Suggestion
from annotation.projects.models import Member, Project
from annotation.workflow import gate
from annotation.workflow.models import Origin, State, Task, TaskKind
from annotation.workflow.tasks import question_of
from extraction.headers import header_path
from extraction.tables import Table
from extraction.values.normalise import NIL

SETTLED, AUTO, SUGGESTED = (
    gettext_noop("settled"),
    gettext_noop("auto-accepted"),
    gettext_noop("suggested"),
)
NOT_DISCLOSED, NOT_APPLICABLE = gettext_noop("not disclosed"), gettext_noop("not applicable")
NOT_DONE, IS_NIL, AMBIGUOUS = (
    gettext_noop("not done"),
    gettext_noop("nil"),
    gettext_noop("ambiguous"),
)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")


@dataclass(slots=True)
class Entry:
    status: str
    task: int | None = None
    text: str = ""
    value: str | None = None
    table: int | None = None
    cell: Sequence[int] | None = None
    origin: str = ""
    confidence: float | None = None
    headers: str = ""

    @property
    def remark(self) -> str:
        """What stands in place of a value."""
        if self.cell is None:
            return self.status
        return IS_NIL if self.value == NIL else AMBIGUOUS if self.value is None else ""

    @property
    def number(self) -> Decimal | None:
        return Decimal(self.value) if self.value and _NUMBER.fullmatch(self.value) else None

    @property
    def shown(self) -> str:
        return f"{self.number:,f}" if self.number is not None else self.value or ""


def sheet_keys(project: Project) -> QuerySet[Key]:
    asked = Exists(Task.objects.filter(key=OuterRef("pk"), pinned=False))
    return project.keys.filter(Q(everywhere=True) | asked, archived=False).order_by("pk")


def _suggested(member: Member, tasks: list[int]) -> dict[int, Entry]:
    waiting = [task for chunk in chunks(tasks) for task in Task.objects.filter(pk__in=chunk)]
    allowed = gate.reveal_suggestions(member, waiting)
    found = Suggestion.objects.in_bulk(
        [t.suggestion_id for t in waiting if t.pk in allowed and t.suggestion_id]
    )
    return {
        s.task_id: Entry(SUGGESTED, s.task_id, **s.answers[0])
        for s in found.values()
        if s.answers and s.present >= 0.5
    }


def sheet(
    member: Member, documents: Sequence[Document], keys: Sequence[Key], suggestions: bool
) -> list[list[Entry]]:
    tasks = Task.objects.filter(
        document__in=[d.pk for d in documents], kind=TaskKind.COI, pinned=False
    )
    if len(keys) <= 500:
        tasks = tasks.filter(key__in=[key.pk for key in keys])
    hidden = set(gate.revisable(member).values_list("task", flat=True))
    hidden = set() if member.project.labels_per_task == 1 else hidden
    entries: dict[tuple[int, int], Entry] = {}
    wanted, waiting = {key.pk for key in keys}, []
    details = (f"decision__{name}" for name in ("origin", "answer", "text", "value"))
    for pk, document, key, state, origin, answer, text, value in tasks.values_list(
        "pk", "document", "key", "state", *details
    ):
        if origin and pk not in hidden:
            status = (
                NOT_DISCLOSED
                if answer["cell"] is None
                else AUTO
                if origin == Origin.AUTO
                else SETTLED
            )
            entries[document, key] = Entry(
                status, pk, text, value, answer["table"], answer["cell"], origin
            )
        elif state != State.PAUSED and key in wanted:
            entries[document, key] = Entry(NOT_DONE, pk)
            waiting += [pk] if state == State.OPEN else []
    proposed = _suggested(member, waiting) if suggestions else {}

    def entry(document: Document, key: Key) -> Entry:
        if found := entries.get((document.pk, key.pk)):
            return proposed.get(found.task or 0, found)
        return Entry(NOT_DONE if key.everywhere and question_of(key, document) else NOT_APPLICABLE)

    return [[entry(document, key) for key in keys] for document in documents]


def add_headers(
    member: Member, rows: list[list[Entry]], tables: dict[int, Table] | None = None
) -> None:
    """Each value's header path, by its table's settled roles where it has them."""
    picked = [entry for row in rows for entry in row if entry.cell and entry.table]
    tables = tables or load_tables({entry.table or 0 for entry in picked})
    roles = {}
    for chunk in chunks(tables):
        tasks = gate.settled_for(member, Task.objects.filter(kind=TaskKind.ROLES, table__in=chunk))
        for pk, answer in tasks.values_list("table", "decision__answer"):
            roles[pk] = {(row, col): role for _table, row, col, role in answer["marks"]}
    for entry in picked:
        table, (row, col) = tables[entry.table or 0], entry.cell or (0, 0)
        entry.headers = " › ".join(
            header_path(table, table.cell_at((row, col)), roles.get(entry.table or 0))
        )


def _value(entry: Entry, key: Key) -> object:
    if entry.remark:
        return entry.remark
    return entry.value if entry.number is None or key.value_type == "text" else entry.number


def _provenance(member: Member, rows: list[list[Entry]]) -> dict[int, list[object]]:
    """By task: the table, its title, the row and column, the page or address, and its headers."""
    picked = [entry for row in rows for entry in row if entry.cell and entry.table]
    tables = load_tables({entry.table or 0 for entry in picked})
    add_headers(member, rows, tables)
    titles = dict(StoredTable.objects.filter(pk__in=tables).values_list("pk", "title"))
    found: dict[int, list[object]] = {}
    for entry in picked:
        table, (row, col) = tables[entry.table or 0], entry.cell or (0, 0)
        place = place_of(table, table.cell_at((row, col)))
        found[entry.task or 0] = [
            table.id,
            titles[entry.table or 0],
            row,
            col,
            place,
            entry.headers,
        ]
    return found


def export_rows(
    member: Member, documents: QuerySet[Document], long: bool, suggestions: bool
) -> Iterator[list[object]]:
    """In the wide form, a column of statuses follows each key if any value is not people's."""
    keys = list(sheet_keys(member.project))
    details = sorted({name for meta in documents.values_list("meta", flat=True) for name in meta})
    marked = suggestions or member.project.tasks.filter(decision__origin=Origin.AUTO).exists()
    headings = [text for key in keys for text in (key.text, f"{key.text} (status)")[: 1 + marked]]
    if long:
        headings = ["key", "value", "status", "origin", "confidence", "printed", "table", "title"]
        headings += ["row", "col", "place", "headers"]
    yield ["document", *details, *headings]
    for batch in chunks(documents, max(1, 1000 // max(len(keys), 10))):
        rows = sheet(member, batch, keys, suggestions)
        sources = _provenance(member, rows) if long else {}
        for document, row in zip(batch, rows, strict=True):
            start: list[object] = [
                document.name,
                *(document.meta.get(name, "") for name in details),
            ]
            if not long:
                pairs = (
                    (_value(e, key), e.status)[: 1 + marked]
                    for e, key in zip(row, keys, strict=True)
                )
                yield [*start, *(value for pair in pairs for value in pair)]
                continue
            for e, key in zip(row, keys, strict=True):
                about = [
                    e.status,
                    e.origin,
                    e.confidence,
                    e.text,
                    *sources.get(e.task or 0, [""] * 6),
                ]
                yield [*start, key.text, _value(e, key), *about]
