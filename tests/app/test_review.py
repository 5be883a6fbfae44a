from annotation.workflow.models import Slot


def decide(team, person, answer, expect=None, **more):
    return person.post(f"tasks/{team.task.pk}/decide/", expect, **answer, **more)


def test_a_senior_settles_a_conflict_and_the_annotators_read_the_note(ready):
    ready.disagree()
    assert [task["id"] for task in ready.senior.get("tasks/conflicts/")["results"]] == [
        ready.task.pk
    ]
    decide(ready, ready.senior, ready.beside("Net income"), note="Use this year.")
    assert (ready.task.state, ready.task.decision.origin) == ("settled", "adjudication")
    assert "Use this year." in ready.second.page("my-labels/")
    refusal = ready.second.label(ready.task, ready.beside("Net income"), 400)
    assert "senior has ruled" in refusal["detail"]


def test_names_and_the_model_are_hidden_until_the_decision(ready):
    ready.disagree()
    name, path = str(ready.first.member), f"tasks/{ready.task.pk}/"
    before = ready.senior.page(path)
    assert name not in before and "Model:" not in before and "Blind" not in before
    assert before.count("data-mark=") == 2
    decide(ready, ready.senior, ready.beside("Net income"))
    after = ready.senior.page(path)
    assert name in after and "Model:" in after


def test_a_senior_does_not_judge_their_own_label_unless_allowed(ready):
    ready.first.take(ready.task, ready.beside("Net income"))
    ready.senior.take(ready.task, ready.beside("Net income", 2))
    assert ready.senior.get("tasks/conflicts/")["count"] == 0
    decide(ready, ready.senior, ready.beside("Net income"), 403)
    ready.configure(self_review=True)
    decide(ready, ready.senior, ready.beside("Net income"))


def test_deciding_twice_is_one_decision_and_two_seniors_do_not_overwrite(ready):
    ready.disagree()
    first = decide(ready, ready.senior, ready.beside("Net income"), note="A")
    assert decide(ready, ready.senior, ready.beside("Net income"), note="A") == first
    decide(ready, ready.admin, ready.beside("Net income", 2), 400)
    decide(ready, ready.admin, ready.beside("Net income", 2), replaces=first["id"])
    assert ready.task.decisions.count() == 2


def test_reopening_starts_a_blind_round_and_keeps_the_history(ready):
    ready.settle()
    ready.senior.post(f"tasks/{ready.task.pk}/reopen/", 400)
    ready.senior.post(f"tasks/{ready.task.pk}/reopen/", reason="Wrong year")
    assert (ready.task.state, ready.task.round, ready.task.decision) == ("open", 2, None)
    assert [e["what"] for e in ready.senior.get(f"tasks/{ready.task.pk}/")["history"]] == [
        "reopened"
    ]
    ready.settle("Operating income")
    history = [e["what"] for e in ready.senior.get(f"tasks/{ready.task.pk}/")["history"]]
    assert history == [
        "labelled",
        "labelled",
        "decided",
        "reopened",
        "labelled",
        "labelled",
        "decided",
    ]


def test_a_spot_check_moves_on_once_confirmed(ready):
    ready.settle()
    assert "Net income 2025" in ready.senior.page("review/spot-check/")
    decide(ready, ready.senior, ready.beside("Net income"))
    assert ready.task.decision.origin == "agreement"
    assert "No agreed task is left" in ready.senior.page("review/spot-check/")


def test_a_gold_task_checks_other_annotators_without_moving_its_decision(ready):
    ready.settle()
    ready.senior.post(f"tasks/{ready.task.pk}/gold/", gold=True)
    third = ready.join("third")
    type(third.member).objects.update(audit_credit=1)
    assert not third.visit()["assisted"]
    third.label(ready.task, ready.beside("Income taxes"))
    assert (ready.task.state, Slot.objects.get(member=third.member).verdict) == (
        "settled",
        "gold:wrong",
    )


def test_a_value_is_corrected_on_the_record(ready):
    ready.settle()
    ready.senior.post(f"tasks/{ready.task.pk}/value/", value="12")
    assert [d.value_corrected for d in ready.task.decisions.order_by("pk")] == [False, True]
    assert (ready.task.decision.value, ready.task.decision.member) == ("12", ready.senior.member)


def test_a_failed_check_sends_agreed_values_to_review(team):
    team.upload_reports(1)
    names = ("Total assets", "Total liabilities", "Total equity")
    total, *parts = (key["id"] for key in team.add_keys(*names))
    team.admin.post("checks/", total=total, plus=parts)
    tasks = list(team.project.tasks.order_by("key"))
    for task, name in zip(tasks, names, strict=True):
        team.settle(name, task)
    assert set(team.project.tasks.values_list("state")) == {("settled",)}
    for person in (team.first, team.second):
        person.label(tasks[2], team.beside("Borrowings"))
    assert set(team.project.tasks.values_list("state")) == {("review",)}
    assert "failed a check" in team.senior.page(f"tasks/{tasks[0].pk}/")
