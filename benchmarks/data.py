"""The public data sets, in the exchange format, and the fixed slice that is kept for tuning."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from extraction.exchange import LabelRecord, index_tables, read_records
from extraction.iemt.examples import Example, examples_from
from extraction.tables import Table
from extraction.text import short_hash

DATA = Path(os.environ.get("KEYCELL_DATA") or Path(__file__).parents[2] / "shared" / "data")
SETS = ("u4", "imtqa-zh", "imtqa-en", "tatqa")


@dataclass
class Part:
    tables: dict[str, Table]
    labels: list[LabelRecord]
    examples: list[Example]


@cache
def load(name: str, part: str) -> Part:
    tables = index_tables(read_records(DATA / name / f"{part}.tables.jsonl.gz", Table))
    labels = list(read_records(DATA / name / f"{part}.labels.jsonl.gz", LabelRecord))
    return Part(tables, labels, examples_from(labels, tables))


def _one_in(count: int, name: str) -> bool:
    return int(short_hash(name), 16) % count == 0


def in_tuning_slice(table: Table) -> bool:
    """By document. IM-TQA's Chinese and English twins differ only in their prefix."""
    return _one_in(8, table.document.removeprefix("zh-").removeprefix("en-"))


def in_held_out_group(example: Example) -> bool:
    """A fifth of U4's groups. Near twins share the text before the first comma."""
    return bool(example.group) and _one_in(5, example.group.split("、")[0])


def in_calibration_slice(table: Table) -> bool:
    """A few of U4's training reports, on which the starter's confidence is fitted."""
    return table.document.startswith("S1") and _one_in(16, table.document)
