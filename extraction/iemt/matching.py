"""How a key's text matches each cue. A small network cannot learn this from vectors alone."""

from dataclasses import dataclass

import numpy as np

from extraction.iemt.layout import Layout
from extraction.iemt.phrases import AFTER_COMMA, KeyPhrase, readings, skeleton, spoken
from extraction.text import grams

TOKEN_MATCHES = 8
CUE_MATCHES = 25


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
    """Shared beginnings, initials either way round, romanised names and loanwords."""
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
    sounds = [(i, sound) for i in key.words if len(sound := skeleton(key.raw[i])) > 1]
    for number, (cue, text) in enumerate(zip(layout.cues, layout.texts, strict=True)):
        for form in forms.keys() & (cue.lookalikes if cue.words else readings(text)):
            alike[number, forms[form]] = 1
        if cue.loanwords:
            alike[number, [i for i, sound in sounds if sound in cue.loanwords]] = 1
        for word in cue.words[:3]:
            if len(word) > 2 and (start := initials.find(word)) >= 0:
                alike[number, spelt[start : start + len(word)]] = 1
    return alike


def _year_matches(key: KeyPhrase, layout: Layout) -> list[np.ndarray]:
    year = key.year
    if year is None and key.years_back is not None:
        year = layout.year - key.years_back
    first, last = layout.cue_years.T
    dated = (last > 0) & (year is not None)
    gap = last - (year or 0)
    # Fiscal years are named by their start or their end, so count back from the latest as well.
    in_step = last - layout.latest == (year or 0) - layout.year
    tests = (gap == 0, gap == 1, gap == -1, gap > 1, gap < -1, first == year, in_step)
    return [dated & test for test in tests]


def _containment(key: KeyPhrase, layout: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where a cue's whole text stands in the key, and how cleanly.

    Gives the tokens that it covers (Q, K), those where no longer cue covers them (Q, K), and
    traits (Q, 8) that tell "fixed assets" from "assets" when the key says "fixed assets".
    """
    inside = np.zeros((len(layout.cues), len(key.tokens)), np.float32)
    traits = np.zeros((len(layout.cues), 8), np.float32)
    for number, cue in enumerate(layout.cues):
        text = cue.core if cue.core in key.joined else cue.item
        if (start := key.joined.find(text)) >= 0:
            first = key.joined.count(" ", 0, start)
            last = first + text.count(" ") - 1
            inside[number, first:last] = 1
            before, after = key.edges[first], key.edges[last]
            clean = min(before, after)
            traits[number, :6] = before > 0, after > 0, clean > 0, clean > 1, text != cue.core, 1
            traits[number, 6] = key.traits[first, AFTER_COMMA]
    lengths = inside * inside.sum(1, keepdims=True)
    longest = inside * (lengths == lengths.max(0))
    traits[:, 7] = longest.sum(1) / np.maximum(inside.sum(1), 1)
    return inside, longest, traits


def match(key: KeyPhrase, layout: Layout) -> Match:
    singles, pair_starts, triple_starts = _shared_grams(key, layout)
    pairs, triples = _spread(pair_starts, 2), _spread(triple_starts, 3)
    in_chunk = np.eye(key.chunk_of.max() + 1, dtype=np.float32)[key.chunk_of]  # (K, chunks)
    chunk_share = (singles @ in_chunk / in_chunk.sum(0))[:, key.chunk_of]

    inside, longest, containment = _containment(key, layout)
    alike = _lookalikes(key, layout)
    whole = inside * containment[:, 2:3]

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
        inside.mean(1),
        np.minimum(alike.sum(1), 3) / 2,
        (shared == shared.max()) & (shared > 0),
        precision * (shared == shared.max()),
        *containment.T,
        *_year_matches(key, layout),
    ]
    by_cell = np.zeros(len(layout.cells), np.float32)
    by_cell[[cell for token in key.tokens for cell in layout.numbers.get(token, ())]] = 1
    return Match(
        np.stack([singles, pairs, alike, triples, chunk_share, inside, longest, whole], 2),
        np.stack(by_cue, 1, dtype=np.float32),
        by_cell,
    )
