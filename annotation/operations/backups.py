"""A site as one ZIP: its rows, in no database's dialect, and the files that they name.

Rows are read and written through the migration that they were saved at, so that any later
release can restore them, and then migrate.
"""

import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.loader import MigrationLoader

from annotation.corpus.tables import chunks
from annotation.sql import load_rows
from extraction.errors import InputError

FORMAT, MANIFEST = 1, "backup.json"
ROWS_PER_ENTRY, ATTEMPTS = 2000, 3


class Manifest(msgspec.Struct):
    format: int
    migration: str
    columns: dict[str, list[str]]


def _models_at(migration: str) -> dict[str, Any]:
    """By table. Sessions and sign-in attempts are left behind."""
    loader = MigrationLoader(None)
    if ("annotation", migration) not in loader.graph.nodes:
        raise InputError("This data is from a later release. Upgrade Keycell.")
    apps = loader.project_state([("annotation", migration), *loader.graph.leaf_nodes("auth")]).apps
    own = apps.get_app_config("annotation").get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in (apps.get_model("auth", "User"), *own)}


def _applied_migration() -> str | None:
    applied = MigrationLoader(connection).applied_migrations
    return max((name for app, name in applied if app == "annotation"), default=None)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every query sees the same data, and no writer waits."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        usual, connection.transaction_mode = connection.transaction_mode, "DEFERRED"  # type: ignore[attr-defined]
    try:
        with transaction.atomic():
            if connection.vendor == "postgresql":
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield
    finally:
        if connection.vendor == "sqlite":
            connection.transaction_mode = usual  # type: ignore[attr-defined]


def _files_of(model: Any) -> Iterator[str]:
    rows = model._base_manager
    for field in model._meta.concrete_fields:
        if isinstance(field, models.FileField):
            yield from filter(None, rows.values_list(field.name, flat=True))
    if model._meta.model_name == "job":  # One that is not done may yet be run, or retried.
        for params in rows.exclude(state="done").values_list("params", flat=True):
            yield from (file["path"] for file in params.get("files", []))


def _write(archive: zipfile.ZipFile, migration: str) -> Counter[str]:
    counts, columns, files = Counter[str](), {}, set[str]()
    with _one_moment():
        for table, model in _models_at(migration).items():
            columns[table] = [field.attname for field in model._meta.concrete_fields]
            rows = model._base_manager.values_list(*columns[table]).iterator(ROWS_PER_ENTRY)
            for number, chunk in enumerate(chunks(rows, ROWS_PER_ENTRY)):
                archive.writestr(f"rows/{table}/{number}", msgspec.msgpack.encode(chunk))
                counts["rows"] += len(chunk)
            files.update(_files_of(model))
    for name in sorted(files):
        with (
            default_storage.open(name) as source,
            archive.open(f"files/{name}", "w", force_zip64=True) as target,
        ):
            shutil.copyfileobj(source, target)
        counts["files"] += 1
    archive.writestr(MANIFEST, msgspec.json.encode(Manifest(FORMAT, migration, columns)))
    return counts


def back_up(path: Path) -> Counter[str]:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists():
        raise InputError(f"{path} already exists. Choose a new name.")
    if (migration := _applied_migration()) is None:
        raise InputError("There is no data here yet. Check KEYCELL_HOME and DATABASE_URL.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
            draft = Path(scratch, "draft")
            draft.touch(0o600)
            counts = _with_every_file(draft, migration)
            draft.rename(path)
    except OSError as error:
        raise InputError(f"Cannot back up to {path}: {error}") from error
    return counts


def _with_every_file(draft: Path, migration: str, attempts: int = ATTEMPTS) -> Counter[str]:
    """A file may be deleted after its row was read. The next attempt will not see that row."""
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            return _write(archive, migration)
    except FileNotFoundError:
        if attempts == 1:
            raise
        return _with_every_file(draft, migration, attempts - 1)


def _read(archive: zipfile.ZipFile) -> Counter[str]:
    manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    if manifest.format > FORMAT:
        raise InputError("This data is from a later release. Upgrade Keycell.")
    tables, counts = _models_at(manifest.migration), Counter[str]()
    if applied := _applied_migration():
        present = _models_at(applied)
        if any(present[table].objects.exists() for table in ("auth_user", "annotation_project")):
            raise InputError("This site already has data. Restore into an empty one.")
    call_command("migrate", "auth", verbosity=0)
    call_command("migrate", "annotation", manifest.migration, verbosity=0)
    with transaction.atomic():
        for entry in archive.namelist():
            part, _, name = entry.partition("/")
            if part == "rows":
                table, rows = name.partition("/")[0], msgspec.msgpack.decode(archive.read(entry))
                load_rows(tables[table], manifest.columns[table], rows)
                counts["rows"] += len(rows)
            elif part == "files":
                default_storage.delete(name)  # From an attempt that failed.
                default_storage.save(name, File(archive.open(entry)))
                counts["files"] += 1
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            connection.cursor().execute(statement)
    call_command("migrate", verbosity=0)
    return counts


def restore(path: Path) -> Counter[str]:
    """Into an empty site, which stays empty if it fails."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not a whole Keycell backup: {error}") from error
    except (OSError, DatabaseError) as error:
        raise InputError(f"Cannot restore {path}: {error}") from error
