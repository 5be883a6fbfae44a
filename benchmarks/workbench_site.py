"""The workbench benchmark on one database. Its tables are U4's, and its suggestions are made up."""

from benchmarks import site  # isort: skip

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.db.models import F
from msgspec.structs import replace

from annotation.corpus.models import Key, StoredTable
from annotation.jobs.models import Job
from annotation.learning.models import Suggestion
from annotation.learning.selectors import active_version
from annotation.projects.models import Member
from annotation.workflow.models import Task
from benchmarks.data import load
from benchmarks.load import add_agreed_labels, copy_rows, cycles, link_rows, page_ms
from benchmarks.server import Client, Server, chromium, running
from extraction.exchange import LabelRecord, Query, encode_line

TASKS, TASKS_A_TABLE, COPIES = 27_000, 10, 9
LISTS = (
    "",
    "documents/",
    "keys/",
    "tasks/",
    "review/",
    "misses/",
    "jobs/",
    "members/",
    "activity/",
)
REPORTS = ("reports/", "results/", "models/")
PAINTED = """() => new Promise((resolve) => {
  const started = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
  }).observe(document.querySelector("[data-show=table]"), { childList: true });
  document.querySelector("[data-cell]").click();
})"""


def _exchange_file(settled: bool) -> SimpleUploadedFile:
    """2,700 real tables with ten keys each."""
    examples = list({example.table: example for example in load("u4", "train").examples}.values())
    lines: list[object] = []
    for n in range(TASKS // TASKS_A_TABLE):
        example = examples[n % len(examples)]
        lines.append(replace(example.table, id=f"t{n}", document=f"d{n // 10}"))
        keys = (f"Key {(n * TASKS_A_TABLE + k) % 1000}" for k in range(TASKS_A_TABLE))
        lines += [
            LabelRecord(id=key, table=f"t{n}", key=key, cell=example.cells[0])
            if settled
            else Query(key, key, f"t{n}")
            for key in keys
        ]
    return SimpleUploadedFile("tasks.jsonl", b"".join(map(encode_line, lines)))


def _import_and_export(server: Server, admin: Member) -> dict[str, float]:
    client, api, file = (
        Client(server, site.session_of(admin)),
        site.api_of(admin),
        _exchange_file(True),
    )
    started = time.perf_counter()
    site.finished(client, api, json.loads(site.upload(client, api, [file])))
    imported = time.perf_counter()
    while Job.objects.exclude(state="done").exists():
        time.sleep(0.1)
    client, asked = Client(server, site.session_of(admin)), time.perf_counter()
    job = site.finished(client, api, client.call(f"{api}snapshots/", {"method": "document"}))
    client.send(f"{api}snapshots/{job['result']['snapshot']}/download/")
    return {
        "import_s": round(imported - started, 1),
        "export_s": round(time.perf_counter() - asked, 1),
    }


@transaction.atomic
def _reopen_with_suggestions(admin: Member) -> None:
    """Every task is open, and opens on a table of its own: the worst case of one key a visit."""
    tasks, version = Task.objects.filter(project=admin.project), active_version(admin.project)
    Suggestion.objects.bulk_create(
        (
            Suggestion(
                task_id=pk, version=version, tables=[answer["table"]],
                answers=[{**answer, "confidence": 0.9, "text": "1", "value": "1"}] * 3,
                confidence=0.9, present=0.9, margin=0.8,
            )
            for pk, answer in tasks.values_list("pk", "decision__answer")
        ),
        batch_size=1000,
    )  # fmt: skip
    link_rows(Task, "suggestion_id", Suggestion, "task_id")
    tasks.update(state="open", decision=None, scanned_with=0, rank=F("draw"))
    fields = {"name": "name || '-' || t.id"}
    names = [f.column for f in StoredTable._meta.concrete_fields if f.column != "id"]
    values = ", ".join(f"s.{fields[name]}" if name in fields else f's."{name}"' for name in names)
    quoted = ", ".join(f'"{name}"' for name in names)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO annotation_storedtable ({quoted}) SELECT {values} "
            "FROM annotation_task t JOIN annotation_storedtable s ON s.id = t.table_id "
            "ORDER BY t.id"
        )
    first = StoredTable.objects.order_by("pk").values_list("pk", flat=True)[TASKS // TASKS_A_TABLE]
    tasks.update(table=F("pk") + first - tasks.order_by("pk")[0].pk)


@transaction.atomic
def _add_finished_tasks(admin: Member, people: list[Member]) -> None:
    """Nine settled tasks, each with two labels, for each task there is."""
    last_task = Task.objects.order_by("-pk")[0].pk
    for copy in range(1, COPIES + 1):
        copy_rows(Key, Key, "id <= 1000", text=f"text || ' {copy}'")
        copy_rows(
            Task, Task, f"id <= {last_task}", key_id=f"key_id + {1000 * copy}", state="'settled'",
            labelled="2", pattern="'2'", hit="TRUE", suggestion_id="NULL", decision_id="NULL",
        )  # fmt: skip
    add_agreed_labels(last_task, people, """'{"table": null, "cell": null}'""")


def _in_browser(server: Server, member: Member) -> dict[str, int]:
    session = site.session_of(member)
    with chromium() as browser:
        page, sizes = browser.new_page(), []
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        page.on(
            "response", lambda r: sizes.append(len(r.body())) if r.url.endswith(".js") else None
        )
        page.goto(f"{server.url}/p/{member.project_id}/label/")
        page.wait_for_selector("[data-cell]")
        times = [page.wait_for_timeout(100) or page.evaluate(PAINTED) for _ in range(20)]  # type: ignore[func-returns-value]
    return {"painted_ms": round(median(times)), "script_kb": round(sum(sizes) / 1000)}


def _measure(server: Server, admin: Member, people: list[Member]) -> dict[str, Any]:
    if connection.vendor == "postgresql":  # Autovacuum would have, as the data grew.
        connection.cursor().execute("VACUUM ANALYZE")
    api, sessions = site.api_of(admin), [site.session_of(person) for person in people]
    # One person opens tasks and the next settles them, which is the slower of the two.
    alone = max(median(cycles(server, api, session, 100)) for session in sessions[:2])
    started = time.perf_counter()
    with ThreadPoolExecutor(len(people)) as pool:
        done = sum(map(len, pool.map(lambda session: cycles(server, api, session, 60), sessions)))
    rate = done / (time.perf_counter() - started)
    client, base = Client(server, site.session_of(admin)), f"/p/{admin.project_id}/"
    pages = {path or "home": page_ms(client, base + path) for path in (*LISTS, *REPORTS)}
    pages["my-labels/"] = page_ms(Client(server, sessions[0]), f"{base}my-labels/")
    figures = {"cycle_ms": round(alone * 1000, 1), "labels_per_s": round(rate), "pages_ms": pages}
    figures |= _in_browser(server, people[0])
    print(figures, file=sys.stderr)
    return figures


def main() -> None:
    admin = site.new_project("bench")
    people = [site.new_member(admin, str(number)) for number in range(8)]
    with running(stdout=subprocess.DEVNULL) as server:
        figures: dict[str, Any] = _import_and_export(server, admin)
        print(figures, file=sys.stderr)
        _reopen_with_suggestions(admin)
        figures[str(TASKS)] = _measure(server, admin, people)
        _add_finished_tasks(admin, people)
        figures[str(TASKS * (COPIES + 1))] = _measure(server, admin, people)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
