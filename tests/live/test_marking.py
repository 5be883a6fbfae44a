"""Roles and links in a browser: label, conflict, review and export."""

import json

from playwright.sync_api import expect

from annotation.jobs.models import UNFINISHED, Job
from tests.live.conftest import wait_until
from tests.team import Team
from tests.ufo import with_links, with_roles


def idle():
    wait_until(lambda: not Job.objects.filter(state__in=UNFINISHED).exists())


def cell(page, address):
    return page.locator(f'.painting [data-cell="{address}"]')


def paint(page, first, last, key):
    cell(page, first).hover()
    page.mouse.down()
    cell(page, last).hover()
    page.mouse.up()
    page.keyboard.press(key)


def save(page):
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to label right now")).to_be_visible()


def exported(team, name):
    team.work = idle
    return json.loads(team.export()[0].read(name))


def test_roles(open_page):
    team = Team()
    team.start_upload({"r.html": with_roles(labelled=False)})
    idle()
    admin = open_page(team.admin, f"documents/{team.project.documents.get().pk}/")
    admin.get_by_role("button", name="Ask for cell roles").click()
    expect(admin.get_by_text("Its tables are now under Label")).to_be_visible()
    idle()

    first = open_page(team.first, "label/roles/")
    expect(cell(first, "1,0")).to_have_attribute("data-role", "header")
    paint(first, "0,0", "2,2", "3")
    paint(first, "0,1", "0,2", "1")
    paint(first, "1,0", "2,0", "1")
    save(first)

    second = open_page(team.second, "label/roles/")
    expect(cell(second, "1,0")).to_have_attribute("data-role", "data")
    for key in (
        "Shift+ArrowRight",
        "1",
        "ArrowDown",
        "ArrowLeft",
        "ArrowLeft",
        "1",
        "ArrowDown",
        "2",
    ):
        second.keyboard.press(key)
    save(second)

    senior = open_page(team.senior, f"tasks/{team.task.pk}/")
    expect(senior.locator("[data-differs]")).to_have_text(["Royalties"])
    expect(cell(senior, "1,0")).to_be_hidden()
    senior.keyboard.press("4")
    senior.keyboard.press("Enter")
    expect(senior.get_by_text("No conflicts for you.")).to_be_visible()
    roles = exported(team, "ufo/roles.json")
    assert [roles[f"t-r{row}c0"] for row in (1, 2)] == ["header", "metadata"]


def test_links(open_page):
    team = Team()
    team.start_upload({"r.html": with_links().replace(b"data-ttre-mark-id", b"class")})
    idle()
    document = f"documents/{team.project.documents.get().pk}/"
    first = open_page(team.first, document)
    first.evaluate("""() => {
        const text = document.querySelector("[data-passage]").firstChild;
        const start = text.data.lastIndexOf("Sales");
        getSelection().setBaseAndExtent(text, start, text, start + 5);
    }""")
    first.get_by_role("button", name="Link the selected phrase").click()
    expect(cell(first, "1,0")).to_have_attribute("data-role", "name")
    assert (team.task.question, team.task.span) == ("Sales", "0:16:21")
    paint(first, "0,0", "2,2", "0")
    for address in ("1,0", "1,1"):
        cell(first, address).click()
    save(first)

    second = open_page(team.second, "label/links/")
    expect(second.locator("mark")).to_have_text("Sales")
    expect(second.locator("[data-role]")).to_have_count(0)
    cell(second, "1,0").click()
    paint(second, "1,1", "1,2", "2")
    save(second)

    senior = open_page(team.senior, f"tasks/{team.task.pk}/")
    expect(senior.locator("[data-differs]")).to_have_text(["1,100"])
    senior.keyboard.press("b")
    expect(senior.get_by_text("No conflicts for you.")).to_be_visible()
    senior.goto(team.senior.pages + document)
    senior.locator("mark").focus()
    expect(senior.locator("[data-role]")).to_have_text(["Sales", "1,200", "1,100"])
    expected = {"r.html-p0-16-21": {"name": ["t-r1c0"], "value": ["t-r1c1", "t-r1c2"]}}
    assert exported(team, "ufo/links.json") == expected
