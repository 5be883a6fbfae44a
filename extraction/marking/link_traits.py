"""How a phrase, its sentence and its paragraph match each cell of a document's likely tables."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy import sparse

from extraction.iemt.layout import CELL_TRAITS, Layout, layout_of
from extraction.iemt.phrases import phrase as parsed
from extraction.marking.items import Item
from extraction.marking.network import Sheet
from extraction.periods import years, years_back
from extraction.tables import Document
from extraction.text import CACHED_STRINGS, Shape, fold, grams, shape_of, tokens

TABLES_BEFORE, TABLES_AFTER, TABLES_BY_TEXT = 3, 2, 4
MOST_CELLS_OF_A_TABLE = 3000
MATCHES, TABLE_TRAITS, PHRASE_TRAITS = 30, 22, 20
TRAITS = CELL_TRAITS + MATCHES + 2 * 12 + TABLE_TRAITS + PHRASE_TRAITS

_SENTENCE_END = re.compile(r"。|(?<=[a-z)])\.\s")
_NOTE = re.compile(r"\W*(?:注\d*|※|\*|notes?\b)?\W*(\d{1,2})(?![\d,年月期])")
_NOTE_SIGN = re.compile(r"注|※|\*|\bnotes?\b|[⁰¹²³⁴⁵⁶⁷⁸⁹]")
_NOTE_NUMBERS = re.compile(r"(?:注|※|\*|\bnotes?|\((?=\d\)))\)? ?((?:\d{1,2}(?!\d)[,、.・ ]*)+)")
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
_CUES = [
    re.compile(cue)
    for cue in (
        "以下|次の|下記|下表|如下|following|as follows|below", "上記|上表|上述|above",
        "含[まみめん]|包括|includ", "内訳|明細|明细|breakdown|consist|compris",
        "増加|減少|增加|减少|increas|decreas", "記載して|表示して|presented|shown",
    )
]  # fmt: skip


def _grams(text: str) -> set[str]:
    parts = tokens(text)
    return {*grams(parts, 2), *(part for part in parts if len(part) > 1 or len(parts) == 1)}


def _digits(text: str) -> list[str]:
    """Each number's significant digits, which stay the same in any unit."""
    found = (re.sub(r"\D", "", number).lstrip("0") for number in _NUMBER.findall(fold(text)))
    return [digits for digits in found if digits]


def _joined(text: str) -> str:
    return f" {' '.join(tokens(text))} "


@dataclass
class Context:
    """A phrase in its surroundings."""

    text: str
    before: str
    after: str
    paragraph: str
    earlier: str
    note: str | None

    @classmethod
    def of(cls, item: Item) -> "Context":
        phrase, text = item.phrase, item.passage.text
        before = _SENTENCE_END.split(text[max(phrase.start - 300, 0) : phrase.start])[-1]
        after = _SENTENCE_END.split(text[phrase.end : phrase.end + 300])[0]
        earlier = item.document.prose[max(phrase.passage - 2, 0) : phrase.passage]
        note = _NOTE.match(fold(text[:20]))
        lead = " ".join(passage.text[:80] for passage in earlier)
        return cls(phrase.text[:500], before, after, text[:2000], lead, note[1] if note else None)

    @property
    def sentence(self) -> str:
        return self.before + self.text + self.after


class Index:
    """A document's distinct cell texts, for matching one phrase against all of them at once."""

    def __init__(self, document: Document) -> None:
        self.tables = document.tables
        self.layout = cache(self._layout)
        self.numbers: dict[str, int] = {"": 0}
        self.holders = [
            np.array([0, *(self.numbers.setdefault(c.text, len(self.numbers)) for c in t.cells)])
            for t in self.tables
        ]
        self.texts = list(self.numbers)
        self._vocabulary: dict[str, int] = {}
        self.by_digits: dict[str, list[int]] = defaultdict(list)
        entries = []
        for row, text in enumerate(self.texts):
            if shape_of(text) == Shape.TEXT:
                known = self._vocabulary
                entries += [(row, known.setdefault(g, len(known))) for g in _grams(text[:200])]
            for digits in _digits(text[:40])[:2]:
                self.by_digits[digits].append(row)
        rows, columns = np.array(entries, int).reshape(-1, 2).T
        self._grams = sparse.csr_array(
            (np.ones(len(rows)), (rows, columns)), (len(self.texts), len(self._vocabulary))
        )
        self.sizes = np.maximum(self._grams.sum(1), 1)
        self.passages_before = np.searchsorted(
            [passage.before for passage in document.prose], range(len(self.tables)), "right"
        )

    def _layout(self, table: int) -> tuple[Layout, np.ndarray]:
        """And the number of each cell's text."""
        layout = layout_of(self.tables[table])
        return layout, np.array([self.numbers[cell.text] for cell in layout.cells])

    def overlap(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """For each cell text: the share of it that is in this text, and of this text in it."""
        wanted, own = np.zeros(len(self._vocabulary)), _grams(text)
        wanted[[self._vocabulary[gram] for gram in own if gram in self._vocabulary]] = 1
        shared = self._grams @ wanted
        return shared / self.sizes, shared / max(len(own), 1)

    def holding(self, text: str) -> np.ndarray:
        """For each cell text, how telling the longest number that it shares with this text is."""
        found = np.zeros(len(self.texts))
        for digits in sorted(_digits(text), key=len):
            if not years(digits):
                found[self.by_digits.get(digits, [])] = min(len(digits), 4) / 4
        return found


def _dice(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-6))


@lru_cache(CACHED_STRINGS)
def _signs(text: str) -> tuple[bool, frozenset[str], frozenset[str], str]:
    """Whether a cell has words, the notes it points to, its small numbers, and its first digits."""
    folded = fold(text[:200])
    is_text = shape_of(text) == Shape.TEXT and bool(parsed(text).core.strip())
    notes = [n for run in _NOTE_NUMBERS.findall(folded) for n in re.findall(r"\d+", run)]
    small = re.findall(r"\d+", folded) if len(folded) < 12 and not is_text else []
    return is_text, frozenset(notes), frozenset(small), next(iter(_digits(folded)), "")[:3]


def _matcher(context: Context) -> Callable[[str], list[float]]:
    own, phrase, sentence = parsed(context.text), _joined(context.text), _joined(context.sentence)
    dated, back = years(fold(context.sentence)), years_back(fold(context.sentence))
    rounded = {digits[:3] for digits in _digits(context.text) if len(digits) > 2}

    @cache
    def matches(text: str) -> list[float]:
        cell, (is_text, notes, small, digits) = parsed(text), _signs(text)
        return [
            is_text and cell.core == own.core,
            is_text and cell.item in phrase,
            is_text and own.core in _joined(text[:200]),
            is_text and cell.item in sentence,
            context.note in notes,
            bool(_NOTE_SIGN.search(text)),
            context.note in small,
            digits in rounded,
            bool(cell.years) and cell.years[-1] in own.years,
            bool(cell.years) and cell.years[-1] in dated,
            back is not None and cell.years_back == back,
            cell.years_back == 0,
            cell.years_back == 1,
            bool(cell.years),
            cell.is_total,
        ]

    return matches


def _phrase_traits(item: Item, context: Context) -> list[float]:
    phrase, passage, sentence = item.phrase, item.passage, fold(context.sentence)
    return [
        np.log1p(len(context.text)) / 2, np.log1p(len(passage.text)) / 3, passage.heading,
        len(context.text) / len(passage.text), phrase.start == 0, phrase.start < 8,
        shape_of(context.text) != Shape.TEXT, bool(_digits(context.text)),
        context.note is not None, bool(_NOTE_SIGN.search(passage.text[:6])),
        any(quote in context.before[-2:] + context.text[:1] for quote in '「“"'),
        not context.after.strip(), bool(years(sentence)), years_back(sentence) is not None,
        *(bool(cue.search(sentence)) for cue in _CUES),
    ]  # fmt: skip


def _across_lines(values: np.ndarray, lines: np.ndarray) -> np.ndarray:
    best = np.zeros((lines.max() + 1, values.shape[1]), np.float32)
    np.maximum.at(best, lines, values)
    return np.asarray(best[lines])


class Match:
    """One phrase against one document."""

    def __init__(self, item: Item, index: Index) -> None:
        self.item, self.index, self.context = item, index, Context.of(item)
        context = self.context
        precision, recall = index.overlap(context.text)
        numbers, dice = index.holding(context.text), _dice(precision, recall)
        around = (context.sentence, context.before[-25:], context.after[:25], context.paragraph)
        self.by_text = np.stack(
            [
                dice, precision, recall, numbers, index.holding(context.sentence),
                *(index.overlap(text)[0] for text in (*around, context.earlier)),
                (dice == dice.max()) & (dice > 0), np.log1p(index.sizes) / 3,
            ],
            1,
        )  # fmt: skip
        strength = np.maximum(dice, numbers**2)
        self.best = np.array([strength[holders].max() for holders in index.holders])
        self.tables = self._likely_tables()

    def _likely_tables(self) -> list[int]:
        """The nearest, and those that match best: on a tie the nearer, and the earlier."""
        here, count = self.item.passage.before, len(self.index.tables)
        distance = np.abs(np.arange(count) + 0.4 - here)
        by_nearness = np.argsort(0.04 * np.log1p(distance) - self.best, kind="stable")
        by_order = np.argsort(0.06 * np.log1p(np.arange(count)) - self.best, kind="stable")
        matched = [*by_nearness[:TABLES_BY_TEXT], *by_order[:2]]
        near = range(max(here - TABLES_BEFORE, 0), min(here + TABLES_AFTER, count))
        chosen = {*near, *(int(table) for table in matched if self.best[table] > 0.3)}
        sizes = {table: len(self.index.tables[table].cells) for table in sorted(chosen)}
        return [table for table, size in sizes.items() if 0 < size <= MOST_CELLS_OF_A_TABLE]

    def worded_texts(self) -> list[str]:
        layouts = (self.index.layout(table)[0] for table in self.tables)
        return [cue.encoded for layout in layouts for cue in layout.cues]

    def _table_traits(self, table: int, layout: Layout) -> list[float]:
        here, best = self.item.passage.before, self.best
        offset = table - here
        gap = self.item.phrase.passage - self.index.passages_before[table]
        between = best[table + 1 : here] if offset < 0 else best[here:table]
        lines = _grams(" ".join(self.index.tables[table].context))
        own = _grams(self.context.text)
        return [
            *(offset == step for step in (-3, -2, -1, 0, 1)), offset < 0, np.log1p(abs(offset)) / 2,
            np.log1p(abs(gap)) / 3, gap == 0, gap == -1, best[table], best[table] - best.max(),
            best[table] - between.max(initial=0), best[table] - best[:table].max(initial=0),
            best[max(here - 1, 0)], best[min(here, len(best) - 1)], np.log1p(table) / 3,
            np.log(len(layout.cells)) / 4, np.log1p((best >= best[table]).sum()) / 2,
            len(own & lines) / max(len(own), 1), layout.cell_traits[:, 9].mean(), best.max(),
        ]  # fmt: skip

    def sheet(self, similarity: dict[str, float]) -> Sheet:
        """`similarity` is the encoder's, between the phrase and each of `worded_texts`."""
        own_matches, phrase_traits = _matcher(self.context), _phrase_traits(self.item, self.context)
        layouts = [self.index.layout(table) for table in self.tables]
        total = sum(len(layout.cells) for layout, _ in layouts)
        places: list[tuple[str, int, int]] = []
        traits = [np.zeros((0, TRAITS))]
        lines, neighbours = [np.zeros((0, 2), int)], [np.zeros((0, 4), int)]
        for table, (layout, texts) in zip(self.tables, layouts, strict=True):
            by_text, count = self.by_text[texts], len(texts)
            alike = np.array([similarity.get(parsed(c.text).encoded, 0) for c in layout.cells])
            is_best = (by_text[:, 0] == by_text[:, 0].max()) & (by_text[:, 0] > 0)
            exact = np.array([own_matches(cell.text) for cell in layout.cells])
            matches = np.column_stack([is_best, alike, alike == alike.max(), by_text, exact])
            telling = matches[:, [0, 1, 3, 4, 6, 8, 15, 16, 19, 23, 25, 29]].astype(np.float32)
            along = [_across_lines(telling, line) for line in layout.lines.T]
            shared = np.tile([*self._table_traits(table, layout), *phrase_traits], (count, 1))
            traits.append(np.hstack([layout.cell_traits, matches, *along, shared]))
            lines.append(layout.lines + lines[-1].max(0, initial=-1) + 1)
            nearby = layout.neighbours
            neighbours.append(np.where(nearby == count, total, nearby + len(places)))
            places += [(self.index.tables[table].id, *cell.position) for cell in layout.cells]
        return Sheet(
            places, np.vstack(traits).astype(np.float16), np.vstack(lines), np.vstack(neighbours)
        )
