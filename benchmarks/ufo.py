"""The UFO sets, and cross-validation by company."""

import tarfile
from collections.abc import Iterator
from functools import cache

from benchmarks.data import DATA
from extraction.marking.items import Item
from extraction.marking.ufo import RECORDS
from extraction.readers import files

FOLDERS = {"roles": "ufo-tde", "links": "ufo-ttre"}
FOLDS = {"roles": 5, "links": 8}  # Of 25 companies, and of 8.


@cache
def labelled(kind: str) -> list[Item]:
    """The labels are taken out of each document, so that no model can read them."""
    items = []
    with tarfile.open(DATA / FOLDERS[kind] / "train.tar.xz") as archive:
        found = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
    for name, data in sorted(found.items()):
        document = files.read_file(data, name.rpartition("/")[2])
        items += [Item(document, r) for r in RECORDS[kind](document) if r.marks is not None]
        document.roles, document.links = {}, {}
    return items


def folds(kind: str) -> Iterator[tuple[list[Item], list[Item]]]:
    """The items to train on, and the other companies' to score."""
    items = labelled(kind)
    companies = sorted({item.document.id[:8] for item in items})
    for fold in range(FOLDS[kind]):
        out = tuple(companies[fold :: FOLDS[kind]])
        held = [item for item in items if item.document.id.startswith(out)]
        yield [item for item in items if not item.document.id.startswith(out)], held
