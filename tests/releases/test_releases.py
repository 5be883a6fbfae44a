"""What each release stored opens whole today, and a backup moves it to any database."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from django.core.management import call_command

from annotation.jobs.models import Job
from tests.releases import record
from workers.running import run_job


def holds(now, then):
    """A later release may add fields, but never lose or change one."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def release(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "seen.json").read_text())


def in_home(folder, *command):
    env = {"KEYCELL_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "annotation.settings"}
    env = os.environ | env | {"DATABASE_URL": ""}
    return subprocess.run(
        [sys.executable, *command], env=env, check=True, stdout=subprocess.PIPE
    ).stdout


def test_its_data_folder_opens(release, tmp_path):
    assert holds(json.loads(in_home(tmp_path, "-m", record.__name__)), release["site"])


def test_its_model_folder_answers_as_it_did(release, tmp_path):
    assert record.answer(tmp_path / "model") == release["answer"]


def test_its_backup_restores_here_and_its_waiting_job_runs(
    release, tmp_path, transactional_db, monkeypatch
):
    monkeypatch.setattr("annotation.jobs.broker.send", lambda job, queue: None)
    in_home(tmp_path, "manage.py", "backup", tmp_path / "backup.zip")
    call_command("restore", tmp_path / "backup.zip")
    seen = record.seen()
    assert [name for name, then in release["site"].items() if not holds(seen[name], then)] == []
    waiting = Job.objects.get(kind="import", state="queued")
    run_job(waiting.pk)
    assert waiting.project.documents.filter(name="waiting.csv").exists()
