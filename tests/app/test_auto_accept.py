import pytest
from django.core.management import call_command

from annotation.learning.models import ModelVersion
from workers import housekeeping

WRONG = "Income taxes"


@pytest.fixture
def sampled(team):
    team.configure(labels_per_task=1)
    team.upload_reports(40)
    team.add_keys("Net income {year}")
    team.work()
    assert "at least 299" in team.admin.post("auto-accept/", 400, precision="0.99")["detail"]
    team.admin.post("auto-accept/", precision="0.8", sample_size=14)
    return team


def label_blind(team, row="Net income"):
    for task in team.project.tasks.filter(blind=True, state="open"):
        assert not team.first.visit(task=task.pk)["assisted"]
        team.first.label(task, team.beside(row, task=task))
    housekeeping.once()
    team.work()
    return team.admin.get("auto-accept/")


def test_nothing_is_accepted_until_the_sample_passes_and_all_can_be_reverted(sampled):
    housekeeping.once()
    waiting = sampled.admin.get("auto-accept/")
    assert (waiting["state"], waiting["accepted"], waiting["labels_missing"]) == (
        "certifying",
        0,
        14,
    )
    status = label_blind(sampled)
    assert status["state"] == "active" and status["accepted"] > 0
    assert 'class="auto-accepted"' in sampled.admin.page("results/") + sampled.admin.page(
        "results/", page=2
    )
    assert sampled.admin.post("auto-accept/stop/", revert=True)["accepted"] == 0
    assert sampled.project.tasks.filter(state="open").count() == 26


def test_a_sample_with_errors_certifies_nothing(sampled):
    status = label_blind(sampled, WRONG)
    assert (status["state"], status["accepted"]) == ("suspended", 0)


def test_a_failing_audit_suspends_it(sampled, monkeypatch):
    monkeypatch.setattr("annotation.learning.autoaccept.AUDIT_SHARE", 1)
    label_blind(sampled)
    assert "audit" in label_blind(sampled, WRONG)["reason"]


def test_a_new_model_suspends_it(sampled):
    other = ModelVersion.objects.create(project=sampled.project, number=1, source="starter")
    sampled.admin.post(f"models/{other.pk}/activate/")
    assert sampled.admin.get("auto-accept/")["state"] == "suspended"
    assert not sampled.project.tasks.filter(blind=True).exists()


def test_the_upgrade_to_a_new_starter_suspends_it(ready):
    starter = ready.project.versions.get()
    policy = ready.project.policies.create(
        version=starter, precision=0.9, thresholds=[0.9], state="active"
    )
    policy.samples.create(task=ready.task, confidence=0.9)
    ready.project.tasks.update(blind=True)
    call_command("migrate", "annotation", "0004", verbosity=0)
    call_command("migrate", verbosity=0)
    assert ready.admin.get("auto-accept/")["state"] == "suspended" and not ready.task.blind
