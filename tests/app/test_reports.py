import csv
import io

import openpyxl

from tests.team import body, grid, jsonl


def sheet(team, **options):
    data = body(team.senior.get("reports/results/", format="csv", **options))
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_agreement_people_and_live_accuracy(ready):
    ready.upload_reports(2)
    ready.settle(task=ready.project.tasks.order_by("pk").last())
    ready.disagree()
    assert ready.senior.get("reports/")["tasks"]["review"] == 1
    ready.senior.post(f"tasks/{ready.task.pk}/decide/", **ready.beside("Net income", 2))
    report = ready.senior.get("reports/")
    assert (report["agreement"]["value"], report["labels"], report["days"][-1]["labels"]) == (
        0.5,
        4,
        4,
    )
    assert [person["accuracy"]["value"] for person in report["people"]] == [0.5, 1]
    assert report["wrong_suggestions_followed"]["value"] == 1
    assert report["errors_without_suggestion"]["value"] == 0
    assert report["model"][0]["all"]["value"] == 0.5
    assert report["disputed_keys"][0]["conflicts"] == 1
    assert b"agreement,,0.5,2" in body(ready.senior.get("reports/csv/"))


def test_the_sheet_tells_each_kind_of_gap_apart_and_keeps_text_as_text(team):
    rows = [["Loss", "(1,200)"], ["Grants", "—"], ["Note", "=1+1"], ["Date", "01/02/2024"]]
    answers = {row[0]: [n, 1] for n, row in enumerate(rows)} | {"Absent": None}
    labels = [
        {"id": key, "document": "report", "table": cell and "t", "key": key, "cell": cell}
        for key, cell in answers.items()
    ]
    team.upload({"all.jsonl": jsonl(grid("t", rows), *labels)})
    team.add_keys("Grants in full", "Sales {segment}")
    assert sheet(team)[1] == [
        "report",
        "-1200",
        "nil",
        "'=1+1",
        "ambiguous",
        "not disclosed",
        "not done",
        "not applicable",
    ]
    book = openpyxl.load_workbook(io.BytesIO(body(team.senior.get("reports/results/"))))
    assert book.active["B2"].value == -1200
    assert (book.active["D2"].value, book.active["D2"].data_type) == ("=1+1", "s")
    assert sheet(team, layout="long")[1][:10] == [
        "report",
        "Loss",
        "-1200",
        "settled",
        "import",
        "",
        "(1,200)",
        "t",
        "Loss",
        "0",
    ]


def test_suggestions_are_exported_only_when_asked_and_are_marked(ready):
    assert sheet(ready)[1][-1] == "not done"
    *_, value, status = sheet(ready, suggestions="true")[1]
    assert value.endswith("000") and status == "suggested"
