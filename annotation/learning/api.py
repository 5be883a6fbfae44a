from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs.api import STARTS_JOB, accepted
from annotation.learning import autoaccept, versions
from annotation.learning.models import ModelVersion
from annotation.rest import ProjectViewSet, valid
from annotation.workflow.models import TaskKind


class VersionSerializer(serializers.ModelSerializer):
    active = serializers.BooleanField(source="is_active")

    class Meta:
        model = ModelVersion
        fields = [
            "id",
            "number",
            "kind",
            "source",
            "active",
            "parent",
            "snapshot",
            "report",
            "created",
        ]


class TrainingSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(TaskKind.values, default=TaskKind.COI)


class ModelFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A model folder, zipped.")


class TriplesSerializer(serializers.Serializer):
    triples = serializers.FileField(required=False, help_text="JSON Lines or three-column CSV.")


class Models(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = ModelVersion.objects.order_by("number")
    serializer_class = VersionSerializer

    @extend_schema(request={"multipart/form-data": ModelFileSerializer})
    def create(self, request: Request, project: int) -> Response:
        upload = valid(ModelFileSerializer, request.data)["file"]
        return self.show(versions.upload_version(admin=self.member, upload=upload), 201)

    @extend_schema(request=TrainingSerializer, responses=STARTS_JOB)
    @action(["POST"], detail=False)
    def train(self, request: Request, project: int) -> Response:
        data = valid(TrainingSerializer, request.data)
        return accepted(
            versions.start_training(project=self.member.project, admin=self.member, **data)
        )

    @extend_schema(request={"multipart/form-data": TriplesSerializer}, responses=STARTS_JOB)
    @action(["POST"], detail=False)
    def pretrain(self, request: Request, project: int) -> Response:
        return accepted(
            versions.start_pretraining(admin=self.member, **valid(TriplesSerializer, request.data))
        )

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def activate(self, request: Request, project: int, pk: str) -> Response:
        """Promotes a version, or rolls back to it."""
        versions.activate(version=self.get_object(), admin=self.member)
        return self.show(self.get_object())

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(["GET"], detail=True)
    def download(self, request: Request, project: int, pk: str) -> FileResponse:
        version = self.get_object()
        return FileResponse(
            versions.open_version(version),
            as_attachment=True,
            filename=f"keycell-model-{version}.zip",
        )


class PolicySerializer(serializers.Serializer):
    precision = serializers.DecimalField(
        5, 4, min_value=autoaccept.LEAST_PRECISION, max_value=autoaccept.MOST_PRECISION
    )
    sample_size = serializers.IntegerField(min_value=1, max_value=100_000, default=1000)


class StopSerializer(serializers.Serializer):
    revert = serializers.BooleanField(default=False, help_text="Reopen every auto-accepted task.")


@extend_schema(responses=OpenApiTypes.OBJECT)
class AutoAccept(ProjectViewSet):
    pagination_class = None

    def list(self, request: Request, project: int) -> Response:
        return Response(autoaccept.status(self.member.project))

    @extend_schema(request=PolicySerializer)
    def create(self, request: Request, project: int) -> Response:
        """Draws the sample that certifies the active model at this precision."""
        data = valid(PolicySerializer, request.data)
        autoaccept.start(
            admin=self.member, precision=float(data["precision"]), sample_size=data["sample_size"]
        )
        return Response(autoaccept.status(self.member.project), 201)

    @extend_schema(request=StopSerializer)
    @action(["POST"], detail=False)
    def stop(self, request: Request, project: int) -> Response:
        autoaccept.turn_off(admin=self.member, **valid(StopSerializer, request.data))
        return Response(autoaccept.status(self.member.project))
