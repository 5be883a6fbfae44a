import io
import json

import pyarrow.parquet
import pytest

from tests.team import Team, grid, jsonl

SPLITS = ("train", "val", "test")


def labels(archive):
    lines = (
        line for split in SPLITS for line in archive.read(f"{split}.labels.jsonl").splitlines()
    )
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    ("method", "unit"),
    [("zero-shot", ["key"]), ("document", ["table"]), ("non-zero-shot", ["key", "table"])],
)
def test_a_split_keeps_its_units_whole_and_never_moves_them(team, method, unit):
    def sides(archive):
        found = {}
        for label in labels(archive):
            name = tuple(label[field] for field in unit)
            assert found.setdefault(name, label["split"]) == label["split"]
        return found

    team.import_labelled(10, [f"Item {letter}" for letter in "ABCDEFGHIJ"])
    archive, _ = team.export(method)
    manifest, before = json.loads(archive.read("manifest.json")), sides(archive)
    assert [manifest["counts"][split] for split in SPLITS] == [80, 10, 10]
    assert (manifest["method"], manifest["seed"]) == (method, team.project.seed)
    assert json.loads(team.export(method)[0].read("manifest.json"))["hash"] == manifest["hash"]
    more = [grid(f"u{n}", [["", "2024"], ["Item A", str(n)]], f"e{n}") for n in range(15)]
    more += [
        {"id": n, "table": f"u{n}", "key": k, "cell": [1, 1]}
        for n in range(15)
        for k in ("Item A 2024", f"K{n}")
    ]
    team.upload({"more.jsonl": jsonl(*more)})
    assert before.items() < sides(team.export(method)[0]).items()


def test_an_export_gives_the_same_decisions_in_an_empty_project(ready):
    ready.add_keys("Emissions", "Audit firm")
    ready.import_labelled(2)
    ready.settle()
    absent = ready.task.document.tasks.get(question="Emissions")
    for person in (ready.first, ready.second):
        person.take(absent, {"table": None, "cell": None, "rejected": [ready.task.table_id]})
    ready.senior.post(f"tasks/{ready.task.pk}/value/", value="7")
    archive, data = ready.export(dataset=True, raw_labels=True)
    other = Team()
    assert other.upload({"export.zip": data})["result"]["errors"] == []

    def decisions(export):
        ignored = dict.fromkeys(["id", "split", "origin"])
        return sorted(json.dumps(label | ignored, sort_keys=True) for label in labels(export))

    again, _ = other.export()
    assert len(decisions(archive)) == 12 and decisions(again) == decisions(archive)
    for name in ("tables.jsonl", "documents.jsonl", "keys.jsonl"):
        assert again.read(name) == archive.read(name)


def test_auto_accepted_labels_stay_out_of_every_split(team):
    team.import_labelled(3)
    auto = {"id": "a", "table": "t0", "key": "Sales 2023", "cell": [1, 2], "origin": "auto-accept"}
    team.upload({"auto.jsonl": jsonl(auto)})
    archive, _ = team.export()
    assert "Sales 2023" not in [label["key"] for label in labels(archive)]
    assert json.loads(archive.read("auto-accepted.labels.jsonl"))["origin"] == "auto-accept"


def test_the_manifest_counts_repeats_of_training_items(team):
    rows = [["", "2024"], ["Sales", "5"]]
    records = [grid(f"t{n}", rows, f"d{n}") for n in range(10)]
    records += [{"id": n, "table": f"t{n}", "key": "Sales", "cell": [1, 1]} for n in range(10)]
    team.upload({"same.jsonl": jsonl(*records)})
    counts = json.loads(team.export()[0].read("manifest.json"))["counts"]
    assert counts["repeats_of_training_items"] == {"val": 1, "test": 1}


def test_the_data_set_has_parquet_rows_and_a_card(team):
    team.import_labelled(5)
    archive, _ = team.export(dataset=True)
    rows = pyarrow.parquet.read_table(io.BytesIO(archive.read("data/train.parquet"))).to_pylist()
    assert rows == [json.loads(line) for line in archive.read("data/train.jsonl").splitlines()]
    assert len(rows) == 15 and "data/validation.parquet" in archive.read("README.md").decode()


def test_an_empty_project_says_why_it_cannot_export(team):
    assert (
        team.finished(team.admin.post("snapshots/", method="document"))["error"]
        == "No task is settled yet."
    )
