"""Sato et al.'s methods on the first fold, at sizes that two cores can run, beside the default."""

import random
import sys
from typing import Any

from msgspec.structs import replace

from benchmarks import ufo
from benchmarks.chat_server import SMALL_MODEL, serving, small_model
from extraction.language_model import LanguageModel, table_text
from extraction.marking.config import PRESETS
from extraction.marking.items import Item
from extraction.marking.model import MarkingModel
from extraction.marking.scores import summarise
from extraction.metrics import accuracy
from extraction.tables import Document

TABLES, PASSAGES, TEST_TABLES = 120, 320, 100
TRIPLES, PHRASES_ASKED, LONGEST_TABLE = 320, 20, 400


def _some(items: list[Item], count: int) -> list[Item]:
    return random.Random(0).sample(items, count)


def _trained(kind: str, preset: str, items: list[Item], **changes: Any) -> MarkingModel:
    model = MarkingModel.untrained(kind, replace(PRESETS[kind][preset], **changes))
    model.train(items)
    return model


def roles() -> dict[str, Any]:
    train, test = next(ufo.folds("roles"))
    train, test = _some(train, TABLES), _some(test, TEST_TABLES)
    prose = random.Random(0).sample([p for item in train for p in item.document.prose], PASSAGES)
    shortened = Document("sample", [item.table for item in train], prose)
    train = [Item(shortened, item.record) for item in train]
    settings: dict[str, tuple[str, dict[str, int]]] = {
        "default": ("default", {}),
        "paper": ("paper", {"epochs": 1}),
        "paper, masked first": ("paper", {"epochs": 1, "masked_epochs": 1}),
    }
    found: dict[str, Any] = {"cells trained on": sum(len(item.truth) for item in train)}
    for name, (preset, changes) in settings.items():
        found[name] = summarise(
            "roles", _trained("roles", preset, train, **changes).against_truth(test)
        )
        print(name, found[name], file=sys.stderr)
    return found


def links() -> dict[str, Any]:
    train, test = next(ufo.folds("links"))
    linked, found = [item for item in test if item.truth], {}
    with serving(small_model()) as url:
        for preset in ("nearest", "similar"):
            model = _trained("links", preset, _some(train, TRIPLES), epochs=1)
            marker: Any = model.marker
            marker.language_model = LanguageModel(url, SMALL_MODEL, seconds=300)
            chosen = list(zip(linked, marker.find_tables(linked), strict=True))
            right = [table.id in {mark.table for mark in item.truth} for item, table in chosen]
            short = [item for item, table in chosen if len(table_text(table)) < LONGEST_TABLE]
            asked = summarise("links", model.against_truth(_some(short, PHRASES_ASKED)))
            found[preset] = {"right table": accuracy(right), "total F1": asked["total F1"]}
            print(preset, found[preset], file=sys.stderr)
    return found


def run() -> dict[str, Any]:
    return {"roles": roles(), "links": links()}
