"""Keys whose text uses a document's details, or stands for several variants."""

import re
from collections.abc import Mapping, Sequence
from itertools import product

from extraction.errors import InputError

_PLACEHOLDER = re.compile(r"\{\s*([^\W\d][\w ]*?)\s*(?:([+-])\s*(\d{1,3})\s*)?\}")
_CHOICE = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
MAX_VARIANTS = 200


def question_for(text: str, meta: Mapping[str, str]) -> str | None:
    """`Net income {year-1}` for a document of 2020; None where it lacks a detail."""
    details = {name.casefold(): value for name, value in meta.items() if value}

    def fill(found: re.Match[str]) -> str:
        value = details[found[1].casefold()]
        return str(int(value) + int(found[2] + found[3])) if found[2] else value

    try:
        return _PLACEHOLDER.sub(fill, text)
    except (KeyError, ValueError):
        return None


def base_of(text: str) -> str:
    """The item that a key's variants share."""
    return " ".join(_PLACEHOLDER.sub(" ", _CHOICE.sub(" ", text)).split()) or text


def variants(text: str) -> Sequence[str]:
    """`Sales [{year}|{year-1}] [consolidated|parent]` is four keys."""
    parts = [part.split("|") if i % 2 else [part] for i, part in enumerate(_CHOICE.split(text))]
    count = 1
    for choices in parts:
        count *= len(choices)
    if count > MAX_VARIANTS:
        raise InputError(f"{text!r} stands for {count:,} keys; the limit is {MAX_VARIANTS}.")
    return [" ".join("".join(chosen).split()) for chosen in product(*parts)]
