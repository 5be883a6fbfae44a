"""Which workers are alive, and what waits for them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from annotation.jobs.models import QUEUES, UNFINISHED, Job, JobState, Worker

SILENCE = timedelta(seconds=60)


@dataclass
class Queue:
    name: str
    workers: int
    waiting: int
    running: int
    oldest: datetime | None  # When the job that has waited longest was started.


def report_alive(name: str, served: list[str]) -> None:
    now = timezone.now()
    Worker.objects.update_or_create(name=name, defaults={"queues": served, "seen": now})
    Worker.objects.filter(seen__lt=now - SILENCE).delete()


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gt=timezone.now() - SILENCE).order_by("name")


def queues() -> list[Queue]:
    served = [queue for worker in live_workers() for queue in worker.queues]
    unfinished = Job.objects.filter(state__in=UNFINISHED).values_list("kind", "state")
    rows = list(unfinished.annotate(n=Count("*"), first=Min("created")).order_by())
    found = []
    for name, kinds in QUEUES.items():
        waiting = [row for row in rows if row[0] in kinds and row[1] == JobState.QUEUED]
        running = sum(row[2] for row in rows if row[0] in kinds and row[1] == JobState.RUNNING)
        oldest = min((row[3] for row in waiting), default=None)
        found.append(Queue(name, served.count(name), sum(r[2] for r in waiting), running, oldest))
    return found
