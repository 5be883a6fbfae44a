"""Ranks a document's tables for a key by shared text, so that the model reads only a few."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from extraction.periods import years
from extraction.tables import Table
from extraction.text import CACHED_STRINGS, CJK, Shape, grams, shape_of, squeeze, tokens

CONTEXT_LENGTH = 80


# The worth of a cell whose whole text is one of the key's phrases, however common its words.
NAMED = 0.6
_PIECE_BREAK = re.compile(
    rf"[、，,「」“”\"]|における|(?<=[{CJK}\d]) +|(?<=年)の?|\b(?:19|20)\d\d\b"
)
_TOTAL = re.compile(r"(?<=..)(?:合計|合计)$")


@lru_cache(CACHED_STRINGS)
def _terms(text: str) -> np.ndarray:
    """Hashes of token pairs, and of single words: one CJK character alone says too little."""
    parts = tokens(text)
    found = {*grams(parts, 2), *(part for part in parts if len(part) > 1 or len(parts) == 1)}
    return np.fromiter(map(hash, found), np.int64, len(found))


@lru_cache(CACHED_STRINGS)
def _names(text: str) -> tuple[int, int]:
    return hash(tokens(text)), hash(tokens(_TOTAL.sub("", text)))


def _flat(arrays: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The arrays end to end, and the number of the array that each value came from."""
    owners = np.repeat(np.arange(len(arrays)), np.fromiter(map(len, arrays), int))
    return np.concatenate([np.zeros(0, np.int64), *arrays]), owners


class Shortlist:
    """In flat arrays, as a new key builds one for every document."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        numbers: dict[str, int] = {}
        held = []
        for table in tables:
            own = [text for text in {c.text for c in table.cells} if shape_of(text) == Shape.TEXT]
            own += [line[:CONTEXT_LENGTH] for line in table.context]
            held.append(np.fromiter({numbers.setdefault(text, len(numbers)) for text in own}, int))
        self._text_of, self._table_of = _flat(held)
        self._names = np.array([*map(_names, numbers)], np.int64).reshape(-1, 2)

        hashes, self._term_text = _flat([*map(_terms, numbers)])
        self._vocabulary, self._text_term = np.unique(hashes, return_inverse=True)
        by_text = np.split(
            self._text_term, np.searchsorted(self._term_text, range(1, len(numbers)))
        )
        terms, holders = _flat([by_text[text] for text in self._text_of.tolist()])
        pairs = np.unique(terms * len(tables) + self._table_of[holders])
        self._table_term, self._term_table = np.divmod(pairs, max(len(tables), 1))
        self._weights = np.log1p(len(tables) / np.bincount(self._table_term))
        self._text_weights = self._by_text(self._weights) + 1e-9

    def _by_text(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._term_text, weights[self._text_term], len(self._names))

    def _best_by_table(self, by_text: np.ndarray) -> np.ndarray:
        best = np.zeros(len(self.tables))
        np.maximum.at(best, self._table_of, by_text[self._text_of])
        return best

    def scores(self, key: str) -> np.ndarray:
        """The key's share found anywhere in each table, plus its best match with one text."""
        weights = self._weights * np.isin(self._vocabulary, _terms(key))
        total, shared = weights.sum() + 1e-9, self._by_text(weights)
        anywhere = np.bincount(self._term_table, weights[self._table_term], len(self.tables))
        closeness = shared / np.sqrt(self._text_weights * total) * (shared / self._text_weights)
        pieces = (tokens(piece) for piece in _PIECE_BREAK.split(key) if not years(piece))
        named = np.isin(self._names, np.fromiter(map(hash, filter(None, pieces)), np.int64)).any(1)
        best = self._best_by_table(closeness) + NAMED * self._best_by_table(np.asarray(named))
        # Hashes differ between processes, and so would the last bits of these sums.
        return np.asarray(anywhere / total + best).round(9)

    def top(self, key: str, count: int) -> list[Table]:
        return [self.tables[i] for i in np.argsort(-self.scores(key), kind="stable")[:count]]

    def search(self, text: str) -> np.ndarray:
        """For a person's search, which may be a figure: a table that holds the very text leads."""
        wanted = squeeze(text).replace(",", "")
        return self.scores(text) + 10 * np.array([wanted in whole for whole in self._whole_texts])

    @cached_property
    def _whole_texts(self) -> list[str]:
        lines = ([*table.context, *(cell.text for cell in table.cells)] for table in self.tables)
        return [squeeze("|".join(texts)).replace(",", "") for texts in lines]
