"""The model's measures, each defined once for the benchmark and for tuning."""

from collections.abc import Iterable, Sequence

from extraction.exchange import group_documents
from extraction.iemt.evaluation import evaluate
from extraction.iemt.examples import Example
from extraction.iemt.model import Model
from extraction.iemt.scorer import Pair
from extraction.iemt.search import Candidate, search
from extraction.metrics import Proportion, accuracy, auroc, calibration_error
from extraction.tables import Table
from extraction.text import long_number


def table_given(model: Model, examples: Sequence[Example]) -> Proportion:
    return accuracy([outcome.right for outcome in evaluate(model, examples)])


def is_right(found: Candidate, example: Example) -> bool:
    """The labelled cell, or the same number of four or more digits elsewhere."""
    if found.table is example.table and found.cell.position in example.cells:
        return True
    wanted = long_number(example.table.cell_at(example.cells[0]).text)
    return wanted is not None and wanted == long_number(found.cell.text)


def in_documents(
    model: Model, examples: Sequence[Example], tables: Iterable[Table]
) -> list[tuple[Example, Candidate]]:
    documents = group_documents(tables)
    fresh = [example for example in examples if example.item_hash not in model.lineage.items]
    findings = search(model, [(documents[e.table.document].tables, e.key) for e in fresh])
    return [(e, finding.candidates[0]) for e, finding in zip(fresh, findings, strict=True)]


def document_given(
    model: Model, examples: Sequence[Example], tables: Iterable[Table]
) -> tuple[Proportion, float]:
    """Accuracy and calibration error."""
    found = in_documents(model, examples, tables)
    right = [is_right(candidate, example) for example, candidate in found]
    return accuracy(right), round(calibration_error([c.confidence for _, c in found], right), 4)


def presence(model: Model, examples: Sequence[Example]) -> dict[str, float]:
    """Each labelled table against the ten likeliest of its report that lack the value."""
    outcomes = evaluate(model, examples)
    lacking = model.read([Pair(t, o.example.key) for o in outcomes for t in o.example.absent])
    confidences, right = [o.confidence for o in outcomes], [o.right for o in outcomes]
    wrong = [reading.present * float(reading.chances.max()) for reading in lacking]
    scores = {
        "absent_auroc": auroc(
            [o.reading.log_odds for o in outcomes], [r.log_odds for r in lacking]
        ),
        "ece_table_given": calibration_error(confidences, right),
        "ece_with_absent": calibration_error(confidences + wrong, right + [False] * len(wrong)),
    }
    return {name: round(score, 4) for name, score in scores.items()}
