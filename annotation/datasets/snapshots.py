"""Snapshots: frozen decisions, kept for good."""

import gzip
import tempfile
import uuid

from django.core.files import File
from django.utils import timezone

from annotation.corpus.tables import chunks
from annotation.datasets.freezing import Frozen
from annotation.datasets.models import Snapshot
from annotation.jobs.models import Job, JobKind
from annotation.jobs.services import start_job
from annotation.projects.models import Member, Project


def start_export(*, admin: Member, method: str, name: str = "", **options: bool) -> Job:
    name = name or f"{admin.project.name[:150]} {method} {timezone.localdate()}"
    return start_job(admin.project, JobKind.EXPORT, admin, method=method, name=name, **options)


def unsaved_snapshot(project: Project, frozen: Frozen, name: str) -> Snapshot:
    """Its file is stored. It exists for users once the caller saves it."""
    snapshot = Snapshot(
        project=project,
        name=name,
        method=frozen.method,
        seed=project.seed,
        content_hash=frozen.content_hash,
        counts=frozen.counts,
    )
    with tempfile.TemporaryFile() as draft:
        with gzip.GzipFile(fileobj=draft, mode="wb", compresslevel=3) as packed:
            packed.writelines(map(b"".join, chunks(frozen.lines(None))))
        snapshot.labels.save(f"{uuid.uuid4().hex}.jsonl.gz", File(draft), save=False)
    return snapshot
