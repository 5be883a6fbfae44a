"""The order in which tasks are worth labelling."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

# Each earlier task with the same key group, or on the same table, takes off this much worth.
SAME_GROUP, SAME_TABLE = 0.8, 0.9


def margin(confidences: Sequence[float]) -> float:
    """How far the best answer leads the second (Scheffer et al., 2001)."""
    first, second, *_ = (*confidences, 0.0, 0.0)
    return first - second


def uncertainty_order(
    margins: Sequence[float], groups: Sequence[Hashable], tables: Sequence[Hashable]
) -> list[int]:
    """Least sure first, but spread over keys and tables: the tenth like case teaches little."""
    in_group: Counter[Hashable] = Counter()
    on_table: Counter[Hashable] = Counter()
    cost = np.empty(len(margins))
    for index in np.argsort(margins, kind="stable").tolist():
        cost[index] = -(
            np.log(1.001 - margins[index])
            + in_group[groups[index]] * np.log(SAME_GROUP)
            + on_table[tables[index]] * np.log(SAME_TABLE)
        )
        in_group[groups[index]] += 1
        on_table[tables[index]] += 1
    return np.argsort(cost, kind="stable").tolist()
