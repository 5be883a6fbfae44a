from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotation.management.marking import MarkingCommand
from extraction.exchange import MarkingRecord
from extraction.tables import Document


def _ids(document: Document) -> dict[str, str]:
    """Each cell's id, with its table's."""
    return {cell.id: table.id for table in document.tables for cell in table.cells if cell.id}


class Command(MarkingCommand):
    help = "Give each cell its role: metadata, header, attribute or data."
    kind = "roles"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--masked-epochs", type=int, help="with --preset paper: first learn the files' prose"
        )

    def questions(self, document: Document, options: dict[str, Any]) -> Iterator[MarkingRecord]:
        """A file that gives its cells ids asks about those cells alone."""
        tables = set(_ids(document).values())
        return (r for r in super().questions(document, options) if r.table in tables or not tables)

    def printable(self, document: Document, answers: dict[str, Any]) -> dict[str, Any]:
        ids = _ids(document)
        return {name: role for name, role in answers.items() if name in ids or not ids}
