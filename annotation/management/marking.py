"""What `roles` and `links` share: marking files, and training on UFO's."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from annotation.management.base import FileCommand, check_new_folder
from extraction import language_model
from extraction.errors import InputError
from extraction.exchange import MarkingRecord
from extraction.marking import ufo
from extraction.marking.config import PRESETS, MarkerConfig
from extraction.marking.items import Item
from extraction.progress import PrintedProgress
from extraction.tables import Document

if TYPE_CHECKING:
    from extraction.marking.model import MarkingModel

SETTINGS = ("encoder", "epochs", "masked_epochs")


class MarkingCommand(FileCommand):
    kind: str
    needs_tables = False  # A report comes in parts, and some are only prose.

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_document_options(parser)
        add = parser.add_argument
        add("--model", type=Path, metavar="DIR", help="a model folder (default: the starter)")
        add("--train", type=Path, metavar="DIR", help="learn the files' labels, and write a model")
        add("--preset", choices=list(PRESETS[self.kind]), help="start from nothing, with this one")
        add("--encoder", metavar="NAME", help="with --preset: any Hugging Face encoder")
        add("--epochs", type=int, help="with --preset")

    def questions(self, document: Document, options: dict[str, Any]) -> Iterator[MarkingRecord]:
        return ufo.RECORDS[self.kind](document)

    def printable(self, document: Document, answers: dict[str, Any]) -> dict[str, Any]:
        return answers

    def _model(self, options: dict[str, Any]) -> "MarkingModel":
        changes = {name: options[name] for name in SETTINGS if options.get(name) is not None}
        preset = options["preset"]
        if (changes and not preset) or (preset and options["model"]):
            raise InputError("A model keeps its design. Give --model, or --preset and its options.")
        if preset and preset != "nearest" and not options["train"]:
            raise InputError(f"The `{preset}` preset must be trained first: add --train DIR.")

        from extraction.marking.model import MarkingModel

        if not preset:
            return MarkingModel.load(self.kind, options["model"], language_model.configured())
        try:
            settings = msgspec.to_builtins(PRESETS[self.kind][preset]) | changes
            config = msgspec.convert(settings, MarkerConfig)
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from error
        return MarkingModel.untrained(self.kind, config, language_model.configured())

    def _train(self, options: dict[str, Any]) -> None:
        check_new_folder(options["train"])
        items = [
            Item(document, record)
            for document in self.documents(options["files"], options["group"])
            for record in ufo.RECORDS[self.kind](document)
            if record.marks is not None and document.tables
        ]
        model = self._model(options)
        model.train(items, PrintedProgress())
        model.description.add(f"{len(items):,} labels from UFO files", {})
        model.save(options["train"])
        self.emit({"trained_on": len(items)})

    def handle(self, *args: Any, **options: Any) -> None:
        if options["train"]:
            return self._train(options)
        model, answers = None, dict[str, Any]()
        for document in self.documents(options["files"], options["group"]):
            records = list(self.questions(document, options))
            model = model or self._model(options)
            items = [Item(document, record) for record in records if document.tables]
            for item, found in zip(items, model.mark(items, PrintedProgress()), strict=True):
                item.record.marks = found.marks
            answers |= self.printable(document, ufo.answers(document, records))
        if model:
            self.emit(answers)
        return None
