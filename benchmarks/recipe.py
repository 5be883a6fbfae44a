"""How the starter model, and each variant that it is compared with, is trained."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from benchmarks.data import DATA, SETS, load
from extraction.exchange import read_records
from extraction.iemt.config import Config
from extraction.iemt.examples import Example
from extraction.iemt.model import Model
from extraction.iemt.negatives import with_absent_tables
from extraction.iemt.pretraining import HEADERS, pretraining_examples
from extraction.iemt.training import Schedule, train
from extraction.iemt.triples import read_triples
from extraction.progress import PrintedProgress
from extraction.readers.files import sources_at
from extraction.tables import Table

HEADER_KEYS = {"u4": 4000, "imtqa-zh": 2000, "imtqa-en": 2500, "tatqa": 3000}
WIKIPEDIA_KEYS = 2500


@dataclass(frozen=True, kw_only=True)
class Recipe:
    config: Config = Config()
    sets: tuple[str, ...] = SETS
    pretraining: bool = True
    epochs: int = 4
    share: float = 1.0
    seed: int = 0
    allows: Callable[[Example], bool] = lambda example: True


@cache
def labelled(name: str, part: str = "train") -> list[Example]:
    found = load(name, part)
    return with_absent_tables(found.examples, found.tables.values())


@cache
def made_up(name: str) -> list[Example]:
    if name == "wikipedia":
        tables = list(read_records(DATA / name / "tables.jsonl.gz", Table))
        triples = read_triples(*sources_at(DATA / name / "triples.jsonl.gz"))
        by_rule = pretraining_examples(tables, triples, limit=WIKIPEDIA_KEYS, rows=10)
        return [example for examples in by_rule.values() for example in examples]
    tables = list(load(name, "train").tables.values())
    # A small set is gone through twice, which gives other cells and other wordings.
    rounds = (pretraining_examples(tables, limit=HEADER_KEYS[name], seed=s) for s in (0, 1))
    examples = [example for by_rule in rounds for example in by_rule[HEADERS]]
    return with_absent_tables(examples[: HEADER_KEYS[name]], tables)


def build(recipe: Recipe) -> Model:
    rng = random.Random(recipe.seed)

    def chosen(examples: list[Example], share: float = 1.0) -> list[Example]:
        return [e for e in examples if recipe.allows(e) and rng.random() < share * recipe.share]

    model = Model.untrained(recipe.config, recipe.seed)
    # The small sets count double, or U4's one kind of key would drown them.
    examples = [e for name in recipe.sets for e in chosen(labelled(name)) * (1 + (name != "u4"))]
    schedule = Schedule(epochs=recipe.epochs, seed=recipe.seed)
    if recipe.pretraining:
        made = [e for name in ("wikipedia", *recipe.sets) for e in made_up(name)]
        train(
            model, chosen(made), replace(schedule, epochs=1, absent_share=0.3), PrintedProgress(60)
        )
        # The labels' keys are long and uniform. These keep the short ones that people type.
        examples += chosen([e for name in recipe.sets for e in made_up(name)], 0.4)
    train(model, examples, schedule, PrintedProgress(60))
    return model
