"""Checks across keys, which catch what every annotator missed."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from django.db.models import prefetch_related_objects

from annotation.corpus.models import Check
from annotation.sql import select
from annotation.workflow.models import Task
from extraction.text import bare_value
from extraction.values.normalise import NIL

Printed = tuple[str, str | None]  # A cell's text and its value.
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def terms_of(check: Check) -> list[tuple[int, int]]:
    """Keys and signs that sum to zero."""
    added, taken = check.plus.all(), check.minus.all()
    return [(check.total_id, -1), *((k.pk, 1) for k in added), *((k.pk, -1) for k in taken)]


def fails(terms: list[tuple[int, int]], values: Mapping[int, Printed]) -> bool:
    """Each figure may be off by one in its last printed digit, as reports round or truncate."""
    gap = tolerance = Decimal(0)
    for key, sign in terms:
        text, value = values.get(key, ("", None))
        if value == NIL:
            continue
        if value is None or not _NUMBER.fullmatch(value):
            return False
        digits = Decimal(re.sub(r"\D", "", bare_value(text)) or 0)
        gap += sign * Decimal(value)
        tolerance += abs(Decimal(value)) / digits if digits else 0
    return abs(gap) > tolerance


def settled_values(document: int, keys: list[int]) -> dict[int, tuple[int, Printed]]:
    tasks = Task.objects.filter(document=document, key__in=keys, pinned=False).exclude(
        decision=None
    )
    rows = tasks.values_list("key", "pk", "decision__text", "decision__value")
    return {key: (pk, (text, value)) for key, pk, text, value in rows}


def failed_checks(task: Task) -> Iterator[tuple[Check, list[int]]]:
    """The checks on this task's key that its document fails, with the tasks in each."""
    checks = select(Check, "project_id = %s", task.project_id)
    prefetch_related_objects(checks, "plus", "minus")
    for check in checks:
        terms = terms_of(check)
        keys = [key for key, _ in terms]
        if task.key_id in keys:
            found = settled_values(task.document_id, keys)
            if fails(terms, {key: printed for key, (_, printed) in found.items()}):
                yield check, [pk for pk, _ in found.values()]
