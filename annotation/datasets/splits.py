"""Sticky splits, about 8:1:1. Once a unit has a side, it keeps it however the data grows."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from annotation.datasets.models import Method, Side
from annotation.projects.models import Project
from extraction.text import short_hash

SPLITS = ("train", "val", "test")
# Dealt in turn, so that even five documents fill all three sides.
_DEAL = ("train", "train", "val", "train", "test", "train", "train", "train", "train", "train")

Unit = tuple[str, str]  # A scope, within which units are dealt, and the unit.


class Item(NamedTuple):
    """Hashes of what a decision belongs to."""

    group: str | None  # None for a task with no key, which every method splits by document.
    table: str
    document: str


def _units(method: str, item: Item) -> list[Unit]:
    if item.group is None:
        return [("document", item.document)]
    if method == Method.NON_ZERO_SHOT:
        return [(item.group, item.table)]
    by_group, by_document = ("group", item.group), ("document", item.document)
    if method == Method.RETRAINING:
        return [by_group, by_document]
    return [by_group if method == Method.ZERO_SHOT else by_document]


def _dealt(project: Project, method: str, scope: str, turn: int) -> str:
    if method != Method.NON_ZERO_SHOT or turn % 10 == 0:
        return _DEAL[turn % 10]
    # Most groups are small, so each starts with a training table and goes on from its own place.
    return _DEAL[1 + (turn % 10 + int(short_hash(str(project.seed), scope), 16)) % 9]


@transaction.atomic
def assign(project: Project, method: str, items: Sequence[Item]) -> list[str]:
    """Each item's split. One that is held out in two ways takes the stricter side."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    stored = Side.objects.filter(project=project, method=method)
    sides = {
        (scope, unit): side for scope, unit, side in stored.values_list("scope", "unit", "split")
    }
    turns = Counter(scope for scope, _ in sides)
    unplaced = {unit for item in items for unit in _units(method, item)} - sides.keys()
    fresh = []
    for scope, unit in sorted(unplaced, key=lambda u: short_hash(str(project.seed), method, *u)):
        sides[scope, unit] = side = _dealt(project, method, scope, turns[scope])
        turns[scope] += 1
        fresh.append(Side(project_id=project.pk, method=method, scope=scope, unit=unit, split=side))
    Side.objects.bulk_create(fresh, batch_size=1000)
    return [max((sides[u] for u in _units(method, item)), key=SPLITS.index) for item in items]
