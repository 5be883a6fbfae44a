from argparse import ArgumentParser
from typing import Any

from annotation.management.base import FileCommand


class Command(FileCommand):
    help = "Print each table of the documents as a JSON line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_document_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        for document in self.documents(options["files"], options["group"]):
            for table in document.tables:
                self.emit(table)
