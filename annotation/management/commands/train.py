from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.training import TrainingCommand
from extraction.exchange import LabelRecord, index_tables, read_records
from extraction.iemt.examples import examples_from, hold_out
from extraction.iemt.negatives import with_absent_tables
from extraction.progress import PrintedProgress
from extraction.tables import Table


class Command(TrainingCommand):
    help = "Train a model on labelled tables, write its folder, and print its held-out scores."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--labels", type=Path, nargs="+", required=True, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        tables = index_tables(t for path in options["tables"] for t in read_records(path, Table))
        labels = [label for path in options["labels"] for label in read_records(path, LabelRecord)]
        parts = {
            split: with_absent_tables(examples_from(found, tables), tables.values())
            for split, found in hold_out(labels, tables).items()
        }
        model = self.starting_model(options)

        from extraction.iemt.evaluation import calibrate, evaluate, summarise
        from extraction.iemt.training import schedule_for, train

        progress = PrintedProgress()
        schedule = self.adjusted(schedule_for(model, parts["train"], progress), options)
        train(model, parts["train"], schedule, progress)
        calibrate(model, parts["val"], progress)
        scores = {s: summarise(evaluate(model, parts[s], progress)) for s in ("val", "test")}
        model.description.add(f"{len(parts['train']):,} labelled tables", scores["val"])
        model.save(options["out"])
        self.emit({"trained_on": len(parts["train"]), **scores})
