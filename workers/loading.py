"""Loads a version's model from storage."""

import tempfile
from functools import lru_cache
from pathlib import Path

from django.core.files.storage import default_storage

from annotation.learning.models import ModelVersion
from annotation.learning.versions import unzip
from annotation.projects.models import Project
from extraction.iemt.model import Model


def _load(file: str) -> Model:
    if not file:
        return Model.load()
    with tempfile.TemporaryDirectory() as scratch, default_storage.open(file) as stream:
        unzip(stream, Path(scratch))
        return Model.load(Path(scratch))


_kept = lru_cache(2)(_load)


def model_to_ask(version: ModelVersion) -> Model:
    """Shared between jobs, so it must not be trained."""
    return _kept(version.file.name or "")


def model_to_train(version: ModelVersion) -> Model:
    return _load(version.file.name or "")


def active_version(project: Project) -> ModelVersion:
    return ModelVersion.objects.get(pk=Project.objects.get(pk=project.pk).active_model_id or 0)
