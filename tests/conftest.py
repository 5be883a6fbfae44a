import pytest

from annotation.corpus.rendering import table_html
from annotation.corpus.tables import _shortlist, load_table
from benchmarks.data import DATA
from tests.team import Team


@pytest.fixture
def shared():
    if not DATA.exists():
        pytest.skip("The public data sets are not beside this checkout.")
    return DATA


@pytest.fixture(autouse=True)
def forget_tables():
    """A restored backup brings ids that earlier tests used."""
    for cached in (load_table, table_html, _shortlist):
        cached.cache_clear()


@pytest.fixture
def team(transactional_db, settings, monkeypatch):
    """Its jobs wait until `team.work()` runs them."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr("annotation.jobs.broker.send", lambda job, queue: None)
    return Team()


@pytest.fixture
def ready(team):
    """One report and one key, scanned by the starter model."""
    team.upload_reports(1)
    team.add_keys("Net income {year}")
    team.work()
    return team
