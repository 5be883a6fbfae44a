"""What the API's views share."""

from typing import Any

import msgspec
from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, views, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects.access import membership
from annotation.projects.models import Member, Role
from extraction.errors import KeycellError

MAX_ID = 2**63 - 1


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, KeycellError):
        views.set_rollback()
        return Response({"detail": str(error)}, status=400)
    return views.exception_handler(error, context)


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_ID, **options)


def valid(kind: type[serializers.Serializer], data: Any, partial: bool = False) -> dict[str, Any]:
    serializer = kind(data=data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def download(file: FieldFile, name: str) -> FileResponse:
    if not file:
        raise Http404
    return FileResponse(file.open("rb"), as_attachment=True, filename=name)


@extend_schema(parameters=[OpenApiParameter("project", int, "path")])
class ProjectViewSet(viewsets.GenericViewSet):
    """`role` is needed for every action that `roles` does not name."""

    role: str = Role.ADMIN
    roles: dict[str, str] = {}
    lookup_value_regex = r"\d{1,18}"
    member: Member

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        role = self.roles.get(self.action, self.role)
        self.member = membership(request.user, kwargs["project"], role)

    def get_queryset(self) -> Any:
        found = super().get_queryset()
        return (
            found.filter(project=self.member.project) if hasattr(self, "member") else found.none()
        )

    def listed(self, items: Any) -> Response:
        page = self.paginate_queryset(items)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def show(self, instance: object, status: int = 200) -> Response:
        return Response(self.get_serializer(instance).data, status)


def position_field(**options: Any) -> serializers.ListField:
    index = serializers.IntegerField(min_value=0, max_value=10**6)
    return serializers.ListField(
        child=index, min_length=2, max_length=2, help_text="[row, col]", **options
    )


class DetailsField(serializers.DictField):
    """A document's details, such as {"company": "…", "year": "2020"}."""

    child = serializers.CharField(max_length=300)

    def to_internal_value(self, data: Any) -> dict[str, str]:
        found = super().to_internal_value(data)
        return {self.child.run_validation(name): value for name, value in found.items()}


def plain(value: object) -> Response:
    """For selectors' results, which may hold dataclasses and structs."""
    return Response(msgspec.to_builtins(value))
