"""How far a project is, and how well its people and its model do."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from annotation.projects.models import Project
from annotation.workflow.models import Slot, State, Task
from extraction.agreement import krippendorff_alpha, raw_agreement
from extraction.metrics import Proportion, proportion

DAYS = 14
KEYS_LISTED = 15


def state_counts(project: Project) -> dict[str, int]:
    counts = dict(project.tasks.values_list("state").annotate(n=Count("*")).order_by())
    return {state: counts.get(state, 0) for state in State.values}


def _share(verdicts: Counter[str], hits: tuple[str, ...], among: tuple[str, ...]) -> Proportion:
    """Verdicts are matched by their end for hits, and by their start for the whole."""
    counted = {verdict: n for verdict, n in verdicts.items() if verdict.startswith(among)}
    return proportion(sum(n for v, n in counted.items() if v.endswith(hits)), sum(counted.values()))


def _people(project: Project) -> tuple[list[dict[str, Any]], Counter[str], float]:
    """A row for each person who has labelled, everyone's verdicts, and their seconds."""
    people, everyone, seconds = [], Counter[str](), 0.0
    for member in project.members.select_related("user").order_by("pk"):
        rows = (
            member.slots.values_list("verdict")
            .annotate(n=Count("*"), time=Sum("seconds"))
            .order_by()
        )
        tally = [(verdict, count, time or 0) for verdict, count, time in rows if verdict]
        verdicts = Counter({verdict: count for verdict, count, _ in tally})
        if verdicts:
            spent = sum(time for _, _, time in tally)
            people.append({
                "member": member.pk,
                "name": str(member),
                "labels": verdicts.total(),
                "seconds_per_label": round(spent / verdicts.total(), 1),
                "accuracy": _share(verdicts, (":right",), ("blind", "good", "bad")),
                "gold": _share(verdicts, (":right",), ("gold",)),
            })  # fmt: skip
            everyone += verdicts
            seconds += spent
    return people, everyone, seconds


def _agreement(project: Project) -> dict[str, Any]:
    tasks = Task.objects.filter(key__in=project.keys.values("pk"))
    by_key: dict[int, Counter[str]] = defaultdict(Counter)
    patterns: Counter[str] = Counter()
    for key, pattern, count in (
        tasks.values_list("key", "pattern").annotate(n=Count("*")).order_by()
    ):
        by_key[key][pattern] += count
        patterns[pattern] += count
    unkeyed = project.tasks.filter(key=None).values_list("pattern").annotate(n=Count("*"))
    patterns.update(dict(unkeyed.order_by()))
    tallies = {key: raw_agreement(own) for key, own in by_key.items()}
    disputed = [key for key, (agreed, total) in tallies.items() if agreed < total]
    worst = sorted(disputed, key=lambda key: tallies[key][0] - tallies[key][1])[:KEYS_LISTED]
    texts = dict(project.keys.filter(pk__in=worst).values_list("pk", "text"))
    return {
        "agreement": proportion(*raw_agreement(patterns)),
        "alpha": krippendorff_alpha(patterns),
        "disputed_keys": [
            {
                "key": k,
                "text": texts[k],
                "conflicts": tallies[k][1] - tallies[k][0],
                "tasks": tallies[k][1],
            }
            for k in worst
        ],
    }


def _days(project: Project) -> list[dict[str, Any]]:
    """One count for each day, as the index answers those without reading a row."""
    members = list(project.members.values_list("pk", flat=True))
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    starts = [midnight - timedelta(days=back) for back in reversed(range(DAYS))]
    slots = Slot.objects.filter(member__in=members)
    return [
        {
            "day": start.date(),
            "labels": slots.filter(
                labelled_at__gte=start, labelled_at__lt=start + timedelta(1)
            ).count(),
        }
        for start in starts
    ]


def live_accuracy(project: Project) -> list[dict[str, Any]]:
    """Each version's suggestions against the decisions that came after them.

    The audit sample is the fair measure: it is random, and nobody saw its suggestions.
    """
    rows = (
        project.tasks.values_list("scanned_with", "audit", "hit").annotate(n=Count("*")).order_by()
    )
    tallies: dict[int, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for version, audit, hit, count in rows:
        if version is not None and hit is not None:
            tallies[version][audit, hit] += count
    return [
        {
            "version": version,
            "all": proportion(tally[True, True] + tally[False, True], tally.total()),
            "audit": proportion(tally[True, True], tally[True, True] + tally[True, False]),
        }
        for version, tally in sorted(tallies.items())
    ]


def project_report(project: Project) -> dict[str, Any]:
    states = state_counts(project)
    people, verdicts, seconds = _people(project)
    started = project.tasks.filter(state=State.OPEN).aggregate(n=Sum("labelled"))["n"] or 0
    labels_left = states[State.OPEN] * project.labels_per_task - started
    return {
        "tasks": states,
        "labels": verdicts.total(),
        "labels_left": labels_left,
        "hours_left": round(labels_left * seconds / verdicts.total() / 3600, 1)
        if verdicts
        else None,
        "days": _days(project),
        **_agreement(project),
        "people": people,
        "wrong_suggestions_followed": _share(verdicts, (":followed",), ("bad",)),
        "errors_without_suggestion": _share(verdicts, (":wrong",), ("blind",)),
        "errors_with_suggestion": _share(verdicts, (":wrong", ":followed"), ("good", "bad")),
        "model": live_accuracy(project),
    }


def report_rows(report: dict[str, Any]) -> Iterator[list[object]]:
    """The report, flat, for a spreadsheet."""

    def row(measure: str, subject: object, value: object) -> list[object]:
        if isinstance(value, Proportion):
            return [measure, subject, value.value, value.n, value.low, value.high]
        return [measure, subject, value, "", "", ""]

    yield ["measure", "of", "value", "n", "low", "high"]
    yield from (row("tasks", state, count) for state, count in report["tasks"].items())
    yield from (row(name, "", v) for name, v in report.items() if not isinstance(v, list | dict))
    subjects = {"days": "day", "people": "name", "disputed_keys": "text", "model": "version"}
    for section, subject in subjects.items():
        for item in report[section]:
            measures = [name for name in item if name not in (subject, "member", "key")]
            yield from (row(f"{section}: {name}", item[subject], item[name]) for name in measures)
