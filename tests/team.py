"""A project with an admin, a senior and two annotators, who act through the API."""

import io
import json
import uuid
import zipfile

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from annotation.corpus.tables import current_tables, load_table
from annotation.demo import reports
from annotation.jobs.models import Job
from annotation.projects.models import Member
from annotation.projects.services import create_project
from workers.running import run_job


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def grid(name, rows, document="report", **more):
    cells = [
        {"row": r, "col": c, "text": text}
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    ]
    return {"id": name, "document": document, "cells": cells, **more}


def body(response):
    return b"".join(response.streaming_content)


class Person:
    def __init__(self, member):
        self.member, self.client = member, APIClient()
        self.client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
        self.api, self.pages = f"/api/projects/{member.project_id}/", f"/p/{member.project_id}/"

    def _call(self, method, path, data, expect, **options):
        response = getattr(self.client, method)(self.api + path, data, **options)
        assert response.status_code == expect or (expect is None and response.status_code < 300), (
            response.status_code,
            response.content[:500],
        )
        return response.json() if response.get("Content-Type") == "application/json" else response

    def get(self, path, expect=None, **query):
        return self._call("get", path, query, expect)

    def post(self, path, expect=None, **data):
        return self._call("post", path, data, expect)

    def patch(self, path, expect=None, **data):
        return self._call("patch", path, data, expect)

    def delete(self, path, expect=None):
        return self._call("delete", path, None, expect)

    def send_files(self, path, expect=None, **data):
        return self._call("post", path, data, expect, format="multipart")

    def page(self, path, **query):
        response = self.client.get(self.pages + path, query, follow=True)
        assert response.status_code == 200
        return response.content.decode()

    def submit(self, path, **data):
        response = self.client.post(self.pages + path, data, format="multipart", follow=True)
        assert response.status_code == 200
        return response.content.decode()

    def visit(self, **data):
        return self.post("visits/", **data)["visit"]

    def label(self, task, answer, expect=None):
        return self.post("labels/", expect, labels=[{"task": task.pk, **answer}])

    def take(self, task, answer):
        self.visit(task=task.pk)
        return self.label(task, answer)


class Team:
    def __init__(self, **settings):
        self._suffix = uuid.uuid4().hex[:6]
        owner = User.objects.create(username=f"admin-{self._suffix}", is_superuser=True)
        self.admin = Person(
            create_project(user=owner, **{"name": "Test", "audit_share": 0, **settings})
        )
        self.project = self.admin.member.project
        self.senior = self.join("senior", "senior")
        self.first, self.second = self.join("first"), self.join("second")

    def join(self, name, role="annotator"):
        user = User.objects.create(username=f"{name}-{self._suffix}")
        return Person(Member.objects.create(project=self.project, user=user, role=role))

    def configure(self, **settings):
        self.admin.patch("", **settings)
        self.project.refresh_from_db()

    def work(self):
        while job := Job.objects.filter(state="queued").order_by("pk").first():
            run_job(job.pk)

    def finished(self, job):
        self.work()
        return self.admin.get(f"jobs/{job['id']}/")

    def start_upload(self, files, **options):
        uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
        return self.admin.send_files("documents/", files=uploads, **options)

    def upload(self, files, **options):
        return self.finished(self.start_upload(files, **options))

    def upload_reports(self, count):
        return self.upload({f"r{n}.html": reports.report(f"Example {n}") for n in range(count)})

    def add_keys(self, *texts):
        return [key for text in texts for key in self.admin.post("keys/", text=text)]

    def export(self, method="document", **options):
        job = self.finished(self.admin.post("snapshots/", method=method, **options))
        data = body(self.admin.get(f"snapshots/{job['result']['snapshot']}/download/"))
        return zipfile.ZipFile(io.BytesIO(data)), data

    @property
    def task(self):
        """The first one, read afresh."""
        return self.project.tasks.order_by("pk").first()

    def beside(self, label, across=1, task=None):
        """The answer that picks a cell to the right of a row's label."""
        for stored in current_tables((task or self.task).document_id):
            for cell in load_table(stored.pk).cells:
                if cell.text == label:
                    return {"table": stored.pk, "cell": [cell.row, cell.col + across]}
        raise LookupError(label)

    def settle(self, label="Net income", task=None):
        for person in (self.first, self.second):
            person.take(task or self.task, self.beside(label, task=task))

    def disagree(self):
        self.first.take(self.task, self.beside("Net income"))
        self.second.take(self.task, self.beside("Net income", 2))

    def import_labelled(self, documents, items=("Sales", "Costs", "Profit", "Cash", "Debt")):
        """Each document has one table, with a label for each item."""
        records = []
        for n in range(documents):
            rows = [
                [item, str(1000 + 37 * n + i), str(5000 + n + i)] for i, item in enumerate(items)
            ]
            records.append(grid(f"t{n}", [["", "2024", "2023"], *rows], f"d{n}"))
            records += [
                {"id": f"{n}-{i}", "table": f"t{n}", "key": f"{item} 2024", "cell": [i + 1, 1]}
                for i, item in enumerate(items)
            ]
        return self.upload({"labelled.jsonl": jsonl(*records)})
