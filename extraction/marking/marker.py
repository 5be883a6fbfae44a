"""What every preset of either kind provides, and the loop that trains them."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn

from extraction.marking.config import MarkerConfig
from extraction.marking.items import Item, Prediction
from extraction.progress import Progress, silent

Unit = TypeVar("Unit")


@dataclass(frozen=True)
class Lesson:
    is_first: bool
    seed: int = 0
    progress: Progress = silent
    on_loss: Callable[[float], None] = lambda loss: None


class Marker(nn.Module, ABC):
    def __init__(self, config: MarkerConfig) -> None:
        super().__init__()
        self.config = config

    @abstractmethod
    def mark(self, items: Sequence[Item], progress: Progress) -> list[Prediction]: ...

    @abstractmethod
    def fit(self, items: Sequence[Item], lesson: Lesson) -> None: ...


def batches_of(
    units: Sequence[Unit], size: int, epochs: int, seed: int, length: Callable[[Unit], int]
) -> list[list[Unit]]:
    """Sorting within a window keeps padding low and batches varied."""
    rng, batches = random.Random(seed), []
    for _ in range(epochs):
        shuffled, epoch = rng.sample(units, len(units)), []
        for start in range(0, len(units), 16 * size):
            window = sorted(shuffled[start : start + 16 * size], key=length)
            epoch += [window[i : i + size] for i in range(0, len(window), size)]
        batches += rng.sample(epoch, len(epoch))
    return batches


def optimise(
    network: nn.Module,
    batches: Sequence[Unit],
    loss_of: Callable[[Unit], Tensor],
    rate: float,
    lesson: Lesson,
) -> None:
    """AdamW. The rate rises for a tenth of the steps, then falls to zero."""
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    torch.manual_seed(lesson.seed)
    network.train()
    for step, batch in enumerate(batches):
        lesson.progress("Training", step, len(batches))
        done = (step + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.1, (1 - done) / 0.9)
        loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        lesson.on_loss(loss.item())
    network.eval()
