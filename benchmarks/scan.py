"""Previews and scans through the API, with U4's 80 reports loaded."""

from benchmarks import site  # isort: skip

import subprocess
import tempfile
import time
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.jobs.models import UNFINISHED, Job
from annotation.projects.models import Member
from benchmarks.data import DATA, load
from benchmarks.server import Client, Server, running
from extraction.exchange import encode_line

KEY = "{}年の個別決算における「利益剰余金合計」"


def _until_idle(admin: Member) -> dict[str, float]:
    started, first = time.perf_counter(), 0.0
    latest = admin.project.keys.order_by("pk").last()
    while Job.objects.filter(state__in=UNFINISHED).exists():
        if not first and latest and latest.tasks.exclude(suggestion=None).exists():
            first = time.perf_counter() - started
        time.sleep(0.1)
    return {"first_s": round(first, 1), "all_s": round(time.perf_counter() - started, 1)}


def _new_key(server: Server) -> dict[str, Any]:
    """Warm: a key that differs only in its year has been asked, so the vectors are cached."""
    admin = site.new_project("warm")
    session, api = site.session_of(admin), site.api_of(admin)
    paths = [DATA / "u4" / f"{part}.tables.jsonl.gz" for part in ("train", "valid")]
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in paths]
    site.upload(Client(server, session), api, files)
    _until_idle(admin)
    figures: dict[str, Any] = {}
    for text in (KEY.format(2019), KEY.format(2020)):
        client, started = Client(server, session), time.perf_counter()
        site.finished(client, api, client.call(f"{api}keys/preview/", {"text": text}))
        figures["preview_s"] = round(time.perf_counter() - started, 1)
        client.call(f"{api}keys/", {"text": text})
        figures["new_key"] = _until_idle(admin)
    return figures | {"worker_gb": server.peak_gb()}


def _new_report(server: Server) -> dict[str, float]:
    """Cold: no vector is cached, and the worker has yet to load the model."""
    admin, valid = site.new_project("cold"), load("u4", "valid")
    name = valid.examples[0].table.document
    keys = list(dict.fromkeys(e.key for e in valid.examples if e.table.document == name))[:100]
    records = [
        *({"key": key} for key in keys),
        *(t for t in valid.tables.values() if t.document == name),
    ]
    file = SimpleUploadedFile("report.jsonl", b"".join(map(encode_line, records)))
    site.upload(Client(server, site.session_of(admin)), site.api_of(admin), [file])
    return {"keys": len(keys), "all_s": _until_idle(admin)["all_s"]}


def run() -> dict[str, Any]:
    with running(stdout=subprocess.DEVNULL) as server:
        figures = _new_key(server)
    with (
        tempfile.TemporaryDirectory() as empty,
        running(env={"KEYCELL_CACHE": empty}, stdout=subprocess.DEVNULL) as server,
    ):
        return figures | {"new_report": _new_report(server)}
