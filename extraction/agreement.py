"""Agreement between annotators, from how each task's labels fell into equal answers.

A pattern lists the size of each set of equal labels: "2" is two that agree, and "1,1" two that
differ. "Not there" is marked `n`, as in "1,n1": it is the one answer that all tasks share.
"""

from collections.abc import Mapping, Sequence


def pattern_of(sets: Sequence[tuple[int, bool]]) -> str:
    """From each set's size, and whether its answer is "not there"."""
    return ",".join(sorted(f"{'n' if absent else ''}{size}" for size, absent in sets))


def _sizes(pattern: str) -> list[int]:
    return [int(part.lstrip("n")) for part in pattern.split(",")]


def _compared(counts: Mapping[str, int]) -> dict[str, int]:
    return {pattern: n for pattern, n in counts.items() if pattern and sum(_sizes(pattern)) > 1}


def raw_agreement(counts: Mapping[str, int]) -> tuple[int, int]:
    """Tasks on which all agreed, and tasks with two or more labels."""
    compared = _compared(counts)
    return sum(n for pattern, n in compared.items() if "," not in pattern), sum(compared.values())


def krippendorff_alpha(counts: Mapping[str, int]) -> float | None:
    """Nominal, with each task's cells as categories of their own."""
    labels = disagreement = squares = absent = 0.0
    for pattern, tasks in _compared(counts).items():
        sizes = _sizes(pattern)
        total = sum(sizes)
        labels += tasks * total
        disagreement += tasks * (total**2 - sum(size**2 for size in sizes)) / (total - 1)
        for part, size in zip(pattern.split(","), sizes, strict=True):
            if part.startswith("n"):
                absent += tasks * size
            else:
                squares += tasks * size**2
    expected = labels**2 - squares - absent**2
    return 1 - (labels - 1) * disagreement / expected if expected else None
