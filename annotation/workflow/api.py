from decimal import Decimal
from typing import Any

import msgspec
from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs.api import STARTS_JOB, accepted
from annotation.learning.asking import start_explanation, start_opinion
from annotation.projects.models import Role
from annotation.rest import ProjectViewSet, id_field, plain, position_field, valid
from annotation.workflow import gate, labels, queue, review, selectors
from annotation.workflow.marking import Marks
from annotation.workflow.models import Decision, Slot, Task, TaskKind
from annotation.workflow.visits import describe_visit, examples_for

NO_CONTENT = {204: None}
FILTERS = [
    *(OpenApiParameter(name, int) for name in ("key", "document", "member")),
    *(OpenApiParameter(name, str) for name in ("kind", "state", "q")),
]


@extend_schema_field({"type": "array", "items": {"type": "array", "items": {}}})
class MarksField(serializers.Field):
    """Checked by msgspec, as a table may have thousands."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            return msgspec.convert(data, Marks)
        except msgspec.ValidationError as error:
            raise serializers.ValidationError(str(error)) from error


class AnswerSerializer(serializers.Serializer):
    table = id_field(allow_null=True, default=None)
    cell = position_field(allow_null=True, required=False)
    marks = MarksField(required=False, help_text="For roles and links: [table, row, col, role].")
    rejected = serializers.ListField(child=id_field(), max_length=500, default=list)


class LabelSerializer(AnswerSerializer):
    task = id_field()
    round = id_field(required=False)
    seconds = serializers.DecimalField(
        None, None, min_value=0, default=Decimal(0)
    )  # A float may be NaN.


class SubmissionSerializer(serializers.Serializer):
    labels = LabelSerializer(many=True, max_length=100)  # type: ignore[call-arg]
    next = serializers.BooleanField(default=False, help_text="Also serve the next visit.")
    kind = serializers.ChoiceField(
        TaskKind.values, default=TaskKind.COI, help_text="Of that visit."
    )


class VisitRequestSerializer(serializers.Serializer):
    task = id_field(required=False, help_text="One task by choice, in place of the queue's next.")
    kind = serializers.ChoiceField(TaskKind.values, default=TaskKind.COI)


class Visits(ProjectViewSet):
    role = Role.ANNOTATOR

    @extend_schema(request=VisitRequestSerializer, responses=OpenApiTypes.OBJECT)
    def create(self, request: Request, project: int) -> Response:
        """Leases the next tasks, which all open on one table. `visit` is null when none is left."""
        data = valid(VisitRequestSerializer, request.data)
        if pk := data.get("task"):
            task = get_object_or_404(self.member.project.tasks, pk=pk)
            return Response(
                {"visit": describe_visit(queue.visit_task(member=self.member, task=task))}
            )
        slots = queue.next_visit(member=self.member, kind=data["kind"])
        return Response({"visit": describe_visit(slots)})


class OwnLabelSerializer(serializers.ModelSerializer):
    answer = serializers.JSONField(source="label.answer")

    class Meta:
        model = Slot
        fields = ["task", "round", "answer", "labelled_at", "seconds"]


class Labels(ProjectViewSet):
    role = Role.ANNOTATOR
    serializer_class = OwnLabelSerializer

    def list(self, request: Request, project: int) -> Response:
        """Your own, the latest first."""
        return self.listed(selectors.own_labels(self.member))

    @extend_schema(request=SubmissionSerializer, responses=OpenApiTypes.OBJECT)
    def create(self, request: Request, project: int) -> Response:
        """Saves all of the labels or none. It is safe to send them again.

        `late` lists the tasks whose label was kept, but came after others had filled the round.
        """
        data = valid(SubmissionSerializer, request.data)
        late = []
        with transaction.atomic():
            for label in sorted(data["labels"], key=lambda label: label["task"]):
                task, seconds, round = (
                    label.pop("task"),
                    label.pop("seconds"),
                    label.pop("round", None),
                )
                if not labels.submit_label(
                    member=self.member, task=task, answer=label, seconds=float(seconds), round=round
                ):
                    late.append(task)
            slots = queue.next_visit(member=self.member, kind=data["kind"]) if data["next"] else []
        return Response({"late": late, "visit": describe_visit(slots)})


class DecisionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Decision
        fields = ["id", "origin", "answer", "text", "value", "note", "created"]


class TaskSerializer(serializers.ModelSerializer):
    decision = DecisionSerializer(allow_null=True)

    class Meta:
        model = Task
        fields = [
            "id",
            "kind",
            "document",
            "key",
            "question",
            "span",
            "pinned",
            "state",
            "round",
            "gold",
            "decision",
        ]


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=2000, allow_blank=True, default="")


class ReopeningSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=2000)


class RulingSerializer(AnswerSerializer):
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")
    replaces = id_field(allow_null=True, default=None, help_text="The decision that it overrules.")


class ValueSerializer(serializers.Serializer):
    value = serializers.CharField(max_length=2000)
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")


class GoldSerializer(serializers.Serializer):
    gold = serializers.BooleanField()


class Tasks(ProjectViewSet):
    queryset = Task.objects.select_related("decision")
    serializer_class = TaskSerializer
    role = Role.SENIOR
    roles = dict.fromkeys(
        ["undo", "skip", "flag", "explain", "opinion", "examples"], Role.ANNOTATOR
    )

    def _listed(self, tasks: Any) -> Response:
        found = selectors.filtered(self.member, tasks, self.request.query_params)
        return self.listed(found.select_related("decision"))

    @extend_schema(parameters=FILTERS)
    def list(self, request: Request, project: int) -> Response:
        return self._listed(selectors.visible_tasks(self.member))

    @extend_schema(parameters=FILTERS, responses=TaskSerializer(many=True))
    @action(["GET"], detail=False)
    def conflicts(self, request: Request, project: int) -> Response:
        """The tasks in review that you may decide."""
        return self._listed(review.conflicts_for(self.member))

    def retrieve(self, request: Request, project: int, pk: str) -> Response:
        """With its `history`, as far as you may see it."""
        task = self.get_object()
        about = {**TaskSerializer(task).data, "history": selectors.history(self.member, task)}
        hidden = (
            {} if gate.may_see_answers(self.member, task) else {"state": "open", "decision": None}
        )
        return Response(about | hidden)

    @extend_schema(request=RulingSerializer, responses=DecisionSerializer)
    @action(["POST"], detail=True)
    def decide(self, request: Request, project: int, pk: str) -> Response:
        answer = valid(RulingSerializer, request.data)
        details = {name: answer.pop(name) for name in ("note", "replaces")}
        decision = review.adjudicate(
            senior=self.member, task=self.get_object(), answer=answer, **details
        )
        return Response(DecisionSerializer(decision).data)

    def _done(self, service: Any, kind: type[serializers.Serializer]) -> Response:
        service(senior=self.member, task=self.get_object(), **valid(kind, self.request.data))
        return Response(status=204)

    @extend_schema(request=ReopeningSerializer, responses=NO_CONTENT)
    @action(["POST"], detail=True)
    def reopen(self, request: Request, project: int, pk: str) -> Response:
        return self._done(review.reopen, ReopeningSerializer)

    @extend_schema(request=ValueSerializer, responses=NO_CONTENT)
    @action(["POST"], detail=True)
    def value(self, request: Request, project: int, pk: str) -> Response:
        """Corrects a settled task's value, and keeps its cell."""
        return self._done(review.correct_value, ValueSerializer)

    @extend_schema(request=GoldSerializer, responses=NO_CONTENT)
    @action(["POST"], detail=True)
    def gold(self, request: Request, project: int, pk: str) -> Response:
        """A gold task is served to every annotator, to measure their accuracy."""
        return self._done(review.set_gold, GoldSerializer)

    @extend_schema(request=None, responses=NO_CONTENT)
    @action(["POST"], detail=True)
    def undo(self, request: Request, project: int, pk: str) -> Response:
        labels.undo(member=self.member, task=self.get_object().pk)
        return Response(status=204)

    def _skip(self, flag: bool) -> Response:
        reason = valid(ReasonSerializer, self.request.data)["reason"]
        labels.skip(member=self.member, task=self.get_object().pk, reason=reason, flag=flag)
        return Response(status=204)

    @extend_schema(request=ReasonSerializer, responses=NO_CONTENT)
    @action(["POST"], detail=True)
    def skip(self, request: Request, project: int, pk: str) -> Response:
        return self._skip(flag=False)

    @extend_schema(request=ReasonSerializer, responses=NO_CONTENT)
    @action(["POST"], detail=True)
    def flag(self, request: Request, project: int, pk: str) -> Response:
        """Sends the task straight to a senior."""
        return self._skip(flag=True)

    @extend_schema(request=None, responses=STARTS_JOB)
    @action(["POST"], detail=True)
    def explain(self, request: Request, project: int, pk: str) -> Response:
        """Which cells led to the suggestion that you were shown."""
        return accepted(start_explanation(member=self.member, task=self.get_object()))

    @extend_schema(request=None, responses=STARTS_JOB)
    @action(["POST"], detail=True)
    def opinion(self, request: Request, project: int, pk: str) -> Response:
        """Sends the table of a doubtful suggestion to the language model, where one is set up."""
        return accepted(start_opinion(member=self.member, task=self.get_object()))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def examples(self, request: Request, project: int, pk: str) -> Response:
        """The key's settled values in other documents."""
        return plain({"examples": examples_for(self.member, self.get_object())})
