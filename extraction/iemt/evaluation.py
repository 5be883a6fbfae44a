"""Scores a model on labels that it never trained on, and fits its confidence to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, logsumexp

from extraction.folder import Calibration
from extraction.iemt.examples import Example
from extraction.iemt.model import Model, Reading
from extraction.iemt.scorer import Pair
from extraction.metrics import Proportion, accuracy
from extraction.progress import Progress, silent

LABELS_TO_CALIBRATE = 200


@dataclass(frozen=True, slots=True)
class Outcome:
    """One labelled cell, with its table given."""

    example: Example
    reading: Reading
    seen: bool

    def within(self, count: int) -> bool:
        return any(cell.position in self.example.cells for cell, _ in self.reading.best(count))

    @property
    def right(self) -> bool:
        return self.within(1)

    @property
    def confidence(self) -> float:
        return self.reading.present * float(self.reading.chances.max())


def evaluate(
    model: Model, examples: Sequence[Example], progress: Progress = silent
) -> list[Outcome]:
    """Leaves out the items that the model or an ancestor trained on."""
    fresh = [e for e in examples if e.cells and e.item_hash not in model.lineage.items]
    readings = model.read([Pair(example.table, example.key) for example in fresh], progress)
    return [
        Outcome(example, reading, example.group_hash in model.lineage.groups)
        for example, reading in zip(fresh, readings, strict=True)
    ]


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Proportion]:
    return {
        "all keys": accuracy([outcome.right for outcome in outcomes]),
        "seen keys": accuracy([outcome.right for outcome in outcomes if outcome.seen]),
        "unseen keys": accuracy([outcome.right for outcome in outcomes if not outcome.seen]),
        "top 3": accuracy([outcome.within(3) for outcome in outcomes]),
    }


def _cell_scale(outcomes: Sequence[Outcome]) -> float:
    rows = [
        (o.reading.logits, np.array([cell.position in o.example.cells for cell in o.reading.cells]))
        for o in outcomes
    ]

    def surprise(scale: float) -> float:
        return float(
            sum(
                logsumexp(z * scale) - logsumexp(z[right] * scale)
                for z, right in rows
                if right.any()
            )
        )

    return float(minimize_scalar(surprise, bounds=(0.3, 3), options={"xatol": 0.01}).x)


def calibrate(model: Model, held_out: Sequence[Example], progress: Progress = silent) -> None:
    """Too few labels leave the calibration as it is.

    Presence is fitted as if half of the tables asked about held the key.
    """
    outcomes = evaluate(model, held_out, progress)
    lacking = [Pair(table, e.key) for e in held_out for table in e.absent]
    lacking += [Pair(e.table, e.key) for e in held_out if not e.cells]
    if min(len(outcomes), len(lacking)) < LABELS_TO_CALIBRATE:
        return
    present = np.array([outcome.reading.present_logit for outcome in outcomes])
    absent = np.array([reading.present_logit for reading in model.read(lacking, progress)])

    def surprise(line: np.ndarray) -> float:
        yes, no = (logits * line[0] + line[1] for logits in (present, absent))
        return -float(log_expit(yes).mean() + log_expit(-no).mean())

    scale, shift = minimize(surprise, np.array([1.0, 0.0]), bounds=[(0.3, 3), (-5, 5)]).x
    fitted = (_cell_scale(outcomes), scale, shift)
    model.description.calibration = Calibration(*(round(float(value), 3) for value in fitted))
