"""Every URL, for every role, in one's own project, in another, and signed out."""

import re

from django.test import Client
from django.urls import URLResolver, get_resolver

from annotation.demo.reports import report
from tests.team import Team

# The least role for each method of each URL within a project. A new URL must be added here.
A, S, D = "annotator", "senior", "admin"
LEAST = {
    "GET": {
        A: """home workbench roles links api-documents-prose
            my-labels misses documents document table api-labels-list
            api-tables-detail api-tables-value api-tables-page api-tables-surroundings
            api-tasks-examples api-documents-list api-documents-detail api-documents-tables
            api-keys-list api-keys-detail api-jobs-detail""",
        S: """conflicts spot-check tasks task results reports model api-tasks-list api-tasks-detail
            api-tasks-conflicts api-reports-list api-reports-csv api-reports-results""",
        D: """keys key checks models auto-accept exports jobs job members settings activity
            api-checks-list api-members-list api-jobs-list api-models-list api-models-detail
            api-models-download api-auto-accept-list api-snapshots-list api-snapshots-detail
            api-snapshots-download""",
    },
    "POST": {
        A: """api-labels-list api-visits-list api-tasks-undo api-tasks-skip api-tasks-flag
            api-tasks-explain api-tasks-opinion api-documents-links""",
        S: """decide change-task table api-tables-correct api-tasks-decide api-tasks-reopen
            api-tasks-value api-tasks-gold""",
        D: """documents document keys key preview checks models model auto-accept exports jobs job
            members member settings api-documents-list api-keys-list api-keys-upload
            api-keys-preview api-checks-list api-members-list api-members-reset-password
            api-jobs-scan api-jobs-cancel api-jobs-retry api-models-list api-models-train
            api-models-pretrain api-models-activate api-auto-accept-list api-auto-accept-stop
            api-snapshots-list api-documents-roles""",
    },
    "PATCH": {D: "api-documents-detail api-keys-detail api-members-detail"},
    "DELETE": {D: "api-documents-detail api-checks-detail"},
}
OPEN = {"sign-in", "sign-out", "language", "health", "health-all"}
SIGNED_IN = {"projects", "account", "password", "revoke-token", "schema", "api-docs"}
SIGNED_IN |= {"api-projects-list", "api-projects-detail", "workers", "metrics"}


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        path = prefix + str(pattern.pattern).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, path)
        else:
            yield (
                pattern.name,
                "/"
                + re.sub(r"\(\?P<pk>.*?\)|<id:pk>", "{pk}", path).replace(
                    "<id:project>", "{project}"
                ),
            )


def objects_of(team):
    team.upload({"r.html": report("A")})
    total, part = team.add_keys("Net income", "Revenue")
    check = team.admin.post("checks/", total=total["id"], plus=[part["id"]])
    team.work()
    team.settle()
    team.export()
    task = team.task
    return {
        "document": task.document_id,
        "table": task.table_id,
        "key": task.key_id,
        "check": check["id"],
        "job": team.project.jobs.first().pk,
        "model": team.project.versions.get(number=0).pk,
        "member": team.join("spare").member.pk,
        "snapshot": team.project.snapshots.get().pk,
        "task": task.pk,
    }


def address(path, team, objects):
    kind = re.search(r"(\w+)s/\{pk\}", path)
    return path.format(project=team.project.pk, pk=objects.get(kind[1], 1) if kind else 0)


def test_every_url_is_listed():
    listed = {
        name for roles in LEAST.values() for names in roles.values() for name in names.split()
    }
    assert {name for name, _ in routes()} == listed | OPEN | SIGNED_IN


def test_every_url_checks_sign_in_project_and_role(team):
    other, roles = Team(), [A, S, D]
    ours, theirs = objects_of(team), objects_of(other)
    people = dict(zip(roles, (team.first, team.senior, team.admin), strict=True))
    for name, path in routes():
        url = address(path, team, ours)
        if name not in OPEN:
            out = Client().get(url)
            assert out.status_code == 401 or out.url.startswith("/sign-in/"), name
        for method, by_role in LEAST.items() if name not in OPEN | SIGNED_IN else ():
            least = next((role for role, names in by_role.items() if name in names.split()), None)
            if least is None:
                assert team.admin.client.generic(method, url).status_code == 405, (method, name)
                continue
            assert other.admin.client.generic(method, url).status_code == 404, (method, name)
            if "{pk}" in path:
                foreign = team.admin.client.generic(method, address(path, team, theirs))
                assert foreign.status_code in (400, 404), (method, name)
            for role in roles[: roles.index(least)]:
                assert people[role].client.generic(method, url).status_code == 403, (
                    method,
                    name,
                    role,
                )
            status = people[least].client.generic(method, url).status_code
            assert status not in (401, 403, 405), (method, name)


def test_pages_forbid_foreign_and_inline_scripts(team):
    assert "default-src 'self'" in team.first.client.get("/")["Content-Security-Policy"]


def test_the_schema_describes_the_api(team):
    schema = team.first.client.get("/api/schema/", HTTP_ACCEPT="application/json").json()
    assert len(schema["paths"]) == sum(path.startswith("/api/projects") for _, path in routes())
