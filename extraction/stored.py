"""What every kind of model shares: a network that is kept in a model folder."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import nn

from extraction import folder as files
from extraction.errors import ModelError


class Stored(ABC):
    description: files.Description[Any]
    lineage: files.Lineage

    @property
    @abstractmethod
    def network(self) -> nn.Module: ...

    def load_weights(self, folder: Path) -> None:
        try:
            self.network.load_state_dict(safetensors.torch.load_file(folder / files.WEIGHTS))
        except (OSError, RuntimeError, safetensors.SafetensorError) as error:
            raise ModelError(f"The weights in {folder} are missing or damaged: {error}") from error

    def save(self, folder: Path) -> None:
        weights = safetensors.torch.save(self.network.state_dict())
        files.write(folder, self.description, self.lineage, weights)
