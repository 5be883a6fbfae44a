"""Claims a job, runs it, and records how it ended."""

import logging
import time
import uuid
from importlib import import_module

from django.core.files.storage import default_storage
from django.db import InterfaceError, OperationalError, close_old_connections, connection
from django.utils import timezone

from annotation.corpus.tables import storable
from annotation.jobs.models import Job, JobKind, JobState
from annotation.jobs.services import LEASE, RESEND_AFTER, dispatch
from extraction.errors import KeycellError
from workers.run import Run, Stopped

# Imported on use, so that only a worker that needs torch loads it. A handler that returns without
# finishing its job goes to the back of the queue, which keeps long work from blocking short work.
HANDLERS: dict[str, str] = {
    JobKind.IMPORT: "importing.run_import",
    JobKind.SCAN: "scanning.run_scan",
    JobKind.EXPORT: "exporting.run_export",
    JobKind.TRAIN: "training.run_training",
    JobKind.PRETRAIN: "training.run_pretraining",
    JobKind.PREVIEW: "answering.run_preview",
    JobKind.EXPLAIN: "answering.run_explanation",
    JobKind.SUGGEST: "answering.run_suggestion",
    JobKind.OPINION: "answering.run_opinion",
}
logger = logging.getLogger(__name__)


def claim(pk: int) -> Run | None:
    """None where the message is a repeat, or the job was cancelled."""
    token = uuid.uuid4().hex
    waiting = Job.objects.filter(pk=pk, state=JobState.QUEUED)
    waiting.update(state=JobState.RUNNING, token=token, deadline=timezone.now() + LEASE, resends=0)
    job = Job.objects.select_related("project").filter(pk=pk, token=token).first()
    return Run(job) if job else None


def _end(run: Run, state: str, error: str = "") -> None:
    running = run.row.filter(state=JobState.RUNNING)
    running.update(state=state, error=storable(error), finished=timezone.now(), token="")


def _work(run: Run) -> None:
    module, _, function = HANDLERS[run.job.kind].partition(".")
    with run.leased():
        getattr(import_module(f"workers.{module}"), function)(run)
    unfinished = run.row.filter(state=JobState.RUNNING, cancel_requested=False)
    if unfinished.update(state=JobState.QUEUED, token="", deadline=timezone.now() + RESEND_AFTER):
        dispatch(run.job)
    elif run.row.filter(state=JobState.DONE).exists():
        for file in run.params.get("files", []):
            default_storage.delete(file["path"])
    else:
        raise Stopped


def run_job(pk: int) -> None:
    if not connection.in_atomic_block:
        close_old_connections()
    if (run := claim(pk)) is None:
        return
    started = time.monotonic()
    try:
        _work(run)
        about = {"job": pk, "kind": run.job.kind, "seconds": round(time.monotonic() - started, 2)}
        logger.info("Job %s ran.", pk, extra=about)
    except Stopped:
        _end(run, JobState.CANCELLED)
    except KeycellError as error:
        _end(run, JobState.FAILED, str(error))
    except (OperationalError, InterfaceError):
        logger.exception("Job %s lost the database. The sweeper will run it again.", pk)
    except Exception as error:
        logger.exception("Job %s failed.", pk)
        _end(run, JobState.FAILED, f"{type(error).__name__}: {error}")
