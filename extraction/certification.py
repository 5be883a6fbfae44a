"""Finds a confidence above which answers are right often enough, with a guarantee.

Thresholds are fixed before any label is seen and tested strictest first, stopping at the first
failure. That needs no correction for multiple tests (Angelopoulos et al., "Learn then Test").
"""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import bdtr

RISK = 0.05
# Answers below this confidence are not worth sampling: they would only spend labels.
FLOOR = 0.6


def is_certified(labels: int, errors: int, precision: float) -> bool:
    """The one-sided 95% Clopper-Pearson bound on precision reaches the target."""
    return labels > errors and bool(bdtr(errors, labels, 1 - precision) <= RISK)


def is_refuted(labels: int, errors: int, precision: float) -> bool:
    return errors > 0 and bool(1 - bdtr(errors - 1, labels, 1 - precision) <= RISK)


def labels_needed(precision: float, errors: int = 0) -> int:
    labels = int(errors / (1 - precision)) + 1
    while not is_certified(labels, errors, precision):
        labels += 1
    return labels


def thresholds_for(confidences: Sequence[float], precision: float) -> list[float]:
    """Each covers just enough of the sample to bear one more error than the last.

    The first covers about half of it, so that one unlucky label does not end the test.
    """
    ordered = sorted(confidences, reverse=True)
    counts: list[int] = []
    while (count := labels_needed(precision, len(counts))) <= len(ordered):
        counts.append(count)
    kept = [count for count in counts if count >= len(ordered) * 0.4] or counts
    return sorted({ordered[count - 1] for count in [*kept, len(ordered)] if kept}, reverse=True)


@dataclass(frozen=True)
class Verdict:
    threshold: float | None  # The lowest that has passed.
    is_final: bool
    labels_missing: int


def certify(
    sample: Sequence[tuple[float, bool | None]], thresholds: Sequence[float], precision: float
) -> Verdict:
    """`sample` has each confidence, and whether the answer was right; None while unlabelled."""
    passed = None
    for threshold in thresholds:
        outcomes = [right for confidence, right in sample if confidence >= threshold]
        if not is_certified(len(outcomes), outcomes.count(False), precision):
            break
        if None in outcomes:
            return Verdict(passed, False, outcomes.count(None))
        passed = threshold
    return Verdict(passed, True, 0)
