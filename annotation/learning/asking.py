"""Questions that a person waits for: a key's preview, and why the model chose a cell."""

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from annotation.jobs.models import Job, JobKind, JobState
from annotation.jobs.services import start_job
from annotation.projects.models import Member, Project
from annotation.workflow import gate
from annotation.workflow.models import Task
from extraction.errors import InputError
from extraction.keys import variants
from extraction.text import squeeze


def start_preview(*, admin: Member, text: str) -> Job:
    """Each new preview replaces the last, as it comes from typing."""
    earlier = admin.project.jobs.filter(kind=JobKind.PREVIEW, member=admin, state=JobState.QUEUED)
    earlier.update(state=JobState.CANCELLED)
    return start_job(admin.project, JobKind.PREVIEW, admin, text=variants(text)[0])


def record_previews(project: Project, tasks: list[Task]) -> None:
    """Whoever previewed a key has seen the model's answer to a few of its new tasks."""
    previews = project.jobs.filter(kind=JobKind.PREVIEW, state=JobState.DONE).select_related(
        "member"
    )
    for job in previews.order_by("-pk")[:100]:
        seen = {(row["document_id"], squeeze(row["question"])) for row in job.result["found"]}
        if job.member:
            shown = [t.pk for t in tasks if (t.document_id, squeeze(t.question)) in seen]
            gate.record_sightings(job.member, shown)


def start_explanation(*, member: Member, task: Task) -> Job:
    """Of the suggestion that this person was shown."""
    slot = member.slots.filter(task=task).exclude(shown=None).order_by("round").last()
    if slot is None or slot.shown is None:
        raise PermissionDenied(_("No suggestion was shown to you on this task."))
    if not slot.shown.answers:
        raise InputError(_("The model found no cell to explain."))
    return start_job(member.project, JobKind.EXPLAIN, member, suggestion=slot.shown_id)
