"""Makes a release's fixture: `python -m tests.releases.record tests/releases/VERSION.tar.xz`.

With no file named, it prints what users can see of the site in KEYCELL_HOME, for comparing.
"""

import hashlib
import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

import django

KEY = "Net income 2025"


def fill(folder):
    """Labels, a conflict, a correction, an export, a retrained model and a waiting import."""
    import torch

    from annotation.jobs import broker
    from annotation.learning import versions
    from extraction.iemt.model import Model
    from tests.team import Team

    broker.send = lambda job, queue: None
    model = Model.load()
    with torch.no_grad():  # Most of its bytes, which now compress to nothing.
        model.scorer.matcher.grams.weight.zero_()
    model.lineage.items = set(sorted(model.lineage.items)[:5])
    model.lineage.groups = set()
    model.save(folder / "model")
    team = Team()
    version = versions.add_version(team.project, folder / "model", source="uploaded")
    team.admin.post(f"models/{version.pk}/activate/")
    team.upload_reports(3)
    team.add_keys("Net income {year}", "監査法人 🧾")
    team.work()
    team.disagree()
    for task in team.project.tasks.filter(question=KEY, state="open"):
        team.settle(task=task)
    team.senior.post(f"tables/{task.table_id}/correct/", operation="edit", cell=[2, 1], text="7")
    team.import_labelled(3)
    if "kind" in {field.name for field in version._meta.fields}:
        from tests.ufo import with_links, with_roles

        team.upload({"roles.html": with_roles(), "links.html": with_links()})
    team.export()
    team.finished(team.admin.post("models/train/"))
    team.start_upload({"waiting.csv": b"Item,2025\nSales,12\n"})


def seen():
    from annotation.projects.models import Member
    from tests.team import Person, body

    admin = Person(Member.objects.get(role="admin"))
    lists = ("documents", "keys", "members", "tasks", "models", "snapshots")
    found = {name: admin.get(f"{name}/")["results"] for name in lists}
    found["histories"] = [admin.get(f"tasks/{task['id']}/")["history"] for task in found["tasks"]]
    found["tables"] = [
        admin.get(f"tables/{table['id']}/")["content"]
        for document in found["documents"]
        for table in admin.get(f"documents/{document['id']}/tables/")
    ]
    found["results"] = body(admin.get("reports/results/", format="csv")).decode()
    files = (f"snapshots/{found['snapshots'][-1]['id']}/download/", "models/2/download/")
    found["files"] = [hashlib.sha256(body(admin.get(path))).hexdigest() for path in files]
    return found


def answer(folder):
    from annotation.demo.reports import report
    from extraction.iemt.model import Model
    from extraction.iemt.search import search
    from extraction.readers.files import read_file

    (finding,) = search(Model.load(folder), [(read_file(report("A"), "r.html").tables, KEY)])
    return [finding.answer.table.id, *finding.answer.cell.position]


def main(target=None):
    folder = Path(tempfile.mkdtemp())
    if target:
        os.environ["KEYCELL_HOME"] = str(folder / "home")
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.settings"
    from annotation.home import prepare_home

    prepare_home()
    django.setup()
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection

    settings.ALLOWED_HOSTS.append("testserver")
    call_command("migrate", verbosity=0)
    if not target:
        return print(json.dumps(seen()))
    fill(folder)
    (folder / "seen.json").write_text(
        json.dumps({"site": seen(), "answer": answer(folder / "model")})
    )
    connection.cursor().execute("DELETE FROM django_session")
    connection.close()
    (folder / "home" / "secret-key").unlink()
    with tarfile.open(target, "w:xz") as archive:
        return archive.add(folder, ".")


if __name__ == "__main__":
    main(*sys.argv[1:])
