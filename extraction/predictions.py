"""Answers to queries, as the exchange format's prediction lines."""

from collections.abc import Iterator, Sequence
from typing import Any

from extraction.errors import InputError
from extraction.exchange import Query, group_documents
from extraction.iemt.model import Model
from extraction.iemt.search import Finding, Question, search
from extraction.progress import Progress, silent
from extraction.tables import Table
from extraction.values.normalise import read_value
from extraction.values.units import inherited_units

# Bounds memory, and lets the first lines out early.
QUERIES_AT_ONCE = 500


def prediction(finding: Finding, units: dict[str, str], always: bool) -> dict[str, Any]:
    found = next(iter(finding.candidates), None) if always else finding.answer
    if found is None:
        confidence = 0 if always else round(1 - finding.present, 4)
        return {"table": None, "cell": None, "confidence": confidence, "text": None, "value": None}
    value = read_value(found.table, found.cell, units.get(found.table.id, ""))
    extras = {"page": found.table.page, "currency": value.currency, "doubt": value.doubt}
    return {
        "table": found.table.id,
        "cell": found.cell.position,
        "confidence": round(found.confidence, 4),
        "text": found.cell.text,
        "value": value.normal,
        **{name: extra for name, extra in extras.items() if extra},
    }


def predict(
    model: Model,
    tables: dict[str, Table],
    queries: Sequence[Query],
    always: bool = False,
    progress: Progress = silent,
) -> Iterator[dict[str, Any]]:
    documents = group_documents(tables.values())
    questions: list[Question] = []
    for query in queries:
        if query.table is not None and query.table in tables:
            questions.append((tables[query.table], query.key))
        elif query.table is None and query.document in documents:
            questions.append((documents[query.document].tables, query.key))
        else:
            kind, name = ("table", query.table) if query.table else ("document", query.document)
            raise InputError(f"Query {query.id!r} is for {kind} {name!r}, which was not given.")
    units = inherited_units(list(tables.values()))
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        findings = search(model, questions[start : start + QUERIES_AT_ONCE], progress)
        for query, finding in zip(queries[start:], findings, strict=False):
            line = prediction(finding, units, always)
            yield {"id": query.id, **line, "table": query.table or line["table"]}
        model.scorer.release()
