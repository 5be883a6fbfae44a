"""Text as the models compare it: folded, and cut into words and CJK characters."""

import hashlib
import re
import unicodedata
from enum import IntEnum
from functools import lru_cache

import snowballstemmer

CJK = "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
CACHED_STRINGS = 200_000

_SPACE_IN_CJK = re.compile(f"(?<=[{CJK}]) (?=[{CJK}\\d])|(?<=\\d) (?=[{CJK}])")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
TOKEN = re.compile(f"[{CJK}%]|\\d+(?:[.,]\\d+)*|[^\\W\\d_{CJK}]+")
_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?!\d|[,.]\d{3}|\.\d$)")
_LETTER = re.compile(r"[^\W\d_]")
_UNIT_OR_MARK = re.compile(
    r"\b(?:us|hk|rmb|usd|eur|gbp|jpy|[mkx]|bn|mn|pts?|bps|million|billion|thousand)\b"
    r"|(?<=\d)(?:[mkpx]|bn)\b|[百千万億亿]*[円元株股人名倍]|注"
)
_NIL = re.compile(r"[$¥€£ ]*(?:[-‐‑‒–—―−ー─]+|n/?a|nil)[ %]*")
_FOOTNOTE_MARK = re.compile(r"[※*]\s*\d+\s*")
_LONG_NUMBER = re.compile(r"\d[\d,.]{3,}")
MONTHS = (
    "january february march april may june july august september october november december"
).split()
_MONTH_NUMBERS = {
    name: str(number)
    for number, month in enumerate(MONTHS, 1)
    for name in (month, month[:3], month[:4])
}
_STEMMER = snowballstemmer.stemmer("english")


class Shape(IntEnum):
    EMPTY = 0
    NIL = 1
    NUMBER = 2
    TEXT = 3


@lru_cache(CACHED_STRINGS)
def fold(text: str) -> str:
    """Lower case, one width and single spaces, with `CamelCase` names opened up."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return _CAMEL_CASE.sub(" ", _SPACE_IN_CJK.sub("", text)).lower()


def squeeze(text: str) -> str:
    """The form in which two texts count as the same."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(CACHED_STRINGS)
def stem(token: str) -> str:
    if token[0].isdigit():
        return token.replace(",", "").lstrip("0") or "0"
    if token in _MONTH_NUMBERS:
        return _MONTH_NUMBERS[token]
    if token in ("percent", "percentage"):
        return "%"
    return str(_STEMMER.stemWord(token)) if token.isascii() else token


@lru_cache(CACHED_STRINGS)
def tokens(text: str) -> tuple[str, ...]:
    return tuple(stem(token) for token in TOKEN.findall(fold(text)))


def grams(parts: tuple[str, ...], size: int) -> list[str]:
    return [" ".join(parts[i : i + size]) for i in range(len(parts) - size + 1)]


@lru_cache(CACHED_STRINGS)
def shape_of(text: str) -> Shape:
    """A year counts as text, because it usually heads a row or a column."""
    folded = fold(text)
    if not folded:
        return Shape.EMPTY
    if _NIL.fullmatch(folded):
        return Shape.NIL
    if (
        any(character.isdigit() for character in folded)
        and not _LETTER.search(_UNIT_OR_MARK.sub("", folded))
        and not _YEAR.search(folded)
    ):
        return Shape.NUMBER
    return Shape.TEXT


def bare_value(text: str) -> str:
    """A long number without its sign and footnote marks; any other text, squeezed."""
    if shape_of(text) == Shape.NUMBER:
        numbers = _LONG_NUMBER.findall(squeeze(_FOOTNOTE_MARK.sub("", text)))
        if len(numbers) == 1:
            return str(numbers[0])
    return squeeze(text)


def long_number(text: str) -> str | None:
    """A number of four or more digits, which two cells rarely share by chance."""
    value = bare_value(text)
    return value if shape_of(text) == Shape.NUMBER and sum(map(str.isdigit, value)) >= 4 else None


def short_hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]
