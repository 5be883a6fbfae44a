from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotation.management.marking import MarkingCommand
from extraction.exchange import MarkingRecord
from extraction.marking.items import occurrences
from extraction.tables import Document


class Command(MarkingCommand):
    help = "Link phrases in the prose to the name and value cells that they refer to."
    kind = "links"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--phrase", action="extend", nargs="+", default=[], metavar="TEXT",
            help="link these wherever they stand (default: the phrases that a UFO file marks)",
        )  # fmt: skip

    def questions(self, document: Document, options: dict[str, Any]) -> Iterator[MarkingRecord]:
        if not options["phrase"]:
            if not any(passage.spans for passage in document.prose):
                self.stderr.write(f"{document.id} marks no phrase. Give one with --phrase TEXT.")
            yield from super().questions(document, options)
        for text in options["phrase"]:
            found = list(occurrences(document.prose, text))
            if not found:
                self.stderr.write(f"{document.id}: “{text}” is not in its prose.")
            for phrase in found:
                yield MarkingRecord(id="", kind="links", document=document.id, phrase=phrase)

    def printable(self, document: Document, answers: dict[str, Any]) -> dict[str, Any]:
        """A mark that holds no text links to nothing, but is answered all the same."""
        empty = (s.id for passage in document.prose for s in passage.spans if s.start == s.end)
        return answers | {name: {"name": [], "value": []} for name in empty}
