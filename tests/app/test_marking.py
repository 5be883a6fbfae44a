"""Cell roles and links, on the workflow that values use."""

import json

import pytest

from annotation.learning.models import Suggestion
from benchmarks.chat_server import completion, serving
from tests.team import Team, body
from tests.ufo import with_links, with_roles

PHRASE = {"passage": 0, "start": 0, "end": 4}


def painted(task, role_of_sales="header"):
    roles = {(0, 1): "header", (0, 2): "header", (1, 0): role_of_sales, (2, 0): "header"}
    cells = [(r, c) for r in range(3) for c in range(3) if (r, c) != (0, 0)]
    return {"marks": [[task.table_id, *cell, roles.get(cell, "data")] for cell in cells]}


@pytest.fixture
def roles(team):
    team.upload({"r.html": with_roles(labelled=False)})
    team.finished(team.admin.post(f"documents/{team.project.documents.get().pk}/roles/"))
    return team


def test_only_the_first_annotator_sees_the_roles_and_only_when_asking_for_that_kind(roles):
    assert roles.first.visit() is None
    first, second = (p.visit(kind="roles")["tasks"][0] for p in (roles.first, roles.second))
    assert len(first["suggestions"][0]["marks"]) == 8
    assert (second["id"], second["suggestions"]) == (first["id"], [])


def test_asking_twice_makes_one_task(roles):
    roles.admin.post(f"documents/{roles.task.document_id}/roles/")
    assert roles.project.tasks.count() == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda marks: marks[1:], "[0, 1] has no role"),
        (lambda marks: [*marks, [*marks[0][:3], "data"]], "two roles"),
        (lambda marks: [[*marks[0][:3], "name"]], "is not one of"),
        (lambda marks: [[marks[0][0], 9, 9, "data"]], "no cell at"),
        (lambda marks: [[marks[0][0] + 1, 0, 0, "data"]], "about one table"),
    ],
)
def test_bad_roles_are_refused(roles, change, message):
    roles.first.visit(kind="roles")
    answer = {"marks": change(painted(roles.task)["marks"])}
    assert message in roles.first.label(roles.task, answer, 400)["detail"]


def test_an_answer_of_the_wrong_kind_is_refused(roles):
    roles.add_keys("Sales 2024")
    roles.work()
    value = roles.project.tasks.get(kind="coi")
    for task, answer in ((roles.task, {"cell": None}), (value, painted(roles.task))):
        roles.first.visit(task=task.pk)
        assert "This task's answer is" in roles.first.label(task, answer, 400)["detail"]


def test_settled_roles_give_the_header_path_in_results(roles):
    roles.add_keys("Sales 2023")
    roles.work()
    value = roles.project.tasks.get(kind="coi")
    for person in (roles.first, roles.second):
        person.take(value, roles.beside("Sales", 2))
    assert "Sales › 2023" in roles.senior.page("results/")
    marks = [
        [*m[:3], "attribute" if m[1:3] == [1, 1] else m[3]] for m in painted(roles.task)["marks"]
    ]
    for person in (roles.first, roles.second):
        person.take(roles.task, {"marks": marks})
    sheet = body(roles.senior.get("reports/results/", format="csv", layout="long")).decode()
    assert "Sales › 1,116 › 2023" in sheet
    assert roles.senior.get("reports/")["agreement"]["n"] == 2


def test_roles_follow_a_correction_unless_a_cell_is_left_without_one(team):
    team.upload({"r.html": with_roles()})

    def edit(cell):
        team.senior.post(
            f"tables/{team.task.table_id}/correct/", operation="edit", cell=cell, text="x"
        )
        return team.task

    assert edit([1, 1]).decision.answer == painted(team.task)
    assert (edit([0, 0]).state, team.task.round) == ("open", 2)


def test_a_selected_phrase_gets_one_task_with_suggested_cells(team):
    team.upload({"r.html": with_links(labelled=False)})
    assert (team.task.question, team.task.state) == ("Sales", "open")
    path = f"documents/{team.task.document_id}/links/"
    made, again = (person.post(path, **PHRASE) for person in (team.first, team.second))
    team.work()
    (task,) = team.first.visit(task=made["task"])["tasks"]
    assert (again["task"], task["question"], len(task["suggestions"])) == (made["task"], "Note", 1)
    assert "<mark data-asked>Note</mark>" in task["prose"]
    assert "no text at that place" in team.first.post(path, 400, **PHRASE | {"end": 99})["detail"]


def test_the_document_shows_links_only_to_those_who_cannot_still_label_them(team):
    team.upload({"r.html": with_links()})
    page = f"documents/{team.task.document_id}/"
    assert 'title="Sales · 1,200 · 1,100">Sales</mark>' in team.first.page(page)
    team.senior.post(f"tasks/{team.task.pk}/gold/", gold=True)
    assert "data-links" not in team.first.page(page) and "data-links" in team.senior.page(page)


def test_ufo_labels_survive_import_export_and_import(team):
    job = team.upload({"roles.html": with_roles(), "links.html": with_links()})
    assert job["result"]["added"] == {"documents": 2, "tables": 2, "labels": 2}
    archive, data = team.export(dataset=True, raw_labels=True)
    assert json.loads(archive.read("ufo/links.json"))["m0"]["name"] == ["t-r1c0"]
    assert json.loads(archive.read("ufo/roles.json"))["t-r1c0"] == "header"
    other = Team()
    assert other.upload({"export.zip": data})["result"]["errors"] == []
    again, _ = other.export()
    assert all(
        again.read(name) == archive.read(name) for name in ("ufo/links.json", "ufo/roles.json")
    )


def test_retraining_roles_leaves_the_other_models_alone(team):
    team.upload({f"{n}.html": with_roles("t" * n) for n in range(1, 6)})
    job = team.finished(team.admin.post("models/train/", kind="roles"))
    version = team.admin.get(f"models/{job['result']['version']}/")
    assert (version["kind"], version["active"], version["report"]["labels"]) == ("roles", False, 3)
    assert version["report"]["val"]["cell accuracy"]["n"] == 8
    team.admin.post(f"models/{version['id']}/activate/")
    active = team.project.versions.filter(is_active=True).order_by("number")
    assert list(active.values_list("kind", "number")) == [("coi", 0), ("roles", 2)]
    assert "Macro-F1" in team.admin.page(f"models/{version['id']}/")
    assert "v2" in team.admin.page("models/", kind="roles")


def test_a_second_opinion_needs_a_language_model_doubt_and_a_shown_suggestion(ready, monkeypatch):
    path, answer = f"tasks/{ready.task.pk}/opinion/", ready.beside("Net income", 2)
    Suggestion.objects.update(confidence=0.6)
    assert not ready.first.visit()["tasks"][0]["second_opinion"]
    ready.first.post(path, 400)
    row, col = answer["cell"]
    text = ready.first.get(f"tables/{answer['table']}/value/", row=row, col=col)["text"]
    with serving(lambda request: completion(json.dumps({"text": text}))) as url:
        monkeypatch.setenv("KEYCELL_LLM_URL", url)
        assert not ready.second.visit()["tasks"][0]["second_opinion"]
        ready.second.post(path, 403)
        job = ready.first.post(path)
        ready.work()
    assert ready.first.get(f"jobs/{job['id']}/")["result"]["cells"] == [answer["cell"]]
