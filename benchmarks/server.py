"""A real `keycell up` on a free port, for benchmarks and browser tests."""

import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

KEYCELL = [sys.executable, "-c", "from annotation.cli import main; main()"]


@dataclass
class Server:
    port: int
    process: subprocess.Popen[bytes]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def peak_gb(self) -> float:
        """Of its largest worker so far."""
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text()
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in children.split())
        return round(
            max(int(text.partition("VmHWM:")[2].split()[0]) for text in statuses) / 2**20, 1
        )


class Client:
    """One kept-alive connection, signed in with a session as a browser is."""

    def __init__(self, server: Server, session: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600)
        token = "a" * 32
        self._headers = {"Cookie": f"sessionid={session}; csrftoken={token}", "X-CSRFToken": token}

    def send(self, path: str, body: bytes | None = None, kind: str = "application/json") -> bytes:
        headers = self._headers | {"Content-Type": kind}
        self._connection.request("GET" if body is None else "POST", path, body, headers)
        response = self._connection.getresponse()
        data = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{path}: {response.status} {data[:300]!r}")
        return data

    def call(self, path: str, body: object = None) -> Any:
        return json.loads(
            self.send(path, None if body is None else json.dumps(body).encode()) or "{}"
        )

    def close(self) -> None:
        self._connection.close()


@contextmanager
def running(*options: str, env: dict[str, str] | None = None, **popen: Any) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*KEYCELL, "up"]
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "annotation.settings"} | (env or {})
    process = subprocess.Popen(
        [*command, "--port", str(port), *options], env=environment, start_new_session=True, **popen
    )
    try:
        while process.poll() is None:
            with suppress(OSError, RuntimeError):
                Client(Server(port, process), "").call("/health/")
                break
            time.sleep(0.2)
        yield Server(port, process)
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def chromium_path() -> str | None:
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    return os.environ.get("CHROMIUM") or next(filter(None, found), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    # Playwright runs an event loop in this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())
