"""Links from the grid: each likely cell's chance, then the set with the best expected F1."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from extraction.exchange import Mark
from extraction.iemt.batching import unit_vectors
from extraction.iemt.phrases import phrase
from extraction.marking.config import ROLES, MarkerConfig
from extraction.marking.items import Item, Prediction
from extraction.marking.link_traits import TRAITS, Index, Match
from extraction.marking.network import GridMarker, Sheet
from extraction.progress import Progress

NAMES = ROLES["links"]
# What rightly marking nothing is worth, against the F1 of marking something.
WORTH_OF_NOTHING = 0.45


class GridLinks(GridMarker):
    def __init__(self, config: MarkerConfig) -> None:
        super().__init__(config, TRAITS, len(NAMES), reads_words=False)

    def sheets(self, items: Sequence[Item], progress: Progress) -> list[Sheet]:
        sheets = []
        for _, group in groupby(items, lambda item: id(item.document)):
            own = list(group)
            index = Index(own[0].document)
            matches = [Match(item, index) for item in own]
            texts = [[phrase(m.context.text).encoded, *set(m.worded_texts())] for m in matches]
            self.store.load((text for found in texts for text in found), progress)
            for match, found in zip(matches, texts, strict=True):
                (vectors,) = unit_vectors(self.store, [found])
                similarity = (vectors @ vectors[0]).tolist()
                sheets.append(match.sheet(dict(zip(found[1:], similarity[1:], strict=True))))
        return sheets

    def targets(self, item: Item, sheet: Sheet) -> np.ndarray:
        truth = set(item.truth)
        return np.array([[(*place, name) in truth for name in NAMES] for place in sheet.places])

    def loss(self, cells: Tensor, whole: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
        """Each phrase counts about the same, however many cells it has, as in the score."""
        truth = targets.float()
        each = F.binary_cross_entropy_with_logits(cells - 4, truth, reduction="none")
        sizes = truth.sum(1)
        by_cell = (each * mask[..., None]).sum(1) / sizes.clamp(min=1) ** 0.7
        chances = (cells - 4).sigmoid() * mask[..., None]
        f1 = 2 * (chances * truth).sum(1) / (chances.sum(1) + sizes + 1e-3)
        present = F.binary_cross_entropy_with_logits(whole - 4, (sizes > 0).float())
        return (by_cell / 4 - f1).mean() + present / 2 + 1

    def chances(self, logits: Tensor) -> Tensor:
        """Few cells are linked, so the logits start low."""
        return (logits - 4).sigmoid()

    def decode(self, sheet: Sheet, cells: np.ndarray, whole: np.ndarray) -> Prediction:
        marks, confidences = [], []
        for name, chances, present in zip(NAMES, cells.T, whole, strict=True):
            order = np.argsort(-chances, kind="stable")
            f1 = 2 * chances[order].cumsum() / (np.arange(len(order)) + 1 + max(chances.sum(), 1))
            is_worth_it = f1.max() > WORTH_OF_NOTHING * (1 - present)
            best = order[: (f1.argmax() + 1) * is_worth_it].tolist()
            marks += [Mark._make((*sheet.places[index], name)) for index in best]
            confidences.append(f1.max() if is_worth_it else 1 - present)
        weights: Counter[str] = Counter()
        for place, chance in zip(sheet.places, cells.max(1), strict=True):
            weights[place[0]] = max(weights[place[0]], chance)
        tables = [table for table, _ in weights.most_common()]
        return Prediction(sorted(marks), float(np.mean(confidences)), tables)
