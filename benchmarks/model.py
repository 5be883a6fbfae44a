"""The model's accuracy on the valid parts, its ablations, and its speed beside the paper's."""

import random
import sys
import tempfile
import time
from dataclasses import replace
from typing import Any

import msgspec

from benchmarks import measures
from benchmarks.commands import measured
from benchmarks.data import DATA, SETS, in_calibration_slice, in_held_out_group, load
from benchmarks.recipe import labelled
from benchmarks.variants import ABLATIONS, variant
from extraction import periods, text
from extraction.iemt import phrases
from extraction.iemt.config import PRESETS
from extraction.iemt.model import Model
from extraction.iemt.scorer import Pair
from extraction.iemt.training import schedule_for, train

PAPER_PAIRS = 8


def accuracy() -> dict[str, Any]:
    starter, valid = Model.load(), labelled("u4", "valid")
    unseen = [example for example in valid if in_held_out_group(example)]
    in_documents, error = measures.document_given(
        starter, valid, load("u4", "valid").tables.values()
    )
    return {
        **{name: measures.table_given(starter, load(name, "valid").examples) for name in SETS},
        "u4_xbrl_keys": measures.table_given(starter, [e for e in valid if "Member" in e.key]),
        "u4_other_keys": measures.table_given(starter, [e for e in valid if "Member" not in e.key]),
        "u4_unseen_groups": measures.table_given(variant("groups held out"), unseen),
        "u4_no_u4_training": measures.table_given(variant("no u4"), valid),
        "u4_document_given": in_documents,
        "ece_document_given": error,
        **measures.presence(starter, valid),
    }


def ablations() -> dict[str, Any]:
    valid = load("u4", "valid").examples
    parts = {
        "u4 seen": [example for example in valid if not in_held_out_group(example)],
        "u4 unseen": [example for example in valid if in_held_out_group(example)],
        "other sets": [example for name in SETS[1:] for example in load(name, "valid").examples],
    }
    models = ((name, variant(name)) for name in ABLATIONS)
    return {
        name: {part: measures.table_given(model, own).value for part, own in parts.items()}
        for name, model in models
    }


def fifty_labels() -> list[float | None]:
    """U4 valid after retraining on labels from reports that the starter never trained on."""
    fresh, scores = [e for e in labelled("u4") if in_calibration_slice(e.table)], []
    for seed in range(5):
        model, few = Model.load(), random.Random(seed).sample(fresh, 50)
        train(model, few, replace(schedule_for(model, few), seed=seed))
        scores.append(measures.table_given(model, load("u4", "valid").examples).value)
    return scores


def _seconds_a_pair(model: Model, batches: list[list[Pair]]) -> float:
    """With nothing left in memory from earlier work."""
    for module in (text, periods, phrases):
        for name, function in vars(module).items():
            if hasattr(function, "cache_clear") and name != "_tagger":
                function.cache_clear()
    started = time.perf_counter()
    for batch in batches:
        model.scorer.release()
        model.read(batch)
    return (time.perf_counter() - started) / sum(map(len, batches))


def speed() -> dict[str, Any]:
    """The default answers all of U4 valid. The paper's way encodes every cell for each pair."""
    pairs = [Pair(example.table, example.key) for example in load("u4", "valid").examples]
    few = [[pair] for pair in random.Random(0).sample(pairs, PAPER_PAIRS)]
    paper = _seconds_a_pair(Model.untrained(PRESETS["paper"], cached=False), few)
    cold = _seconds_a_pair(Model.load(cached=False), [pairs])
    Model.load().scorer.prepare(pairs)
    warm = _seconds_a_pair(Model.load(), [pairs])
    times = {"paper": paper, "cold": cold, "warm": warm}
    return {
        "ms_a_pair": {name: round(seconds * 1000, 1) for name, seconds in times.items()},
        "speedup_cold": round(paper / cold),
        "speedup_warm": round(paper / warm),
    }


def retraining() -> dict[str, Any]:
    """`keycell train` on all of U4's training labels. The variants have warmed the cache."""
    files = [f"--{part}={DATA / 'u4' / f'train.{part}.jsonl.gz'}" for part in ("tables", "labels")]
    with tempfile.TemporaryDirectory() as scratch:
        found = measured("train", *files, f"--out={scratch}/model")
    return {f"retrain_{name}": value for name, value in found.items()}


def paper_preset() -> dict[str, Any]:
    model = variant("paper")
    score = measures.table_given(model, load("imtqa-zh", "valid").examples)
    return {"imtqa-zh": score, "training": model.description.data[-1]}


def run() -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for part in (accuracy, ablations, paper_preset, fifty_labels, speed, retraining):
        found: Any = part()
        print(part.__name__, msgspec.json.encode(found).decode(), file=sys.stderr, flush=True)
        figures |= found if part in (accuracy, speed, retraining) else {part.__name__: found}
    return figures
