from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects import services
from annotation.projects.access import membership
from annotation.projects.forms import SETTINGS
from annotation.projects.models import Member, Project, Role
from annotation.rest import ProjectViewSet, valid


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", *SETTINGS]

    def validate_audit_share(self, share: float) -> float:
        if not 0 <= share <= 1:  # NaN passes the field's own bounds.
            raise serializers.ValidationError("It must be between 0 and 1.")
        return share


class Projects(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Project.objects.order_by("pk")
    serializer_class = ProjectSerializer
    lookup_value_regex = r"\d{1,18}"

    def get_queryset(self) -> Any:
        return (
            super()
            .get_queryset()
            .filter(members__user=self.request.user.pk, members__is_active=True)
        )

    def create(self, request: Request) -> Response:
        """Needs a site administrator, who becomes the project's admin."""
        admin = services.create_project(user=request.user, **valid(ProjectSerializer, request.data))
        return Response(ProjectSerializer(admin.project).data, 201)

    def partial_update(self, request: Request, pk: str) -> Response:
        admin = membership(request.user, int(pk), Role.ADMIN)
        changes = valid(ProjectSerializer, request.data, partial=True)
        return Response(ProjectSerializer(services.change_project(admin=admin, **changes)).data)


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username", max_length=150)
    password = serializers.CharField(read_only=True, help_text="Only when it is new.")

    class Meta:
        model = Member
        fields = ["id", "username", "role", "is_active", "password"]


class Members(mixins.ListModelMixin, ProjectViewSet):
    queryset = Member.objects.select_related("user").order_by("pk")
    serializer_class = MemberSerializer

    def create(self, request: Request, project: int) -> Response:
        """Makes the account too, where there is none."""
        data = valid(MemberSerializer, request.data)
        member, password = services.add_member(
            admin=self.member,
            username=data["user"]["username"],
            role=data.get("role", Role.ANNOTATOR),
        )
        return Response({**MemberSerializer(member).data, "password": password}, 201)

    def partial_update(self, request: Request, project: int, pk: str) -> Response:
        member, data = self.get_object(), valid(MemberSerializer, request.data, partial=True)
        changes = {name: data.get(name, getattr(member, name)) for name in ("role", "is_active")}
        return self.show(services.change_member(admin=self.member, member=member, **changes))

    @extend_schema(request=None)
    @action(["POST"], detail=True, url_path="reset-password")
    def reset_password(self, request: Request, project: int, pk: str) -> Response:
        member = self.get_object()
        password = services.reset_password(admin=self.member, member=member)
        return Response({**MemberSerializer(member).data, "password": password})
