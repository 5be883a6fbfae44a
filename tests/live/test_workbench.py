"""Each action on the labelling and review screens, by keyboard and by mouse."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.workflow.models import Label
from tests.live.conftest import wait_until
from tests.team import Person


@pytest.fixture(params=["keyboard", "mouse"])
def press(request):
    def press(page, key):
        control = page.locator(f'[data-key="{key}"]:visible')
        expect(control).to_be_enabled()
        page.keyboard.press(key) if request.param == "keyboard" else control.click()

    return press


@pytest.fixture
def desk(ready, open_page):
    page = open_page(ready.first, "label/")
    expect(page.locator(".cursor")).to_be_visible()
    return page


def answer():
    wait_until(Label.objects.exists)
    return Label.objects.order_by("pk").last().answer


def test_accept_undo_and_pick_another(ready, desk, press):
    expect(desk.locator("[data-reading=value]")).to_contain_text(",000")
    expect(desk.locator(".header-of")).to_have_text(
        ["Year ended December 31", "2025", "Net income"]
    )
    press(desk, "Enter")
    expect(desk.get_by_text("Nothing to label")).to_be_visible()
    assert answer() == ready.beside("Net income")
    press(desk, "u")
    expect(desk.locator(".cursor")).to_be_visible()
    desk.keyboard.press("ArrowUp")
    desk.keyboard.press("ArrowRight")
    press(desk, "Enter")
    wait_until(lambda: Label.objects.count() == 3)
    assert answer() == ready.beside("Income taxes", 2)


def test_one_click_takes_even_an_empty_cell(desk):
    desk.locator('[data-cell="0,0"]').click()
    assert answer()["cell"] == [0, 0]


def test_a_digit_takes_a_suggestion_after_why(ready, desk, press):
    press(desk, "w")
    expect(desk.locator(".relied", has_text="Net income")).to_be_visible()
    press(desk, "1")
    assert answer() == ready.beside("Net income")


def test_keys_on_one_table_are_confirmed_together(ready, open_page, press):
    ready.add_keys("Cost of sales {year}", "Income taxes {year-1}")
    ready.work()
    page = open_page(ready.first, "label/")
    for key, question in (("j", "Income taxes 2024"), ("k", "Cost of sales 2025")):
        press(page, key)
        expect(page.locator("h1")).to_have_text(question)
    press(page, "a")
    wait_until(lambda: Label.objects.count() == 3)
    assert ready.beside("Income taxes", 2) in [label.answer for label in Label.objects.all()]


def test_not_in_this_table_brings_the_next_and_is_kept(ready, desk, press):
    press(desk, "n")
    expect(desk.locator(".context")).not_to_contain_text("income statement")
    press(desk, "x")
    assert answer() == {"table": None, "cell": None, "rejected": [ready.task.table_id]}


def test_another_table_is_searched_and_labelled(ready, desk, press):
    press(desk, "t")
    desk.keyboard.type("Borrowings")
    desk.keyboard.press("Enter")
    expect(desk.locator(".cursor")).to_have_text("Borrowings")
    press(desk, "/")
    desk.keyboard.type("inventories")
    for key in ("Enter", "ArrowRight", "Enter"):
        desk.keyboard.press(key)
    assert answer() == ready.beside("Inventories")


@pytest.mark.parametrize(("key", "action"), [("s", "skipped"), ("f", "flagged")])
def test_skip_and_flag_take_a_reason(ready, desk, press, key, action):
    press(desk, key)
    desk.keyboard.type("a sum")
    desk.keyboard.press("Enter")
    expect(desk.get_by_text("Nothing to label")).to_be_visible()
    assert list(ready.task.activity.values_list("action", "detail")) == [(action, "a sum")]
    assert not Label.objects.exists()


def test_the_aids_open_and_close(desk, press):
    for key, text in (
        ("d", "its figures are invented"),
        ("g", "Settled in other"),
        ("?", "Move the outline"),
    ):
        press(desk, key)
        expect(desk.get_by_text(text)).to_be_visible()
        desk.keyboard.press("Escape")


def test_shortcuts_do_not_fire_during_ime_input(ready, desk):
    desk.locator(".sheet").first.dispatch_event("keydown", {"key": "x", "isComposing": True})
    desk.keyboard.press("Enter")
    assert answer() == ready.beside("Net income")


def test_a_label_survives_a_dropped_connection_and_a_closed_page(ready, desk):
    desk.route("**/labels/", lambda route: route.abort())
    desk.keyboard.press("Enter")
    expect(desk.get_by_role("status")).to_contain_text("No connection")
    desk.goto("/")
    desk.unroute("**/labels/")
    assert not Label.objects.exists()
    desk.goto(ready.first.pages + "label/")
    expect(desk.get_by_text("Nothing to label")).to_be_visible()
    assert Label.objects.get().answer == ready.beside("Net income")


def test_a_label_waits_out_an_expired_sign_in(ready, desk):
    Session.objects.all().delete()
    desk.keyboard.press("Enter")
    expect(desk.get_by_text("You are signed out.")).to_be_visible()
    session = Person(ready.first.member).client.cookies["sessionid"].value
    desk.context.add_cookies(
        [{"name": "sessionid", "value": session, "domain": "127.0.0.1", "path": "/"}]
    )
    expect(desk.get_by_text("Nothing to label")).to_be_visible()
    assert Label.objects.count() == 1


def test_a_recent_label_is_revised_from_the_list(ready, open_page):
    ready.first.take(ready.task, ready.beside("Income taxes"))
    page = open_page(ready.first, "my-labels/")
    page.get_by_role("link", name="Revise").click()
    page.locator('[data-cell="7,1"]').click()
    wait_until(lambda: Label.objects.count() == 2)
    assert answer() == ready.beside("Net income")


@pytest.mark.parametrize(("key", "cell"), [("b", [7, 2]), ("x", None), ("Enter", [2, 1])])
def test_a_senior_takes_a_pick_nothing_or_another_cell(ready, open_page, press, key, cell):
    ready.disagree()
    page = open_page(ready.senior, f"tasks/{ready.task.pk}/")
    expect(page.locator(".picked")).to_have_count(2)
    page.locator('[data-cell="2,1"]').click()
    press(page, "n")
    page.keyboard.type("See note 4")
    page.keyboard.press("Escape")
    press(page, key)
    expect(page.get_by_text("No conflicts for you.")).to_be_visible()
    assert (ready.task.decision.answer["cell"], ready.task.decision.note) == (cell, "See note 4")


def test_a_senior_edits_a_cell(ready, open_page):
    page = open_page(ready.senior, f"tables/{ready.task.table_id}/?cell=7,1")
    expect(page.locator(".cursor")).to_be_visible()
    page.get_by_label("The cell's text").fill("77")
    page.get_by_role("button", name="Save the text").click()
    expect(page.locator('[data-cell="7,1"]')).to_have_text("77")
