"""What the scan and training jobs do for `roles` and `links` tasks."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from annotation.corpus.models import Document, StoredTable
from annotation.corpus.tables import load_document
from annotation.datasets.freezing import Frozen
from annotation.datasets.splits import SPLITS
from annotation.learning.models import ModelVersion
from annotation.workflow.marking import answer_from
from annotation.workflow.models import Task
from extraction.exchange import MarkingRecord
from extraction.marking.items import Item
from extraction.marking.model import MarkingModel
from extraction.marking.scores import item_score, summarise
from extraction.metrics import comparison
from extraction.progress import Progress
from workers.curves import Curves
from workers.loading import load_marker, marker_to_ask
from workers.run import Run

TABLES, ERRORS = 8, 200


def suggest(
    version: ModelVersion, tasks: Sequence[Task], progress: Progress
) -> list[dict[str, Any]]:
    documents = {pk: load_document(pk) for pk in {task.document_id for task in tasks}}
    stored = StoredTable.objects.filter(document__in=documents)
    pks = dict(stored.values_list("name", "pk"))
    names = {pk: name for name, pk in pks.items()}
    items = []
    for task in tasks:
        document, kind = documents[task.document_id], task.kind
        about: dict[str, Any] = {"table": names.get(task.table_id or 0), "phrase": task.phrase}
        record = MarkingRecord(id=task.pk, kind=kind, document=document.id, **about)  # type: ignore[arg-type]
        items.append(Item(document, record))
    return [
        {
            "answers": [answer_from((pks[table], *rest) for table, *rest in found.marks)],
            "tables": [pks[table] for table in found.tables[:TABLES]],
            "confidence": found.confidence,
            "present": 1,
            "margin": found.confidence,
        }
        for found in marker_to_ask(version).mark(items, progress)
    ]


def _scores(model: MarkingModel, items: list[Item], progress: Progress) -> list[float]:
    kind = model.description.kind
    return [item_score(kind, pair) for pair in model.against_truth(items, progress)]


def retrain(
    run: Run, frozen: Frozen, base: ModelVersion, active: ModelVersion
) -> tuple[MarkingModel, dict[str, Any]]:
    """Gives the model and its report. Only `val` is compared."""
    named = Document.objects.filter(project=run.project)
    document = cache(lambda name: load_document(named.get(name=name).pk))
    records = sorted(frozen.markings(base.kind), key=lambda record: record.document)
    parts = {s: [Item(document(r.document), r) for r in records if r.split == s] for s in SPLITS}
    model, rival = load_marker(base), marker_to_ask(active)
    curves = Curves(run, lambda: None)
    model.train(parts["train"], curves.progress, curves.losses.append)
    report: dict[str, Any] = {"labels": len(parts["train"])}
    for split in ("val", "test"):
        pairs = model.against_truth(model.unseen(parts[split]), run.progress)
        report[split] = summarise(base.kind, pairs)
    fair = rival.unseen(model.unseen(parts["val"]))
    new, old = (_scores(own, fair, run.progress) for own in (model, rival))
    worst = sorted(zip(new, fair, strict=True), key=lambda pair: pair[0])[:ERRORS]
    report["weakest"] = [{"label": i.record.id, "score": score} for score, i in worst if score < 1]
    return model, report | {"comparison": comparison(new, old)}
