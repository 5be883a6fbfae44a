"""A model of roles or of links, with its description: created, loaded, trained and scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from extraction import folder as files
from extraction.errors import InputError, ModelError
from extraction.iemt.device import best_device
from extraction.language_model import LanguageModel
from extraction.marking.config import MarkerConfig
from extraction.marking.items import Item, Prediction
from extraction.marking.links import GridLinks
from extraction.marking.marker import Lesson, Marker
from extraction.marking.paper_links import NearestTable, SimilarTable
from extraction.marking.paper_roles import TextRoles
from extraction.marking.roles import GridRoles
from extraction.marking.scores import Pair
from extraction.progress import Progress, silent
from extraction.stored import Stored


def _marker(kind: str, config: MarkerConfig, language_model: LanguageModel | None) -> Marker:
    makers: dict[tuple[str, str], Callable[[], Marker]] = {
        ("roles", "default"): lambda: GridRoles(config),
        ("roles", "paper"): lambda: TextRoles(config),
        ("links", "default"): lambda: GridLinks(config),
        ("links", "nearest"): lambda: NearestTable(config, language_model),
        ("links", "similar"): lambda: SimilarTable(config, language_model),
    }
    if (kind, config.preset) not in makers:
        raise ModelError(f"There is no `{config.preset}` preset for {kind}.")
    return makers[kind, config.preset]().to(best_device()).eval()


@dataclass
class MarkingModel(Stored):
    marker: Marker
    description: files.Description[MarkerConfig]
    lineage: files.Lineage

    @property
    def network(self) -> Marker:
        return self.marker

    @classmethod
    def untrained(
        cls, kind: str, config: MarkerConfig, language_model: LanguageModel | None = None
    ) -> "MarkingModel":
        torch.manual_seed(0)
        description = files.Description(kind=kind, config=config)
        return cls(_marker(kind, config, language_model), description, files.Lineage())

    @classmethod
    def load(
        cls, kind: str, folder: Path | None = None, language_model: LanguageModel | None = None
    ) -> "MarkingModel":
        folder = folder or files.STARTERS[kind]
        description = files.read_description(folder, kind)
        marker = _marker(kind, description.config, language_model)
        model = cls(marker, description, files.read_lineage(folder))
        model.load_weights(folder)
        return model

    def mark(self, items: Sequence[Item], progress: Progress = silent) -> list[Prediction]:
        return self.marker.mark(items, progress)

    def train(
        self,
        items: Sequence[Item],
        progress: Progress = silent,
        on_loss: Callable[[float], None] = lambda loss: None,
    ) -> None:
        if not items:
            raise InputError("There are no labels to train on.")
        self.marker.fit(items, Lesson(not self.lineage.items, 0, progress, on_loss))
        self.lineage.items.update(item.hash for item in items)

    def unseen(self, items: Sequence[Item]) -> list[Item]:
        """Only these may be scored."""
        return [item for item in items if item.hash not in self.lineage.items]

    def against_truth(self, items: Sequence[Item], progress: Progress = silent) -> list[Pair]:
        found = self.mark(items, progress)
        return [(own.marks, item.truth) for own, item in zip(found, items, strict=True)]
