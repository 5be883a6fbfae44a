"""The years that a text names, in the ways that reports write them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

import msgspec

from extraction.tables import Table
from extraction.text import CACHED_STRINGS, MONTHS, fold

ERA_OFFSETS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "民国": 1911}
_MONTH = "|".join(month[:3] for month in MONTHS)
_YEARS = re.compile(
    r"(?<![\d,])(?P<full>(?:19|20)\d\d)(?!\d|,\d{3})(?:[-–/](?P<until>\d\d)(?![-/\d]))?"
    rf"|(?P<era>{'|'.join(ERA_OFFSETS)}) ?(?P<reign>\d\d?|元) ?年"
    rf"|(?:\b(?:fy|cy|f|[1-4]q|q[1-4] ) ?['’]?|(?<!\d)['’]|\b(?:{_MONTH})-|\b\d\d?/\d\d?/)"
    r"(?P<short>\d\d)(?!\d)"
)
_THIS_YEAR = re.compile(
    r"当(?:連結会計|事業)?年度|当期(?:末|$| ?\()|本(?:期|年|报告期)|今年|(?<![上前])[期年]末余额"
    r"|\b(?:current|this) (?:fiscal )?(?:year|period)"
)
_LAST_YEAR = re.compile(
    r"前(?:連結会計|事業)?年度|前期(?:末|$| ?\()|上(?:期|年)|[去昨]年|[期年]初余额"
    r"|\b(?:prior|previous|last) (?:fiscal )?(?:year|period)"
)
HEADER_ROWS = 4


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


@lru_cache(CACHED_STRINGS)
def years_back(text: str) -> int | None:
    """0 for "this year" and 1 for "last year"."""
    folded = fold(text)
    return 1 if _LAST_YEAR.search(folded) else 0 if _THIS_YEAR.search(folded) else None


def with_report_years(tables: Iterable[Table]) -> list[Table]:
    """Gives each table the year that most tables of its document end on."""
    tables = list(tables)
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for table in tables:
        dated = [c.text for c in table.cells if c.row < HEADER_ROWS and years(c.text)]
        if named := [years(text)[-1] for text in dated if years_back(text) == 0]:
            votes[table.document][max(named)] += 3
        elif dated:
            votes[table.document][max(years(text)[-1] for text in dated)] += 1
    return [
        msgspec.structs.replace(table, year=votes[table.document].most_common(1)[0][0])
        if table.year is None and votes[table.document]
        else table
        for table in tables
    ]
