"""Loads a version's model from storage."""

import gc
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from django.core.files.storage import default_storage

from annotation.learning.models import ModelVersion
from annotation.learning.versions import unzip
from extraction import language_model
from extraction.folder import STARTERS
from extraction.iemt.model import Model
from extraction.marking.model import MarkingModel

gc.freeze()  # Or each full collection would walk all of torch.


@contextmanager
def _folder(kind: str, file: str | None) -> Iterator[Path]:
    if not file:
        yield STARTERS[kind]
        return
    with tempfile.TemporaryDirectory() as scratch, default_storage.open(file) as stream:
        unzip(stream, Path(scratch))
        yield Path(scratch)


def _model(file: str | None) -> Model:
    with _folder("coi", file) as folder:
        return Model.load(folder)


def _marker(kind: str, file: str | None) -> MarkingModel:
    with _folder(kind, file) as folder:
        return MarkingModel.load(kind, folder, language_model.configured())


_kept_model, _kept_marker = lru_cache(2)(_model), lru_cache(2)(_marker)


def load_model(version: ModelVersion) -> Model:
    return _model(version.file.name)


def load_marker(version: ModelVersion) -> MarkingModel:
    return _marker(version.kind, version.file.name)


def model_to_ask(version: ModelVersion) -> Model:
    """Shared between jobs, so it must not be trained."""
    return _kept_model(version.file.name)


def marker_to_ask(version: ModelVersion) -> MarkingModel:
    return _kept_marker(version.kind, version.file.name)
