"""Model versions: stored, activated, retrained, downloaded and uploaded."""

import io
import tempfile
import uuid
import zipfile
from pathlib import Path
from typing import IO, Any

import safetensors
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.jobs.models import UNFINISHED, Job, JobKind
from annotation.jobs.services import start_job, start_scan, store_upload
from annotation.learning import autoaccept
from annotation.learning.models import ModelVersion, Source
from annotation.learning.selectors import active_version, next_number
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from annotation.workflow.models import Decision, Origin, TaskKind
from extraction import folder as model_files
from extraction.errors import InputError, ModelError
from extraction.iemt.config import PRESETS
from extraction.marking.config import PRESETS as MARKING_PRESETS
from extraction.readers.files import open_archive

MAX_MODEL_BYTES = 2 * 2**30
PAIRS_TO_PROMOTE, WORST_LOSS = 100, -0.02


def zipped(folder: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in model_files.FILES:
            archive.write(folder / name, name)
    return buffer.getvalue()


def unzip(stream: IO[bytes], folder: Path) -> None:
    """Takes a model's own files, by their base names, and nothing else."""
    archive = open_archive(stream, MAX_MODEL_BYTES)
    entries = {name.rpartition("/")[2]: name for name in archive.namelist()}
    for name in model_files.FILES:
        if name not in entries:
            raise InputError(_("This is not a Keycell model: it has no %s.") % name)
        try:
            (folder / name).write_bytes(archive.read(entries[name]))
        except (zipfile.BadZipFile, OSError, EOFError) as error:
            raise InputError(f"{name}: {error}") from error


def open_version(version: ModelVersion) -> IO[bytes]:
    return (
        version.file.open("rb")
        if version.file
        else io.BytesIO(zipped(model_files.STARTERS[version.kind]))
    )


@transaction.atomic
def add_version(project: Project, folder: Path, **fields: Any) -> ModelVersion:
    kind = model_files.read_description(folder).kind
    active_version(project, kind)  # The starter comes first, so that there is one to go back to.
    version = ModelVersion(project=project, kind=kind, number=next_number(project), **fields)
    version.file.save(f"{uuid.uuid4().hex}.zip", ContentFile(zipped(folder)))
    return version


def upload_version(*, admin: Member, upload: IO[bytes]) -> ModelVersion:
    """A model names its encoder, so one that names another would make a worker fetch that."""
    allowed = {preset.encoder for preset in PRESETS.values()} | set(settings.KEYCELL_ENCODERS)
    allowed |= {preset.encoder for own in MARKING_PRESETS.values() for preset in own.values()}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        unzip(upload, folder)
        try:
            encoder = model_files.read_description(folder).config.encoder
            model_files.read_lineage(folder)
            safetensors.safe_open(folder / model_files.WEIGHTS, "numpy")
        except (ModelError, safetensors.SafetensorError) as error:
            raise InputError(str(error).replace(f"{folder}/", "").replace(scratch, "it")) from error
        if encoder not in allowed:
            raise InputError(_("Its encoder, %s, is not listed in KEYCELL_ENCODERS.") % encoder)
        version = add_version(admin.project, folder, source=Source.UPLOADED)
    log(admin.project_id, admin, "uploaded a model", version)
    return version


@transaction.atomic
def activate(*, version: ModelVersion, admin: Member | None) -> None:
    """Promotes, or rolls back. Open tasks get new suggestions in the background."""
    project = Project.objects.select_for_update(no_key=True).get(pk=version.project_id)
    if active_version(project, version.kind) != version:
        project.versions.filter(kind=version.kind).update(is_active=False)
        project.versions.filter(pk=version.pk).update(is_active=True)
        if version.kind == TaskKind.COI:
            autoaccept.suspend(project, gettext_noop("The model changed."))
        log(project.pk, admin, "activated a model", version)
        start_scan(project)


def earns_promotion(pairs: int, lower_bound: float) -> bool:
    return pairs >= PAIRS_TO_PROMOTE and lower_bound > WORST_LOSS


def base_of(version: ModelVersion) -> ModelVersion:
    """Retraining starts afresh from the last version that this project's labels did not shape."""
    while version.source == Source.TRAINED and version.parent:
        version = version.parent
    return version


@transaction.atomic
def _start_once(project: Project, admin: Member | None, job: str, kind: str, **params: Any) -> Job:
    """Pressing the button twice gives one job."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    running = project.jobs.filter(kind=job, state__in=UNFINISHED, params__of=kind).first()
    return running or start_job(project, job, admin, of=kind, **params)


def start_training(*, project: Project, admin: Member | None, kind: str = TaskKind.COI) -> Job:
    return _start_once(project, admin, JobKind.TRAIN, kind)


def start_pretraining(*, admin: Member, triples: UploadedFile | None = None) -> Job:
    files = [store_upload(triples)] if triples else []
    return _start_once(admin.project, admin, JobKind.PRETRAIN, TaskKind.COI, files=files)


def retrain_if_due(project: Project) -> None:
    for kind in project.versions.filter(is_active=True).values_list("kind", flat=True):
        last = project.jobs.filter(kind=JobKind.TRAIN, params__of=kind).order_by("pk").last()
        fresh = Decision.objects.filter(task__project=project, task__kind=kind)
        if last:
            fresh = fresh.filter(created__gt=last.created)
        fresh = fresh.exclude(origin=Origin.AUTO)
        if fresh[: project.retrain_after].count() >= project.retrain_after > 0:
            start_training(project=project, admin=None, kind=kind)
