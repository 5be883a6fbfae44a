from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.corpus.selectors import find_documents
from annotation.projects.models import Role
from annotation.reports import results
from annotation.reports.progress import project_report, report_rows
from annotation.reports.spreadsheets import spreadsheet
from annotation.rest import ProjectViewSet, plain, valid

FILE = {(200, "application/octet-stream"): bytes}


class SheetSerializer(serializers.Serializer):
    format = serializers.ChoiceField(["xlsx", "csv"], default="xlsx")
    layout = serializers.ChoiceField(
        ["wide", "long"], default="wide", help_text="`long` has provenance."
    )
    suggestions = serializers.BooleanField(
        default=False, help_text="Add values that nobody has checked."
    )
    q = serializers.CharField(
        allow_blank=True, default="", help_text="Part of a name, or `year=2020`."
    )


class Reports(ProjectViewSet):
    role = Role.SENIOR
    pagination_class = None

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def list(self, request: Request, project: int) -> Response:
        """Progress, agreement, and the accuracy of people and of suggestions."""
        return plain(project_report(self.member.project))

    @extend_schema(responses=FILE)
    @action(["GET"], detail=False)
    def csv(self, request: Request, project: int) -> StreamingHttpResponse:
        return spreadsheet(
            report_rows(project_report(self.member.project)), "keycell-report", "csv"
        )

    @extend_schema(parameters=[SheetSerializer], responses=FILE)
    @action(["GET"], detail=False)
    def results(self, request: Request, project: int) -> StreamingHttpResponse:
        """The results sheet. It has settled values only, unless you ask for more."""
        asked = valid(SheetSerializer, request.query_params)
        documents = find_documents(self.member.project, asked["q"])
        rows = results.export_rows(
            self.member, documents, asked["layout"] == "long", asked["suggestions"]
        )
        return spreadsheet(rows, "keycell-results", asked["format"])
