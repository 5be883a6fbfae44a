from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.training import TrainingCommand
from extraction.iemt.pretraining import pretraining_examples
from extraction.iemt.triples import read_triples
from extraction.progress import PrintedProgress
from extraction.readers.files import sources_at


class Command(TrainingCommand):
    help = "Train a model on tables with no labels, and print how many examples each rule gave."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--triples", type=Path, nargs="+", default=[], metavar="FILE",
            help="JSON Lines of {entity, attribute, value}, or three-column CSV",
        )  # fmt: skip
        parser.add_argument("--limit", type=int, default=10_000, help="examples for each rule")

    def handle(self, *args: Any, **options: Any) -> None:
        progress = PrintedProgress()
        tables = [table for found in self.documents(options["tables"]) for table in found.tables]
        if self.errors:
            return
        model = self.starting_model(options)
        sources = (source for path in options["triples"] for source in sources_at(path))
        triples = (triple for source in sources for triple in read_triples(source))
        by_rule = pretraining_examples(
            tables, triples, limit=options["limit"], seed=options["seed"], progress=progress
        )

        from extraction.iemt.training import pretrain, pretraining_schedule

        pretrain(
            model, by_rule, tables, self.adjusted(pretraining_schedule(model), options), progress
        )
        model.save(options["out"])
        self.emit({"examples": {rule: len(examples) for rule, examples in by_rule.items()}})
