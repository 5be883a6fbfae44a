"""What differs between kinds of task. Leases, rounds, review and history are the same for all."""

from typing import Any, Protocol

from annotation.workflow.coi import CellOfInterest
from annotation.workflow.marking import Links, Roles
from annotation.workflow.models import Task
from extraction.editing import Moves

Answer = dict[str, Any]


class Kind(Protocol):
    def validate(self, task: Task, answer: Answer) -> Answer:
        """The answer in its stored form. Raises InputError."""

    def is_absent(self, answer: Answer) -> bool: ...

    def same(self, first: Answer, second: Answer) -> bool: ...

    def merge(self, answers: list[Answer]) -> Answer:
        """One answer from several that agree."""

    def tables_in(self, answer: Answer) -> set[int]: ...

    def follow(self, answer: Answer, moves: Moves, new: int | None) -> Answer | None:
        """The answer after a table's correction. None where a cell has no certain new place."""

    def text_of(self, answer: Answer) -> str: ...

    def describe(self, answer: Answer) -> tuple[str, str | None]:
        """Its printed text and its value."""

    def suggested(self, answers: list[Answer], present: float) -> Answer:
        """What a suggestion proposes."""


MARKINGS: dict[str, Roles | Links] = {"roles": Roles(), "links": Links()}
KINDS: dict[str, Kind] = {"coi": CellOfInterest(), **MARKINGS}
