"""Packs (table, key) pairs into tensors for the default network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from extraction.iemt.layout import RELATIONS, Layout
from extraction.iemt.matching import match
from extraction.iemt.phrases import KeyPhrase
from extraction.iemt.vectors import VectorStore

SIMILARITIES = 3


@dataclass
class Batch:
    """B pairs, padded to N cells, Q cues and K key tokens. E is the encoder's size."""

    cell_mask: Tensor  # (B, N)
    cell_traits: Tensor  # (B, N, CELL_TRAITS)
    cell_matches: Tensor  # (B, N)
    lines: Tensor  # (B, N, 2)
    neighbours: Tensor  # (B, N, 4) into the B * N cells; B * N where there is none.
    tie_cues: Tensor  # Into the B * Q cues.
    tie_counts: Tensor  # (B * N * relations,)
    cue_mask: Tensor  # (B, Q)
    cue_traits: Tensor  # (B, Q, CUE_TRAITS)
    cue_matches: Tensor  # (B, Q, CUE_MATCHES)
    cue_vectors: Tensor  # (B, Q, E)
    cue_buckets: Tensor
    cue_bucket_counts: Tensor  # (B * Q,)
    token_mask: Tensor  # (B, K)
    token_traits: Tensor  # (B, K, KEY_TRAITS)
    token_buckets: Tensor  # (B, K, 3)
    token_matches: Tensor  # (B, Q, K, TOKEN_MATCHES)
    chunk_vectors: Tensor  # (B, K, E)
    key_vector: Tensor  # (B, E)
    similarities: Tensor  # (B, Q, K, SIMILARITIES)

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(getattr(self, field.name).to(device) for field in fields(self)))


def strings_for(layout: Layout, key: KeyPhrase) -> Iterator[str]:
    yield from key.encoded
    for cue in layout.cues:
        yield cue.encoded
        if key.words:
            yield from cue.words


def padded(arrays: Sequence[np.ndarray], fill: int = 0) -> Tensor:
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    packed = np.full((len(arrays), *shape), fill, arrays[0].dtype)
    for target, array in zip(packed, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(packed)


def mask_for(sizes: list[int]) -> Tensor:
    return torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]


def joined_neighbours(tables: Sequence[np.ndarray]) -> Tensor:
    """From indexes within each table to indexes within the padded batch."""
    cells = max(map(len, tables))
    nobody = len(tables) * cells
    shifted = [np.where(own == len(own), nobody, own + i * cells) for i, own in enumerate(tables)]
    return padded(shifted, nobody).long()


def unit_vectors(store: VectorStore, groups: Sequence[Sequence[str]]) -> Tensor:
    """(groups, longest, E); padding repeats the empty string."""
    longest = max(1, *map(len, groups))
    texts = [text for group in groups for text in (*group, *[""] * (longest - len(group)))]
    return normalize(store.get(texts), dim=1).view(len(groups), longest, -1)


def _word_similarity(
    pairs: Sequence[tuple[Layout, KeyPhrase]], own: Tensor, cues: int, store: VectorStore
) -> Tensor:
    """(B, Q, K): the cosine of each key word with the closest word in each cue."""
    best = np.zeros((len(pairs), cues, own.shape[1]), np.float32)
    for target, vectors, (layout, key) in zip(best, own, pairs, strict=True):
        worded = [i for i, cue in enumerate(layout.cues) if cue.words] if key.words else []
        if worded:
            groups = [layout.cues[i].words for i in worded]
            words = normalize(store.get([word for group in groups for word in group]), dim=1)
            starts = np.cumsum([0, *map(len, groups[:-1])])
            closest = np.maximum.reduceat((words @ vectors.T).numpy(), starts)
            target[np.ix_(worded, key.words)] = closest[:, key.words]
    return torch.from_numpy(best)


def collate(pairs: Sequence[tuple[Layout, KeyPhrase]], store: VectorStore) -> Batch:
    layouts, keys = [layout for layout, _ in pairs], [key for _, key in pairs]
    matches = [match(key, layout) for layout, key in pairs]
    cell_mask = mask_for([len(layout.cells) for layout in layouts])
    cue_mask = mask_for([len(layout.cues) for layout in layouts])
    size, cues = cue_mask.shape

    cue_vectors = unit_vectors(store, [[cue.encoded for cue in t.cues] for t in layouts])
    key_vectors = unit_vectors(store, [key.encoded for key in keys])
    pair = torch.arange(size)[:, None]
    chunks = key_vectors[pair, 1 + padded([key.chunk_of for key in keys])]
    own = key_vectors[pair, padded([key.own_vector for key in keys])]
    similarities = [cue_vectors @ chunks.mT, cue_vectors @ own.mT]
    similarities.append(_word_similarity(pairs, own, cues, store))

    tie_counts = padded([t.tie_counts.reshape(-1, len(RELATIONS)) for t in layouts])
    return Batch(
        cell_mask=cell_mask,
        cell_traits=padded([layout.cell_traits for layout in layouts]),
        cell_matches=padded([found.by_cell for found in matches]),
        lines=padded([layout.lines for layout in layouts]).long(),
        neighbours=joined_neighbours([layout.neighbours for layout in layouts]),
        tie_cues=torch.from_numpy(
            np.concatenate([t.tie_cues + i * cues for i, t in enumerate(layouts)])
        ).long(),
        tie_counts=tie_counts.flatten().long(),
        cue_mask=cue_mask,
        cue_traits=padded([layout.cue_traits for layout in layouts]),
        cue_matches=padded([found.by_cue for found in matches]),
        cue_vectors=cue_vectors,
        cue_buckets=torch.from_numpy(np.concatenate([t.cue_buckets for t in layouts])).long(),
        cue_bucket_counts=padded([layout.cue_bucket_counts for layout in layouts]).flatten(),
        token_mask=mask_for([len(key.tokens) for key in keys]),
        token_traits=padded([key.traits for key in keys]),
        token_buckets=padded([key.buckets for key in keys]),
        token_matches=padded([found.by_token for found in matches]),
        chunk_vectors=chunks,
        key_vector=key_vectors[:, 0],
        similarities=torch.stack(similarities, 3),
    )
