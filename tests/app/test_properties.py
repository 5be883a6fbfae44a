"""Rules that hold for any order of actions, and any data."""

import json
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from annotation.datasets import splits
from annotation.projects.services import change_member
from annotation.workflow import labels, queue, review
from annotation.workflow.models import Label, Slot
from extraction.errors import InputError
from tests.team import Team, grid, jsonl

SEEDED = settings(
    derandomize=True, deadline=None, database=None, max_examples=12, stateful_step_count=40,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
PERSON, TASK, ROW = st.integers(0, 3), st.integers(0, 1), st.integers(0, 1)


class Workflow(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.team = team = Team()
        queries = ({"id": n, "table": "t", "key": f"k{n}"} for n in range(2))
        team.upload({"all.jsonl": jsonl(grid("t", [["a", "1"], ["b", "2"]]), *queries)})
        people = (team.first, team.second, team.senior, team.join("third"))
        self.people, self.acknowledged = [person.member for person in people], Counter()

    def task(self, index):
        return self.team.project.tasks.order_by("pk")[index]

    def answer(self, row):
        return {"table": self.task(0).table_id, "cell": [row, 1]}

    @rule(person=PERSON, task=TASK, row=ROW, is_served=st.sampled_from([True, True, False]))
    def label(self, person, task, row, is_served):
        member, pk = self.people[person], self.task(task).pk
        with suppress(InputError):
            if member.is_active and is_served:
                queue.next_visit(member=member)
            if member.is_active:
                labels.submit_label(member=member, task=pk, answer=self.answer(row))
                self.acknowledged[pk, member.pk, row] = 1

    @rule(person=PERSON, task=TASK)
    def undo(self, person, task):
        with suppress(InputError):
            if self.people[person].is_active:
                labels.undo(member=self.people[person], task=self.task(task).pk)

    @rule(person=PERSON)
    def expire(self, person):
        self.people[person].slots.exclude(expires=None).update(
            expires=timezone.now() - timedelta(1)
        )

    @rule(task=TASK, row=ROW)
    def adjudicate(self, task, row):
        task = self.task(task)
        with suppress(InputError, PermissionDenied):
            ruling = {"answer": self.answer(row), "replaces": task.decision_id}
            review.adjudicate(senior=self.people[2], task=task, **ruling)

    @rule(task=TASK)
    def reopen(self, task):
        with suppress(InputError):
            review.reopen(senior=self.people[2], task=self.task(task), reason="again")

    @rule(person=PERSON, is_active=st.booleans())
    def deactivate(self, person, is_active):
        member = self.people[person]
        change_member(
            admin=self.team.admin.member, member=member, role=member.role, is_active=is_active
        )

    @invariant()
    def no_acknowledged_label_is_lost(self):
        stored = Label.objects.filter(slot__task__project=self.team.project).exclude(answer=None)
        rows = stored.values_list("slot__task", "slot__member", "answer")
        assert {(task, who, answer["cell"][0]) for task, who, answer in rows} == set(
            self.acknowledged
        )

    @invariant()
    def the_state_follows_from_the_round(self):
        for task in self.team.project.tasks.all():
            counted = Slot.objects.filter(task=task, round=task.round).exclude(number=None)
            cells = [slot.label.answer["cell"] for slot in counted.exclude(label=None)]
            assert counted.count() <= 2 and task.labelled == len(cells)
            assert (task.state == "settled") == (task.decision is not None)
            if task.decision and task.decision.origin == "adjudication":
                continue
            expected = "open" if len(cells) < 2 else "settled" if cells[0] == cells[1] else "review"
            assert task.state == expected
            assert not task.decision or task.decision.answer["cell"] == cells[0]


def test_any_order_of_actions(team):
    run_state_machine_as_test(Workflow, settings=SEEDED)


ITEMS = st.builds(splits.Item, *[st.sampled_from("abcdefghijkl")] * 3)


@SEEDED
@given(first=st.lists(ITEMS, min_size=5), later=st.lists(ITEMS, min_size=5))
def test_no_split_leaks_or_moves_as_data_grows(team, first, later):
    project, items = Team().project, [*later, *first]
    units = {"zero-shot": [0], "document": [2], "non-zero-shot": [slice(2)], "retraining": []}
    for method, parts in units.items():
        before, sides = splits.assign(project, method, first), splits.assign(project, method, items)
        assert sides[len(later) :] == before
        for part in parts:
            placed = {(item[part], side) for item, side in zip(items, sides, strict=True)}
            assert len(placed) == len({unit for unit, _ in placed})
    trained = [item for item, side in zip(items, sides, strict=True) if side == "train"]
    for held in (item for item, side in zip(items, sides, strict=True) if side != "train"):
        assert all(t.group != held.group for t in trained) or all(
            t.document != held.document for t in trained
        )


TEXT = st.text(st.characters(codec="utf-8"), max_size=12)
KEYS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=12)


@SEEDED
@given(
    rows=st.lists(st.lists(TEXT, min_size=2, max_size=2), min_size=2, max_size=3),
    keys=st.lists(KEYS, min_size=1, max_size=3, unique=True),
)
def test_an_export_imports_as_it_was(team, rows, keys):
    def content(archive):
        names = [name for name in archive.namelist() if name.endswith("labels.jsonl")]
        found = [json.loads(line) for name in names for line in archive.open(name)]
        return archive.read("tables.jsonl"), {
            (x["key"], str(x["cell"]), x.get("value")) for x in found
        }

    records = [
        {"id": n, "table": "t", "key": key, "cell": [n % 2, 1]} for n, key in enumerate(keys)
    ]
    source, copy = Team(), Team()
    source.upload({"all.jsonl": jsonl(grid("t", rows), *records)})
    archive, data = source.export()
    copy.upload({"export.zip": data})
    tables, found = content(copy.export()[0])
    assert (tables, found) == content(archive) and {key for key, *_ in found} == set(keys)
    assert [cell["text"] for cell in json.loads(tables)["cells"]] == sum(rows, [])
