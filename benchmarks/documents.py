"""Reading: PDF tables against ICDAR 2013, HTML against U4's grids, and normalised values."""

import io
import tarfile
import time
import warnings
from collections import Counter
from typing import Any

import camelot
import pandas
import pypdfium2

from benchmarks import icdar, values
from benchmarks.data import DATA, load
from extraction.readers.files import read_file
from extraction.tables import Cell, Table


def _with_camelot(data: bytes) -> list[icdar.Relations]:
    """Its best setting: lattice on vector rules, and network on pages where that finds nothing."""
    found = list(camelot.read_pdf(data, pages="all", flavor="lattice", engine="vector"))
    rest = set(range(1, len(pypdfium2.PdfDocument(data)) + 1)) - {int(t.page or 0) for t in found}
    if rest:
        found += camelot.read_pdf(data, pages=",".join(map(str, sorted(rest))), flavor="network")
    return [icdar.relations(_camelot_cells(table.cells)) for table in found]


def _camelot_cells(lines: list[list[Any]]) -> list[Cell]:
    """Spans come from the cells' edge flags."""
    cells = []
    for row, line in enumerate(lines):
        for col, cell in enumerate(line):
            across = next((n for n, c in enumerate(line[col:], 1) if c.right), 1)
            down = next((n for n, below in enumerate(lines[row:], 1) if below[col].bottom), 1)
            cells.append(Cell(row, col, cell.text, down, across))
    return cells


def pdf() -> dict[str, Any]:
    documents, figures = list(icdar.documents()), {}
    pages = sum(len(pypdfium2.PdfDocument(data)) for _, data, _ in documents)
    readers = {
        "keycell": lambda data: [icdar.relations(t.cells) for t in read_file(data, "a.pdf").tables],
        "camelot": _with_camelot,
    }
    for name, reader in readers.items():
        started = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            results = [(reader(data), true) for _, data, true in documents]
        rate = round(pages / (time.perf_counter() - started), 1)
        figures[name] = icdar.score(results) | {"pages_per_s": rate}
    return figures


def _grid(table: Table) -> list[object]:
    return [(c.row, c.col, c.rowspan, c.colspan, "".join(c.text.split())) for c in table.cells]


def html() -> dict[str, Any]:
    with tarfile.open(DATA / "u4" / "valid.reports.tar.xz") as archive:
        files = [file.read() for member in archive if (file := archive.extractfile(member))]
    started = time.perf_counter()
    ours = {table.id: table for data in files for table in read_file(data, "a.html").tables}
    middle = time.perf_counter()
    for data in files:
        if b"<table" in data:
            pandas.read_html(io.BytesIO(data), flavor="lxml", encoding="utf-8")
    speedup = (time.perf_counter() - middle) / (middle - started)
    outcomes = Counter(
        "read as prose"
        if name not in ours
        else "same"
        if _grid(ours[name]) == _grid(table)
        else "other"
        for name, table in load("u4", "valid").tables.items()
    )
    return {**outcomes, "seconds": round(middle - started, 1), "times_pandas": round(speedup, 1)}


def run() -> dict[str, Any]:
    return {"pdf": pdf(), "html": html(), **values.run()}
