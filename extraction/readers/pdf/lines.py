"""Words into lines, and each line into the phrases that wide gaps and rules set apart."""

import re
from collections.abc import Sequence
from functools import reduce

from extraction.readers.outline import RAISED
from extraction.readers.pdf.page import Rule, Text
from extraction.text import CJK

Line = list[Text]
_FIGURE = re.compile(
    r"[$€£¥(\[△▲<>≤≥+±#*†‡−–-]* ?\.?\d[\d,./ $–-]*[%)\]*†‡a-fKMBx⁰¹²³⁴⁵⁶⁷⁸⁹]{0,3}"
    r"|[-–—―−†‡#*]+|\(?[nN][./]?[aA]\.?\)?|\([A-Z]\)"
)
_CAPTION = re.compile(
    r"(?:table|exhibit|figure|chart) +(?:[A-Z]{0,2}[-.–]?\d|reads)|(?:sources?|notes?) ?[:.]"
    r"|[表图図] ?\d|[(\[].{0,30}\bin (?:thous|mill|bill|crore|lakh)\w*(?:[)\]]$|[,.] | of ?\w)",
    re.I,
)
_PREFIX = re.compile(r"[$€£¥△▲]\(?|[•▪●■\uf0a7\uf0b7]")
_CJK = re.compile(f"[{CJK}（）、，。]")


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def is_caption(text: str) -> bool:
    """A title, a unit line or a note, which stands outside its table."""
    return bool(_CAPTION.match(text))


def glued(first: Text, second: Text) -> Text:
    """Chinese and Japanese wrap without a space."""
    is_tight = _CJK.match(first.text[-1]) and _CJK.match(second.text[0])
    return first.joined(second, "" if is_tight else " ")


def stacked(parts: Sequence[Text]) -> Text:
    return reduce(glued, parts)


def _phrases(words: Line, down: Sequence[Rule]) -> Line:
    words.sort(key=lambda word: word.left)
    walls = [rule.place for rule in down if rule.start < words[0].y < rule.end]
    phrases = [words[0]]
    for before, word in zip(words, words[1:], strict=False):
        gap, size = word.left - before.right, min(word.height, before.height)
        limit = 0.38 if is_figure(before.text) and is_figure(word.text) else 0.62
        if any(before.x < wall < word.x for wall in walls):
            phrases.append(word)
        elif gap < 0.12 * size:
            is_raised = word.bottom < before.bottom - 0.2 * before.height and len(word.text) < 4
            word.text = word.text.translate(RAISED) if is_raised else word.text
            phrases[-1] = phrases[-1].joined(word, "")
        elif (
            gap < limit * size
            or _PREFIX.fullmatch(phrases[-1].text)
            or (word.text in ("%", ")") and gap < size and is_figure(before.text))
        ):
            phrases[-1] = phrases[-1].joined(word, " ")
        else:
            phrases.append(word)
    return phrases


def lines_of(words: Sequence[Text], down: Sequence[Rule] = ()) -> list[Line]:
    lines: list[Line] = []
    tallest: Text | None = None
    for word in sorted(words, key=lambda word: word.y):
        if tallest and word.y - tallest.y < 0.42 * max(
            min(tallest.height, 2 * word.height), word.height
        ):
            lines[-1].append(word)
            tallest = word if word.height > 1.2 * tallest.height else tallest
        else:
            lines.append([word])
            tallest = word
    return [
        _phrases([Text(w.left, w.top, w.right, w.bottom, w.text) for w in line], down)
        for line in lines
    ]


def has_figures(line: Line) -> bool:
    return any(is_figure(phrase.text) for phrase in line[1:])
