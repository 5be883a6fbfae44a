import gzip
import io
import zipfile

from annotation.demo.reports import report
from tests.team import grid, jsonl

TABLE = grid("t", [["", "2024"], ["Sales", "1,200"]])
LABEL = {"id": 1, "table": "t", "key": "Sales 2024", "cell": [1, 1]}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_one_bad_file_is_named_and_the_rest_import(team):
    job = team.upload({"good.html": report("A"), "bad.xlsx": b"not a workbook", "empty.csv": b""})
    assert job["state"] == "done" and job["result"]["added"] == {"documents": 1, "tables": 3}
    assert [error.split(":")[0] for error in job["result"]["errors"]] == ["bad.xlsx", "empty.csv"]


def test_only_bad_files_fail_the_job_with_the_cause(team):
    job = team.upload({"notes.html": b"<p>No tables</p>"})
    assert (job["state"], job["error"]) == ("failed", "notes.html has no tables.")


def test_the_same_file_is_recognised_and_the_same_name_is_not(team):
    team.upload({"report.html": report("A")})
    assert team.upload({"copy.html": report("A")})["result"]["repeated"] == [
        "copy.html = report.html"
    ]
    team.upload({"report.html": report("B")})
    assert [d["name"] for d in team.admin.get("documents/")["results"]] == [
        "report.html",
        "report.html (2)",
    ]


def test_folders_of_a_zip_can_each_be_one_document(team):
    files = {
        "a/10.html": report("A"),
        "a/9.html": report("B"),
        "b/1.html": report("C"),
        "b/logo.png": b"x",
    }
    team.upload({"all.zip": zipped(files)}, group="folder", company="Example")
    found = team.admin.get("documents/", q="company=example")["results"]
    assert [(d["name"], d["table_count"]) for d in found] == [("all/a", 6), ("all/b", 3)]
    assert team.admin.get(f"documents/{found[0]['id']}/tables/")[0]["name"] == "all/a/9.html#1"


def test_labels_settle_pinned_tasks_and_ask_nothing_of_other_documents(team):
    files = {"labels.jsonl": jsonl(LABEL), "tables.jsonl.gz": gzip.compress(jsonl(TABLE))}
    team.upload(files | {"other.html": report("A")})
    team.upload(files)
    (task,) = team.project.tasks.all()
    assert (task.pinned, task.decision.origin, task.decision.value) == (True, "import", "1200")


def test_a_query_becomes_an_open_pinned_task(team):
    team.upload({"q.jsonl": jsonl(TABLE, {"id": 1, "key": "Sales 2024", "table": "t"})})
    (task,) = team.first.visit()["tasks"]
    assert task["pinned"] and task["suggestions"][0]["cell"] == [1, 1]


def test_a_broken_line_is_named_and_nothing_of_its_file_is_stored(team):
    job = team.upload({"t.jsonl": jsonl(TABLE) + b"{oops\n"})
    assert "t.jsonl, line 2" in job["error"]
    assert not team.project.documents.exists()


def test_labels_never_land_on_another_table_with_the_same_id(team):
    team.upload({"a.jsonl": jsonl(TABLE)})
    job = team.upload({"b.jsonl": jsonl(grid("t", [["", "2024"], ["Costs", "9"]]), LABEL)})
    assert "differs" in str(job) and not team.project.tasks.exists()


def test_nul_and_markup_stay_text(team):
    rows = [["", "2024"], ["<script>alert(1)</script>\0", "=1+1\0"]]
    team.upload({"t.jsonl": jsonl(grid("t", rows, context=["a\0b"]), LABEL)})
    page = team.first.page(f"documents/{team.task.document_id}/")
    assert "&lt;script&gt;" in page and "<script>alert" not in page
    assert team.task.decision.text == "=1+1"


def test_a_document_can_be_deleted_only_until_it_has_labels(ready):
    ready.upload_reports(2)
    labelled, other = ready.project.documents.order_by("pk")
    ready.first.take(ready.task, ready.beside("Net income"))
    ready.second.visit(task=other.tasks.get().pk)
    ready.admin.delete(f"documents/{labelled.pk}/", 400)
    ready.admin.delete(f"documents/{other.pk}/")
    assert list(ready.project.documents.all()) == [labelled]
