from django.test import Client

from annotation.projects.tokens import create_token
from tests.team import Team


def sign_in(name, password):
    return Client().post("/sign-in/", {"username": name, "password": password}).status_code


def test_a_new_member_can_sign_in_until_the_password_is_reset(team):
    added = team.admin.post("members/", username="reader", role="senior")
    assert sign_in("reader", added["password"]) == 302
    team.admin.post("members/", 400, username="READER")
    team.admin.post(f"members/{added['id']}/reset-password/")
    assert sign_in("reader", added["password"]) == 200


def test_guessing_is_throttled(team):
    password = team.admin.post("members/", username="reader")["password"]
    assert [sign_in("reader", "guess") for _ in range(8)][-1] == 429
    assert sign_in("reader", password) == 429


def test_an_admin_cannot_take_over_an_account_that_works_elsewhere(team):
    admin, outsider = team.join("local", "admin"), Team().first.member.user
    added = admin.post("members/", username=outsider.username)
    assert added["password"] is None
    admin.post(f"members/{added['id']}/reset-password/", 400)
    admin.post(f"members/{team.admin.member.pk}/reset-password/", 400)


def test_the_last_admin_stays(team):
    team.admin.patch(f"members/{team.admin.member.pk}/", 400, role="senior")


def test_deactivating_keeps_labels_and_frees_leases(ready):
    ready.first.take(ready.task, ready.beside("Net income"))
    ready.second.visit()
    for person in (ready.first, ready.second):
        ready.admin.patch(f"members/{person.member.pk}/", is_active=False)
    ready.first.get("labels/", 404)
    ready.senior.take(ready.task, ready.beside("Net income"))
    assert ready.task.state == "settled"


def test_a_token_works_until_it_is_revoked(team):
    user = team.first.member.user
    headers = {"Authorization": f"Token {create_token(user=user, name='script')}"}
    assert Client().get("/api/projects/", headers=headers).json()["count"] == 1
    team.first.client.post(f"/account/tokens/{user.api_tokens.get().pk}/revoke/")
    assert Client().get("/api/projects/", headers=headers).status_code == 401


def test_a_session_needs_its_csrf_token(team):
    client = Client(enforce_csrf_checks=True)
    client.cookies = team.admin.client.cookies
    assert client.post(team.admin.api + "visits/").status_code == 403
    assert client.post(team.admin.pages + "jobs/").status_code == 403


def test_only_a_site_administrator_creates_projects_and_the_demo_has_conflicts(team):
    assert team.senior.client.post("/api/projects/", {"name": "Mine"}).status_code == 403
    assert team.senior.client.post("/", {"demo": ""}, format="multipart").status_code == 403
    home = team.admin.client.post("/", {"demo": ""}, format="multipart").url
    report = team.admin.client.get(f"/api/projects/{home.split('/')[2]}/reports/").json()
    assert report["tasks"] == {"open": 23, "review": 3, "settled": 6, "paused": 0}
