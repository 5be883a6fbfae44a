"""How a key's text matches each cue. A small network cannot learn this from vectors alone."""

from dataclasses import dataclass

import numpy as np

from extraction.iemt.layout import Layout
from extraction.iemt.phrases import KeyPhrase, readings, spoken
from extraction.text import grams

TOKEN_MATCHES = 6
CUE_MATCHES = 15


@dataclass(slots=True)
class Match:
    by_token: np.ndarray  # (Q, K, TOKEN_MATCHES)
    by_cue: np.ndarray  # (Q, CUE_MATCHES)
    by_cell: np.ndarray  # (N,): the cell is a number that the key names.


def _shared_grams(key: KeyPhrase, layout: Layout) -> list[np.ndarray]:
    """For sizes 1 to 3, whether each cue holds the gram that starts at each token."""
    starts: dict[str, list[int]] = {}
    size = len(key.tokens)
    for length in (1, 2, 3):
        for index, gram in enumerate(grams(key.tokens, length)):
            starts.setdefault(gram, []).append((length - 1) * size + index)
    wanted = frozenset(starts)
    found = np.zeros(len(layout.cues) * 3 * size, np.float32)
    found[
        [
            number * 3 * size + place
            for number, cue in enumerate(layout.cues)
            for gram in cue.grams & wanted
            for place in starts[gram]
        ]
    ] = 1
    return list(found.reshape(-1, 3, size).transpose(1, 0, 2))


def _spread(starts: np.ndarray, length: int) -> np.ndarray:
    """From the tokens where a gram starts to all the tokens that it covers."""
    covered = starts.copy()
    for shift in range(1, length):
        np.maximum(covered[:, shift:], starts[:, :-shift], out=covered[:, shift:])
    return covered


def _lookalikes(key: KeyPhrase, layout: Layout) -> np.ndarray:
    """Shared beginnings, initials either way round, and romanised names."""
    alike = np.zeros((len(layout.cues), len(key.tokens)), np.float32)
    if not key.words:
        return alike
    forms: dict[str, list[int]] = {}
    for index in key.words:
        word = key.raw[index]
        for form in (word, word[:4] + "~", spoken(word)):
            forms.setdefault(form, []).append(index)
    initials = "".join(key.raw[index][0] for index in key.words if key.raw[index] != "and")
    spelt = [index for index in key.words if key.raw[index] != "and"]
    for number, (cue, text) in enumerate(zip(layout.cues, layout.texts, strict=True)):
        for form in forms.keys() & (cue.lookalikes if cue.words else readings(text)):
            alike[number, forms[form]] = 1
        for word in cue.words[:3]:
            if len(word) > 2 and (start := initials.find(word)) >= 0:
                alike[number, spelt[start : start + len(word)]] = 1
    return alike


def _year_matches(key: KeyPhrase, layout: Layout) -> list[np.ndarray]:
    first, last = layout.cue_years.T
    dated = (last > 0) & (key.year is not None)
    gap = last - (key.year or 0)
    tests = (gap == 0, gap == 1, gap == -1, gap > 1, gap < -1, first == key.year)
    return [dated & test for test in tests]


def match(key: KeyPhrase, layout: Layout) -> Match:
    singles, pair_starts, triple_starts = _shared_grams(key, layout)
    pairs, triples = _spread(pair_starts, 2), _spread(triple_starts, 3)
    in_chunk = np.eye(key.chunk_of.max() + 1, dtype=np.float32)[key.chunk_of]  # (K, chunks)
    chunk_share = (singles @ in_chunk / in_chunk.sum(0))[:, key.chunk_of]

    inside = np.zeros_like(singles)
    for number, cue in enumerate(layout.cues):
        if (start := key.joined.find(cue.core)) >= 0:
            first = key.joined.count(" ", 0, start)
            inside[number, first : first + cue.core.count(" ") - 1] = 1

    once = np.array([key.tokens.index(token) == i for i, token in enumerate(key.tokens)], "f")
    size, pair_count = np.maximum(layout.cue_sizes, 1).T
    shared = singles @ once
    precision = np.minimum(shared / size, 1)
    by_cue = [
        precision,
        precision == 1,
        np.minimum(pair_starts.sum(1) / pair_count, 1),
        np.log1p(np.maximum(size - shared, 0)) / 3,
        singles.mean(1),
        pairs.mean(1),
        inside.max(1),
        inside.mean(1),
        np.array([cue.core in key.chunk_cores for cue in layout.cues]),
        *_year_matches(key, layout),
    ]
    by_cell = np.zeros(len(layout.cells), np.float32)
    by_cell[[cell for token in key.tokens for cell in layout.numbers.get(token, ())]] = 1
    return Match(
        np.stack([singles, pairs, triples, chunk_share, inside, _lookalikes(key, layout)], 2),
        np.stack(by_cue, 1, dtype=np.float32),
        by_cell,
    )
