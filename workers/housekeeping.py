"""What must happen now and then. Every worker does it, and each step is safe to do twice."""

import logging
import os
import socket
import time

from django.db import close_old_connections

from annotation.jobs.services import sweep
from annotation.learning import autoaccept
from annotation.learning.models import AutoAccept
from annotation.learning.versions import retrain_if_due
from annotation.operations.status import report_alive
from annotation.projects.models import Project

SECONDS = 15
logger = logging.getLogger(__name__)


def once() -> None:
    sweep()
    for policy in AutoAccept.objects.filter(state__in=autoaccept.IN_FORCE):
        autoaccept.review(policy)
    for project in Project.objects.filter(retrain_after__gt=0):
        retrain_if_due(project)


def forever(queues: list[str]) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    while True:
        try:
            close_old_connections()
            report_alive(name, queues)
            once()
        except Exception:
            logger.exception("Housekeeping failed, and will be tried again.")
        time.sleep(SECONDS)
