"""What the commands that work on files share."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from extraction.errors import InputError, KeycellError
from extraction.exchange import encode_line, group_documents, index_tables, read_mixed
from extraction.folder import STARTER
from extraction.readers import files
from extraction.tables import Document, Table


def check_new_folder(out: Path) -> None:
    """Before a long training, not after it."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists. Choose a new folder.")
    try:
        out.resolve().parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror}.") from error


class FileCommand(BaseCommand):
    """Results go to standard output. A bad file is reported, and the others are still read."""

    needs_tables = True
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color"
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> None:
        self.errors: list[str] = []
        try:
            super().execute(*args, **options)
        except KeycellError as error:
            self.errors.append(str(error))
        if self.errors:
            raise CommandError("\n".join(self.errors))

    def emit(self, record: object) -> None:
        """UTF-8, whatever the terminal's encoding."""
        sys.stdout.buffer.write(encode_line(record))

    def add_model_option(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--model", type=Path, default=STARTER, metavar="DIR", help="a model folder"
        )

    def add_document_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files", nargs="+", type=Path, metavar="FILE",
            help="PDF, HTML, XLSX, DOCX, CSV or exchange files, or ZIPs and folders of them",
        )  # fmt: skip
        parser.add_argument(
            "--group", choices=["file", "folder", "all"], default="file",
            help="what makes one document (default: each file)",
        )  # fmt: skip

    def documents(self, paths: list[Path], grouping: files.Grouping = "file") -> Iterator[Document]:
        found = (source for path in paths for source in files.sources_at(path))
        sources = list(files.attempt(files.unpacked, found, self.errors))
        for source in (source for source in sources if source.is_exchange):
            with source.open() as stream:
                tables = read_mixed(stream, source.name, Table)
                yield from group_documents(index_tables(tables).values()).values()
        readable = [s for s in sources if files.is_readable(s) and not s.is_exchange]
        if not readable and not self.errors and not any(s.is_exchange for s in sources):
            raise InputError("There is no file here that Keycell reads.")
        for name, parts in files.grouped(readable, grouping):
            try:
                read = (files.read_file(source.read(), source.name) for source in parts)
                document = files.join(name, read, self.needs_tables)
            except InputError as error:
                self.errors.append(str(error))
                continue
            for warning in document.warnings:
                self.stderr.write(warning)
            yield document
