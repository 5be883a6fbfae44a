import random
from collections import Counter

import krippendorff
import pytest
from scipy.stats import binomtest

from extraction.agreement import krippendorff_alpha, pattern_of
from extraction.certification import certify, labels_needed, thresholds_for
from extraction.metrics import auroc, calibration_error, paired_gain, proportion
from extraction.ranking import uncertainty_order


def test_alpha_equals_the_librarys():
    rng = random.Random(0)
    tasks = [
        [rng.choice([0, 9 * n + 1, 9 * n + 1, 9 * n + 1, 9 * n + 2]) for _ in range(3)]
        for n in range(40)
    ]
    patterns = Counter(
        pattern_of([(size, answer == 0) for answer, size in Counter(t).items()]) for t in tasks
    )
    expected = krippendorff.alpha(list(zip(*tasks, strict=True)), level_of_measurement="nominal")
    assert krippendorff_alpha(patterns) == pytest.approx(expected)


def test_the_interval_is_wilsons():
    found, expected = proportion(45, 50), binomtest(45, 50).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-4)


def test_auroc_and_calibration_error():
    assert auroc([0.9, 0.5], [0.5, 0.1]) == 0.875
    assert calibration_error([0.95] * 4, [True, True, True, False]) == pytest.approx(0.2)


def test_a_few_equal_outcomes_prove_little():
    few, many = (paired_gain([True] * n, [True] * n)[1] for n in (10, 100))
    assert few < -0.1 and -0.02 < many < 0


def test_99_percent_takes_299_labels():
    assert [labels_needed(0.99, errors) for errors in range(3)] == [299, 473, 628]


def test_testing_stops_at_the_first_threshold_that_fails_or_lacks_labels():
    confidences = [1 - n / 10_000 for n in range(700)]
    thresholds = thresholds_for(confidences, 0.99)

    def verdict(changes):
        return certify(
            [(c, changes.get(n, True)) for n, c in enumerate(confidences)], thresholds, 0.99
        )

    assert verdict({}).threshold == confidences[-1]
    assert verdict({400: False, 401: False}).threshold == confidences[298]
    assert verdict({0: False}).threshold is None
    waiting = verdict({400: None})
    assert (waiting.threshold, waiting.is_final, waiting.labels_missing) == (
        confidences[298],
        False,
        1,
    )


def test_the_order_is_least_sure_first_but_spread_over_keys():
    assert uncertainty_order([0.1, 0.11, 0.12, 0.2, 0.99], "aaabc", range(5)) == [0, 3, 1, 2, 4]
