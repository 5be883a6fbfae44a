from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.demo.reports import report
from annotation.jobs.models import Job
from annotation.jobs.services import sweep
from extraction.errors import ModelError
from workers import running
from workers.run import Stopped


def time_passes():
    Job.objects.update(deadline=timezone.now() - timedelta(seconds=1))


def test_a_job_can_be_cancelled_and_retried(team):
    job = team.start_upload({"r.html": report("A")})
    team.admin.post(f"jobs/{job['id']}/cancel/")
    assert team.finished(job)["state"] == "cancelled" and not team.project.documents.exists()
    team.admin.post(f"jobs/{job['id']}/retry/")
    assert team.finished(job)["state"] == "done"
    team.admin.post(f"jobs/{job['id']}/retry/", 400)


def test_a_running_job_stops_at_its_next_write(team):
    job = team.start_upload({"r.html": report("A")})
    run = running.claim(job["id"])
    team.admin.post(f"jobs/{job['id']}/cancel/")
    with pytest.raises(Stopped), run.writing():
        team.project.documents.create(name="half")
    assert not team.project.documents.exists()


def test_a_message_delivered_twice_runs_once(team):
    team.import_labelled(1)
    job = team.admin.post("snapshots/", method="document")
    running.run_job(job["id"])
    running.run_job(job["id"])
    assert team.project.snapshots.count() == 1


def test_a_dead_workers_job_is_run_again_and_its_token_is_void(team):
    job = team.start_upload({"r.html": report("A")})
    dead = running.claim(job["id"])
    time_passes()
    sweep()
    with pytest.raises(Stopped):
        dead.progress("Late", 1, 1)
    assert team.finished(job)["state"] == "done"


def test_a_job_that_keeps_killing_workers_fails(team):
    job = team.start_upload({"r.html": report("A")})
    for _ in range(3):
        running.claim(job["id"])
        time_passes()
        sweep()
    assert "died 3 times" in team.finished(job)["error"]


def test_a_lost_message_is_sent_again(team, monkeypatch):
    job, sent = team.start_upload({"r.html": report("A")}), []
    monkeypatch.setattr("annotation.jobs.broker.send", lambda *message: sent.append(message))
    time_passes()
    sweep()
    sweep()
    assert sent == [(job["id"], "batch")]


def test_labelling_works_when_the_model_cannot_be_loaded(team, monkeypatch):
    def unreachable(version):
        raise ModelError("Cannot load the encoder.")

    monkeypatch.setattr("workers.scanning.model_to_ask", unreachable)
    team.upload_reports(1)
    team.add_keys("Total assets")
    assert team.first.visit() is None
    team.work()
    assert "Cannot load the encoder." in team.admin.page("jobs/")
    visit = team.first.visit()
    assert not visit["assisted"] and visit["table"]["id"] == team.beside("Total assets")["table"]
