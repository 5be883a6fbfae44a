"""A scratch Keycell for benchmarks. Import it before anything that uses Django's models."""

import atexit
import os
import shutil
import tempfile
import time
from typing import Any

import django

os.environ["KEYCELL_HOME"] = tempfile.mkdtemp(prefix="keycell-bench-")
os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.settings"
atexit.register(shutil.rmtree, os.environ["KEYCELL_HOME"], ignore_errors=True)

from annotation.home import prepare_home  # noqa: E402

prepare_home()
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.test import Client as TestClient  # noqa: E402
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart  # noqa: E402

from annotation.projects.models import Member  # noqa: E402
from annotation.projects.services import create_project  # noqa: E402
from benchmarks.server import Client  # noqa: E402

call_command("migrate", verbosity=0)


def new_project(name: str) -> Member:
    return create_project(user=User.objects.create(username=name, is_superuser=True), name=name)


def new_member(admin: Member, name: str) -> Member:
    user = User.objects.create(username=f"{admin}-{name}")
    return Member.objects.create(project=admin.project, user=user)


def session_of(member: Member) -> str:
    client = TestClient()
    client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    return client.cookies["sessionid"].value


def api_of(member: Member) -> str:
    return f"/api/projects/{member.project_id}/"


def finished(client: Client, api: str, job: Any) -> Any:
    while job["state"] in ("queued", "running"):
        time.sleep(0.1)
        job = client.call(f"{api}jobs/{job['id']}/")
    if job["state"] != "done":
        raise RuntimeError(job)
    return job


def upload(client: Client, api: str, files: list[Any]) -> bytes:
    body = encode_multipart(BOUNDARY, {"files": files})
    return client.send(f"{api}documents/", body, MULTIPART_CONTENT)
