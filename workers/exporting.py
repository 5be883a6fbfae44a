"""The export job: a snapshot and its ZIP."""

import tempfile
import uuid

from django.core.files import File

from annotation.datasets.export import write_export
from annotation.datasets.freezing import freeze
from annotation.datasets.snapshots import unsaved_snapshot
from workers.run import Run


def run_export(run: Run) -> None:
    frozen = freeze(run.project, run.params["method"], progress=run.progress)
    snapshot = unsaved_snapshot(run.project, frozen, run.params["name"])
    with tempfile.TemporaryFile() as draft:
        write_export(draft, snapshot, frozen, run.params, run.progress)
        snapshot.export.save(f"{uuid.uuid4().hex}.zip", File(draft), save=False)
    with run.writing():
        snapshot.save()
        run.result = {"snapshot": snapshot.pk}
        run.finish()
