"""Every page, API call and job on a small project and on a very large one, of invented tables."""

from benchmarks import site  # isort: skip

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median, quantiles
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction

from annotation.corpus.models import Key, StoredTable
from annotation.jobs.models import UNFINISHED, Job
from annotation.projects.models import Member
from annotation.workflow.models import Task
from benchmarks.load import add_agreed_labels, copy_rows, cycles, page_ms
from benchmarks.server import KEYCELL, Client, Server, running
from extraction.exchange import KeyRecord, Query, encode_line
from extraction.tables import Cell, Table

# Documents, tables in each, and keys.
SIZES = {"small": (5, 54, 20), "large": (500, 540, 1000)}
ANNOTATORS, OPEN_TASKS, SECONDS_A_LABEL = 50, 1200, 2
LAYOUTS = ("wide", "long")
PAGES = (
    "", "documents/", "documents/{document}/", "documents/{document}/?q=Item+7", "keys/", "tasks/",
    "tasks/?q=Item+7", "tasks/{task}/", "review/", "review/spot-check/", "misses/", "results/",
    "reports/", "models/", "auto-accept/", "exports/", "jobs/", "members/", "activity/",
)  # fmt: skip
CALLS = (
    "documents/", "documents/{document}/tables/", "keys/", "tasks/", "tasks/?member={member}",
    "tasks/{task}/", "tasks/{task}/examples/", "tasks/conflicts/", "reports/", "auto-accept/",
)  # fmt: skip


def _file(documents: int, tables: int, keys: int) -> SimpleUploadedFile:
    rng, lines = random.Random(0), []
    for number in range(documents * tables):
        rows = [["", "2024", "2023"]]
        rows += [
            [f"Item {(number + r) % keys}", *(f"{rng.randrange(10**6):,}" for _ in "ab")]
            for r in range(9)
        ]
        cells = tuple(Cell(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row))
        lines.append(encode_line(Table(f"t{number}", f"d{number // tables}", cells)))
    lines += [encode_line(KeyRecord(f"Item {n} 2024", everywhere=False)) for n in range(keys)]
    lines += [
        encode_line(Query(n, f"Item {n % keys} 2024", f"t{(n + n // 270) % (documents * tables)}"))
        for n in range(OPEN_TASKS)
    ]
    return SimpleUploadedFile("all.jsonl.gz", gzip.compress(b"".join(lines), 1))


@transaction.atomic
def _settle_every_key(admin: Member, people: list[Member], tables: int) -> None:
    last = Task.objects.order_by("-pk")[0].pk
    keys, stored = admin.project.keys, StoredTable.objects.filter(project=admin.project)
    fixed = {
        "kind": "'coi'", "span": "''", "state": "'settled'", "pattern": "'2'", "round": "1",
        "labelled": "2", "hit": "TRUE", "question": "text", "key_id": "id",
        "draw": "id % 97 / 97.0",
        **dict.fromkeys(["pinned", "flagged", "gold", "audit", "blind"], "FALSE"),
        **dict.fromkeys(["decision_id", "suggestion_id", "anchor_id"], "NULL"),
        **dict.fromkeys(["scanned_with", "first_labeller", "priority", "rank"], "0"),
    }  # fmt: skip
    for document, first in stored.filter(order=0).values_list("document", "pk"):
        place = {"document_id": str(document), "table_id": f"{first} + id % {tables}"}
        copy_rows(Task, Key, f"project_id = {admin.project_id}", **fixed, **place)
    add_agreed_labels(last, people, """'{"cell": [1, 1], "table": ' || table_id || '}'""")
    keys.update(everywhere=True)


def _idle() -> None:
    while Job.objects.filter(state__in=UNFINISHED).exists():
        time.sleep(0.2)


def _labelling(server: Server, admin: Member, people: list[Member]) -> dict[str, int]:
    """Each annotator sends a label every two seconds, while a model trains."""
    api, sessions = site.api_of(admin), [site.session_of(person) for person in people]
    Client(server, site.session_of(admin)).send(
        f"{api}models/pretrain/", b"", "application/x-www-form-urlencoded"
    )
    while not admin.project.jobs.filter(kind="pretrain", stage="Training").exists():
        time.sleep(0.1)

    def work(number: int) -> list[float]:
        time.sleep(number / len(people) * SECONDS_A_LABEL)
        return cycles(server, api, sessions[number], 8, SECONDS_A_LABEL)

    with ThreadPoolExecutor(len(people)) as pool:
        times = [1000 * seconds for own in pool.map(work, range(len(people))) for seconds in own]
    admin.project.jobs.filter(kind="pretrain").update(cancel_requested=True)
    _idle()
    return {"median": round(median(times)), "95th percentile": round(quantiles(times, n=20)[-1])}


def _measure(server: Server, name: str) -> dict[str, Any]:
    admin, seconds = site.new_project(name), {}
    people = [site.new_member(admin, str(number)) for number in range(ANNOTATORS)]
    session, api, file = site.session_of(admin), site.api_of(admin), _file(*SIZES[name])

    def timed(what: str, work: Callable[[Client], object]) -> None:
        started = time.perf_counter()
        work(Client(server, session))
        seconds[what] = round(time.perf_counter() - started, 1)
        print(name, what, seconds[what], server.peak_gb(), file=sys.stderr)

    timed("import", lambda c: site.finished(c, api, json.loads(site.upload(c, api, [file]))))
    _idle()
    _settle_every_key(admin, people, SIZES[name][1])
    connection.cursor().execute(
        "VACUUM ANALYZE" if connection.vendor == "postgresql" else "SELECT 1"
    )
    task = admin.project.tasks.order_by("pk").last()
    assert task is not None
    ids = {"task": task.pk, "document": task.document_id, "member": people[0].pk}
    paths = [*(f"/p/{admin.project_id}/{p}" for p in PAGES), *(api + c for c in CALLS), "/metrics/"]
    times = {path: page_ms(Client(server, session), path.format(**ids)) for path in paths}
    print(name, times, file=sys.stderr)
    for layout in LAYOUTS:
        for kind in ("csv", "xlsx"):
            path = f"{api}reports/results/?format={kind}&layout={layout}"
            timed(f"results, {layout} {kind}", lambda c, path=path: c.send(path))  # type: ignore[misc]
    timed(
        "export",
        lambda c: site.finished(c, api, c.call(f"{api}snapshots/", {"method": "zero-shot"})),
    )
    peak = server.peak_gb()
    with tempfile.TemporaryDirectory() as scratch:
        elsewhere = os.environ | {"KEYCELL_HOME": scratch, "DATABASE_URL": ""}
        for command, env in (("backup", None), ("restore", elsewhere)):
            line = [*KEYCELL, command, f"{scratch}/site.zip"]
            start = partial(subprocess.run, line, env=env, check=True, stdout=sys.stderr)
            timed(command, lambda client: start())  # noqa: B023 (It runs at once.)
    label = _labelling(server, admin, people)
    return {"ms": times, "seconds": seconds, "worker_gb": peak, "label_ms": label}


def run() -> dict[str, Any]:
    figures = {}
    for name in SIZES:
        with running(stdout=subprocess.DEVNULL) as server:
            figures[name] = _measure(server, name)
    return figures
