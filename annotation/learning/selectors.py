"""A project's model versions."""

from django.db import transaction
from django.db.models import Max

from annotation.learning.models import ModelVersion, Source
from annotation.projects.models import Project
from annotation.workflow.models import TaskKind


def next_number(project: Project) -> int:
    """Call it in a transaction. One series serves every kind, so a number names one model."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    last = project.versions.aggregate(last=Max("number"))["last"]
    return 0 if last is None else last + 1


def active_version(project: Project, kind: str = TaskKind.COI) -> ModelVersion:
    """A kind's starter becomes a version when the project first needs it."""
    active = project.versions.filter(kind=kind, is_active=True)
    if found := active.first():
        return found
    with transaction.atomic():
        number = next_number(project)
        fresh = {"kind": kind, "number": number, "source": Source.STARTER, "is_active": True}
        return active.first() or project.versions.create(**fresh)
