import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.learning.versions import earns_promotion
from tests.team import body
from workers import housekeeping


def retrain(team):
    job = team.finished(team.admin.post("models/train/"))
    assert job["state"] == "done", job["error"]
    return job, team.admin.get(f"models/{job['result']['version']}/")


def test_a_small_training_reports_on_seen_and_unseen_keys_and_waits_for_the_admin(team):
    team.import_labelled(10)
    job, version = retrain(team)
    scores = version["report"]["val"]
    assert (scores["seen keys"]["n"], scores["unseen keys"]["n"]) == (3, 9)
    assert job["result"]["curve"] and not version["active"]
    assert "your decision" in team.admin.page(f"models/{version['id']}/")
    assert retrain(team)[0]["result"]["unchanged"] == 1


def test_enough_paired_items_promote_and_rollback_refreshes_suggestions(ready):
    ready.import_labelled(110)
    _, version = retrain(ready)
    assert version["active"] and version["report"]["comparison"]["pairs"] >= 100
    assert ready.task.scanned_with == 1
    ready.admin.post(f"models/{version['parent']}/activate/")
    ready.work()
    assert ready.task.scanned_with == 0 and ready.task.suggestions.count() == 1


@pytest.mark.parametrize(
    ("pairs", "bound", "earns"), [(99, 0.1, False), (100, -0.019, True), (900, -0.02, False)]
)
def test_the_promotion_rule(pairs, bound, earns):
    assert earns_promotion(pairs, bound) is earns


def test_retraining_starts_by_itself_once_after_enough_decisions(team):
    team.configure(retrain_after=6)
    for documents, jobs in ((1, 0), (2, 1), (2, 1)):
        team.import_labelled(documents)
        housekeeping.once()
        assert team.project.jobs.filter(kind="train").count() == jobs


def test_pretraining_counts_each_rule(team):
    team.import_labelled(4)
    triples = SimpleUploadedFile("t.csv", "实体,属性,值\nSales,2024,1000\n".encode())
    job = team.finished(team.admin.send_files("models/pretrain/", triples=triples))
    counts = job["result"]["examples"]
    assert counts["triples in relational tables"] == 5 and counts["keys made from headers"] > 0
    assert "keys made from headers" in team.admin.page(f"models/{job['result']['version']}/")


def test_a_downloaded_model_uploads_but_not_with_a_strange_encoder(team):
    data = body(team.admin.get(f"models/{team.project.versions.get(number=0).pk}/download/"))
    assert team.admin.send_files("models/", file=SimpleUploadedFile("m.zip", data))["number"] == 1
    source, changed = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(changed, "w") as archive:
        description = json.loads(source.read("model.json"))
        description["config"]["encoder"] = "someone/else"
        for name in source.namelist():
            archive.writestr(
                name, json.dumps(description) if name == "model.json" else source.read(name)
            )
    refusal = team.admin.send_files(
        "models/", 400, file=SimpleUploadedFile("m.zip", changed.getvalue())
    )
    assert "KEYCELL_ENCODERS" in refusal["detail"]
    team.admin.send_files("models/", 400, file=SimpleUploadedFile("m.zip", b"junk"))


def test_why_points_at_the_row_label(ready):
    ready.first.visit()
    job = ready.first.post(f"tasks/{ready.task.pk}/explain/")
    ready.work()
    cells = [found["cell"] for found in ready.first.get(f"jobs/{job['id']}/")["result"]["cells"]]
    assert ready.beside("Net income", 0)["cell"] in cells[:2]
    ready.second.get(f"jobs/{job['id']}/", 404)
