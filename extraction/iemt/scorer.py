"""What the two presets' networks have in common, so that training and search are written once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from extraction.iemt.config import Config
from extraction.iemt.device import batch_bytes
from extraction.progress import Progress, silent
from extraction.tables import Cell, Position, Table

NEVER = -1e4


class Pair(NamedTuple):
    table: Table
    key: str


@dataclass
class Logits:
    cells: Tensor  # (B, N), in the order of `Scorer.candidates`; NEVER in the padding.
    present: Tensor  # (B,): the table holds the key.


class Scorer(nn.Module, ABC):
    config: Config

    @abstractmethod
    def candidates(self, table: Table) -> Sequence[Cell]: ...

    @abstractmethod
    def prepare(self, pairs: Sequence[Pair], progress: Progress = silent) -> None:
        """Encodes all the pairs' text at once, which is far quicker than batch by batch."""

    @abstractmethod
    def release(self) -> None:
        """Frees what `prepare` keeps in memory."""

    @abstractmethod
    def forward(self, pairs: Sequence[Pair]) -> Logits: ...

    @abstractmethod
    def loss(self, pairs: Sequence[Pair], answers: Sequence[tuple[Position, ...]]) -> Tensor:
        """Summed over the pairs. An empty answer means "not in this table"."""

    @abstractmethod
    def bytes_for(self, pair: Pair) -> int:
        """Roughly the memory that one pair takes in a training pass."""

    def passes(self, pairs: Sequence[Pair], most: int) -> Iterator[list[int]]:
        """Groups pairs of like size, at most `most` at a time and no more than fit in memory."""
        sizes = [self.bytes_for(pair) for pair in pairs]
        group: list[int] = []
        for index in sorted(range(len(pairs)), key=sizes.__getitem__):
            if group and (len(group) == most or (len(group) + 1) * sizes[index] > batch_bytes()):
                yield group
                group = []
            group.append(index)
        if group:
            yield group
