"""For load balancers and monitors. They need no sign-in, and say nothing of any project."""

import logging
from collections.abc import Callable

from django.core.files.storage import default_storage
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from annotation.operations.status import queues

logger = logging.getLogger(__name__)


def _database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _broker() -> None:
    from annotation.jobs import broker

    broker.check()


def _workers() -> None:
    if idle := [queue.name for queue in queues() if not queue.workers]:
        raise LookupError(f"No worker serves {', '.join(idle)}.")


def _report(**checks: Callable[[], object]) -> JsonResponse:
    found = {}
    for name, check in checks.items():
        try:
            check()
            found[name] = "ok"
        except Exception as error:  # Each backend has errors of its own.
            logger.warning("The %s check failed: %s", name, error)
            found[name] = "unreachable"
    return JsonResponse(found, status=503 if "unreachable" in found.values() else 200)


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Labelling needs only the database."""
    return _report(database=_database)


@require_safe
def everything(request: HttpRequest) -> JsonResponse:
    return _report(
        database=_database,
        broker=_broker,
        storage=lambda: default_storage.exists("health"),
        workers=_workers,
    )
