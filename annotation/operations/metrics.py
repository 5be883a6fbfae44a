"""Prometheus metrics. They are read from the database, so any web process gives the same."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Count, Max
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from annotation.jobs.models import Job
from annotation.operations.status import queues
from annotation.workflow.models import Label, Task


def _gauge(name: str, about: str, labels: list[str], rows: Iterable[Any]) -> Metric:
    family = GaugeMetricFamily(f"keycell_{name}", about, labels=labels)
    for *names, value in rows:
        family.add_metric(list(map(str, names)), value)
    return family


class Site(Collector):
    def collect(self) -> Iterator[Metric]:
        found, now = queues(), timezone.now()
        yield _gauge("workers", "Live workers", ["queue"], ((q.name, q.workers) for q in found))
        waits = ((q.name, (now - (q.oldest or now)).total_seconds()) for q in found)
        yield _gauge("wait_seconds", "The age of the oldest waiting job", ["queue"], waits)
        jobs = Job.objects.values_list("kind", "state").annotate(n=Count("*")).order_by()
        yield _gauge("jobs", "Jobs", ["kind", "state"], jobs)
        tasks = Task.objects.values_list("project", "state").annotate(n=Count("*")).order_by()
        yield _gauge("tasks", "Tasks", ["project", "state"], tasks)
        # Labels are never deleted, so the last id counts them without a scan.
        last = Label.objects.aggregate(last=Max("pk"))["last"] or 0
        yield CounterMetricFamily("keycell_labels", "Labels and their revisions", last)
