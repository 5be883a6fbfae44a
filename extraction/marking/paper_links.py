"""Sato et al.'s links (OUC at NTCIR-17 UFO): find the table, then ask a language model."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from extraction.errors import InputError
from extraction.exchange import Mark
from extraction.iemt.encoder import Encoder
from extraction.language_model import LanguageModel, cells_named, table_text
from extraction.marking.config import MarkerConfig
from extraction.marking.items import Item, Prediction
from extraction.marking.marker import Lesson, Marker, batches_of, optimise
from extraction.progress import Progress
from extraction.tables import Table

MAX_TOKENS = 128
RANKING_SCALE = 20  # Sentence-Transformers' default for this loss.
PROMPT = """Table:
{table}

Paragraph: {paragraph}

Which cells of the table does the phrase "{phrase}" in the paragraph refer to? Copy their texts \
exactly. Reply with JSON only: {{"data": [...], "header": [...], "attribute": [...]}}"""
ROLE_OF = {"data": "value", "header": "name", "attribute": "name"}


class NearestTable(Marker):
    def __init__(self, config: MarkerConfig, language_model: LanguageModel | None) -> None:
        super().__init__(config)
        self.language_model = language_model

    def find_tables(self, items: Sequence[Item]) -> list[Table]:
        """The last one before each phrase, or else the first."""
        return [item.document.tables[max(item.passage.before - 1, 0)] for item in items]

    def mark(self, items: Sequence[Item], progress: Progress) -> list[Prediction]:
        if self.language_model is None:
            raise InputError("This preset needs a language model: set KEYCELL_LLM_URL.")
        found: list[Prediction] = []
        for item, table in zip(items, self.find_tables(items), strict=True):
            progress("Scoring", len(found), len(items))
            texts = {"paragraph": item.passage.text[:2000], "phrase": item.phrase.text[:500]}
            reply = self.language_model.ask(PROMPT.format(table=table_text(table), **texts))
            marks = {
                Mark(table.id, cell.row, cell.col, role)
                for field, role in ROLE_OF.items()
                for cell in cells_named(table, reply.get(field))
            }
            found.append(Prediction(sorted(marks), 0, [table.id]))
        return found

    def fit(self, items: Sequence[Item], lesson: Lesson) -> None:
        """The rule has nothing to learn."""


class SimilarTable(NearestTable):
    def __init__(self, config: MarkerConfig, language_model: LanguageModel | None) -> None:
        super().__init__(config, language_model)
        self.encoder = Encoder(config.encoder, "mean", MAX_TOKENS)

    def _vectors(self, texts: Sequence[str]) -> Tensor:
        return F.normalize(self.encoder(texts), dim=1)

    @torch.no_grad()
    def find_tables(self, items: Sequence[Item]) -> list[Table]:
        documents = {id(item.document): item.document.tables for item in items}
        tables = {key: self._vectors(list(map(table_text, own))) for key, own in documents.items()}
        paragraphs = self._vectors([item.passage.text for item in items] or [""])
        return [
            item.document.tables[int((tables[id(item.document)] @ paragraph).argmax())]
            for item, paragraph in zip(items, paragraphs, strict=False)
        ]

    def _loss_of(self, batch: list[tuple[str, str, str]]) -> Tensor:
        """Multiple-negatives ranking: every other table in the batch is a wrong answer."""
        paragraphs, right, wrong = zip(*batch, strict=True)
        scores = RANKING_SCALE * self._vectors(paragraphs) @ self._vectors([*right, *wrong]).T
        return F.cross_entropy(scores, torch.arange(len(batch), device=scores.device))

    def fit(self, items: Sequence[Item], lesson: Lesson) -> None:
        rng, triples, config = random.Random(lesson.seed), [], self.config
        for item in items:
            linked = {mark.table for mark in item.truth}
            right = [table for table in item.document.tables if table.id in linked]
            wrong = [table for table in item.document.tables if table.id not in linked]
            if right and wrong:
                tables = table_text(rng.choice(right)), table_text(rng.choice(wrong))
                triples.append((item.passage.text, *tables))
        batches = batches_of(triples, config.batch_size, config.epochs, lesson.seed, len)
        optimise(self, batches, self._loss_of, config.learning_rate, lesson)
