"""The one check of who may open a project, for pages and the API alike."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotation.projects.models import Member, Role


def membership(user: Any, project: int, role: str) -> Member:
    """To an outsider, a project does not exist."""
    members = Member.objects.select_related("project")
    member = get_object_or_404(members, project=project, user=user, is_active=True)
    member.user = user
    if not member.has_role(role):
        raise PermissionDenied(_("This needs the role “%s”.") % Role(role).label)
    return member
