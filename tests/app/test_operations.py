"""Backups, health, metrics and the page of workers."""

import zipfile
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from annotation.operations import backups
from annotation.operations.status import report_alive
from annotation.workflow.models import Label


def test_a_backup_is_of_one_moment_and_holds_nobody_up(ready, tmp_path, monkeypatch):
    def label_meanwhile():
        ready.settle()
        connection.close()

    def files_of(model, usual=backups._files_of):
        if model._meta.model_name == "user":  # The first table to be read.
            with ThreadPoolExecutor() as pool:
                pool.submit(label_meanwhile).result()
        return usual(model)

    monkeypatch.setattr(backups, "_files_of", files_of)
    call_command("backup", tmp_path / "site.zip")
    assert (tmp_path / "site.zip").stat().st_mode & 0o077 == 0
    assert Label.objects.count() == 2
    assert "rows/annotation_label/0" not in zipfile.ZipFile(tmp_path / "site.zip").namelist()


def test_neither_command_overwrites(team, tmp_path):
    call_command("backup", tmp_path / "site.zip")
    with pytest.raises(CommandError, match="already exists"):
        call_command("backup", tmp_path / "site.zip")
    with pytest.raises(CommandError, match="already has data"):
        call_command("restore", tmp_path / "site.zip")


def test_a_cut_or_later_backup_is_refused(transactional_db, tmp_path):
    with zipfile.ZipFile(tmp_path / "later.zip", "w") as archive:
        archive.writestr("backup.json", msgspec.json.encode(backups.Manifest(1, "9999_later", {})))
    (tmp_path / "cut.zip").write_bytes((tmp_path / "later.zip").read_bytes()[:-30])
    for name, message in (("later.zip", "Upgrade Keycell"), ("cut.zip", "not a whole Keycell")):
        with pytest.raises(CommandError, match=message):
            call_command("restore", tmp_path / name)


def test_health_says_when_a_queue_has_no_worker(team):
    report_alive("one", ["batch", "interactive"])
    response = Client().get("/health/all/")
    assert (response.status_code, response.json()["workers"]) == (503, "unreachable")
    assert Client().get("/health/").status_code == 200
    report_alive("two", ["train"])
    assert Client().get("/health/all/").status_code == 200


def test_metrics_and_workers_are_for_site_administrators(team):
    report_alive("box:7", ["batch"])
    team.start_upload({"a.csv": b"a,b\n1,2\n"})
    families = text_string_to_metric_families(team.admin.client.get("/metrics/").text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert values["keycell_workers", "batch"] == values["keycell_jobs", "import", "queued"] == 1
    assert "box:7" in team.admin.client.get("/workers/").text
    local = team.join("local", "admin").client
    assert {local.get(path).status_code for path in ("/metrics/", "/workers/")} == {403}
