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
from django.db.models import Max
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.jobs.models import UNFINISHED, Job, JobKind
from annotation.jobs.services import start_job, start_scan, store_upload
from annotation.learning import autoaccept
from annotation.learning.models import ModelVersion, Source
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from annotation.workflow.models import Decision, Origin
from extraction.errors import InputError, ModelError
from extraction.iemt import folder as model_files
from extraction.iemt.config import PRESETS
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
    return version.file.open("rb") if version.file else io.BytesIO(zipped(model_files.STARTER))


@transaction.atomic
def add_version(project: Project, folder: Path, **fields: Any) -> ModelVersion:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    number = project.versions.aggregate(last=Max("number"))["last"] + 1
    version = ModelVersion(project=project, number=number, **fields)
    version.file.save(f"{uuid.uuid4().hex}.zip", ContentFile(zipped(folder)))
    return version


def upload_version(*, admin: Member, upload: IO[bytes]) -> ModelVersion:
    """A model names its encoder, so one that names another would make a worker fetch that."""
    allowed = {preset.encoder for preset in PRESETS.values()} | set(settings.KEYCELL_ENCODERS)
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
    if project.active_model_id != version.pk:
        project.active_model = version
        project.save(update_fields=["active_model"])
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
def start_training(
    *, project: Project, admin: Member | None, kind: str = JobKind.TRAIN, **params: Any
) -> Job:
    """Pressing the button twice gives one job."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    running = project.jobs.filter(kind=kind, state__in=UNFINISHED).first()
    return running or start_job(project, kind, admin, **params)


def start_pretraining(*, admin: Member, triples: UploadedFile | None = None) -> Job:
    files = [store_upload(triples)] if triples else []
    return start_training(project=admin.project, admin=admin, kind=JobKind.PRETRAIN, files=files)


def retrain_if_due(project: Project) -> None:
    last = project.jobs.filter(kind=JobKind.TRAIN).order_by("pk").last()
    fresh = Decision.objects.filter(task__project=project).exclude(origin=Origin.AUTO)
    if last:
        fresh = fresh.filter(created__gt=last.created)
    if fresh[: project.retrain_after].count() >= project.retrain_after > 0:
        start_training(project=project, admin=None)
