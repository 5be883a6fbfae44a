"""The years that a text names, in the ways that reports write them."""

import re
from functools import lru_cache

from extraction.text import CACHED_STRINGS, MONTHS, fold

ERA_OFFSETS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "民国": 1911}
_MONTH = "|".join(month[:3] for month in MONTHS)
_YEARS = re.compile(
    r"(?<![\d,])(?P<full>(?:19|20)\d\d)(?!\d|,\d{3})(?:[-–/](?P<until>\d\d)(?![-/\d]))?"
    rf"|(?P<era>{'|'.join(ERA_OFFSETS)}) ?(?P<reign>\d\d?|元) ?年"
    rf"|(?:\b(?:fy|cy|f|[1-4]q|q[1-4] ) ?['’]?|(?<!\d)['’]|\b(?:{_MONTH})-|\b\d\d?/\d\d?/)"
    r"(?P<short>\d\d)(?!\d)"
)


def era_year(era: str, reign: str) -> int:
    return ERA_OFFSETS[era] + (1 if reign == "元" else int(reign))


@lru_cache(CACHED_STRINGS)
def years(text: str) -> tuple[int, ...]:
    """In order of appearance, so the last one is where a period ends."""
    found = []
    for match in _YEARS.finditer(fold(text)):
        if match["full"]:
            year = int(match["full"])
            found.append(year)
            if match["until"] and int(match["until"]) == (year + 1) % 100:
                found.append(year + 1)
        elif match["era"]:
            found.append(era_year(match["era"], match["reign"]))
        else:
            short = int(match["short"])
            found.append(short + (2000 if short < 70 else 1900))
    return tuple(found)
