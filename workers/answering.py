"""The interactive jobs, which a person is waiting for."""

from itertools import islice

from annotation.corpus.models import StoredTable
from annotation.corpus.tables import load_table
from annotation.learning.models import Suggestion
from annotation.learning.selectors import active_version
from annotation.learning.suggestions import stale_tasks, store_suggestions
from annotation.workflow.models import TaskKind
from annotation.workflow.tasks import lot_for
from extraction import language_model
from extraction.errors import InputError
from extraction.iemt.explain import explain
from extraction.keys import question_for
from workers import marking
from workers.loading import model_to_ask
from workers.run import Run
from workers.scanning import suggest

PREVIEW_DOCUMENTS = 3
LEAST_IMPORTANCE = 0.02


def run_preview(run: Run) -> None:
    documents = run.project.documents.order_by("-priority", "pk")[:200]
    asked = ((d, question_for(run.params["text"], d.meta)) for d in documents)
    # A task that will be in the audit sample must stay unseen.
    shown = ((d, q) for d, q in asked if q and not lot_for(run.project, d, q)[0])
    chosen = list(islice(shown, PREVIEW_DOCUMENTS))
    model = model_to_ask(active_version(run.project))
    made = suggest(model, [(d.pk, None, question) for d, question in chosen], run.progress)
    found = []
    for (document, question), fields in zip(chosen, made, strict=True):
        for best in fields["answers"][:1]:
            title = StoredTable.objects.get(pk=best["table"]).title
            place = {"document": document.name, "document_id": document.pk, "title": title}
            found.append({**place, "question": question, **best})
    run.result = {"found": found}
    run.finish()


def run_explanation(run: Run) -> None:
    suggestion = Suggestion.objects.select_related("task", "version").get(
        pk=run.params["suggestion"]
    )
    best, model = suggestion.answers[0], model_to_ask(suggestion.version)
    drops = explain(model, load_table(best["table"]), suggestion.task.question, tuple(best["cell"]))
    model.scorer.release()
    most = max((drop for _, drop in drops), default=0)
    cells = [
        {"cell": list(cell.position), "drop": round(drop, 4), "share": round(drop / most, 3)}
        for cell, drop in drops
        if drop > 0 and drop >= LEAST_IMPORTANCE * most
    ]
    run.result = {"table": best["table"], "cells": cells}
    run.finish()


def run_suggestion(run: Run) -> None:
    """For a phrase that someone has just selected."""
    version = active_version(run.project, TaskKind.LINKS)
    tasks = list(stale_tasks(run.project, version).filter(pk=run.params["task"]))
    made = marking.suggest(version, tasks, run.progress)
    with run.writing():
        store_suggestions(version, list(zip(tasks, made, strict=True)))
        run.finish()


def run_opinion(run: Run) -> None:
    if (model := language_model.configured()) is None:
        raise InputError("This worker has no language model: set KEYCELL_LLM_URL.")
    suggestion = Suggestion.objects.select_related("task").get(pk=run.params["suggestion"])
    table = suggestion.answers[0]["table"]
    cells = model.cells_for(load_table(table), suggestion.task.question)
    run.result = {"table": table, "cells": [list(cell.position) for cell in cells]}
    run.finish()
