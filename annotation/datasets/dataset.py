"""The part of an export for training elsewhere: flat rows that `datasets.load_dataset` opens."""

import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import chunks
from annotation.datasets.freezing import Frozen
from annotation.datasets.models import Snapshot
from annotation.datasets.splits import SPLITS
from annotation.projects.models import Project
from annotation.workflow.models import Label, TaskKind
from extraction.exchange import LabelRecord, encode_line
from extraction.progress import Progress
from extraction.tables import Table

FOLDER = "data"
_HUB_NAMES = {"train": "train", "val": "validation", "test": "test"}
_SPANS = ("row", "col", "rowspan", "colspan")


def _rows(project: Project, labels: Iterable[LabelRecord]) -> Iterator[list[dict[str, Any]]]:
    """Every field is always there and never null, so that readers infer one schema."""
    for chunk in chunks(labels, 500):
        stored = StoredTable.objects.filter(project=project, name__in={r.table for r in chunk})
        tables = {
            name: msgspec.json.decode(content, type=Table)
            for name, content in stored.values_list("name", "content")
        }
        rows = []
        for label in chunk:
            table = tables.get(label.table or "") or Table("", label.document or "", ())
            row, col = label.cell or (-1, -1)
            cells = [{**{n: getattr(c, n) for n in _SPANS}, "text": c.text} for c in table.cells]
            rows.append({
                "id": str(label.id), "document": table.document, "table": table.id,
                "key": label.key, "group": label.group or label.key, "row": row, "col": col,
                "value": label.value or "", "origin": label.origin,
                "context": "\n".join(table.context), "cells": cells,
            })  # fmt: skip
        yield rows


def _write_lines(archive: zipfile.ZipFile, name: str, rows: Iterable[dict[str, Any]]) -> None:
    with archive.open(name, "w", force_zip64=True) as file:
        for row in rows:
            file.write(encode_line(row))


def _write_split(
    archive: zipfile.ZipFile, name: str, batches: Iterable[list[dict[str, Any]]]
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    cell = pa.struct([*((span, pa.int64()) for span in _SPANS), ("text", pa.string())])
    texts = ("id", "document", "table", "key", "group", "value", "origin", "context")
    numbers = [("row", pa.int64()), ("col", pa.int64())]
    schema = pa.schema([*((n, pa.string()) for n in texts), *numbers, ("cells", pa.list_(cell))])
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "split.parquet")
        with pq.ParquetWriter(path, schema) as writer:

            def rows() -> Iterator[dict[str, Any]]:
                for batch in batches:
                    writer.write_table(pa.Table.from_pylist(batch, schema))
                    yield from batch

            _write_lines(archive, f"{FOLDER}/{name}.jsonl", rows())
        archive.write(path, f"{FOLDER}/{name}.parquet")


def _card(snapshot: Snapshot, splits: dict[str, int]) -> str:
    files = "".join(
        f"  - split: {_HUB_NAMES[split]}\n    path: {FOLDER}/{_HUB_NAMES[split]}.parquet\n"
        for split in splits
    )
    sizes = ", ".join(f"{splits[split]:,} {_HUB_NAMES[split]}" for split in splits)
    return (
        f"---\nconfigs:\n- config_name: default\n  data_files:\n{files}---\n\n"
        f"# {' '.join(snapshot.name.split())}\n\n"
        "Each row has a key, a table (`cells`), and the `row` and `col`, from 0, of the cell that "
        "holds the key's value. Both are -1 where the key is not there. `origin` says whether "
        "annotators agreed, a senior decided, or the label was imported. Auto-accepted values are "
        "left out.\n\n"
        f"- Rows: {sizes}\n- Split method: {snapshot.method}, seed {snapshot.seed}\n"
        f"- Content hash: {snapshot.content_hash}\n\n"
        "The tables' text belongs to the publishers of the documents.\n"
    )


def write_splits(
    archive: zipfile.ZipFile, snapshot: Snapshot, frozen: Frozen, progress: Progress
) -> None:
    sizes = {split: sum(1 for _ in frozen.lines(TaskKind.COI, split)) for split in SPLITS}
    filled = {split: sizes[split] for split in SPLITS if sizes[split]}
    for done, split in enumerate(filled):
        progress("Writing the data set", done, len(filled))
        _write_split(archive, _HUB_NAMES[split], _rows(snapshot.project, frozen.labels(split)))
    archive.writestr("README.md", _card(snapshot, filled))


def write_raw_labels(archive: zipfile.ZipFile, project: Project, frozen: Frozen) -> None:
    """Every revision of every label on the settled tasks. People appear as numbers."""
    names = dict(StoredTable.objects.filter(project=project).values_list("pk", "name"))

    def rows() -> Iterator[dict[str, Any]]:
        for chunk in chunks(msgspec.json.decode(line)["id"] for line in frozen.lines(None)):
            found = Label.objects.filter(slot__task__in=chunk).select_related("slot").order_by("pk")
            for label in found:
                answer, slot = label.answer or {}, label.slot
                row, col = answer.get("cell") or (-1, -1)
                yield {
                    "id": str(slot.task_id), "round": slot.round, "annotator": slot.member_id,
                    "table": names.get(answer.get("table", 0), ""), "row": row, "col": col,
                    "marks": [[names[table], *rest] for table, *rest in answer.get("marks", [])],
                    "undo": label.answer is None, "assisted": slot.shown_id is not None,
                    "counted": slot.label_id == label.pk and slot.number is not None,
                    "seconds": label.seconds, "created": label.created.isoformat(),
                }  # fmt: skip

    _write_lines(archive, f"{FOLDER}/raw-labels.jsonl", rows())
