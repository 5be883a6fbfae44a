from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs import services
from annotation.jobs.models import Job
from annotation.projects.models import Role
from annotation.rest import ProjectViewSet


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "state",
            "stage",
            "done",
            "total",
            "result",
            "error",
            "created",
            "finished",
        ]


def accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


STARTS_JOB = {202: JobSerializer}


class Jobs(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Job.objects.order_by("-pk")
    serializer_class = JobSerializer
    roles = {"retrieve": Role.ANNOTATOR}

    def get_queryset(self) -> Any:
        return services.visible_jobs(self.member) if hasattr(self, "member") else Job.objects.none()

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, project: int, pk: str) -> Response:
        services.cancel_job(member=self.member, job=self.get_object())
        return self.show(self.get_object())

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def retry(self, request: Request, project: int, pk: str) -> Response:
        services.retry_job(member=self.member, job=self.get_object())
        return self.show(self.get_object())

    @extend_schema(request=None, responses=STARTS_JOB)
    @action(["POST"], detail=False)
    def scan(self, request: Request, project: int) -> Response:
        """Suggests a cell for every open task that has no suggestion from the active model."""
        return accepted(services.start_scan(self.member.project, self.member))
