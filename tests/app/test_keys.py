from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.workflow.tasks import add_missing_tasks


def questions(team):
    return sorted(team.project.tasks.exclude(state="paused").values_list("question", flat=True))


def test_variants_share_a_group_and_a_repeat_adds_nothing(team):
    team.upload_reports(1)
    added = team.add_keys("Revenue [{year}|{year-1}] [group|parent]")
    assert {key["group"] for key in added} == {"Revenue"}
    assert questions(team) == [
        f"Revenue {y} {s}" for y in (2024, 2025) for s in ("group", "parent")
    ]
    assert team.add_keys("revenue  {year} GROUP") == []


def test_a_key_can_be_limited_by_details_and_follows_them(team):
    team.upload_reports(2)
    team.admin.post("keys/", text="Revenue", only_where={"sector": "Food"})
    assert questions(team) == []
    team.admin.patch(f"documents/{team.project.documents.first().pk}/", meta={"sector": "food"})
    assert questions(team) == ["Revenue"]


def test_a_list_is_imported_as_people_save_it(team):
    data = "Our keys;;\r\n\r\nKey;Group;Description\r\n売上高;売上;連結\r\n".encode("utf-16")
    (key,) = team.admin.send_files("keys/upload/", file=SimpleUploadedFile("keys.csv", data))
    assert (key["text"], key["group"], key["description"]) == ("売上高", "売上", "連結")


def test_an_overlong_key_is_refused_and_what_was_typed_is_kept(team):
    page = team.admin.submit("keys/", text="Sales\n" + "x" * 501)
    assert "at most 500" in page and "Sales" in page
    assert not team.project.keys.exists()


def test_rewording_asks_whether_the_labels_hold(ready):
    ready.settle()
    path = f"keys/{ready.task.key_id}/"
    assert "Say whether" in ready.admin.patch(path, 400, text="Profit {year}")["detail"]
    ready.admin.patch(path, text="Profit {year}", labels_hold=True)
    assert (ready.task.question, ready.task.state) == ("Profit 2025", "settled")
    ready.admin.patch(path, text="Revenue {year}", labels_hold=False)
    assert (ready.task.question, ready.task.state, ready.task.round) == ("Revenue 2025", "open", 2)


def test_an_archived_key_leaves_the_queue_and_comes_back(ready):
    ready.admin.patch(f"keys/{ready.task.key_id}/", archived=True)
    assert ready.first.visit() is None
    ready.admin.patch(f"keys/{ready.task.key_id}/", archived=False)
    assert ready.first.visit()


def test_a_preview_saves_nothing_and_counts_as_a_sighting(team):
    team.upload_reports(1)
    job = team.finished(team.admin.post("keys/preview/", text="Audit firm"))
    assert job["result"]["found"][0]["text"].startswith("Example Audit")
    assert not team.project.keys.exists()
    team.senior.get(f"jobs/{job['id']}/", 404)
    team.add_keys("Audit firm")
    team.work()
    assert team.first.visit()["assisted"] and team.admin.visit() is None


def test_a_scan_that_read_a_key_before_it_was_reworded_reopens_nothing(ready):
    ready.settle()
    stale = list(ready.project.keys.all())
    ready.admin.patch(f"keys/{ready.task.key_id}/", text="Profit {year}", labels_hold=True)
    add_missing_tasks(ready.project, keys=stale)
    assert (ready.task.question, ready.task.state) == ("Profit 2025", "settled")
