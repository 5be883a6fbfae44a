"""The training jobs: retraining on decisions, and pre-training on unlabelled tables."""

import random
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import load_tables
from annotation.datasets.freezing import Frozen, freeze, tables_for
from annotation.datasets.models import Method
from annotation.datasets.snapshots import unsaved_snapshot
from annotation.datasets.splits import SPLITS
from annotation.learning import versions
from annotation.learning.models import ModelVersion, Source
from annotation.learning.selectors import active_version
from annotation.workflow.models import TaskKind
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
from extraction.stored import Stored
from extraction.tables import Table
from workers import marking
from workers.curves import Curves
from workers.importing import uploaded
from workers.loading import load_model, model_to_ask
from workers.run import Run

EXAMPLES_ON_CURVE = 100
PRETRAINING_TABLES = 5000


def _resumable(schedule: Schedule, run: Run) -> Schedule:
    name = f"{run.project.seed}-{run.job.pk}.safetensors"
    return replace(schedule, checkpoint=cache_folder() / "checkpoints" / name)


def _examples(run: Run, frozen: Frozen) -> dict[str, list[Example]]:
    run.progress("Loading the tables", 0, 0)
    stored = (msgspec.json.decode(c, type=Table) for c in tables_for(frozen))
    tables = {table.id: table for table in stored}
    labels = sorted(frozen.labels(), key=lambda label: int(label.id))
    side = {label.id: label.split for label in labels}
    examples = with_absent_tables(examples_from(labels, tables), tables.values())
    return {split: [e for e in examples if side[e.label] == split] for split in SPLITS}


def _retrain(
    run: Run, frozen: Frozen, base: ModelVersion, active: ModelVersion
) -> tuple[Model, dict[str, Any]]:
    """Gives the model and its report. Only `val` is compared: test data never selects a model."""
    parts, model = _examples(run, frozen), load_model(base)
    watched = random.Random(0).sample(parts["val"], min(len(parts["val"]), EXAMPLES_ON_CURVE))
    curves = Curves(run, lambda: summarise(evaluate(model, watched))["all keys"].value)
    schedule = _resumable(schedule_for(model, parts["train"], run.progress), run)
    train(model, parts["train"], schedule, curves.progress, curves.losses.append)
    calibrate(model, parts["val"], run.progress)
    val, test = (evaluate(model, parts[split], run.progress) for split in ("val", "test"))
    found = {
        "labels": len({example.label for example in parts["train"]}),
        "val": summarise(val),
        "test": summarise(test),
        "groups": report.by_group(val),
        "reliability": report.reliability(val),
        "not_there": report.not_there(model, parts["val"], val),
        "errors": report.errors(val),
        "comparison": report.compare(model, model_to_ask(active), parts["val"]),
    }
    model_to_ask(active).scorer.release()
    return model, found


def _publish(run: Run, model: Stored, found: dict[str, Any], **fields: Any) -> ModelVersion:
    with tempfile.TemporaryDirectory() as scratch:
        model.save(Path(scratch, "model"))
        plain = msgspec.json.decode(msgspec.json.encode(found))
        version = versions.add_version(run.project, Path(scratch, "model"), report=plain, **fields)
    run.result["version"] = version.pk
    return version


def run_training(run: Run) -> None:
    kind = run.params["of"]
    active = active_version(run.project, kind)
    base, frozen = (
        versions.base_of(active),
        freeze(run.project, Method.RETRAINING, kind, run.progress),
    )
    same = run.project.versions.filter(parent=base, snapshot__content_hash=frozen.content_hash)
    if unchanged := same.first():
        run.result = {"unchanged": unchanged.number, "version": unchanged.pk}
        run.finish()
        return
    model, found = (_retrain if kind == TaskKind.COI else marking.retrain)(
        run, frozen, base, active
    )
    found["curve"], found["comparison"]["with"] = run.result["curve"], active.number
    model.description.add(
        f"{found['labels']:,} decisions of snapshot {frozen.content_hash[:12]}", found["val"]
    )
    snapshot = unsaved_snapshot(run.project, frozen, f"Training job {run.job.pk}")
    comparison = found["comparison"]
    with run.writing():
        snapshot.save()
        comparison["promoted"] = active == active_version(
            run.project, kind
        ) and versions.earns_promotion(comparison["pairs"], comparison["lower_bound"])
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
    model = load_model(base)
    curves = Curves(run, lambda: None)
    schedule = _resumable(pretraining_schedule(model), run)
    pretrain(model, by_rule, tables, schedule, curves.progress, curves.losses.append)
    run.result["examples"] = {rule: len(examples) for rule, examples in by_rule.items()}
    with run.writing():
        _publish(run, model, dict(run.result), source=Source.PRETRAINED, parent=base)
        run.finish()
