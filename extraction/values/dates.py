"""Dates whose order of day and month leaves no doubt."""

import re
from datetime import date

from extraction.periods import ERA_OFFSETS, era_year
from extraction.text import MONTHS

_MONTH = f"(?P<name>{'|'.join(month[:3] for month in MONTHS)})[a-z]*\\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_FORMS = [
    re.compile(rf"\(?{form}\)?")
    for form in (
        rf"(?:{_YEAR}|(?P<era>{'|'.join(ERA_OFFSETS)})(?P<reign>\d\d?|元))年(?P<month>\d\d?)月{_DAY}日(?:生|現在)?",
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY}[ -]{_MONTH},?[ -]{_YEAR}",
    )
]
_EITHER_ORDER = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


def _valid(year: int, month: int, day: int) -> set[str]:
    try:
        return {date(year, month, day).isoformat()}
    except ValueError:
        return set()


def dates_in(folded: str) -> set[str]:
    """Each ISO date that the whole text may mean: none, one, or two for 01/02/2024."""
    if found := _EITHER_ORDER.fullmatch(folded):
        first, second, year = map(int, found.groups())
        return _valid(year, first, second) | _valid(year, second, first)
    for form in _FORMS:
        if found := form.fullmatch(folded):
            parts = found.groupdict()
            year = int(parts["year"] or era_year(parts["era"], parts["reign"]))
            short_names = [month[:3] for month in MONTHS]
            month = int(parts.get("month") or short_names.index(parts["name"]) + 1)
            return _valid(year, month, int(parts["day"]))
    return set()
