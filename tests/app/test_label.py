from datetime import timedelta

import pytest
from django.db import IntegrityError
from django.utils import timezone

from annotation.workflow.models import Label, Slot
from tests.team import grid, jsonl

ABSENT = {"table": None, "cell": None}


def age(minutes):
    Slot.objects.exclude(label=None).update(labelled_at=timezone.now() - timedelta(minutes=minutes))


def expire_leases():
    Slot.objects.exclude(expires=None).update(expires=timezone.now() - timedelta(seconds=1))


def test_the_starter_suggests_the_right_cell(ready):
    (task,) = ready.first.visit()["tasks"]
    assert task["question"] == "Net income 2025"
    assert ready.beside("Net income").items() <= task["suggestions"][0].items()


def test_agreement_settles_with_the_scaled_value(ready):
    ready.settle()
    decision = ready.task.decision
    assert (ready.task.state, decision.origin) == ("settled", "agreement")
    assert decision.value == decision.text.replace(",", "") + "000"


def test_disagreement_goes_to_review(ready):
    ready.disagree()
    assert (ready.task.state, ready.task.decision) == ("review", None)


def test_nobody_is_served_twice_and_no_third_person_at_all(ready):
    ready.first.take(ready.task, ABSENT)
    assert ready.first.visit() is None
    assert ready.second.visit()
    assert ready.join("third").visit() is None


def test_the_database_refuses_a_second_slot_for_a_person_or_a_number(ready):
    ready.first.visit()
    for member, number in ((ready.first.member, 1), (ready.second.member, 0)):
        with pytest.raises(IntegrityError):
            Slot.objects.create(task=ready.task, round=1, number=number, member=member)


def test_a_double_submit_is_one_label(ready):
    ready.first.take(ready.task, ABSENT)
    ready.first.label(ready.task, ABSENT)
    assert Label.objects.count() == 1


def test_a_second_tab_gets_the_same_visit(ready):
    assert ready.first.visit() == ready.first.visit()
    assert Slot.objects.count() == 1


def test_an_unserved_task_cannot_be_labelled(ready):
    assert "not served" in ready.first.label(ready.task, ABSENT, 400)["detail"]


def test_a_bad_answer_names_its_fault(ready):
    ready.first.visit()
    table = ready.beside("Net income")["table"]
    outside = ready.first.label(ready.task, {"table": table, "cell": [90, 1]}, 400)
    assert "no cell at [90, 1]" in outside["detail"]
    foreign = ready.first.label(ready.task, {"table": table + 99, "cell": [0, 0]}, 400)
    assert "not in this document" in foreign["detail"]


def test_a_position_under_a_merge_means_the_merged_cell(ready):
    ready.first.take(ready.task, {"table": ready.beside("Net income")["table"], "cell": [0, 2]})
    assert Label.objects.get().answer["cell"] == [0, 1]


def test_a_revision_moves_the_decision_and_both_labels_are_kept(ready):
    ready.disagree()
    ready.second.label(ready.task, ready.beside("Net income"))
    assert ready.task.state == "settled"
    ready.first.label(ready.task, ABSENT)
    assert (ready.task.state, ready.task.decision) == ("review", None)
    assert (Label.objects.count(), ready.task.decisions.count()) == (4, 1)


def test_no_revision_after_ten_minutes_but_a_retry_still_succeeds(ready):
    ready.first.take(ready.task, ABSENT)
    age(11)
    assert "ten minutes" in ready.first.label(ready.task, ready.beside("Net income"), 400)["detail"]
    assert ready.first.label(ready.task, ABSENT)["late"] == []


def test_undo_reopens_an_agreed_task_for_the_same_person(ready):
    ready.settle()
    ready.second.post(f"tasks/{ready.task.pk}/undo/")
    assert (ready.task.state, ready.task.decision, ready.task.labelled) == ("open", None, 1)
    assert ready.second.visit()["tasks"][0]["id"] == ready.task.pk


def test_a_label_after_an_expired_lease_counts_if_there_is_room(ready):
    ready.first.visit()
    expire_leases()
    ready.second.take(ready.task, ABSENT)
    assert ready.first.label(ready.task, ABSENT)["late"] == []
    assert ready.task.state == "settled"


def test_a_label_that_comes_too_late_is_kept_but_not_counted(ready):
    third = ready.join("third")
    third.visit()
    expire_leases()
    ready.settle()
    assert third.label(ready.task, ABSENT)["late"] == [ready.task.pk]
    assert (ready.task.state, ready.task.labelled, Label.objects.count()) == ("settled", 2, 3)


def test_a_skip_is_no_label_and_frees_the_slot(ready):
    ready.first.visit()
    ready.first.post(f"tasks/{ready.task.pk}/skip/", reason="Unclear")
    assert ready.first.visit() is None
    assert ready.second.visit() and ready.join("third").visit()
    assert not Label.objects.exists()


def test_a_flag_goes_to_a_senior_and_can_be_undone(ready):
    ready.first.visit()
    ready.first.post(f"tasks/{ready.task.pk}/flag/", reason="Two candidates")
    assert "Two candidates" in ready.senior.page(f"tasks/{ready.task.pk}/")
    ready.first.post(f"tasks/{ready.task.pk}/undo/")
    assert ready.task.state == "open"


@pytest.mark.parametrize(
    ("label", "value", "state"),
    [("Sales", "1,200", "settled"), ("Costs", "1,200", "review"), ("Sales", "-", "review")],
)
def test_one_value_in_two_tables_agrees_by_row_label_unless_it_is_nil(team, label, value, state):
    tables = [grid(n, [["", "2024"], [row, value]]) for n, row in (("a", "Sales"), ("b", label))]
    team.upload({"t.jsonl": jsonl(*tables)})
    team.add_keys("Sales")
    ids = [table["id"] for table in team.first.get(f"documents/{team.task.document_id}/tables/")]
    for person, table in zip((team.first, team.second), ids, strict=True):
        person.take(team.task, {"table": table, "cell": [1, 1]})
    assert team.task.state == state
    if state == "settled":
        assert team.task.decision.answer["also"] == [{"table": ids[1], "cell": [1, 1]}]


def test_someone_alone_settles_with_one_label(ready):
    ready.first.take(ready.task, ABSENT)
    ready.configure(labels_per_task=1)
    assert ready.task.state == "settled"
