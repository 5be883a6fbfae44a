from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import FileCommand
from extraction.exchange import Query, index_tables, read_records
from extraction.progress import PrintedProgress
from extraction.tables import Table


class Command(FileCommand):
    help = "Print a prediction line for each query: {id, key, table} or {id, key, document}."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--tables", type=Path, nargs="+", required=True, metavar="FILE")
        parser.add_argument("--queries", type=Path, required=True, metavar="FILE")
        parser.add_argument(
            "--always", action="store_true", help='give the best cell, and never "not there"'
        )
        self.add_model_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        tables = index_tables(t for path in options["tables"] for t in read_records(path, Table))
        queries = list(read_records(options["queries"], Query))

        from extraction.iemt.model import Model
        from extraction.predictions import predict

        model = Model.load(options["model"])
        for line in predict(model, tables, queries, options["always"], PrintedProgress()):
            self.emit(line)
