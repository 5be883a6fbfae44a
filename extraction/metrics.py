"""Scores, with their uncertainty."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np


class Proportion(msgspec.Struct, frozen=True):
    """A share with its 95% Wilson interval; `value` is None where nothing was measured."""

    n: int
    value: float | None
    low: float
    high: float


def proportion(hits: float, n: int) -> Proportion:
    if not n:
        return Proportion(0, None, 0.0, 1.0)
    z, share = 1.959964, hits / n
    centre = share + z * z / (2 * n)
    spread = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    low, high = ((centre + sign * spread) / (1 + z * z / n) for sign in (-1, 1))
    return Proportion(n, round(share, 4), round(max(low, 0), 4), round(high, 4))


def accuracy(outcomes: Sequence[float]) -> Proportion:
    return proportion(sum(outcomes), len(outcomes))


def auroc(present: Sequence[float], absent: Sequence[float]) -> float:
    """The chance that a present item outscores an absent one; a tie counts half."""
    ordered = np.sort(absent)
    below = np.searchsorted(ordered, present, "left") + np.searchsorted(ordered, present, "right")
    return float(below.mean() / 2 / len(absent))


def calibration_error(confidences: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """Expected calibration error over bins of equal width."""
    confidence = np.asarray(confidences)
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    gaps = np.bincount(which, weights=confidence - np.asarray(right))
    return float(np.abs(gaps).sum() / len(confidence))


def paired_gain(new: Sequence[float], old: Sequence[float]) -> tuple[float, float]:
    """The difference in a score of 0 to 1 on the same items, and its one-sided 95% lower bound.

    Half an item is added to each kind of pair (Agresti and Min, 2005), so that two models that
    never differ on a few items do not look certainly equal.
    """
    differences = np.asarray(new, float) - np.asarray(old, float)
    total, n = differences.sum(), len(new) + 2
    spread = math.sqrt((differences**2).sum() + 1 - total**2 / n) / n
    return float(differences.mean()), float(total / n - 1.644854 * spread)


def comparison(new: Sequence[float], old: Sequence[float]) -> dict[str, object]:
    gain, lower_bound = paired_gain(new, old) if new else (0.0, -1.0)
    scores = {"new": accuracy(new), "old": accuracy(old)}
    return {"pairs": len(new), **scores, "gain": gain, "lower_bound": lower_bound}
