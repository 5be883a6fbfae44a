"""A key or a cell's text, taken apart for matching."""

import re
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from anyascii import anyascii

from extraction.periods import years, years_back
from extraction.text import CACHED_STRINGS, CJK, TOKEN, fold, grams, stem, tokens

HASH_BUCKETS = 2**15
MAX_KEY_TOKENS = 72
MAX_TEXT_LENGTH = 160
MAX_WORDS = 16
MAX_HASHED_TOKENS = 24

FUNCTION_WORDS = frozenset(
    "a an the what which who whom whose when where how much many is was were are be been do does "
    "did has have had of in on at for to from by as with during s i me you please tell can".split()
)
_CHUNK_BREAK = re.compile(
    rf"における|時点|(?<!そ)の(?!れん)|的|[、,，。?!:;「」『』“”\"()\[\]【】]|(?<=[{CJK}])[-−]|(?<=\d)年"
    rf"|(?<=[a-z])(?=[{CJK}])|(?<=[{CJK}])(?=[a-z]{{3}})"
    rf"|是多少|是什么|有多少|请问|\b(?:{'|'.join(sorted(FUNCTION_WORDS))}|member)\b"
)
_ASIDE = re.compile(r"\([^()]*\)|※ ?\d*|^\W*(?:\d+|[一二三四五六七八九十])[.、)]")
_DIGIT = re.compile(r"\d")
_TOTAL = re.compile(r"合計|合计|小計|小计|总计|総額|总额|(?<![会統設累])計$|\b(?:sub)?totals?\b")
_TOTAL_WORD = re.compile(r"(?:合計|合计|総額|总额|总计)$|^totals? |,? totals?$")
_CLAUSE_BREAK = re.compile(r"における|[、,，。?!:;「」『』“”\"]")
_KATAKANA = re.compile("[\u30a1-\u30fc]{3,}")
_SOUNDS = str.maketrans("lcqvxjz", "rkkbkgs", "aeiouyhw-'")
_JAPANESE_NAME = re.compile(f"[{CJK}]{{2,8}}")
_LONG_VOWEL = re.compile(r"(?<=o)(?:o|u|h(?![aeiou]))|(?<=u)u|(?<=i)i|['-]")


def bucket(gram: str) -> int:
    """Bucket 0 is padding."""
    return 1 + zlib.crc32(gram.encode()) % (HASH_BUCKETS - 1)


def for_encoder(folded: str) -> str:
    """Digits are masked, as numbers are matched exactly and would fill the cache."""
    return _DIGIT.sub("0", folded).strip()


def is_word(token: str) -> bool:
    return len(token) > 1 and token.isalpha() and token not in FUNCTION_WORDS


def spoken(word: str) -> str:
    """Ōtake, Ohtake, Ootake and Otake are one name."""
    return _LONG_VOWEL.sub("", word).replace("mb", "nb").replace("mp", "np")


def skeleton(word: str) -> str:
    """The consonants that survive a loan into Japanese: `media` and メディア give `md`."""
    softened = re.sub(r"c(?=[eiy])|t(?=ion)", "s", re.sub(r"r(?=e$|[^aeiouy]|$)", "", word))
    return re.sub(r"(.)\1", r"\1", softened.replace("ph", "f").translate(_SOUNDS))


@cache
def _tagger() -> Any:
    import fugashi
    import ipadic

    return fugashi.GenericTagger(ipadic.MECAB_ARGS)


@lru_cache(CACHED_STRINGS)
def readings(text: str) -> frozenset[str]:
    """How a short Japanese text may be spelt in Latin letters, as XBRL spells people's names."""
    name = _ASIDE.sub("", fold(text)).strip()
    if not _JAPANESE_NAME.fullmatch(name):
        return frozenset()
    found: set[str] = set()
    for parse in _tagger().nbestToNodeList(name, 8):
        sounds = [anyascii(word.feature[7]).lower() for word in parse if len(word.feature) > 7]
        found.update(sounds, map("".join, zip(sounds, sounds[1:], strict=False)))
    return frozenset(spoken(_as_hepburn(sound)) for sound in found if len(sound) > 2)


def _as_hepburn(sound: str) -> str:
    """Kana are spelt one at a time, which leaves `shiyo` for ショ."""
    sound = re.sub(r"(sh|ch|j)iy(?=[auo])", r"\1", sound)
    return re.sub(r"(?<=[kr])iy(?=[ou]u)", "y", sound)


@dataclass(frozen=True, slots=True)
class Phrase:
    """A cell's text, or a line above the table."""

    encoded: str
    size: int
    grams: frozenset[str]
    pairs: int
    core: str
    item: str  # The core without its "total".
    loanwords: str
    words: tuple[str, ...]
    lookalikes: frozenset[str]
    buckets: tuple[int, ...]
    years: tuple[int, ...]
    years_back: int | None
    is_total: bool


@lru_cache(CACHED_STRINGS)
def phrase(text: str) -> Phrase:
    folded = fold(text)[:MAX_TEXT_LENGTH]
    parts = tokens(folded)
    words = tuple(filter(is_word, TOKEN.findall(folded)))[:MAX_WORDS]
    masked = tuple(for_encoder(part) for part in parts[:MAX_HASHED_TOKENS])
    plain = _ASIDE.sub(" ", folded).strip()
    core = tokens(plain) or parts
    initials = "".join(word[0] for word in words if word != "and")
    return Phrase(
        encoded=for_encoder(folded),
        size=len(set(parts)),
        grams=frozenset([*parts, *grams(parts, 2), *grams(parts, 3), *map(str, years(folded))]),
        pairs=len(set(grams(parts, 2))),
        core=f" {' '.join(core)} ",
        item=f" {' '.join(tokens(_TOTAL_WORD.sub('', plain)) or core)} ",
        loanwords=" ".join(skeleton(anyascii(run).lower()) for run in _KATAKANA.findall(folded)),
        words=words,
        lookalikes=frozenset([initials, *(word[:4] + "~" for word in words)]),
        buckets=tuple(map(bucket, [*masked, *grams(masked, 2), "".join(masked) + "$"])),
        years=years(folded),
        years_back=years_back(folded),
        is_total=bool(_TOTAL.search(folded)),
    )


@dataclass(frozen=True, slots=True)
class KeyPhrase:
    """A key's K tokens, and the chunks (runs between function words) that they fall in."""

    raw: tuple[str, ...]
    tokens: tuple[str, ...]
    joined: str
    chunk_of: np.ndarray  # (K,)
    edges: np.ndarray  # (K + 1,): before each token, 1 where a chunk starts and 2 for a clause.
    encoded: tuple[str, ...]  # The whole key, each chunk, then each word.
    own_vector: np.ndarray  # (K,) into `encoded`: the token's word, or else its chunk.
    words: tuple[int, ...]
    traits: np.ndarray  # (K, KEY_TRAITS)
    buckets: np.ndarray  # (K, 3): the token, and its pairs with either neighbour.
    year: int | None
    years_back: int | None


KEY_TRAITS = 9
AFTER_COMMA = 6


@lru_cache(20_000)
def key_phrase(key: str) -> KeyPhrase:
    folded = fold(key)
    found = list(TOKEN.finditer(folded))[:MAX_KEY_TOKENS]
    raw = tuple(match[0] for match in found) or ("?",)
    starts = [match.start() for match in found] or [0]
    edges = [0, *(edge for match in _CHUNK_BREAK.finditer(folded) for edge in match.span())]
    edges.append(len(folded))
    pieces = np.searchsorted(edges[:-1], starts, "right") - 1
    clauses = np.searchsorted(
        [edge for match in _CLAUSE_BREAK.finditer(folded) for edge in match.span()], starts, "right"
    )
    used, chunk_of = np.unique(pieces, return_inverse=True)
    chunks = [folded[edges[piece] : edges[piece + 1]] for piece in used]
    parts = tuple(map(stem, raw))
    words = tuple(index for index, token in enumerate(raw) if is_word(token))
    own_vector = 1 + chunk_of
    own_vector[list(words)] = 1 + len(chunks) + np.arange(len(words))
    sizes = np.bincount(chunk_of)
    masked = ["^", *map(for_encoder, parts), "$"]
    return KeyPhrase(
        raw=raw,
        tokens=parts,
        joined=f" {' '.join(parts)} ",
        chunk_of=chunk_of,
        edges=np.r_[2, (np.diff(pieces) > 0) * (1 + (np.diff(clauses) > 0)), 2],
        encoded=tuple(map(for_encoder, [folded, *chunks, *(raw[index] for index in words)])),
        own_vector=own_vector,
        words=words,
        traits=np.array(
            [
                (
                    pieces[i] % 2,  # Odd pieces are the breaks themselves.
                    is_word(token),
                    token[0].isdigit(),
                    bool(years(token)),
                    1 / sizes[chunk_of[i]],
                    i / len(raw),
                    folded.count("、", 0, starts[i]) > 0,
                    folded.count("(", 0, starts[i]) > folded.count(")", 0, starts[i]),
                    parts.count(parts[i]) > 1,
                )
                for i, token in enumerate(raw)
            ],
            np.float32,
        ),
        buckets=np.array(
            [
                (bucket(token), bucket(f"{before} {token}"), bucket(f"{token} {after}"))
                for before, token, after in zip(masked, masked[1:], masked[2:], strict=False)
            ]
        ),
        year=years(folded)[-1] if years(folded) else None,
        years_back=years_back(folded),
    )
