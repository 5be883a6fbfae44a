"""The whole loop in a browser, with four accounts, a real server and real workers."""

import json
import zipfile

from django.contrib.auth.models import User
from playwright.sync_api import expect

from annotation.demo.reports import report
from annotation.jobs.models import UNFINISHED, Job
from annotation.workflow.models import Task
from tests.live.conftest import wait_until


def sign_in(page, name, password):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    return page


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).first.click()


def jobs_are_done():
    return not Job.objects.filter(state__in=UNFINISHED).exists()


def label_everything(page, slip_on=None):
    """Clicks the figure beside each key's row label, and once the wrong year's."""
    page.get_by_role("link", name="Annual reports").click()
    page.get_by_role("link", name="Start labelling").click()
    status, empty = page.get_by_role("status"), page.get_by_text("Nothing to label right now")
    while True:
        expect(
            page.locator("[aria-current=true][data-state=todo]:visible")
            .or_(empty)
            .filter(visible=True)
        ).to_have_count(1)
        if empty.is_visible():
            return
        item = page.locator("h1").inner_text().removesuffix(" 2025")
        slips, slip_on = item == slip_on, None if item == slip_on else slip_on
        page.locator(f'tr:has(td:text-is("{item}")) td').nth(1 + slips).click()
        expect(status).to_have_text("Saved")


def test_from_a_new_project_to_an_export(transactional_db, open_page, tmp_path):
    User.objects.create_superuser("owner", password="a long passphrase")
    admin = sign_in(open_page(), "owner", "a long passphrase")
    admin.get_by_label("Name").fill("Annual reports")
    admin.get_by_role("button", name="Create project").click()

    go(admin, "Team")
    people = {}
    for name, role in (("first", "Annotator"), ("second", "Annotator"), ("third", "Senior")):
        admin.get_by_label("User name").fill(name)
        admin.locator("#id_role").select_option(label=role)
        admin.get_by_role("button", name="Add member").click()
        people[name] = sign_in(open_page(), name, admin.locator("[data-secret]").inner_text())

    go(admin, "Documents")
    files = [
        {"name": f"{n}.html", "mimeType": "text/html", "buffer": report(str(n))} for n in range(5)
    ]
    admin.get_by_label("Choose files").set_input_files(files)
    admin.get_by_role("button", name="Upload").click()
    expect(admin.get_by_text("Documents: 5. Tables: 15.")).to_be_visible()

    go(admin, "Keys")
    admin.get_by_label("Keys, one on each line").fill("Total assets {year}\nNet income {year}")
    expect(admin.locator(".job[data-state=done] tr").first).to_contain_text("income statement")
    admin.get_by_role("button", name="Add keys").click()
    wait_until(jobs_are_done)
    assert Task.objects.exclude(suggestion=None).count() == 10

    label_everything(people["first"])
    label_everything(people["second"], slip_on="Net income")
    assert sorted(Task.objects.values_list("state", flat=True)) == ["review"] + ["settled"] * 9

    senior = people["third"]
    senior.get_by_role("link", name="Annual reports").click()
    go(senior, "Review")
    senior.get_by_role("link", name="Start reviewing").click()
    expect(senior.locator("table.source .picked")).to_have_count(2)
    senior.keyboard.press("a")
    expect(senior.get_by_text("No conflicts for you.")).to_be_visible()

    go(admin, "Models")
    admin.get_by_role("button", name="Retrain").click()
    admin.get_by_role("link", name="Accuracy report").click()
    expect(admin.get_by_role("row", name="Seen keys").first).to_contain_text("n = 2")
    for version in (1, 0):  # Promote, then roll back.
        admin.get_by_role("button", name="Activate").click()
        expect(admin.get_by_text(f"v{version} is now active.")).to_be_visible()

    go(admin, "Exports")
    admin.get_by_label("Split").select_option("document")
    admin.get_by_role("button", name="Export").click()
    with admin.expect_download(timeout=60_000) as download:
        admin.get_by_role("link", name="Download").click()
    counts = json.loads(zipfile.ZipFile(download.value.path()).read("manifest.json"))["counts"]
    assert (counts["train"], counts["val"], counts["test"]) == (6, 2, 2)
