"""What differs between kinds of task. Leases, rounds, review and history are the same for all."""

from typing import Any, Protocol

from annotation.workflow.coi import CellOfInterest
from annotation.workflow.models import Task

Answer = dict[str, Any]


class Kind(Protocol):
    def validate(self, task: Task, answer: Answer) -> Answer:
        """The answer in its stored form. Raises InputError."""

    def is_absent(self, answer: Answer) -> bool: ...

    def same(self, first: Answer, second: Answer) -> bool: ...

    def merge(self, answers: list[Answer]) -> Answer:
        """One answer from several that agree."""

    def text_of(self, answer: Answer) -> str: ...

    def describe(self, answer: Answer) -> tuple[str, str | None]:
        """Its printed text and its value."""

    def suggested(self, answers: list[Answer], present: float) -> Answer:
        """What a suggestion proposes."""


KINDS: dict[str, Kind] = {"coi": CellOfInterest()}
