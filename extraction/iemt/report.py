"""A model's accuracy report on held-out labels, as plain data."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from extraction.iemt.evaluation import Outcome, evaluate
from extraction.iemt.examples import Example
from extraction.iemt.model import Model
from extraction.iemt.scorer import Pair
from extraction.metrics import accuracy, calibration_error, comparison, proportion

MAX_LISTED = 200
BINS = 5


def by_group(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The worst first."""
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.example.group or outcome.example.key].append(outcome)
    ordered = sorted(groups.items(), key=lambda item: -sum(not o.right for o in item[1]))
    return [
        {"group": name, "seen": own[0].seen, "accuracy": accuracy([o.right for o in own])}
        for name, own in ordered[:MAX_LISTED]
    ]


def reliability(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    bins: dict[int, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        bins[min(int(outcome.confidence * BINS), BINS - 1)].append(outcome)
    confidences, right = [o.confidence for o in outcomes], [o.right for o in outcomes]
    return {
        "error": calibration_error(confidences, right) if outcomes else None,
        "bins": [
            {
                "confidence": sum(o.confidence for o in own) / len(own),
                "accuracy": accuracy([o.right for o in own]),
            }
            for _, own in sorted(bins.items())
        ],
    }


def not_there(
    model: Model, examples: Sequence[Example], outcomes: Sequence[Outcome]
) -> dict[str, Any]:
    """Against tables that people rejected, and the likeliest that lacks each labelled value."""
    fresh = [e for e in examples if e.item_hash not in model.lineage.items]
    lacking = [Pair(t, e.key) for e in fresh for t in (e.absent[:1] if e.cells else [e.table])]
    found = sum(reading.present < 0.5 for reading in model.read(lacking))
    wrongly = sum(outcome.reading.present < 0.5 for outcome in outcomes)
    return {
        "precision": proportion(found, found + wrongly),
        "recall": proportion(found, len(lacking)),
    }


def errors(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The most confident first, as those are often the label's mistake."""
    wrong = sorted((o for o in outcomes if not o.right), key=lambda o: -o.confidence)
    return [
        {
            "label": o.example.label,
            "key": o.example.key,
            "table": o.example.table.id,
            "labelled": o.example.cells[0],
            "picked": o.reading.best(1)[0][0].position,
            "confidence": round(o.confidence, 4),
        }
        for o in wrong[:MAX_LISTED]
    ]


def compare(candidate: Model, active: Model, examples: Sequence[Example]) -> dict[str, Any]:
    """On the items that neither model has trained on."""
    trained = candidate.lineage.items | active.lineage.items
    fair = [example for example in examples if example.item_hash not in trained]
    new, old = ([outcome.right for outcome in evaluate(m, fair)] for m in (candidate, active))
    return comparison(new, old)
