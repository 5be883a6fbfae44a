"""The commands, from start to exit, on small and large files."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pypdfium2

from benchmarks.data import DATA
from benchmarks.server import KEYCELL

# A child inherits its parent's peak memory, so it reports its own.
_PEAK = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read())); "
GROWTH = 10


def measured(*arguments: object, **env: str) -> dict[str, float]:
    started, command = time.perf_counter(), [*KEYCELL[:2], _PEAK + KEYCELL[2], *map(str, arguments)]
    printed = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, env=os.environ | env
    ).stdout
    peak = int(printed.rpartition(b"VmHWM:")[2].split()[0])
    return {"seconds": round(time.perf_counter() - started, 1), "gb": round(peak / 2**20, 2)}


def _rows(count: int) -> list[list[str]]:
    return [
        [f"Item {row}", *(f"{row * 7919 % 10**6 + col}" for col in range(9))]
        for row in range(count)
    ]


def _saved(document: Any) -> bytes:
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _pdf(times: int) -> bytes:
    """100 pages, times `times`."""
    source = pypdfium2.PdfDocument(DATA.parent / "documents" / "zh_quarterly_report_ruled.pdf")
    document = pypdfium2.PdfDocument.new()
    document.import_pages(source, list(range(20)) * 5 * times)
    return _saved(document)


def _html(times: int) -> bytes:
    rows = "".join(f"<tr><td>{'<td>'.join(row)}" for row in _rows(20))
    return (f"<p>A note.</p><table>{rows}</table>" * 450 * times).encode()


def _csv(times: int) -> bytes:
    return "\n".join(map(",".join, _rows(9000 * times))).encode()


def _xlsx(times: int) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for label, *figures in _rows(9000 * times):
        sheet.append([label, *map(int, figures)])
    return _saved(book)


def _docx(times: int) -> bytes:
    document = docx.Document()
    table = document.add_table(20, 10)
    for row, texts in zip(table.rows, _rows(20), strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    for _ in range(90 * times - 1):
        table._tbl.addnext(deepcopy(table._tbl))
    return _saved(document)


MAKERS: dict[str, Callable[[int], bytes]] = {
    "pdf": _pdf, "html": _html, "csv": _csv, "xlsx": _xlsx, "docx": _docx
}  # fmt: skip


def _cold(folder: Path) -> dict[str, Any]:
    """A whole annual report from UFO's links set, each time with an empty cache."""
    with tarfile.open(DATA / "ufo-ttre" / "train.tar.xz") as archive:
        own = [member for member in archive if "S100LQMQ" in member.name]
        archive.extractall(folder / "report", own, filter="data")
    lines = {
        "roles": ["roles", folder / "report", "--group=all"],
        "links": ["links", folder / "report", "--group=all"],
        "extract": ["extract", folder / "report", "--group=all", "--key", "2021年の売上高"],
    }
    return {name: measured(*line, KEYCELL_CACHE=str(folder / name)) for name, line in lines.items()}


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, figures = Path(scratch), dict[str, Any]()
        (folder / "tiny.csv").write_text("Item,2024\nSales,12\n")
        figures["start"] = {
            "--help": measured("--help"),
            "tables": measured("tables", folder / "tiny.csv"),
            "extract": measured("extract", folder / "tiny.csv", "--key", "Sales"),
        }
        for suffix, make in MAKERS.items():
            for times in (1, GROWTH):
                (path := folder / f"{times}.{suffix}").write_bytes(make(times))
                figures[path.name] = measured("tables", path)
                print(path.name, figures[path.name], file=sys.stderr)
        return figures | _cold(folder)
