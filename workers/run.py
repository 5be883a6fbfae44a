"""One worker's hold on one job."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from annotation.jobs.models import Job, JobState
from annotation.jobs.services import LEASE

SECONDS_BETWEEN_REPORTS = 0.5
logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The job was cancelled, or another worker has taken it over."""


class Run:
    def __init__(self, job: Job) -> None:
        self.job, self.project, self.params = job, job.project, job.params
        self.result: dict[str, Any] = job.result
        self.row = Job.objects.filter(pk=job.pk, token=job.token)
        self._stage, self._reported = "", 0.0

    def _write(self, **fields: Any) -> None:
        if not self.row.filter(cancel_requested=False).update(**fields):
            raise Stopped

    def progress(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage or time.monotonic() - self._reported > SECONDS_BETWEEN_REPORTS:
            self._write(stage=stage, done=done, total=total, result=self.result)
            self._stage, self._reported = stage, time.monotonic()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that commits only while this worker still holds the job."""
        with transaction.atomic():
            yield
            self._write(result=self.result, deadline=timezone.now() + LEASE)

    def finish(self) -> None:
        """Call it within `writing`, so that a job's result and its end are one commit."""
        self._write(state=JobState.DONE, finished=timezone.now(), result=self.result, stage="")

    @contextmanager
    def leased(self) -> Iterator[None]:
        """Renews the lease from a thread, as one step of work may outlast it."""
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(LEASE.total_seconds() / 4):
                try:
                    self.row.update(deadline=timezone.now() + LEASE)
                except DatabaseError:
                    logger.warning("Could not renew the lease on job %s.", self.job.pk)
                connection.close()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
