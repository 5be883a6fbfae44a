from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.corpus import corrections, documents, keys, sources
from annotation.corpus.models import KEY_LENGTH, NAME_LENGTH, Check, Document, Key, StoredTable
from annotation.corpus.rendering import table_html
from annotation.corpus.selectors import find_documents
from annotation.corpus.tables import load_table, passages_of, search_tables, value_of
from annotation.jobs.api import STARTS_JOB, JobSerializer, accepted
from annotation.learning.asking import start_preview
from annotation.projects.models import Role
from annotation.rest import DetailsField, ProjectViewSet, plain, position_field, valid
from annotation.workflow import marking_tasks
from extraction.exchange import KeyRecord
from extraction.headers import Headers

QUERY = OpenApiParameter("q", str)
SEARCH_RESULTS = 30


class DocumentSerializer(serializers.ModelSerializer):
    meta = DetailsField(required=False)
    priority = serializers.IntegerField(min_value=-1000, max_value=1000, required=False)

    class Meta:
        model = Document
        fields = ["id", "name", "meta", "priority", "table_count", "created"]
        read_only_fields = ["name", "table_count"]


class UploadSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    group = serializers.ChoiceField(["file", "folder", "all"], default="file")
    name = serializers.CharField(max_length=NAME_LENGTH, default="", help_text="With `group=all`.")
    company = serializers.CharField(max_length=300, required=False)
    year = serializers.IntegerField(min_value=1000, max_value=9999, required=False)


class TableSerializer(serializers.ModelSerializer):
    class Meta:
        model = StoredTable
        fields = ["id", "name", "document", "order", "title", "is_current"]


class PhraseSerializer(serializers.Serializer):
    passage = serializers.IntegerField(min_value=0)
    start = serializers.IntegerField(min_value=0, help_text="In code points.")
    end = serializers.IntegerField(min_value=0)


class Documents(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Document.objects.all()
    serializer_class = DocumentSerializer
    roles = dict.fromkeys(["list", "retrieve", "tables", "links", "prose"], Role.ANNOTATOR)

    @extend_schema(parameters=[QUERY])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.listed(find_documents(self.member.project, request.query_params.get("q", "")))

    @extend_schema(request={"multipart/form-data": UploadSerializer}, responses=STARTS_JOB)
    def create(self, request: Request, project: int) -> Response:
        """Imports reports, exchange files, or ZIPs of them."""
        data = valid(UploadSerializer, request.data)
        return accepted(
            documents.start_import(admin=self.member, uploads=data.pop("files"), **data)
        )

    def partial_update(self, request: Request, project: int, pk: str) -> Response:
        document, data = self.get_object(), valid(DocumentSerializer, request.data, partial=True)
        changes = {"meta": document.meta, "priority": document.priority} | data
        return self.show(documents.change_document(admin=self.member, document=document, **changes))

    def destroy(self, request: Request, project: int, pk: str) -> Response:
        """Refused once it has labels."""
        documents.delete_document(admin=self.member, document=self.get_object())
        return Response(status=204)

    @extend_schema(parameters=[QUERY], responses=TableSerializer(many=True))
    @action(["GET"], detail=True, pagination_class=None)
    def tables(self, request: Request, project: int, pk: str) -> Response:
        """All of them in order or, with `q`, the best matches."""
        document, text = self.get_object(), request.query_params.get("q", "")[:KEY_LENGTH]
        found = search_tables(document.pk, text, SEARCH_RESULTS if text else document.table_count)
        return Response(TableSerializer(found, many=True).data)

    @extend_schema(request=None, responses=STARTS_JOB)
    @action(["POST"], detail=True, url_path="roles", url_name="roles")
    def ask_roles(self, request: Request, project: int, pk: str) -> Response:
        """Makes a `roles` task for each of its tables."""
        return accepted(marking_tasks.ask_roles(admin=self.member, document=self.get_object()))

    @extend_schema(request=PhraseSerializer, responses={202: OpenApiTypes.OBJECT})
    @action(["POST"], detail=True)
    def links(self, request: Request, project: int, pk: str) -> Response:
        """Makes the `links` task for a phrase. Gives that `task`, and the `job` that suggests."""
        document, place = self.get_object(), valid(PhraseSerializer, request.data)
        task, job = marking_tasks.ask_links(member=self.member, document=document, **place)
        return Response({"task": task.pk, "job": JobSerializer(job).data}, 202)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def prose(self, request: Request, project: int, pk: str) -> Response:
        """Its `passages`, which a phrase's place counts from 0."""
        return plain({"passages": passages_of(self.get_object().pk)})


class PositionSerializer(serializers.Serializer):
    row = serializers.IntegerField(min_value=0)
    col = serializers.IntegerField(min_value=0)


class CorrectionSerializer(serializers.Serializer):
    operation = serializers.ChoiceField(corrections.OPERATIONS)
    cell = position_field(required=False)
    to = position_field(required=False)
    text = serializers.CharField(max_length=10_000, allow_blank=True, default="")


class Tables(ProjectViewSet):
    queryset = StoredTable.objects.all()
    serializer_class = TableSerializer
    role = Role.ANNOTATOR
    roles = {"correct": Role.SENIOR}

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def retrieve(self, request: Request, project: int, pk: str) -> Response:
        """With its `content` in the exchange format, and as `html`."""
        stored = self.get_object()
        about = TableSerializer(stored).data
        return plain({**about, "content": load_table(stored.pk), "html": table_html(stored.pk)[:]})

    @extend_schema(parameters=[PositionSerializer], responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def value(self, request: Request, project: int, pk: str) -> Response:
        """A cell's normal form, and its headers."""
        stored, position = self.get_object(), valid(PositionSerializer, request.query_params)
        table = load_table(stored.pk)
        cell, headers = table.cell_at((position["row"], position["col"])), Headers(table)
        return plain({
            "text": cell.text,
            "value": value_of(stored, table, cell),
            "headers": [c.position for c in (*headers.of_row(cell), *headers.of_column(cell))],
            "place": sources.place_of(table, cell),
            "has_page": sources.source_pdf(stored, table) is not None,
        })  # fmt: skip

    @extend_schema(parameters=[PositionSerializer], responses={(200, "image/png"): bytes})
    @action(["GET"], detail=True)
    def page(self, request: Request, project: int, pk: str) -> HttpResponse:
        """For a table from a PDF, the cell's page with the cell outlined."""
        stored, position = self.get_object(), valid(PositionSerializer, request.query_params)
        table = load_table(stored.pk)
        image = sources.page_image(stored, table, table.cell_at((position["row"], position["col"])))
        return HttpResponse(image, "image/png")

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def surroundings(self, request: Request, project: int, pk: str) -> Response:
        """The prose just before and after the table."""
        stored = self.get_object()
        passages = passages_of(stored.document_id)
        before = [p for p in passages if stored.order - 2 <= p.before <= stored.order][-25:]
        return plain(
            {"before": before, "after": [p for p in passages if p.before == stored.order + 1][:15]}
        )

    @extend_schema(request=CorrectionSerializer)
    @action(["POST"], detail=True)
    def correct(self, request: Request, project: int, pk: str) -> Response:
        """Gives the table's new version, or nothing once it is discarded."""
        data = valid(CorrectionSerializer, request.data)
        new = corrections.correct(senior=self.member, stored=self.get_object(), **data)
        return self.show(new) if new else Response(status=204)


class KeySerializer(serializers.ModelSerializer):
    only_where = DetailsField(required=False)
    labels_hold = serializers.BooleanField(
        write_only=True, required=False, allow_null=True,
        help_text="Needed to reword a key that has labels. With false, its tasks are reopened.",
    )  # fmt: skip

    class Meta:
        model = Key
        fields = ["id", "text", "description", "value_type", "group", "only_where", "everywhere"]
        fields += ["archived", "labels_hold"]


class KeyFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class PreviewSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=KEY_LENGTH)


class Keys(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Key.objects.order_by("pk")
    serializer_class = KeySerializer
    roles = dict.fromkeys(["list", "retrieve"], Role.ANNOTATOR)

    @extend_schema(responses={201: KeySerializer(many=True)})
    def create(self, request: Request, project: int) -> Response:
        """Gives the keys that are new: `Sales [2019|2020]` is two, and a repeat is none."""
        data = valid(KeySerializer, request.data)
        data.pop("labels_hold", None)
        added = keys.add_keys(admin=self.member, records=[KeyRecord(data.pop("text"), **data)])
        return Response(KeySerializer(added, many=True).data, 201)

    def partial_update(self, request: Request, project: int, pk: str) -> Response:
        changes = valid(KeySerializer, request.data, partial=True)
        return self.show(keys.change_key(admin=self.member, key=self.get_object(), **changes))

    @extend_schema(request=KeyFileSerializer, responses={201: KeySerializer(many=True)})
    @action(["POST"], detail=False, parser_classes=[parsers.MultiPartParser], pagination_class=None)
    def upload(self, request: Request, project: int) -> Response:
        """A list of keys: plain lines, CSV or XLSX."""
        records = keys.keys_in(valid(KeyFileSerializer, request.data)["file"])
        return Response(
            KeySerializer(keys.add_keys(admin=self.member, records=records), many=True).data, 201
        )

    @extend_schema(request=PreviewSerializer, responses=STARTS_JOB)
    @action(["POST"], detail=False)
    def preview(self, request: Request, project: int) -> Response:
        """The best cell in a few documents, for a key that is not saved."""
        return accepted(start_preview(admin=self.member, **valid(PreviewSerializer, request.data)))


class CheckSerializer(serializers.ModelSerializer):
    class Meta:
        model = Check
        fields = ["id", "total", "plus", "minus"]


class Checks(mixins.ListModelMixin, ProjectViewSet):
    queryset = Check.objects.prefetch_related("plus", "minus").order_by("pk")
    serializer_class = CheckSerializer

    def create(self, request: Request, project: int) -> Response:
        return self.show(
            keys.add_check(admin=self.member, **valid(CheckSerializer, request.data)), 201
        )

    def destroy(self, request: Request, project: int, pk: str) -> Response:
        keys.remove_check(admin=self.member, check=self.get_object())
        return Response(status=204)
