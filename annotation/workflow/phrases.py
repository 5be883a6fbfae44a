"""Prose with its linked phrases, for the document view and beside a `links` task."""

from collections.abc import Container, Sequence
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotation.corpus.tables import load_table, passages_of
from annotation.projects.models import Member
from annotation.workflow import gate
from annotation.workflow.models import Task, TaskKind

PASSAGES_AROUND = 8
CELLS_NAMED = 12

Highlight = tuple[int, int, SafeString]  # Its start and end, and the attributes of its <mark>.


def passage_html(
    number: int, text: str, is_heading: bool, marks: Sequence[Highlight]
) -> SafeString:
    """Where phrases overlap, the later one starts where the earlier one ends."""
    parts, at = list[str](), 0
    for start, end, attributes in sorted(marks):
        if (start := max(start, at)) < end:
            parts += [
                escape(text[at:start]),
                f"<mark {attributes}>{escape(text[start:end])}</mark>",
            ]
            at = end
    tag, inner = "h2" if is_heading else "p", "".join([*parts, escape(text[at:])])
    return mark_safe(f'<{tag} data-passage="{number}">{inner}</{tag}>')


def prose_around(task: Task) -> SafeString:
    here, start, end = task.place
    own = [(start, end, mark_safe("data-asked"))]
    first = max(here - PASSAGES_AROUND, 0)
    passages = passages_of(task.document_id)[first : here + PASSAGES_AROUND + 1]
    return mark_safe("".join(
        passage_html(number, passage.text, passage.heading, own if number == here else [])
        for number, passage in enumerate(passages, first)
    ))  # fmt: skip


def _attributes(marks: list[list[Any]]) -> SafeString:
    """The title names the cells too, as their table may be pages away."""
    texts = (
        load_table(table).cell_at((row, col)).text for table, row, col, _ in marks[:CELLS_NAMED]
    )
    places = " ".join(",".join(map(str, mark)) for mark in marks)
    title = " · ".join(text[:30] for text in texts if text)
    return format_html('tabindex="0" data-links="{}" title="{}"', places, title)


def settled_phrases(
    member: Member, document: int, passages: Container[int]
) -> dict[int, list[Highlight]]:
    """By passage."""
    tasks = gate.settled_for(member, Task.objects.filter(document=document, kind=TaskKind.LINKS))
    found: dict[int, list[Highlight]] = {}
    for task in tasks.select_related("decision"):
        passage, start, end = task.place
        if passage in passages and task.decision and (marks := task.decision.answer["marks"]):
            found.setdefault(passage, []).append((start, end, _attributes(marks)))
    return found
