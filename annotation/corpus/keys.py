"""Adding and changing keys, and the checks across them."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from msgspec.structs import replace

from annotation.corpus.models import Check, Key
from annotation.corpus.tables import chunks
from annotation.jobs.services import start_scan
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from annotation.workflow.rounds import enforce_checks
from annotation.workflow.tasks import add_missing_tasks, follow_edit
from extraction.errors import InputError
from extraction.exchange import KeyRecord
from extraction.keys import base_of, variants
from extraction.readers.files import Source
from extraction.readers.key_lists import read_keys
from extraction.text import squeeze

# More than this is left to the scan, so that the page answers at once.
TASKS_MADE_AT_ONCE = 2000


def new_key(project: Project, record: KeyRecord) -> Key:
    key = Key(
        project_id=project.pk,
        text=record.key,
        description=record.description,
        value_type=record.value_type.lower(),
        group=record.group,
        only_where=record.only_where,
        everywhere=record.everywhere,
        archived=record.archived,
    )
    try:
        if "\0" in "".join(
            [key.text, key.description, key.group, *key.only_where, *key.only_where.values()]
        ):
            raise ValidationError({"text": _("It holds a NUL character.")})
        key.clean_fields(exclude=["project"])
    except ValidationError as error:
        problems = "; ".join(f"{name}: {found[0]}" for name, found in error.message_dict.items())
        raise InputError(f"“{record.key[:60]}” — {problems}") from error
    return key


def _expanded(project: Project, record: KeyRecord) -> list[Key]:
    texts = variants(record.key)
    group = record.group or (base_of(record.key) if len(texts) > 1 or "{" in record.key else "")
    return [new_key(project, replace(record, key=text, group=group)) for text in texts]


def keys_in(upload: UploadedFile) -> list[KeyRecord]:
    return read_keys(Source(upload.name or "", upload.open))


def add_keys(*, admin: Member, records: Sequence[KeyRecord]) -> list[Key]:
    """The keys that are new. One that came with imported labels is now asked everywhere."""
    project = admin.project
    wanted = [key for record in records for key in _expanded(project, record)]
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        known = {squeeze(key.text): key for key in project.keys.all()}
        fresh, widened = [], []
        for key in wanted:
            existing = known.setdefault(squeeze(key.text), key)
            if existing is key:
                fresh.append(key)
            elif not existing.everywhere and key.everywhere:
                existing.everywhere = True
                widened.append(existing)
        added = Key.objects.bulk_create(fresh, batch_size=500) + widened
        for chunk in chunks(widened):
            Key.objects.filter(pk__in=[key.pk for key in chunk]).update(everywhere=True)
        if added:
            log(project.pk, admin, "added keys", ", ".join(key.text for key in added)[:2000])
            # The scan makes any task that is missing, should this process die first.
            start_scan(project)
    if len(added) * project.documents.count() <= TASKS_MADE_AT_ONCE:
        add_missing_tasks(project, keys=added)
    return added


def has_labels(key: Key) -> bool:
    return key.tasks.filter(Q(labelled__gt=0) | Q(decision__isnull=False)).exists()


@transaction.atomic
def change_key(*, admin: Member, key: Key, labels_hold: bool | None = None, **changes: Any) -> Key:
    """Rewording a key that has labels needs an answer to whether they still hold."""
    key = Key.objects.select_for_update(no_key=True).get(pk=key.pk)
    old_text, text = key.text, changes.get("text", key.text)
    if text != old_text:
        others = admin.project.keys.exclude(pk=key.pk).values_list("text", flat=True)
        if squeeze(text) in map(squeeze, others):
            raise InputError(_("There is already a key “%s”.") % text)
        if labels_hold is None and has_labels(key):
            raise InputError(_("This key has labels. Say whether they hold for the new wording."))
    for name, value in changes.items():
        setattr(key, name, value)
    key.save()
    follow_edit(key.tasks.all(), admin, bool(labels_hold))
    log(
        admin.project_id,
        admin,
        "changed a key",
        text if text == old_text else f"{old_text} → {text}",
    )
    start_scan(admin.project)
    return key


def add_check(
    *, admin: Member, total: Key, plus: Sequence[Key], minus: Sequence[Key] = ()
) -> Check:
    """Values that are already settled are checked too."""
    keys = [total, *plus, *minus]
    if (
        not plus
        or len(set(keys)) < len(keys)
        or any(k.project_id != admin.project_id for k in keys)
    ):
        raise InputError(_("A check needs two or more different keys of this project."))
    with transaction.atomic():
        check = Check.objects.create(project=admin.project, total=total)
        check.plus.set(plus)
        check.minus.set(minus)
        log(admin.project_id, admin, "added a check", check)
    for task in total.tasks.filter(pinned=False).exclude(decision=None):
        enforce_checks(task)
    return check


@transaction.atomic
def remove_check(*, admin: Member, check: Check) -> None:
    log(admin.project_id, admin, "removed a check", check)
    check.delete()
