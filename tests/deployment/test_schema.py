"""Schemathesis over every operation of the API, with real ids and made-up ones."""

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from annotation.projects.tokens import create_token
from tests.app.test_access import objects_of
from tests.ufo import with_links, with_roles


@pytest.mark.parametrize("mode", GenerationMode)
def test_nothing_gives_a_server_error(team, mode):
    objects, failures = objects_of(team), {}
    team.upload({"roles.html": with_roles(), "links.html": with_links()})
    headers = {"Authorization": f"Token {create_token(user=team.admin.member.user, name='test')}"}
    schema = schemathesis.openapi.from_wsgi("/api/schema/", get_wsgi_application(), headers=headers)
    operations = [result.ok() for result in schema.get_all_operations()]
    answered = set()

    def exercise(operation):
        kinds = [kind for kind in objects if f"/{kind}s/{{id}}" in operation.path]

        @settings(
            derandomize=True,
            database=None,
            deadline=None,
            max_examples=25,
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode), st.booleans())
        def call(case, is_real):
            own = {"project": team.project.pk} if "{project}" in operation.path else {}
            own |= {"id": objects[kinds[0]]} if kinds and is_real else {}
            case.path_parameters = (case.path_parameters or {}) | own
            case.headers = {}
            status = case.call(headers=headers).status_code
            answered.update([operation.label] if status < 300 else [])
            if status >= 500:
                failures[operation.label] = case.path_parameters, case.query, case.body

        call()

    for operation in sorted(operations, key=lambda operation: operation.method != "get"):
        exercise(operation)
    assert failures == {}
    assert len(answered) >= (30 if mode == GenerationMode.POSITIVE else 1)
