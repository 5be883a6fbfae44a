"""A worker killed at the worst moment of each kind of job, and a disk that takes no more."""

import multiprocessing
import os
import resource
import signal

import pytest
import torch
from django.db import connection

from annotation.demo.reports import report
from annotation.jobs.models import Job, JobKind
from annotation.jobs.services import sweep
from annotation.learning.models import Suggestion
from annotation.workflow.models import Label
from benchmarks.chat_server import completion, serving
from tests.app.test_jobs import time_passes
from tests.ufo import with_links
from workers.run import Run
from workers.running import run_job


def in_a_process(work):
    def run():
        torch.set_num_threads(1)  # Its threads do not survive a fork.
        work()

    connection.close()
    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join(120)
    return process.exitcode


def start(team, kind):
    task, document = team.task.pk, team.project.documents.order_by("pk").last().pk
    return {
        "import": lambda: team.start_upload({"new.html": report("B")}),
        "scan": lambda: team.add_keys("Revenue") and team.admin.post("jobs/scan/"),
        "export": lambda: team.admin.post("snapshots/", method="document"),
        "train": lambda: team.admin.post("models/train/"),
        "pretrain": lambda: team.admin.send_files("models/pretrain/"),
        "preview": lambda: team.admin.post("keys/preview/", text="Revenue"),
        "explain": lambda: team.first.post(f"tasks/{task}/explain/"),
        "opinion": lambda: team.first.post(f"tasks/{task}/opinion/"),
        "suggest": lambda: team.first.post(
            f"documents/{document}/links/", passage=0, start=0, end=4
        )["job"],
    }[kind]()["id"]


@pytest.fixture
def busy(ready):
    ready.import_labelled(5)
    ready.upload({"links.html": with_links()})
    Suggestion.objects.update(confidence=0.5)
    ready.first.visit(task=ready.task.pk)
    return ready


def visible(team):
    project = team.project
    trained = project.versions.exclude(source="starter").count()
    return project.documents.count(), project.snapshots.count(), trained


@pytest.mark.parametrize("kind", JobKind.values)
def test_a_job_that_is_killed_before_its_last_commit_takes_effect_once(busy, kind, monkeypatch):
    def die_at_the_end():
        Run.finish = lambda run: os.kill(os.getpid(), signal.SIGKILL)
        run_job(job)

    with serving(lambda request: completion("{}")) as url:
        monkeypatch.setenv("KEYCELL_LLM_URL", url)
        job, before = start(busy, kind), visible(busy)
        assert in_a_process(die_at_the_end) == -signal.SIGKILL
        assert visible(busy)[1:] == before[1:]
        time_passes()
        sweep()
        run_job(job)
        run_job(job)
    assert Job.objects.values_list("state", "deaths").get(pk=job) == ("done", 1)
    added = {"import": (1, 0, 0), "export": (0, 1, 0), "train": (0, 1, 1), "pretrain": (0, 0, 1)}
    assert visible(busy) == tuple(map(sum, zip(before, added.get(kind, (0, 0, 0)), strict=True)))
    assert Suggestion.objects.count() == Suggestion.objects.values("task").distinct().count()


def on_a_full_disk(work, room=0):
    """No file of the process may grow past `room`."""

    def run():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        work()

    return in_a_process(run)


@pytest.mark.parametrize(("kind", "room"), [("export", 500), ("train", 3_000_000)])
def test_a_job_on_a_full_disk_shows_nothing_and_runs_once_there_is_room(busy, kind, room):
    job, before = start(busy, kind), visible(busy)
    on_a_full_disk(lambda: run_job(job), room)
    assert visible(busy) == before
    if Job.objects.get(pk=job).can_retry:
        assert "File too large" in Job.objects.get(pk=job).error
        busy.admin.post(f"jobs/{job}/retry/")
    time_passes()
    sweep()
    busy.work()
    assert visible(busy)[1] == before[1] + 1


def test_a_label_that_the_disk_cannot_take_is_not_acknowledged(busy):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's disk is another process's.")
    task, answer = busy.task, busy.beside("Net income")
    assert on_a_full_disk(lambda: busy.first.label(task, answer, 503)) == 0
    assert not Label.objects.exists()
    busy.first.label(task, answer)
    assert Label.objects.count() == 1
