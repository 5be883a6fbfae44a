"""The layers that pass messages along a table's grid. All three kinds of model use them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from extraction.iemt.scorer import NEVER


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def offsets(counts: Tensor) -> Tensor:
    return counts.cumsum(0) - counts


def masked_max(values: Tensor, mask: Tensor) -> Tensor:
    """Over dimension 1."""
    return values.masked_fill(~mask.view(*mask.shape, *[1] * (values.ndim - 2)), NEVER).max(1)[0]


class Wiring(NamedTuple):
    mask: Tensor  # (B, N)
    neighbours: Tensor  # (B, N, 4) into the B * N cells; B * N where there is none.
    lines: Tensor  # (B * N * 2,)

    @classmethod
    def of(cls, mask: Tensor, neighbours: Tensor, positions: Tensor) -> "Wiring":
        """Each row and column of each table gets a number of its own; padding goes to 0."""
        table = torch.arange(len(mask), device=mask.device)[:, None, None]
        axis = torch.arange(2, device=mask.device)
        lines = 1 + (2 * table + axis) * (positions.max() + 1) + positions
        return cls(mask, neighbours, (lines * mask[..., None]).flatten())


class GridBlock(nn.Module):
    """Mixes each cell with its neighbours and with the best of its row, column and table."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.part = width // 4
        self.norm = nn.LayerNorm(width)
        self.send = nn.Linear(width, 7 * self.part)
        self.mix = mlp(width + 7 * self.part, 2 * width, width)

    def forward(self, cells: Tensor, wiring: Wiring, masked: bool = False) -> Tensor:
        (size, count, _), lines = cells.shape, wiring.lines
        normed = self.norm(cells)
        to_lines, to_table, to_neighbours = self.send(normed).split(
            [2 * self.part, self.part, 4 * self.part], 2
        )
        sent = to_lines.reshape(-1, self.part)
        best = sent.new_zeros(int(lines.max()) + 1, self.part).scatter_reduce(
            0, lines[:, None].expand_as(sent), sent, "amax", include_self=False
        )
        from_lines = best.index_select(0, lines).view(size, count, -1)
        from_table = masked_max(to_table, wiring.mask)[:, None].expand(-1, count, -1)
        sources = (wiring.neighbours * 4 + torch.arange(4, device=cells.device)).flatten()
        sent = F.pad(to_neighbours.reshape(-1, self.part), (0, 0, 0, 4))
        from_neighbours = sent.index_select(0, sources).view(size, count, -1)
        received = torch.cat([from_neighbours, from_lines, from_table], 2)
        if masked:
            received = F.pad(received[..., : 2 * self.part], (0, 5 * self.part))
        mixed: Tensor = self.mix(torch.cat([normed, received], 2))
        return cells + mixed
