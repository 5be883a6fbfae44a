"""A real server with real workers, on the tests' own database."""

import os
import time
from urllib.parse import urlsplit

import pytest
from django.db import connection
from playwright.sync_api import expect

from annotation.jobs.models import UNFINISHED, Job
from benchmarks import server as live


@pytest.fixture(scope="package")
def server(django_db_setup):
    env = {}
    if url := os.environ.get("DATABASE_URL"):
        env["DATABASE_URL"] = urlsplit(url)._replace(path=connection.settings_dict["NAME"]).geturl()
    with live.running(env=env) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    if not live.chromium_path():
        pytest.skip("Chromium is not on PATH. Install it, or set CHROMIUM.")

    expect.set_options(timeout=60_000)
    with live.chromium() as launched:
        yield launched


@pytest.fixture
def open_page(server, browser, transactional_db):
    """Opens a page as a person, or signed out. A script error fails the test."""
    contexts, errors = [], []

    def open_page(person=None, path=""):
        context = browser.new_context(base_url=server.url, viewport={"width": 1280, "height": 800})
        contexts.append(context)
        if person:
            session = person.client.cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console", lambda line: "Content Security" in line.text and errors.append(line.text)
        )
        page.goto(person.pages + path if person else "/")
        return page

    yield open_page
    for context in contexts:
        context.close()
    # The database is emptied next, which must not meet a request or a job that is under way.
    time.sleep(0.2)
    wait_until(lambda: not Job.objects.filter(state__in=UNFINISHED).exists())
    assert not errors


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
