"""Builds the demo project through the same services as any other."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.corpus import keys
from annotation.corpus.documents import store_document
from annotation.corpus.tables import current_tables, load_table
from annotation.demo import reports
from annotation.projects.models import Member, Role
from annotation.projects.services import create_project
from annotation.workflow import labels, queue
from annotation.workflow.models import Task
from extraction.exchange import KeyRecord
from extraction.readers import files

GUIDELINES = (
    "Everything in this project is invented, and a script made the labels of the two demo "
    "accounts.\nPick the cell that holds the value, not its heading. Use the consolidated figures."
)
# The items that the script labels, and the reports in which its second account slips by a column.
_ROWS = ("Net income", "Total assets", "Total equity")
_SLIPS = {(0, "Net income"), (1, "Total assets"), (2, "Total equity")}


def _scripted_account(admin: Member, number: int) -> Member:
    """It has no password, so nobody can sign in as it."""
    user = User(username=f"demo-script-{admin.project_id}-{number}", is_active=False)
    user.set_unusable_password()
    user.save()
    return Member.objects.create(project=admin.project, user=user, role=Role.ANNOTATOR)


def _label(member: Member, task: Task, row_label: str, col: int) -> None:
    for stored in current_tables(task.document_id):
        for cell in load_table(stored.pk).cells:
            if cell.text == row_label:
                queue.visit_task(member=member, task=task)
                answer = {"table": stored.pk, "cell": [cell.row, col]}
                labels.submit_label(member=member, task=task.pk, answer=answer, seconds=4)


@transaction.atomic
def create_demo(*, user: Any) -> Member:
    admin = create_project(
        user=user, name="Demo (invented reports)", guidelines=GUIDELINES, audit_share=0
    )
    documents = []
    for company in reports.COMPANIES:
        name, data = f"{company} {reports.YEAR}.html", reports.report(company)
        read = files.join(name, [files.read_file(data, name)])
        documents.append(store_document(admin.project, read, [(name, data)], {"company": company}))
    records = [KeyRecord(text, description=about) for text, about in reports.KEYS.items()]
    added = {
        key.text.removesuffix(" {year}"): key for key in keys.add_keys(admin=admin, records=records)
    }
    parts = [added["Total liabilities"], added["Total equity"]]
    keys.add_check(admin=admin, total=added["Total assets"], plus=parts)
    first, second = (_scripted_account(admin, number) for number in (1, 2))
    for index, document in enumerate(documents):
        for task in admin.project.tasks.filter(document__name=document.id):
            item = task.question.rpartition(" ")[0]
            if item in _ROWS:
                _label(first, task, item, 1)
                if index < 3:
                    _label(second, task, item, 1 + ((index, item) in _SLIPS))
    # Leases on the other keys of those tables go back to the queue.
    for account in (first, second):
        account.slots.filter(label=None).delete()
    return admin
