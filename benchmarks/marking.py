"""Cell roles and links, cross-validated by company."""

import sys
from typing import Any

from benchmarks import ufo
from extraction.marking.config import PRESETS
from extraction.marking.model import MarkingModel
from extraction.marking.scores import summarise
from extraction.metrics import Proportion
from extraction.progress import silent


def cross_validated(kind: str) -> dict[str, Proportion]:
    """An item's traits owe nothing to training, so they are worked out once for all folds."""
    config, items, pairs = PRESETS[kind]["default"], ufo.labelled(kind), []
    marker: Any = MarkingModel.untrained(kind, config).marker
    sheets = dict(zip(items, marker.sheets(items, silent), strict=True))
    for train, test in ufo.folds(kind):
        model = MarkingModel.untrained(kind, config)
        vars(model.marker)["sheets"] = lambda wanted, progress: [sheets[item] for item in wanted]
        model.train(train)
        pairs += (found := model.against_truth(test))
        print(kind, {n: s.value for n, s in summarise(kind, found).items()}, file=sys.stderr)
    return summarise(kind, pairs)


def run() -> dict[str, Any]:
    return {kind: cross_validated(kind) for kind in PRESETS}
