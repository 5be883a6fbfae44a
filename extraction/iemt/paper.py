"""The `paper` preset: Yang et al., "Zero-shot Key Information Extraction from Mixed-Style
Tables: Pre-training on Wikipedia", ICDM 2021."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from extraction.iemt.config import Config
from extraction.iemt.device import best_device, mixed_precision
from extraction.iemt.scorer import NEVER, Logits, Pair, Scorer
from extraction.iemt.vectors import VectorStore
from extraction.progress import Progress, silent
from extraction.tables import Cell, Position, Table


class MaskedConvolution(nn.Module):
    def __init__(self, inputs: int, outputs: int, masked: bool) -> None:
        super().__init__()
        # A 3x3 kernel whose right column and bottom row are zero is a 2x2 kernel that is
        # padded on the left and top, at under half the cost.
        self.padding = (1, 0, 1, 0) if masked else (1, 1, 1, 1)
        self.convolve = nn.Conv2d(inputs, outputs, 2 if masked else 3, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, grid: Tensor, inside: Tensor) -> Tensor:
        """(B, R, C, channels). Padding stays zero and is kept out of the batch statistics."""
        with mixed_precision(self.training):
            mixed = self.convolve(F.pad(grid.permute(0, 3, 1, 2), self.padding))
        mixed = mixed.permute(0, 2, 3, 1).float()
        values = mixed[inside]
        self.norm.train(self.training and len(values) > 1)  # One value has no variance.
        return torch.zeros_like(mixed).index_put((inside,), self.norm(values).relu())


class PaperScorer(Scorer):
    def __init__(self, config: Config, store: VectorStore) -> None:
        super().__init__()
        self.config, self.store = config, store
        # As an attribute, a tuned encoder is trained and saved with the rest.
        self.encoder = store.encoder if config.tune_encoder else None
        sizes = [2 * store.encoder.size + 2, *[config.width] * config.depth]
        self.layers = nn.ModuleList(
            MaskedConvolution(inputs, outputs, config.mask)
            for inputs, outputs in zip(sizes, sizes[1:], strict=False)
        )
        self.cell, self.row, self.column = (nn.Linear(config.width, 1) for _ in range(3))
        for head in (self.cell, self.row, self.column):
            nn.init.constant_(head.bias, -4)  # Few cells are right; start from that prior.

    def candidates(self, table: Table) -> Sequence[Cell]:
        return table.cells

    @staticmethod
    def _texts(pairs: Sequence[Pair]) -> list[str]:
        cells = (
            cell.text for table in dict.fromkeys(p.table for p in pairs) for cell in table.cells
        )
        return list(dict.fromkeys(["", *(pair.key for pair in pairs), *cells]))

    def prepare(self, pairs: Sequence[Pair], progress: Progress = silent) -> None:
        if self.encoder is None:
            self.store.load(self._texts(pairs), progress)

    def release(self) -> None:
        self.store.forget()

    def bytes_for(self, pair: Pair) -> int:
        rows, cols = pair.table.shape
        tuning = 4_000_000 * len(pair.table.cells) if self.encoder else 0
        return rows * cols * self.config.width * self.config.depth * 24 + tuning

    def _states(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        """The last layer (B, R, C, width), and which positions are inside each table."""
        texts = self._texts(pairs)
        vectors = self.encoder(texts) if self.encoder else self.store.get(texts).to(best_device())
        number = {text: index for index, text in enumerate(texts)}
        rows, cols = map(max, zip(*(pair.table.shape for pair in pairs), strict=True))
        indexes = torch.zeros(len(pairs), rows, cols, 2, dtype=torch.long)
        places = torch.zeros(len(pairs), rows, cols, 2)
        inside = torch.zeros(len(pairs), rows, cols, dtype=torch.bool)
        for i, (table, key) in enumerate(pairs):
            height, width = table.shape
            indexes[i, :height, :width] = torch.tensor(
                [[(number[c.text if c else ""], number[key]) for c in line] for line in table.grid]
            )
            inside[i, :height, :width] = True
            if self.config.positions:
                places[i, :height, :width, 0] = torch.linspace(-1, 1, height)[:, None]
                places[i, :height, :width, 1] = torch.linspace(-1, 1, width)
        inside = inside.to(vectors.device)
        grid = torch.cat([vectors[indexes].flatten(3), places.to(vectors.device)], 3)
        grid = grid * inside[..., None]
        for layer in self.layers:
            grid = layer(grid, inside)
        return grid, inside

    def forward(self, pairs: Sequence[Pair]) -> Logits:
        scores = self.cell(self._states(pairs)[0])[..., 0]
        by_cell = [
            grid[[cell.row for cell in table.cells], [cell.col for cell in table.cells]]
            for grid, (table, _) in zip(scores, pairs, strict=True)
        ]
        cells = nn.utils.rnn.pad_sequence(by_cell, batch_first=True, padding_value=NEVER)
        return Logits(cells, cells.amax(1))

    def loss(self, pairs: Sequence[Pair], answers: Sequence[tuple[Position, ...]]) -> Tensor:
        states, inside = self._states(pairs)
        right = torch.zeros_like(inside)
        for grid, (table, _), answer in zip(right, pairs, answers, strict=True):
            for cell in map(table.cell_at, answer):
                grid[cell.row : cell.rows.stop, cell.col : cell.cols.stop] = True

        def entropy(logits: Tensor, target: Tensor, counted: Tensor) -> Tensor:
            return F.binary_cross_entropy_with_logits(
                logits[..., 0][counted], target[counted].float(), reduction="sum"
            )

        # States are never negative, so the zero padding cannot win a maximum.
        rows = entropy(self.row(states.amax(2)), right.any(2), inside.any(2))
        columns = entropy(self.column(states.amax(1)), right.any(1), inside.any(1))
        cells = entropy(self.cell(states), right, inside)
        return cells + self.config.row_column_loss * (rows + columns)
