from django.http import FileResponse
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.datasets.models import EXPORT_METHODS, Snapshot
from annotation.datasets.snapshots import start_export
from annotation.jobs.api import STARTS_JOB, accepted
from annotation.rest import ProjectViewSet, download, valid


class SnapshotSerializer(serializers.ModelSerializer):
    class Meta:
        model = Snapshot
        fields = ["id", "name", "method", "seed", "content_hash", "counts", "created"]


class ExportSerializer(serializers.Serializer):
    method = serializers.ChoiceField(EXPORT_METHODS)
    name = serializers.CharField(max_length=200, allow_blank=True, default="")
    dataset = serializers.BooleanField(
        default=False, help_text="Add Parquet files and a data card."
    )
    raw_labels = serializers.BooleanField(default=False, help_text="Add every person's labels.")


class Snapshots(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Snapshot.objects.order_by("-pk")
    serializer_class = SnapshotSerializer

    @extend_schema(request=ExportSerializer, responses=STARTS_JOB)
    def create(self, request: Request, project: int) -> Response:
        """Freezes the decisions, splits them and writes the export."""
        return accepted(start_export(admin=self.member, **valid(ExportSerializer, request.data)))

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(["GET"], detail=True)
    def download(self, request: Request, project: int, pk: str) -> FileResponse:
        snapshot = self.get_object()
        return download(
            snapshot.export, f"{slugify(snapshot.name, allow_unicode=True) or 'export'}.zip"
        )
