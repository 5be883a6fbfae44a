import unicodedata
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import FileCommand
from extraction.errors import InputError
from extraction.exchange import Query, index_tables
from extraction.keys import question_for, variants
from extraction.progress import PrintedProgress
from extraction.readers.files import sources_at
from extraction.readers.key_lists import read_keys
from extraction.tables import Document

HEADINGS = ["Document", "Key", "Value", "Printed", "Confidence", "Source"]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def _row(line: dict[str, Any]) -> list[str]:
    if line["cell"] is None:
        cells = ["(not found)", "", f"{line['confidence']:.0%}", ""]
    else:
        page = f", page {line['page']}" if "page" in line else ""
        source = f"{line['table']} {list(line['cell'])}{page}"
        value = line["value"] or "(ambiguous)"
        cells = [value[:40], line["text"][:40], f"{line['confidence']:.0%}", source]
    # Control characters in a document must not reach the terminal.
    shown = [line["document"], line["key"], *cells]
    return ["".join(c if c.isprintable() else " " for c in text) for text in shown]


def _question(key: str, document: Document) -> str:
    year = next((table.year for table in document.tables if table.year), None)
    return question_for(key, {"year": str(year or "")}) or key


class Command(FileCommand):
    help = "Find each key's value in each document."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_document_options(parser)
        parser.add_argument("--key", action="extend", nargs="+", default=[], metavar="TEXT")
        parser.add_argument("--keys", type=Path, metavar="FILE", help="lines, CSV or XLSX")
        parser.add_argument("--json", action="store_true", help="print JSON Lines")
        parser.add_argument(
            "--always", action="store_true", help='give the best cell, and never "not found"'
        )
        self.add_model_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        texts = [key for key in options["key"] if key.strip()]
        for source in sources_at(options["keys"]) if options["keys"] else []:
            texts += [record.key for record in read_keys(source)]
        keys = [key for text in texts for key in variants(text)]
        if not keys:
            raise InputError("Give a key with --key TEXT, or a list with --keys FILE.")
        model, rows = None, []
        for document in self.documents(options["files"], options["group"]):
            from extraction.iemt.model import Model
            from extraction.predictions import predict

            model = model or Model.load(options["model"])
            queries = [
                Query(i, _question(key, document), document=document.id)
                for i, key in enumerate(keys)
            ]
            tables = index_tables(document.tables)
            for found in predict(model, tables, queries, options["always"], PrintedProgress()):
                line = {**found, "document": document.id, "key": keys[found["id"]]}
                if options["json"]:
                    self.emit(line)
                else:
                    rows.append(_row(line))
        if rows:
            self._print([HEADINGS, *rows])

    def _print(self, rows: list[list[str]]) -> None:
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            padded = (text + " " * (w - _width(text)) for text, w in zip(row, widths, strict=True))
            self.stdout.write("  ".join(padded).rstrip())
