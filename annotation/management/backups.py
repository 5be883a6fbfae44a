"""What `backup` and `restore` share."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from annotation.management.base import FileCommand


class BackupCommand(FileCommand):
    operation: Callable[[Path], Counter[str]]
    done: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        counts = self.operation(options["file"])
        self.stdout.write(f"{self.done} {counts['rows']:,} rows and {counts['files']:,} files.")
