"""The ICDAR 2013 table competition's measure: which cell texts are next to which."""

import re
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from benchmarks.data import DATA
from extraction.tables import Cell
from extraction.text import squeeze

Relations = Counter[tuple[str, str, str]]


def _plain(text: str) -> str:
    """As in the competition, white space and punctuation do not count."""
    return re.sub(r"[\W_]", "", squeeze(text)) or "".join(text.split())[:1]


def relations(cells: Iterable[Cell]) -> Relations:
    """Each cell that has text, with its nearest such neighbours to the right and below."""
    filled = [cell for cell in cells if cell.text.strip()]
    pairs = set()
    for direction, lines, place in (("right", "rows", "col"), ("below", "cols", "row")):
        by_line: dict[int, list[Cell]] = {}
        for cell in sorted(filled, key=lambda cell: getattr(cell, place)):
            for line in getattr(cell, lines):
                by_line.setdefault(line, []).append(cell)
        pairs |= {
            (a, b, direction)
            for run in by_line.values()
            for a, b in zip(run, run[1:], strict=False)
        }
    return Counter((_plain(a.text), _plain(b.text), direction) for a, b, direction in pairs)


def _true_tables(xml: bytes) -> list[Relations]:
    tables = []
    for table in ElementTree.fromstring(xml).iter("table"):
        cells = []
        for region in table.iter("region"):
            down, across = (int(region.get(f"{axis}-increment", 0)) for axis in ("row", "col"))
            for cell in region.iter("cell"):
                row, col = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
                rows, cols = (
                    int(cell.get("end-row", row)) - row,
                    int(cell.get("end-col", col)) - col,
                )
                cells.append(
                    Cell(
                        row + down, col + across, cell.findtext("content") or "", rows + 1, cols + 1
                    )
                )
        tables.append(relations(cells))
    return tables


def documents() -> Iterator[tuple[str, bytes, list[Relations]]]:
    """Where a document has two readings (a and b), the one named like its PDF is used."""
    with tarfile.open(DATA / "icdar2013" / "us.tar.xz") as archive:
        files = {
            m.name.rpartition("/")[2]: f.read() for m in archive if (f := archive.extractfile(m))
        }
    for name in sorted(files):
        if name.endswith(".pdf"):
            yield name, files[name], _true_tables(files[name.replace(".pdf", "-str.xml")])


def score(results: list[tuple[list[Relations], list[Relations]]]) -> dict[str, float]:
    """From each document's found and true tables. Precision and recall are means over documents."""
    precision = recall = 0.0
    for found, true in results:
        ours, theirs = sum(found, Relations()), sum(true, Relations())
        hits = (ours & theirs).total()
        precision += hits / max(ours.total(), 1) / len(results)
        recall += hits / theirs.total() / len(results)
    exact = [table in found for found, true in results for table in true]
    f1 = 2 * precision * recall / (precision + recall)
    scores = {"precision": precision, "recall": recall, "f1": f1, "exact": sum(exact) / len(exact)}
    return {name: round(value, 3) for name, value in scores.items()} | {"tables": len(exact)}
