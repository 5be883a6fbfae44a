"""A network with its description: created, loaded, saved and asked about tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit, softmax

from extraction import folder as files
from extraction.errors import InputError
from extraction.folder import Calibration, Description, Lineage
from extraction.iemt.config import Config
from extraction.iemt.device import best_device
from extraction.iemt.encoder import Encoder, Pooling, frozen_encoder
from extraction.iemt.network import DefaultScorer
from extraction.iemt.paper import PaperScorer
from extraction.iemt.scorer import Pair, Scorer
from extraction.iemt.vectors import VectorStore, cache_folder
from extraction.progress import Progress, silent
from extraction.stored import Stored
from extraction.tables import Cell

PAIRS_PER_PASS = 32


@dataclass(slots=True)
class Reading:
    """What the model makes of one key on one table."""

    cells: Sequence[Cell]
    logits: np.ndarray
    present_logit: float
    calibration: Calibration

    @property
    def log_odds(self) -> float:
        """That the table holds the key."""
        return self.present_logit * self.calibration.present_scale + self.calibration.present_shift

    @property
    def present(self) -> float:
        return float(expit(self.log_odds))

    @property
    def chances(self) -> np.ndarray:
        """Each cell's chance, supposing that the table holds the key."""
        return np.asarray(softmax(self.logits * self.calibration.cell_scale))

    def best(self, count: int) -> list[tuple[Cell, float]]:
        chances = self.chances
        order = np.argsort(-chances, kind="stable")[:count]
        return [(self.cells[index], float(chances[index])) for index in order]


def _scorer(config: Config, cached: bool) -> Scorer:
    pooling: Pooling = "cls" if config.preset == "paper" else "mean"
    if config.tune_encoder and config.preset != "paper":
        raise InputError("Only the `paper` preset can fine-tune its encoder.")
    encoder = (Encoder if config.tune_encoder else frozen_encoder)(config.encoder, pooling)
    store = VectorStore(encoder, cache_folder() if cached else None)
    kind = PaperScorer if config.preset == "paper" else DefaultScorer
    return kind(config, store).to(best_device()).eval()


@dataclass
class Model(Stored):
    scorer: Scorer
    description: Description[Config]
    lineage: Lineage

    @property
    def network(self) -> Scorer:
        return self.scorer

    @classmethod
    def untrained(cls, config: Config, seed: int = 0, cached: bool = True) -> "Model":
        torch.manual_seed(seed)
        return cls(_scorer(config, cached), Description(config=config), Lineage())

    @classmethod
    def load(cls, folder: Path = files.STARTER, cached: bool = True) -> "Model":
        description = files.read_description(folder, "coi")
        model = cls(_scorer(description.config, cached), description, files.read_lineage(folder))
        model.load_weights(folder)
        return model

    def read(self, pairs: Sequence[Pair], progress: Progress = silent) -> list[Reading]:
        """Every table must have a cell."""
        self.scorer.eval().prepare(pairs, progress)
        readings: dict[int, Reading] = {}
        for group in self.scorer.passes(pairs, PAIRS_PER_PASS):
            progress("Scoring", len(readings), len(pairs))
            with torch.no_grad():
                logits = self.scorer([pairs[index] for index in group])
            by_cell, present = logits.cells.cpu().numpy(), logits.present.tolist()
            for index, row, logit in zip(group, by_cell, present, strict=True):
                cells = self.scorer.candidates(pairs[index].table)
                readings[index] = Reading(
                    cells, row[: len(cells)].astype(float), logit, self.description.calibration
                )
        return [readings[index] for index in range(len(pairs))]
