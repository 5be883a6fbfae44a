"""PostgreSQL, Redis, S3, gunicorn and two workers, as real processes that get killed."""

import io
import json
import secrets
import threading
import zipfile

import pytest
import requests

from annotation.demo.reports import report
from tests.deployment.provider import Provider
from tests.deployment.services import Deployment, succeeds
from tests.live.conftest import wait_until
from tests.team import grid, jsonl

TOKEN = """
from annotation.projects.tokens import create_token
print(create_token(user=User.objects.get(username="admin"), name="tests"))
"""


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def site(provider):
    oidc = {"KEYCELL_OIDC_CLIENT_ID": "keycell", "KEYCELL_OIDC_SECRET": "scratch"}
    deployment = Deployment(KEYCELL_OIDC_URL=provider.url, **oidc)
    try:
        deployment.up()
        deployment.token = deployment.keycell("shell", "-c", TOKEN).split()[-1]
        yield deployment
    finally:
        deployment.down()


class Project:
    def __init__(self, site):
        self.site, self.api = site, f"{site.url}/api/projects/"
        self.id = self.call("", name="Team", labels_per_task=1, audit_share=0)["id"]
        self.api += f"{self.id}/"

    def send(self, method, path, **options):
        headers = {"Authorization": f"Token {self.site.token}"}
        response = requests.request(method, self.api + path, headers=headers, timeout=60, **options)
        response.raise_for_status()
        return response

    def call(self, path, **data):
        return self.send("POST", path, json=data).json()

    def upload(self, files):
        return self.send(
            "POST", "documents/", files=[("files", file) for file in files.items()]
        ).json()

    def now(self, job):
        return self.send("GET", f"jobs/{job['id']}/").json()

    def finished(self, job):
        succeeds(lambda: self.now(job)["state"] not in ("queued", "running"))
        assert (job := self.now(job))["state"] == "done", job
        return job["result"]


def hasten(site):
    """Spares the wait for a dead worker's lease. The workers' own sweeper does the rest."""
    site.sql("UPDATE annotation_job SET deadline = now()")


def test_from_upload_to_export_and_backup_with_no_shared_folder(site, tmp_path):
    project = Project(site)
    project.finished(project.upload({f"{n}.html": report(str(n)) for n in range(5)}))
    project.call("keys/", text="Net income {year}")
    project.finished(project.call("jobs/scan/"))
    while visit := project.call("visits/")["visit"]:
        (task,) = visit["tasks"]
        best = task["suggestions"][0]
        project.call(
            "labels/", labels=[{"task": task["id"], "table": best["table"], "cell": best["cell"]}]
        )
    version = project.finished(project.call("models/train/"))["version"]
    project.call(f"models/{version}/activate/")
    assert project.finished(project.call("keys/preview/", text="Revenue 2025"))["found"]
    snapshot = project.finished(project.call("snapshots/", method="document"))["snapshot"]
    export = zipfile.ZipFile(
        io.BytesIO(project.send("GET", f"snapshots/{snapshot}/download/").content)
    )
    assert json.loads(export.read("manifest.json"))["counts"]["train"] == 3
    assert not list(site.folder.glob("*/files"))
    assert {"train", "scan"} <= {
        json.loads(line).get("kind")
        for name in ("worker", "trainer")
        for line in site.log(name).splitlines()
    }
    saved = site.keycell("backup", tmp_path / "site.zip")
    local = {
        "DATABASE_URL": "",
        "KEYCELL_HOME": str(tmp_path),
        "KEYCELL_STORAGE": '{"BACKEND": "django.core.files.storage.FileSystemStorage"}',
    }
    assert site.keycell("restore", tmp_path / "site.zip", **local) == saved.replace(
        "Saved", "Restored"
    )
    assert "4 files" in saved


@pytest.mark.parametrize("victim", ["web", "database"])
def test_no_acknowledged_label_is_lost_when_it_dies_during_submits(site, victim):
    project, acknowledged = Project(site), []
    tables = [grid(f"t{n}", [["a", "1"]], f"d{n}") for n in range(150)]
    queries = [{"id": n, "table": f"t{n}", "key": "a"} for n in range(150)]
    project.finished(project.upload({"all.jsonl": jsonl(*tables, *queries)}))

    def label_one():
        if not (visit := project.call("visits/")["visit"]):
            return False
        label = {"task": visit["tasks"][0]["id"], "table": visit["table"]["id"], "cell": [0, 1]}
        project.call("labels/", labels=[label])
        return acknowledged.append(label["task"])

    def crash():
        wait_until(lambda: len(acknowledged) >= 40)
        site.kill(victim)
        site.start(victim)

    killer = threading.Thread(target=crash)
    killer.start()
    while len(acknowledged) < 100:
        succeeds(label_one)
    killer.join()
    joined = "annotation_label l JOIN annotation_slot s ON s.id = l.slot_id"
    joined += " JOIN annotation_task t ON t.id = s.task_id"
    stored = [
        pk for (pk,) in site.sql(f"SELECT t.id FROM {joined} WHERE t.project_id = {project.id}")
    ]
    assert set(acknowledged) <= set(stored) and len(stored) == len(set(stored))
    project.finished(project.call("snapshots/", method="document"))


def test_a_job_that_was_started_while_redis_was_down_runs(site):
    project = Project(site)
    site.kill("broker")
    job = project.upload({"r.html": report("A")})
    assert requests.get(f"{site.url}/health/all/", timeout=20).json()["broker"] == "unreachable"
    site.start("broker")
    hasten(site)
    assert project.finished(job)["added"]["documents"] == 1


@pytest.mark.parametrize("victim", ["worker", "database"])
def test_an_import_ends_whole_when_it_dies_halfway(site, victim):
    project = Project(site)
    job = project.upload({f"{n}.html": report(str(n)) for n in range(150)})
    count = "SELECT count(*), sum(table_count) FROM annotation_document"
    count += f" WHERE project_id = {project.id}"
    wait_until(lambda: site.sql(count)[0][0])
    site.kill(victim)
    site.start(victim)
    assert site.sql(count)[0][0] < 150
    hasten(site)
    project.finished(job)
    assert site.sql(count) == [(150, 450)]


@pytest.mark.parametrize(
    ("email", "verified", "outcome"),
    [
        ("Member@example.com", True, "Team"),
        ("member@example.com", False, "no verified e-mail"),
        ("stranger@example.com", True, "has no account here"),
    ],
)
def test_single_sign_on_opens_only_a_members_account(site, provider, email, verified, outcome):
    Project(site).call("members/", username="member@example.com", role="annotator")
    provider.claims = {"sub": "1", "email": email, "email_verified": verified}
    assert 'href="/oidc/sso/login/' in requests.get(f"{site.url}/sign-in/", timeout=20).text
    assert outcome in requests.Session().get(f"{site.url}/oidc/sso/login/", timeout=20).text
    assert site.sql("SELECT count(*) FROM auth_user") == [(2,)]


def test_djangos_deployment_check_is_clean(site):
    env = {
        "KEYCELL_URL": "https://keycell.example",
        "KEYCELL_SECRET_KEY": secrets.token_urlsafe(50),
    }
    assert "no issues" in site.keycell("check", "--deploy", "--fail-level", "WARNING", **env)
