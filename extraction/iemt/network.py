"""The `default` preset's network.

It learns how well each cue matches each token of the key, then asks of every cell how much of
the key its row, column, section and headings account for. Grid blocks let cells compete.
"""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from extraction.iemt.batching import SIMILARITIES, Batch, collate, strings_for
from extraction.iemt.config import Config
from extraction.iemt.device import best_device
from extraction.iemt.grid import GridBlock, Wiring, masked_max, mlp, offsets
from extraction.iemt.layout import (
    CELL_TRAITS,
    CUE_TRAITS,
    POSITION_TRAITS,
    RELATIONS,
    Layout,
    layout_of,
)
from extraction.iemt.matching import CUE_MATCHES, TOKEN_MATCHES
from extraction.iemt.phrases import HASH_BUCKETS, KEY_TRAITS, key_phrase
from extraction.iemt.scorer import NEVER, Logits, Pair, Scorer
from extraction.iemt.vectors import VectorStore
from extraction.progress import Progress, silent
from extraction.tables import Cell, Position, Table

MEANING = 32
SUMMARY = 16
HEADS = 6
# Which relations are read together when asking whether a token is accounted for.
UNIONS = (
    ("left", "above"),
    ("left", "above", "section", "outer sections"),
    ("self", "left", "above", "right"),
    ("left", "above", "section", "period", "context"),
)


class Matcher(nn.Module):
    """Reads the key against the cues."""

    def __init__(self, encoder_size: int) -> None:
        super().__init__()
        self.grams = nn.Embedding(HASH_BUCKETS, MEANING)
        nn.init.normal_(self.grams.weight, std=0.02)
        self.cue_meaning = nn.Linear(encoder_size, MEANING)
        self.token_meaning = nn.Linear(encoder_size, MEANING)
        cue_inputs = CUE_TRAITS + CUE_MATCHES + 2 * SIMILARITIES + 2 + 2 * MEANING
        self.cue = mlp(cue_inputs, 128, 2 * SUMMARY + len(RELATIONS))
        self.token = mlp(KEY_TRAITS + TOKEN_MATCHES + SIMILARITIES + 1 + MEANING, 64, 16 + HEADS)
        self.pair = nn.Linear(TOKEN_MATCHES + 2 * SIMILARITIES, 16)
        self.evidence = nn.Linear(16, 1)
        self.key = nn.Linear(MEANING, MEANING)

    def _sometimes_hidden(self, meaning: Tensor) -> Tensor:
        """Hides some pairs' vocabulary, so that unseen wording is handled by matching alone."""
        return meaning * (torch.rand_like(meaning[:, :1, :1]) > 0.2) if self.training else meaning

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Evidence (B, Q, K), each cue's summary and gates, token weights (B, K, HEADS), key."""
        size, cues = batch.cue_mask.shape
        tokens = batch.token_mask[..., None]
        grams = F.embedding_bag(
            batch.cue_buckets, self.grams.weight, offsets(batch.cue_bucket_counts), mode="sum"
        ) / batch.cue_bucket_counts.clamp(min=1).sqrt().unsqueeze(1)
        cue_meaning = F.dropout(
            grams.view(size, cues, -1) + self.cue_meaning(batch.cue_vectors), 0.1, self.training
        )
        token_meaning = self._sometimes_hidden(
            self.grams(batch.token_buckets).sum(2) + self.token_meaning(batch.chunk_vectors)
        )
        key = self.key((token_meaning * tokens).sum(1) / tokens.sum(1).sqrt())[:, None]

        best_similarity = masked_max(batch.similarities, batch.cue_mask)  # (B, K, S)
        shortfall = batch.similarities - best_similarity[:, None]
        holders = batch.token_matches[..., :1].sum(1)
        token_inputs = [batch.token_traits, batch.token_matches.amax(1), best_similarity]
        token = self.token(torch.cat([*token_inputs, holders.log1p(), token_meaning], 2))
        token_state, weights = token.split([16, HEADS], 2)

        whole = batch.cue_vectors @ batch.key_vector[..., None]
        cue_inputs = [
            batch.cue_traits,
            batch.cue_matches,
            masked_max(batch.similarities.transpose(1, 2), batch.token_mask),
            (shortfall * tokens[:, None]).sum(2) / tokens.sum(1, keepdim=True),
            whole,
            whole - masked_max(whole, batch.cue_mask)[:, None],
            cue_meaning,
            cue_meaning * key,
        ]
        cue_state, summary = self.cue(torch.cat(cue_inputs, 2)).tensor_split([SUMMARY], 2)

        pair = self.pair(torch.cat([batch.token_matches, batch.similarities, shortfall], 3))
        hidden = (pair + cue_state[:, :, None] + token_state[:, None]).relu_()
        literal = 2 * batch.token_matches[..., :3].sum(3) - 3
        learnt = cue_meaning @ token_meaning.mT
        evidence = F.softplus(self.evidence(hidden)[..., 0] + literal + learnt)
        return evidence, summary, F.softplus(weights) * tokens, key


class DefaultScorer(Scorer):
    def __init__(self, config: Config, store: VectorStore) -> None:
        super().__init__()
        self.config, self.store = config, store
        self._layouts: dict[Table, Layout] = {}
        self.matcher = Matcher(store.encoder.size)
        views = len(RELATIONS) + len(UNIONS)
        inputs = CELL_TRAITS + 1 + views * HEADS + len(RELATIONS) * SUMMARY
        self.enter = nn.Linear(inputs, config.width)
        self.enter_key = nn.Linear(MEANING + HEADS, config.width)
        self.blocks = nn.ModuleList(GridBlock(config.width) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)
        self.score = nn.Linear(config.width, 1)
        self.presence = mlp(2 * config.width + 1, config.width, 1)
        self.coverage_gain = nn.Parameter(torch.tensor(8.0))
        unions = [[float(name in union) for name in RELATIONS] for union in UNIONS]
        self.views: Tensor
        self.register_buffer(
            "views", torch.cat([torch.eye(len(RELATIONS)), torch.tensor(unions)]), persistent=False
        )

    def _layout(self, table: Table) -> Layout:
        if table not in self._layouts:
            self._layouts[table] = layout_of(table)
        return self._layouts[table]

    def candidates(self, table: Table) -> Sequence[Cell]:
        return self._layout(table).cells

    def prepare(self, pairs: Sequence[Pair], progress: Progress = silent) -> None:
        strings = (strings_for(self._layout(table), key_phrase(key)) for table, key in pairs)
        self.store.load(chain([""], *strings), progress)

    def release(self) -> None:
        self._layouts.clear()
        self.store.forget()

    def bytes_for(self, pair: Pair) -> int:
        return len(self.candidates(pair.table)) * self.config.width * 600

    def _batch(self, pairs: Sequence[Pair]) -> Batch:
        batch = collate([(self._layout(t), key_phrase(key)) for t, key in pairs], self.store)
        if not self.config.positions:
            batch.cell_traits[..., :POSITION_TRAITS] = batch.cue_traits[..., :POSITION_TRAITS] = 0
        if not self.config.match_features:
            for matches in (batch.token_matches, batch.cue_matches, batch.cell_matches):
                matches.zero_()
        return batch.to(best_device())

    def _describe_cells(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each cell's state (B, N, width), and the share of the key that it accounts for."""
        size, count = batch.cell_mask.shape
        evidence, summary, weights, key = self.matcher(batch)
        ties = batch.tie_cues, offsets(batch.tie_counts)
        shape = size, count, len(RELATIONS), -1
        # Words above a cell may be its header or another row's value, so each tie has a gate.
        summary, gates = summary.flatten(0, 1).tensor_split([SUMMARY], 1)
        relations = torch.arange(len(RELATIONS), device=gates.device).repeat(size * count)
        tie_gates = ties[0] * len(RELATIONS) + relations.repeat_interleave(batch.tie_counts)
        opened = torch.sigmoid(gates + 1).flatten().index_select(0, tie_gates)
        both = torch.cat([evidence.flatten(0, 1), summary], 1)
        summed = F.embedding_bag(ties[0], both, ties[1], mode="sum", per_sample_weights=opened)
        tied, summaries = summed.view(shape).tensor_split([-SUMMARY], 3)
        summaries = summaries * batch.tie_counts.clamp(min=1).rsqrt().view(shape)
        if self.config.mask:
            hidden = [RELATIONS.index("right"), RELATIONS.index("closing")]
            visible = 1 - self.views[hidden].sum(0)[:, None]
            tied, summaries = tied * visible, summaries * visible
        totals = weights.sum(1, keepdim=True)
        covered = torch.tanh(self.views @ tied).flatten(1, 2)  # (B, N * views, K)
        coverage = (covered @ (weights / (totals + 1e-3))).view(size, count, -1)
        inputs = [batch.cell_traits, batch.cell_matches[..., None], 3 * coverage]
        cells = self.enter(torch.cat([*inputs, summaries.flatten(2)], 2))
        return cells + self.enter_key(torch.cat([key, totals.log1p()], 2)), coverage[
            ..., -3 * HEADS
        ]

    def _score(self, batch: Batch) -> Logits:
        cells, coverage = self._describe_cells(batch)
        wiring = Wiring.of(batch.cell_mask, batch.neighbours, batch.lines)
        for block in self.blocks:
            cells = block(cells, wiring, self.config.mask)
        cells = self.norm(cells)
        logits = self.score(cells)[..., 0] + self.coverage_gain * coverage
        logits = logits.masked_fill(~batch.cell_mask, NEVER)
        chances = logits.softmax(1).detach()
        summary = [(chances[:, None] @ cells)[:, 0], masked_max(cells, batch.cell_mask)]
        present = self.presence(torch.cat([*summary, chances.amax(1, keepdim=True)], 1))
        return Logits(logits, present[:, 0])

    def forward(self, pairs: Sequence[Pair]) -> Logits:
        return self._score(self._batch(pairs))

    def loss(self, pairs: Sequence[Pair], answers: Sequence[tuple[Position, ...]]) -> Tensor:
        batch = self._batch(pairs)
        logits = self._score(batch)
        most = max(1, *map(len, answers))
        targets = batch.lines.new_tensor([[*a, *[(-1, -1)] * (most - len(a))] for a in answers])
        same = (batch.lines[:, :, None] == targets[:, None]) & batch.cell_mask[..., None, None]
        right = same.all(3).any(2)
        log_chances = logits.cells.log_softmax(1)

        def surprise(chosen: Tensor) -> Tensor:
            total = log_chances.masked_fill(~chosen, NEVER).logsumexp(1)
            return -(total * right.any(1)).sum()

        lines = surprise(same[..., 0].any(2)) + surprise(same[..., 1].any(2))
        present = F.binary_cross_entropy_with_logits(
            logits.present, (targets[:, 0, 0] >= 0).float(), reduction="sum"
        )
        return surprise(right) + self.config.row_column_loss * lines + present
