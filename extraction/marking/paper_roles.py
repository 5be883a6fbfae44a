"""Sato et al.'s cell roles (OUC at NTCIR-17 UFO): BERT, fine-tuned on each cell's text alone."""

from collections.abc import Sequence

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional as F

from extraction.exchange import Mark
from extraction.iemt.device import best_device
from extraction.iemt.encoder import Encoder
from extraction.marking.config import ROLES, MarkerConfig
from extraction.marking.items import Item, Prediction
from extraction.marking.marker import Lesson, Marker, batches_of, optimise
from extraction.progress import Progress

NAMES = ROLES["roles"]
MAX_TOKENS = 128


class TextRoles(Marker):
    def __init__(self, config: MarkerConfig) -> None:
        super().__init__(config)
        self.encoder = Encoder(config.encoder, "cls", MAX_TOKENS)
        self.roles = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.size, len(NAMES)))

    @torch.no_grad()
    def mark(self, items: Sequence[Item], progress: Progress) -> list[Prediction]:
        filled = [[cell for cell in item.table.cells if cell.text] for item in items]
        texts = list({cell.text for cells in filled for cell in cells}) or [""]
        best: dict[str, tuple[float, int]] = {}
        for group, vectors in self.encoder.passes(texts):
            progress("Scoring", len(best), len(texts))
            chances, roles = self.roles(vectors).softmax(1).max(1)
            for index, chance, role in zip(group, chances.tolist(), roles.tolist(), strict=True):
                best[texts[index]] = chance, role
        return [
            Prediction(
                [Mark(item.table.id, c.row, c.col, NAMES[best[c.text][1]]) for c in cells],
                min((best[cell.text][0] for cell in cells), default=0),
                [item.table.id],
            )
            for item, cells in zip(items, filled, strict=True)
        ]

    def _learn_the_language(self, items: Sequence[Item], lesson: Lesson) -> None:
        """Masked-language-model training on the prose of the items' documents."""
        config, tokenizer = self.config, self.encoder.tokenizer
        documents = {id(item.document): item.document for item in items}.values()
        texts = sorted({passage.text for document in documents for passage in document.prose})
        masked = transformers.AutoModelForMaskedLM.from_pretrained(
            config.encoder, use_safetensors=True, trust_remote_code=False
        ).to(best_device())
        masked.base_model.load_state_dict(self.encoder.model.state_dict(), strict=False)
        hide = transformers.DataCollatorForLanguageModeling(tokenizer, seed=lesson.seed + 1)

        def loss_of(batch: list[str]) -> Tensor:
            inputs = hide([tokenizer(t, truncation=True, max_length=MAX_TOKENS) for t in batch])
            loss: Tensor = masked(**{name: t.to(best_device()) for name, t in inputs.items()}).loss
            return loss.nan_to_num()  # A batch of short lines may have no token hidden.

        batches = batches_of(texts, config.batch_size, config.masked_epochs, lesson.seed, len)
        optimise(masked, batches, loss_of, config.learning_rate, lesson)
        self.encoder.model.load_state_dict(masked.base_model.state_dict(), strict=False)

    def _loss_of(self, batch: list[tuple[str, int]]) -> Tensor:
        texts, roles = zip(*batch, strict=True)
        logits = self.roles(self.encoder(texts))
        return F.cross_entropy(logits, torch.tensor(roles, device=logits.device))

    def fit(self, items: Sequence[Item], lesson: Lesson) -> None:
        config = self.config
        if config.masked_epochs:
            self._learn_the_language(items, lesson)
        cells = [
            (item.table.cell_at((mark.row, mark.col)).text, NAMES.index(mark.role))
            for item in items
            for mark in item.truth
        ]
        batches = batches_of(
            cells, config.batch_size, config.epochs, lesson.seed, lambda cell: len(cell[0])
        )
        optimise(self, batches, self._loss_of, config.learning_rate, lesson)
