"""Ranks a document's tables for a key by shared text, so that the model reads only a few."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from extraction.periods import years
from extraction.tables import Table
from extraction.text import CJK, Shape, grams, shape_of, squeeze, tokens

CONTEXT_LENGTH = 80


# The worth of a cell whose whole text is one of the key's phrases, however common its words.
NAMED = 0.6
_PIECE_BREAK = re.compile(
    rf"[、，,「」“”\"]|における|(?<=[{CJK}\d]) +|(?<=年)の?|\b(?:19|20)\d\d\b"
)
_TOTAL = re.compile(r"(?<=..)(?:合計|合计)$")


def _terms(text: str) -> set[str]:
    """Pairs of tokens, and single words: one CJK character alone says too little."""
    parts = tokens(text)
    return {*grams(parts, 2), *(part for part in parts if len(part) > 1 or len(parts) == 1)}


class Shortlist:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        holders: dict[str, set[int]] = defaultdict(set)
        for index, table in enumerate(tables):
            texts = [cell.text for cell in table.cells if shape_of(cell.text) == Shape.TEXT]
            for text in texts + [line[:CONTEXT_LENGTH] for line in table.context]:
                holders[text].add(index)
        self._named: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for text, held in holders.items():
            for form in (text, _TOTAL.sub("", text)):
                self._named[tokens(form)] |= held

        tables_with: dict[str, set[int]] = defaultdict(set)
        texts_with: dict[str, list[int]] = defaultdict(list)
        for number, (text, held) in enumerate(holders.items()):
            for term in _terms(text):
                tables_with[term] |= held
                texts_with[term].append(number)

        self._text_weights = np.full(len(holders), 1e-9)
        self._postings = {}
        for term, held in tables_with.items():
            weight = math.log(1 + len(tables) / len(held))
            self._postings[term] = weight, list(held), texts_with[term]
            self._text_weights[texts_with[term]] += weight
        pairs = [(number, t) for number, held in enumerate(holders.values()) for t in held]
        self._text_of, self._table_of = np.array(pairs, int).reshape(-1, 2).T

    def scores(self, key: str) -> np.ndarray:
        """The key's share found anywhere in each table, plus its best match with one text."""
        anywhere = np.zeros(len(self.tables))
        shared = np.zeros(len(self._text_weights))
        total = 1e-9
        for term in sorted(_terms(key) & self._postings.keys()):
            weight, tables, texts = self._postings[term]
            anywhere[tables] += weight
            shared[texts] += weight
            total += weight
        closeness = shared / np.sqrt(self._text_weights * total) * (shared / self._text_weights)
        best_text = np.zeros(len(self.tables))
        np.maximum.at(best_text, self._table_of, closeness[self._text_of])
        named = np.zeros(len(self.tables))
        for piece in _PIECE_BREAK.split(key):
            if (parts := tokens(piece)) and not years(piece):
                named[list(self._named.get(parts, ()))] = NAMED
        return np.asarray(anywhere / total + best_text + named)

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
