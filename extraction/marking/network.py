"""The default preset of both kinds: a small network over the grid."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from extraction.iemt.batching import joined_neighbours, mask_for, padded, unit_vectors
from extraction.iemt.device import best_device
from extraction.iemt.encoder import frozen_encoder
from extraction.iemt.grid import GridBlock, Wiring, masked_max, mlp
from extraction.iemt.vectors import VectorStore, cache_folder
from extraction.marking.config import MarkerConfig
from extraction.marking.items import Item, Prediction
from extraction.marking.marker import Lesson, Marker, batches_of, optimise
from extraction.progress import Progress

BUCKETS, GRAM_SIZE, MEANING = 2**14, 16, 32
ITEMS_AT_ONCE, CELLS_PER_PASS = 200, 20_000
ITEMS_FOR_FULL_STEPS = 2000


@dataclass
class Sheet:
    """The N cells that one item may mark, in one table or several."""

    places: list[tuple[str, int, int]]
    traits: np.ndarray  # (N, traits)
    lines: np.ndarray  # (N, 2)
    neighbours: np.ndarray  # (N, 4)
    texts: list[str] = field(default_factory=list)  # For a network that reads the words.
    buckets: np.ndarray | None = None  # (N, grams); 0 is padding.

    def __len__(self) -> int:
        return len(self.places)


@dataclass
class Batch:
    traits: Tensor
    wiring: Wiring
    words: tuple[Tensor, Tensor] | None


class GridNetwork(nn.Module):
    def __init__(self, config: MarkerConfig, traits: int, roles: int, encoder_size: int) -> None:
        """With an `encoder_size` of 0, it goes by the traits alone."""
        super().__init__()
        self.enter = mlp(traits, 2 * config.width, config.width)
        if encoder_size:
            self.grams = nn.EmbeddingBag(BUCKETS, GRAM_SIZE, mode="sum", padding_idx=0)
            nn.init.normal_(self.grams.weight, std=0.02)
            self.meaning = nn.Linear(encoder_size, MEANING)
            self.words = mlp(GRAM_SIZE + MEANING, config.width, config.width)
        self.blocks = nn.ModuleList(GridBlock(config.width) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)
        self.roles = nn.Linear(config.width, roles)
        self.whole = nn.Linear(config.width, roles)

    def _read(self, buckets: Tensor, vectors: Tensor) -> Tensor:
        """Some cells' and some tables' words are hidden, so that layout can do without them."""
        grams = self.grams(buckets.flatten(0, 1)).view(*buckets.shape[:2], -1) / 2
        if self.training:
            grams = grams * (torch.rand_like(grams[..., :1]) > 0.3)
        words: Tensor = self.words(torch.cat([grams, self.meaning(4 * vectors)], 2))
        if self.training:
            words = words * (torch.rand_like(words[..., :1]) > 0.15)
            words = words * (torch.rand_like(words[:, :1, :1]) > 0.1)
        return words

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits for each cell (B, N, roles), and for the item having each role at all."""
        cells = self.enter(batch.traits)
        if batch.words:
            cells = cells + self._read(*batch.words)
        for block in self.blocks:
            cells = block(F.dropout(cells, 0.05, self.training), batch.wiring)
        cells = self.norm(cells)
        return self.roles(cells), self.whole(masked_max(cells, batch.wiring.mask))


class GridMarker(Marker):
    def __init__(self, config: MarkerConfig, traits: int, roles: int, reads_words: bool) -> None:
        super().__init__(config)
        self.store = VectorStore(frozen_encoder(config.encoder, "mean"), cache_folder())
        size = self.store.encoder.size if reads_words else 0
        self.network = GridNetwork(config, traits, roles, size)

    @abstractmethod
    def sheets(self, items: Sequence[Item], progress: Progress) -> list[Sheet]: ...

    @abstractmethod
    def targets(self, item: Item, sheet: Sheet) -> np.ndarray: ...

    @abstractmethod
    def loss(self, cells: Tensor, whole: Tensor, targets: Tensor, mask: Tensor) -> Tensor: ...

    @abstractmethod
    def chances(self, logits: Tensor) -> Tensor: ...

    @abstractmethod
    def decode(self, sheet: Sheet, cells: np.ndarray, whole: np.ndarray) -> Prediction: ...

    def _batch(self, sheets: Sequence[Sheet]) -> Batch:
        device = best_device()
        wiring = Wiring.of(
            mask_for([len(sheet) for sheet in sheets]).to(device),
            joined_neighbours([sheet.neighbours for sheet in sheets]).to(device),
            padded([sheet.lines for sheet in sheets]).long().to(device),
        )
        words = None
        if buckets := [sheet.buckets for sheet in sheets if sheet.buckets is not None]:
            vectors = unit_vectors(self.store, [sheet.texts for sheet in sheets])
            words = padded(buckets).long().to(device), vectors.to(device)
        return Batch(padded([s.traits for s in sheets]).float().to(device), wiring, words)

    def _passes(self, sheets: list[Sheet]) -> Iterator[list[int]]:
        group: list[int] = []
        for index in sorted(range(len(sheets)), key=lambda i: len(sheets[i])):
            if group and (len(group) + 1) * len(sheets[index]) > CELLS_PER_PASS:
                yield group
                group = []
            group += [index] if len(sheets[index]) else []
        if group:
            yield group

    @torch.no_grad()
    def mark(self, items: Sequence[Item], progress: Progress) -> list[Prediction]:
        found = [Prediction([], 0, [])] * len(items)
        for start in range(0, len(items), ITEMS_AT_ONCE):
            progress("Scoring", start, len(items))
            sheets = self.sheets(items[start : start + ITEMS_AT_ONCE], progress)
            for group in self._passes(sheets):
                logits = self.network(self._batch([sheets[index] for index in group]))
                cells, whole = (self.chances(part).cpu().numpy() for part in logits)
                for row, index in enumerate(group):
                    sheet = sheets[index]
                    found[start + index] = self.decode(sheet, cells[row, : len(sheet)], whole[row])
            self.store.forget()
        return found

    def _loss_of(self, units: list[tuple[Sheet, np.ndarray]]) -> Tensor:
        batch = self._batch([sheet for sheet, _ in units])
        targets = padded([targets for _, targets in units]).to(best_device())
        cells, whole = self.network(batch)
        return self.loss(cells, whole, targets, batch.wiring.mask)

    def fit(self, items: Sequence[Item], lesson: Lesson) -> None:
        """A trained model takes smaller steps on few labels, so that it keeps what it knows."""
        config, sheets = self.config, self.sheets(items, lesson.progress)
        units = [(s, self.targets(item, s)) for item, s in zip(items, sheets, strict=True) if s]
        scale = 0.5 * min(1, math.sqrt(len(units) / ITEMS_FOR_FULL_STEPS))
        rate = config.learning_rate * (1 if lesson.is_first else scale)
        size, epochs = config.batch_size, config.epochs
        batches = batches_of(units, size, epochs, lesson.seed, lambda unit: len(unit[0]))
        optimise(self.network, batches, self._loss_of, rate, lesson)
        self.store.forget()
