"""The training jobs: retraining on decisions, and pre-training on unlabelled tables."""

import random
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import load_tables
from annotation.datasets.models import Method
from annotation.datasets.snapshots import Frozen, freeze, tables_for, unsaved_snapshot
from annotation.datasets.splits import SPLITS
from annotation.learning import versions
from annotation.learning.models import ModelVersion, Source
from extraction.errors import InputError
from extraction.iemt import report
from extraction.iemt.evaluation import calibrate, evaluate, summarise
from extraction.iemt.examples import Example, examples_from
from extraction.iemt.model import Model
from extraction.iemt.negatives import with_absent_tables
from extraction.iemt.pretraining import pretraining_examples
from extraction.iemt.training import (
    Schedule,
    pretrain,
    pretraining_schedule,
    schedule_for,
    train,
)
from extraction.iemt.triples import read_triples
from extraction.iemt.vectors import cache_folder
from extraction.tables import Table
from workers.importing import uploaded
from workers.loading import active_version, model_to_ask, model_to_train
from workers.run import Run

CURVE_POINTS = 20
EXAMPLES_ON_CURVE = 100
PRETRAINING_TABLES = 5000


class _Curves:
    """Adds the loss, and the accuracy on a few validation labels, to the job as it trains."""

    def __init__(self, run: Run, model: Model, held_out: Sequence[Example]) -> None:
        self.run, self.model, self.held_out = run, model, held_out[:EXAMPLES_ON_CURVE]
        self.losses: list[float] = []
        self.points = run.result.setdefault("curve", [])

    def progress(self, stage: str, done: int, total: int) -> None:
        if stage == "Training" and len(self.losses) >= max(1, total // CURVE_POINTS):
            score = summarise(evaluate(self.model, self.held_out))["all keys"].value
            loss = round(sum(self.losses) / len(self.losses), 4)
            self.points[:] = [point for point in self.points if point["step"] < done]
            self.points.append({"step": done, "loss": loss, "accuracy": score})
            self.losses.clear()
        self.run.progress(stage, done, total)


def _resumable(schedule: Schedule, run: Run) -> Schedule:
    name = f"{run.project.seed}-{run.job.pk}.safetensors"
    return replace(schedule, checkpoint=cache_folder() / "checkpoints" / name)


def _examples(run: Run, frozen: Frozen) -> dict[str, list[Example]]:
    run.progress("Loading the tables", 0, 0)
    stored = (msgspec.json.decode(c, type=Table) for c in tables_for(run.project, frozen.labels))
    tables = {table.id: table for table in stored}
    side = {label.id: label.split for label in frozen.labels}
    examples = with_absent_tables(examples_from(frozen.labels, tables), tables.values())
    return {split: [e for e in examples if side[e.label] == split] for split in SPLITS}


def _report(
    run: Run, model: Model, parts: dict[str, list[Example]], active: ModelVersion
) -> dict[str, Any]:
    """Only `val` is compared: test data never selects a model."""
    val, test = (evaluate(model, parts[split], run.progress) for split in ("val", "test"))
    return {
        "labels": len({example.label for example in parts["train"]}),
        "val": summarise(val),
        "test": summarise(test),
        "groups": report.by_group(val),
        "reliability": report.reliability(val),
        "not_there": report.not_there(model, parts["val"], val),
        "errors": report.errors(val),
        "comparison": report.compare(model, model_to_ask(active), parts["val"])
        | {"with": active.number},
        "curve": run.result["curve"],
    }


def _publish(run: Run, model: Model, found: dict[str, Any], **fields: Any) -> ModelVersion:
    with tempfile.TemporaryDirectory() as scratch:
        model.save(Path(scratch, "model"))
        plain = msgspec.json.decode(msgspec.json.encode(found))
        version = versions.add_version(run.project, Path(scratch, "model"), report=plain, **fields)
    run.result["version"] = version.pk
    return version


def run_training(run: Run) -> None:
    run.progress("Freezing the decisions", 0, 0)
    active = active_version(run.project)
    base, frozen = versions.base_of(active), freeze(run.project, Method.RETRAINING)
    same = run.project.versions.filter(parent=base, snapshot__content_hash=frozen.content_hash)
    if unchanged := same.first():
        run.result = {"unchanged": unchanged.number, "version": unchanged.pk}
        run.finish()
        return
    parts, model = _examples(run, frozen), model_to_train(base)
    curves = _Curves(run, model, random.Random(0).sample(parts["val"], len(parts["val"])))
    schedule = _resumable(schedule_for(model, len(parts["train"])), run)
    train(model, parts["train"], schedule, curves.progress, curves.losses.append)
    calibrate(model, parts["val"], run.progress)
    found = _report(run, model, parts, active)
    model_to_ask(active).scorer.release()
    model.describe(
        f"{found['labels']:,} decisions of snapshot {frozen.content_hash[:12]}", found["val"]
    )
    snapshot = unsaved_snapshot(run.project, frozen, f"Training job {run.job.pk}")
    comparison = found["comparison"]
    with run.writing():
        snapshot.save()
        comparison["promoted"] = active == active_version(run.project) and versions.earns_promotion(
            comparison["pairs"], comparison["lower_bound"]
        )
        version = _publish(run, model, found, source=Source.TRAINED, parent=base, snapshot=snapshot)
        if comparison["promoted"]:
            versions.activate(version=version, admin=None)
        run.finish()


def run_pretraining(run: Run) -> None:
    current = StoredTable.objects.filter(project=run.project, is_current=True)
    pks = current.order_by("document", "order").values_list("pk", flat=True)[:PRETRAINING_TABLES]
    tables = list(load_tables(pks).values())
    if not tables:
        raise InputError("The project has no tables yet.")
    triples = (triple for source in uploaded(run) for triple in read_triples(source))
    by_rule = pretraining_examples(tables, triples, limit=5000, progress=run.progress)
    base = versions.base_of(active_version(run.project))
    model = model_to_train(base)
    curves = _Curves(run, model, [])
    schedule = _resumable(pretraining_schedule(model), run)
    pretrain(model, by_rule, tables, schedule, curves.progress, curves.losses.append)
    run.result["examples"] = {rule: len(examples) for rule, examples in by_rule.items()}
    with run.writing():
        _publish(run, model, dict(run.result), source=Source.PRETRAINED, parent=base)
        run.finish()
