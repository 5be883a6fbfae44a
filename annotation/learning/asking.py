"""Questions that a person waits for: a key's preview, an explanation and a second opinion."""

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from annotation.jobs.models import Job, JobKind, JobState
from annotation.jobs.services import start_job
from annotation.learning.models import Suggestion
from annotation.projects.models import Member, Project
from annotation.workflow import gate
from annotation.workflow.models import Task, TaskKind
from extraction import language_model
from extraction.errors import InputError
from extraction.keys import variants
from extraction.text import squeeze

CONFIDENT = 0.9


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


def _shown(member: Member, task: Task) -> Suggestion:
    slot = member.slots.filter(task=task).exclude(shown=None).order_by("round").last()
    if slot is None or slot.shown is None:
        raise PermissionDenied(_("No suggestion was shown to you on this task."))
    return slot.shown


def start_explanation(*, member: Member, task: Task) -> Job:
    """Of the suggestion that this person was shown."""
    shown = _shown(member, task)
    if task.kind != TaskKind.COI or not shown.answers:
        raise InputError(_("The model found no cell to explain."))
    return start_job(member.project, JobKind.EXPLAIN, member, suggestion=shown.pk)


def wants_second_opinion(task: Task, shown: Suggestion) -> bool:
    is_doubtful = task.kind == TaskKind.COI and shown.answers and shown.confidence < CONFIDENT
    return bool(is_doubtful and language_model.configured())


def start_opinion(*, member: Member, task: Task) -> Job:
    """A language model's answer is a suggestion too, so whoever labels blind gets none."""
    shown = _shown(member, task)
    if not wants_second_opinion(task, shown):
        raise InputError(_("A second opinion needs a language model, and a doubtful suggestion."))
    return start_job(member.project, JobKind.OPINION, member, suggestion=shown.pk)
