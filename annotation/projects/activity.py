"""Writes the audit log."""

from django.utils.translation import gettext_noop as _

from annotation.projects.models import Activity, Member

# Stored in English, and translated when shown.
ACTIONS = frozenset({
    _("changed the settings"), _("added a member"), _("changed a member"), _("reset a password"),
    _("started a job"), _("cancelled a job"), _("changed a document"), _("deleted a document"),
    _("corrected a table"), _("added keys"), _("changed a key"), _("added a check"),
    _("removed a check"), _("skipped"), _("flagged"), _("failed a check"), _("reopened"),
    _("confirmed"), _("changed a gold task"), _("activated a model"), _("uploaded a model"),
    _("changed auto-accept"), _("asked for cell roles"),
})  # fmt: skip


def log(
    project: int, member: Member | None, action: str, detail: object = "", task: int | None = None
) -> None:
    if action not in ACTIONS:
        raise ValueError(action)
    Activity.objects.create(
        project_id=project, member=member, action=action, detail=str(detail), task_id=task
    )
