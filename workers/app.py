"""The Celery app: `celery -A workers.app worker`, or simply `python -m workers QUEUE...`."""

import os
import threading
from typing import Any

import django
from celery import signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")
django.setup()

from annotation.jobs.broker import TASK, configured_app  # noqa: E402
from workers import housekeeping, running  # noqa: E402

app = configured_app()
app.task(name=TASK)(running.run_job)


@signals.worker_ready.connect
def start_housekeeping(**details: Any) -> None:
    queues = sorted(app.amqp.queues.consume_from)
    threading.Thread(target=housekeeping.forever, args=[queues], daemon=True).start()


@signals.setup_logging.connect
def keep_django_logging(**details: Any) -> None:
    """Celery leaves logging alone once this signal has a receiver."""
