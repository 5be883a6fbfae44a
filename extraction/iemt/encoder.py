"""A Hugging Face text encoder that gives one vector for each string."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Literal

import torch
import transformers
from torch import Tensor, nn

from extraction.errors import ModelError
from extraction.iemt.device import best_device, mixed_precision

MAX_TOKENS = 64
TOKENS_PER_PASS = 2048

Pooling = Literal["cls", "mean"]


class Encoder(nn.Module):
    def __init__(self, name: str, pooling: Pooling, max_tokens: int = MAX_TOKENS) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            self.model = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Cannot load the encoder {name!r}. It is downloaded once from the Hugging Face "
                f"hub: check the name and the connection, or set HF_ENDPOINT to a mirror. "
                f"({str(error).splitlines()[0]})"
            ) from error
        self.pooling, self.max_tokens = pooling, max_tokens
        self.size: int = self.model.config.hidden_size
        self.to(best_device()).eval()

    @cached_property
    def fingerprint(self) -> str:
        """Samples every weight tensor, so that other weights never share cached vectors."""
        digest = hashlib.sha256(f"{self.pooling} {self.max_tokens}".encode())
        for name, weights in self.model.state_dict().items():
            if not name.startswith("pooler"):  # Unused, and random where a checkpoint has none.
                sample = weights.flatten()[:: 1 + weights.numel() // 1024]
                digest.update(sample.float().cpu().numpy().tobytes())
        return digest.hexdigest()[:16]

    def passes(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Tensor]]:
        """Indexes and vectors, in groups of one token count so that nothing is padded."""
        token_ids = self.tokenizer(
            list(texts), truncation=True, max_length=self.max_tokens
        ).input_ids
        by_length: dict[int, list[int]] = {}
        for index, ids in enumerate(token_ids):
            by_length.setdefault(len(ids), []).append(index)
        for length, members in by_length.items():
            step = TOKENS_PER_PASS // length
            for start in range(0, len(members), step):
                group = members[start : start + step]
                inputs = torch.tensor([token_ids[i] for i in group], device=best_device())
                with mixed_precision():
                    states = self.model(input_ids=inputs).last_hidden_state.float()
                yield group, states[:, 0] if self.pooling == "cls" else states.mean(1)

    def forward(self, texts: Sequence[str]) -> Tensor:
        vectors = torch.empty(len(texts), self.size, device=best_device())
        for group, encoded in self.passes(texts):
            vectors[group] = encoded
        return vectors


@lru_cache(2)
def frozen_encoder(name: str, pooling: Pooling) -> Encoder:
    return Encoder(name, pooling).requires_grad_(False)
