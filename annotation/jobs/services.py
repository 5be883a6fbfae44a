"""Starting, cancelling and retrying jobs, and rescuing those that got lost."""

import logging
import uuid
from datetime import timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.jobs.models import QUEUES, UNFINISHED, Job, JobKind, JobState
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from extraction.errors import InputError

LEASE = timedelta(seconds=45)
RESEND_AFTER = timedelta(seconds=30)
MAX_DEATHS = 3
logger = logging.getLogger(__name__)


def dispatch(job: Job) -> None:
    def send() -> None:
        from annotation.jobs import broker  # Celery is slow to import, and most requests need none.

        try:
            broker.send(job.pk, job.queue)
        except Exception:
            logger.exception("Job %s was not sent. The sweeper will send it again.", job.pk)

    transaction.on_commit(send)


def start_job(project: Project, kind: str, member: Member | None = None, **params: Any) -> Job:
    deadline = timezone.now() + RESEND_AFTER
    job = Job.objects.create(
        project=project, kind=kind, member=member, params=params, deadline=deadline
    )
    if member and job.queue != "interactive":
        log(project.pk, member, "started a job", f"{kind} {job.pk}")
    dispatch(job)
    return job


def store_upload(upload: UploadedFile) -> dict[str, str]:
    """Where any worker can read it. It is deleted when its job is done."""
    path = default_storage.save(f"uploads/{uuid.uuid4().hex}", upload)
    return {"name": upload.name or "upload", "path": path}


@transaction.atomic
def start_scan(project: Project, member: Member | None = None) -> Job:
    """A scan finds its own work, so one that has yet to start will cover this too."""
    # The lock keeps a worker from starting it before the caller's changes are committed.
    scans = project.jobs.select_for_update().filter(kind=JobKind.SCAN)
    waiting = scans.filter(state=JobState.QUEUED, stage="").first()
    return waiting or start_job(project, JobKind.SCAN, member)


def is_scanning(project: int) -> bool:
    return Job.objects.filter(project=project, kind=JobKind.SCAN, state__in=UNFINISHED).exists()


def visible_jobs(member: Member) -> QuerySet[Job]:
    """A preview or an explanation is model output, and only for the person who asked."""
    asked = Q(kind__in=QUEUES["interactive"])
    own = asked & Q(member=member)
    return member.project.jobs.filter(own | ~asked if member.is_admin else own).order_by("-pk")


def cancel_job(*, member: Member, job: Job) -> None:
    """A running job stops at its next report of progress."""
    row = Job.objects.filter(pk=job.pk)
    row.filter(state=JobState.QUEUED).update(state=JobState.CANCELLED, finished=timezone.now())
    row.filter(state=JobState.RUNNING).update(cancel_requested=True)
    log(job.project_id, member, "cancelled a job", f"{job.kind} {job.pk}")


def retry_job(*, member: Member, job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[JobState.FAILED, JobState.CANCELLED])
    fresh = {"error": "", "cancel_requested": False, "deaths": 0, "resends": 0, "finished": None}
    if not stopped.update(state=JobState.QUEUED, deadline=timezone.now() + RESEND_AFTER, **fresh):
        raise InputError(_("Only a failed or cancelled job can be retried."))
    log(job.project_id, member, "started a job", f"{job.kind} {job.pk}")
    dispatch(job)


def sweep() -> None:
    """Requeues jobs whose worker died, and resends messages that may have been lost."""
    now = timezone.now()
    for job in Job.objects.filter(state__in=UNFINISHED, deadline__lt=now):
        row = Job.objects.filter(pk=job.pk, state=job.state, deadline=job.deadline)
        if job.state == JobState.QUEUED:
            # It may only be waiting its turn, so ask less and less often.
            deadline = now + RESEND_AFTER * 2 ** min(job.resends + 1, 5)
            changed = row.update(deadline=deadline, resends=min(job.resends + 1, 100))
        elif job.cancel_requested:
            row.update(state=JobState.CANCELLED, token="", finished=now)
            continue
        elif job.deaths + 1 >= MAX_DEATHS:
            error = f"Its worker died {MAX_DEATHS} times. It may have run out of memory."
            row.update(state=JobState.FAILED, token="", finished=now, error=error)
            continue
        else:
            changed = row.update(
                state=JobState.QUEUED, token="", deaths=F("deaths") + 1, deadline=now + RESEND_AFTER
            )
        if changed:
            dispatch(job)
