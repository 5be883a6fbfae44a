import logging
import os
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from annotation.home import HOME
from annotation.jobs.models import QUEUES
from annotation.projects.services import new_password

SECONDS_TO_STOP = 5
logger = logging.getLogger(__name__)


def _commands(host: str, port: int, workers: bool) -> dict[str, list[str]]:
    python = [sys.executable, "-m"]
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    web = [
        *python, "gunicorn", "annotation.wsgi", "--bind", address, "--no-control-socket",
        "--workers", os.environ.get("KEYCELL_WEB_WORKERS", "3"), "--threads", "2", "--preload",
        "--timeout", "300", "--graceful-timeout", "2", "--log-level", "warning",
    ]  # fmt: skip
    worker = [*python, "workers", "--background"]
    return {"web server": web} | {f"{q} worker": [*worker, q] for q in QUEUES if workers}


def _check_port(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}:{port} ({error}). Try another PORT."
        ) from error


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + SECONDS_TO_STOP
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(deadline - time.monotonic(), 0))
        process.kill()
        process.wait()


class Command(BaseCommand):
    help = "Migrate the database, then run the web app and its workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=os.environ.get("PORT", "8000"))
        parser.add_argument("--no-workers", action="store_true", help="when they run elsewhere")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        _check_port(host, port)
        call_command("migrate", verbosity=0)
        lines = [f"Keycell is at http://{host}:{port}/ and keeps its data in {HOME}"]
        if not User.objects.exists():
            password = new_password()
            User.objects.create_superuser("admin", password=password)
            lines.append(f"Sign in as  admin  with the password  {password}  (shown only once).")
            lines.append("The first page offers a demo project.")
        else:
            lines.append("Lost the password? Run: keycell changepassword admin")
        connection.close()
        self.stdout.write("\n".join([*lines, "Ctrl-C stops everything."]))
        self.stdout.flush()
        self._supervise(_commands(host, port, not options["no_workers"]))

    def _supervise(self, commands: dict[str, list[str]]) -> None:
        stopping: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda received, frame: stopping.append(received))
        running = {name: subprocess.Popen(command) for name, command in commands.items()}
        try:
            while time.sleep(0.5) or not stopping:  # type: ignore[func-returns-value]
                for name, process in running.items():
                    if process.poll() is not None:
                        logger.error(
                            "The %s stopped (%s). Restarting it.", name, process.returncode
                        )
                        time.sleep(1)
                        running[name] = subprocess.Popen(commands[name])
        finally:
            _stop(list(running.values()))
