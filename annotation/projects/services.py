"""Creating and changing projects and their members."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from annotation.learning.selectors import active_version
from annotation.projects.activity import log
from annotation.projects.models import ApiToken, Member, Project, Role
from annotation.workflow.ordering import rerank
from annotation.workflow.rounds import close_full_rounds
from extraction.errors import InputError


def new_password() -> str:
    """Without the letters and digits that look alike."""
    return "-".join(get_random_string(5, "abcdefghjkmnpqrstuvwxyz23456789") for _part in range(3))


@transaction.atomic
def create_project(*, user: Any, **settings: Any) -> Member:
    if not user.is_superuser:
        raise PermissionDenied(_("Only a site administrator can create a project."))
    project = Project.objects.create(**settings)
    active_version(project)
    return Member.objects.create(project=project, user=user, role=Role.ADMIN)


@transaction.atomic
def change_project(*, admin: Member, **settings: Any) -> Project:
    project = Project.objects.get(pk=admin.project_id)
    changed = [name for name, value in settings.items() if getattr(project, name) != value]
    for name in changed:
        setattr(project, name, settings[name])
    project.save(update_fields=changed)
    if "labels_per_task" in changed:
        close_full_rounds(project)
    if "queue_order" in changed:
        rerank(project)
    if changed:
        log(project.pk, admin, "changed the settings", ", ".join(changed))
    return project


@transaction.atomic
def add_member(*, admin: Member, username: str, role: str) -> tuple[Member, str | None]:
    """The password too, where the account is new."""
    username, password = User.normalize_username(username), None
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        user, password = User(username=username), new_password()
        user.set_password(password)
        try:
            user.full_clean()
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from error
        user.save()
    member, is_new = Member.objects.get_or_create(
        project=admin.project, user=user, defaults={"role": role}
    )
    if not is_new:
        raise InputError(_("%s is already a member.") % user.username)
    log(admin.project_id, admin, "added a member", f"{member}: {role}")
    return member, password


@transaction.atomic
def change_member(*, admin: Member, member: Member, role: str, is_active: bool) -> Member:
    """A deactivated member's labels stay, and the tasks that they held go back to the queue."""
    admins = admin.project.members.select_for_update().filter(role=Role.ADMIN, is_active=True)
    if list(admins) == [member] and (role != Role.ADMIN or not is_active):
        raise InputError(_("A project needs an admin. Make someone else one first."))
    member.role, member.is_active = role, is_active
    member.save(update_fields=["role", "is_active"])
    if not is_active:
        member.slots.filter(expires__isnull=False).update(number=None, expires=None)
    log(admin.project_id, admin, "changed a member", f"{member}: {role}, active: {is_active}")
    return member


@transaction.atomic
def reset_password(*, admin: Member, member: Member) -> str:
    """Refused where the new password would open a project that this admin does not run."""
    run = Project.objects.filter(
        members__user=admin.user, members__role=Role.ADMIN, members__is_active=True
    )
    elsewhere = member.user.memberships.exclude(project__in=run).exists()
    if not admin.user.is_superuser and (member.user.is_superuser or elsewhere):
        raise InputError(_("%s also works elsewhere. Ask a site administrator.") % member)
    password = new_password()
    member.user.set_password(password)
    member.user.save(update_fields=["password"])
    ApiToken.objects.filter(user=member.user).delete()
    log(admin.project_id, admin, "reset a password", member)
    return password
