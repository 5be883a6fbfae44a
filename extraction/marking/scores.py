"""UFO's measures."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean

from extraction.exchange import Mark
from extraction.marking.config import ROLES
from extraction.metrics import Proportion, accuracy, proportion

Pair = tuple[Sequence[Mark], Sequence[Mark]]  # What was predicted, and the truth.


def _f1(pair: Pair, role: str) -> float | None:
    """None where both sets are empty."""
    ours, theirs = ({mark for mark in marks if mark.role == role} for marks in pair)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else None


def item_score(kind: str, pair: Pair) -> float:
    """From 0 to 1, for comparing two models item by item."""
    if kind == "roles":
        return len(set(pair[0]) & set(pair[1])) / max(len(pair[1]), 1)
    return mean([f1 for role in ROLES[kind] if (f1 := _f1(pair, role)) is not None] or [1])


def _role_scores(pairs: Sequence[Pair]) -> dict[str, Proportion]:
    seen: Counter[tuple[str | None, str]] = Counter()
    for predicted, truth in pairs:
        guesses = {mark[:3]: mark.role for mark in predicted}
        seen.update((guesses.get(mark[:3]), mark.role) for mark in truth)
    sizes = {role: sum(pair.count(role) * n for pair, n in seen.items()) for role in ROLES["roles"]}
    f1s = [2 * seen[role, role] / size for role, size in sizes.items() if size]
    macro = round(mean(f1s), 4) if f1s else None
    return {
        "cell accuracy": proportion(sum(seen[role, role] for role in sizes), seen.total()),
        "macro F1": Proportion(seen.total(), macro, 0, 1),
    }


def _link_scores(pairs: Sequence[Pair]) -> dict[str, Proportion]:
    name, value = (
        accuracy([f1 for pair in pairs if (f1 := _f1(pair, role)) is not None])
        for role in ROLES["links"]
    )
    parts = [part.value for part in (name, value) if part.value is not None]
    low, high = round((name.low + value.low) / 2, 4), round((name.high + value.high) / 2, 4)
    total = Proportion(len(pairs), round(mean(parts), 4) if parts else None, low, high)
    return {"total F1": total, "name F1": name, "value F1": value}


def summarise(kind: str, pairs: Sequence[Pair]) -> dict[str, Proportion]:
    """The headline comes first."""
    return _role_scores(pairs) if kind == "roles" else _link_scores(pairs)
