"""The connection to Celery's broker, for the side that sends and the side that works."""

from functools import cache

from celery import Celery
from django.conf import settings

TASK = "keycell.run_job"


def configured_app() -> Celery:
    app = Celery("keycell", set_as_current=False, fixups=[])
    # The job's row is the truth, so acknowledge early and keep no results.
    app.conf.update(
        task_ignore_result=True,
        task_acks_late=False,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    if settings.CELERY_BROKER_URL:
        app.conf["broker_url"] = settings.CELERY_BROKER_URL
        app.conf.broker_transport_options = {"socket_connect_timeout": 2, "max_retries": 0}
        return app
    folders = {name: settings.HOME / "queue" / name for name in ("messages", "control")}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    app.conf["broker_url"] = "filesystem://localhost"
    app.conf.broker_transport = "annotation.jobs.filesystem:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": str(folders["messages"]),
        "data_folder_out": str(folders["messages"]),
        "control_folder": str(folders["control"]),
        "polling_interval": 0.2,
    }
    return app


@cache
def _sender() -> Celery:
    return configured_app()


def send(job: int, queue: str) -> None:
    _sender().send_task(TASK, [job], queue=queue)


def check() -> None:
    with _sender().connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
