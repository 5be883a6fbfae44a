"""The one check of who may open a project, for pages and the API alike."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils.translation import gettext as _

from annotation.projects.models import Member, Project, Role
from annotation.sql import select


def membership(user: Any, project: int, role: str) -> Member:
    """To an outsider, a project does not exist."""
    found = select(Member, "project_id = %s AND user_id = %s AND is_active", project, user.pk)
    if not found:
        raise Http404
    (member,), (member_project,) = found, select(Project, "id = %s", project)
    member.project = member_project
    member.user = user
    if not member.has_role(role):
        raise PermissionDenied(_("This needs the role “%s”.") % Role(role).label)
    return member
