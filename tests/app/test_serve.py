from annotation.workflow.models import Slot

ABSENT = {"table": None, "cell": None}


def finish(person, visit):
    labels = [{"task": task["id"], **ABSENT} for task in visit["tasks"]]
    return person.post("labels/", labels=labels, next=True)["visit"]


def test_only_the_first_annotator_sees_the_suggestion(ready):
    first, second = ready.first.visit(), ready.second.visit()
    assert (first["assisted"], second["assisted"]) == (True, False)
    (blind,) = second["tasks"]
    assert (blind["suggestions"], blind["present"]) == ([], None)
    assert blind["tables"][0] == first["table"]["id"]
    ready.second.post(f"tasks/{ready.task.pk}/explain/", 403)


def test_keys_on_one_table_come_in_one_visit_that_is_all_assisted_or_all_blind(ready):
    ready.first.take(ready.task, ABSENT)
    ready.add_keys("Cost of sales {year}", "Income taxes {year}", "Total assets {year}")
    ready.work()
    half_labelled = ready.second.visit()
    assert [task["id"] for task in half_labelled["tasks"]] == [ready.task.pk]
    sizes = []
    visit = finish(ready.second, half_labelled)
    while visit:
        assert visit["assisted"]
        sizes.append(len(visit["tasks"]))
        visit = finish(ready.second, visit)
    assert sorted(sizes) == [1, 2]


def test_audit_tasks_are_blind_for_both_and_come_at_a_steady_rate(team):
    team.configure(audit_share=0.25)
    type(team.project).objects.update(seed=1)
    team.upload_reports(24)
    team.add_keys("Net income {year}")
    team.work()
    served, visit = [], team.first.visit()
    while visit:
        served.append(visit["assisted"])
        visit = finish(team.first, visit)
    audits = team.project.tasks.filter(audit=True)
    assert served.count(False) == audits.count() > 2
    assert [n for n, assisted in enumerate(served) if not assisted][:2] == [4, 8]
    assert not team.second.visit(task=audits[0].pk)["assisted"]
    assert set(
        Slot.objects.filter(task__audit=True, member=team.first.member).values_list("reason")
    ) == {("audit",)}


def test_a_senior_who_saw_a_suggestion_is_never_the_blind_labeller(ready):
    assert 'class="suggested"' not in ready.senior.page("results/")
    assert 'class="suggested"' in ready.senior.page("results/", suggestions=1)
    assert ready.first.visit()["assisted"]
    assert ready.senior.visit() is None


def test_a_team_of_two_is_not_stuck_after_one_saw_the_suggestions(ready):
    for person in (ready.senior, ready.second):
        ready.admin.patch(f"members/{person.member.pk}/", is_active=False)
    ready.admin.page("results/", suggestions=1)
    assert not ready.first.visit()["assisted"]
    assert ready.admin.visit()["assisted"]


def test_nothing_tells_a_labeller_how_the_other_answered(ready):
    path = f"tasks/{ready.task.pk}/"
    ready.first.take(ready.task, ready.beside("Net income"))
    assert ready.senior.get(path)["history"] == []
    ready.senior.take(ready.task, ready.beside("Net income"))
    assert ready.task.state == "settled"
    seen = ready.senior.get(path)
    assert (seen["state"], seen["decision"], seen["history"]) == ("open", None, [])
    assert ready.senior.get("tasks/")["results"] == []
    assert 'class="settled"' not in ready.senior.page("results/")
    assert "Revise" in ready.first.page("my-labels/")
    assert "✓" not in ready.first.page("my-labels/")


def test_a_document_with_priority_comes_first(team):
    team.upload_reports(3)
    team.add_keys("Net income {year}")
    last = team.project.documents.order_by("pk").last()
    team.admin.patch(f"documents/{last.pk}/", priority=5)
    team.work()
    assert team.first.visit()["document"]["id"] == last.pk


def test_a_key_that_is_nowhere_is_listed_as_a_miss(ready):
    ready.add_keys("Greenhouse gas emissions {year}")
    ready.work()
    misses = ready.first.page("misses/")
    assert "Greenhouse gas emissions 2025" in misses and "Net income" not in misses
    assert "Greenhouse" not in ready.second.page("misses/")


def test_examples_come_from_other_documents(ready):
    ready.upload_reports(2)
    ready.settle()
    other = ready.project.tasks.order_by("pk").last()
    third = ready.join("third")
    assert third.get(f"tasks/{ready.task.pk}/examples/")["examples"] == []
    (example,) = third.get(f"tasks/{other.pk}/examples/")["examples"]
    assert example["text"] == ready.task.decision.text


def test_a_cycle_takes_a_fixed_number_of_queries(ready, django_assert_max_num_queries):
    ready.upload_reports(6)
    visit = finish(ready.first, ready.first.visit())
    with django_assert_max_num_queries(26):
        finish(ready.first, visit)
