"""Large projects made in SQL, and the clients that are timed on them."""

import time
from statistics import median
from typing import Any

from django.db import connection
from django.utils import timezone

from annotation.projects.models import Member
from annotation.workflow.models import Decision, Label, Slot, Task
from benchmarks.server import Client, Server


def copy_rows(model: Any, source: Any, where: str, **columns: str) -> None:
    """Inserts a row for each row of `source`; columns that are not given are copied by name."""
    names = [field.column for field in model._meta.concrete_fields if field.column != "id"]
    values = ", ".join(columns.get(name, f'"{name}"') for name in names)
    target = ", ".join(f'"{name}"' for name in names)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({target}) SELECT {values} "
            f"FROM {source._meta.db_table} AS source WHERE {where}"
        )


def link_rows(model: Any, column: str, other: Any, back: str, where: str = "TRUE") -> None:
    table, others = model._meta.db_table, other._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {table} SET {column} = o.id FROM {others} o "
            f"WHERE o.{back} = {table}.id AND {where}"
        )


def add_agreed_labels(last_task: int, people: list[Member], answer: str) -> None:
    """Two labels and a decision for each later task. `answer` is SQL, on a task's columns."""
    new, now = f"id > {last_task}", f"'{timezone.now():%Y-%m-%d} 00:00:01'"
    for number in (0, 1):
        copy_rows(
            Slot, Task, new, task_id="id", number=str(number), reason="'random'", expires="NULL",
            member_id=f"{people[0].pk} + (id + {number}) % {len(people)}", skipped="FALSE",
            shown_id="NULL", label_id="NULL", labelled_at=now, seconds="3", verdict="'blind:right'",
        )  # fmt: skip
    answer = f"CAST({answer} AS jsonb)" if connection.vendor == "postgresql" else answer
    given = f"(SELECT {answer} FROM annotation_task WHERE id = source.task_id)"
    copy_rows(Label, Slot, f"task_id > {last_task}", slot_id="id", answer=given, created=now)
    link_rows(Slot, "label_id", Label, "slot_id", f"task_id > {last_task}")
    copy_rows(
        Decision, Task, new, task_id="id", origin="'agreement'", answer=answer, text="''",
        value="NULL", value_corrected="FALSE", member_id="NULL", note="''", created=now,
    )  # fmt: skip
    link_rows(Task, "decision_id", Decision, "task_id", f"o.task_id > {last_task}")


def cycles(server: Server, api: str, session: str, count: int, pause: float = 0) -> list[float]:
    client, times = Client(server, session), []
    visit = client.call(f"{api}visits/", {})["visit"]
    for _ in range(count):
        cell = visit["table"]["html"].rpartition('data-cell="')[2].partition('"')[0].split(",")
        label = {"task": visit["tasks"][0]["id"], "table": visit["table"]["id"], "cell": cell}
        started = time.perf_counter()
        visit = client.call(f"{api}labels/", {"labels": [label], "next": True})["visit"]
        times.append(time.perf_counter() - started)
        if pause:
            client.close()  # The server would, meanwhile.
            time.sleep(pause)
    return times


def page_ms(client: Client, path: str) -> int:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        client.send(path)
        times.append(time.perf_counter() - started)
    return round(median(times) * 1000)
