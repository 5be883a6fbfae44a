"""The scale and currency that apply to a cell, from its headers and the text above its table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from extraction.headers import headers_of
from extraction.periods import years
from extraction.tables import Cell, Table
from extraction.text import CACHED_STRINGS, Shape, fold, shape_of

POWERS = {
    "百": 2, "千": 3, "万": 4, "萬": 4, "十万": 5, "百万": 6, "百萬": 6, "千万": 7, "億": 8,
    "亿": 8, "十億": 9, "十亿": 9, "兆": 12, "万亿": 12,
    "thousand": 3, "k": 3, "lakh": 5, "million": 6, "m": 6, "mm": 6, "mn": 6, "crore": 7,
    "billion": 9, "b": 9, "bn": 9, "trillion": 12,
}  # fmt: skip
CJK_POWER = "|".join(sorted((name for name in POWERS if not name.isascii()), key=len, reverse=True))
_CURRENCIES = {
    "USD": r"us\$|\busd|u\.?s\.? dollars|米ドル|美元", "EUR": r"€|\beur(?:os?)?\b|ユーロ|欧元",
    "GBP": r"£|\bgbp", "JPY": r"円|\bjpy|\byen\b|日元", "HKD": r"hk\$|\bhkd|港元|港币",
    "CNY": r"\brmb|\bcny|\byuan\b|人民币|(?<![単还還])元(?!年)", "INR": r"₹|\binr\b|\brs\b",
    "$": r"\$|dollars", "¥": "¥",
}  # fmt: skip
_CURRENCY = re.compile("|".join(f"({pattern})" for pattern in _CURRENCIES.values()))
_MONEY = r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|rmb|chf|sek|dkk|nok|aud|cad|sgd|jpy))"
_NOUN = r"円|元|株|股|人|名|件|台|倍|年|歳|個|単元|トン|吨|米?ドル|ユーロ|美元|港元"
_SCALED = re.compile(
    rf"(?<![\d.,{CJK_POWER}])(?:(?P<cjk>{CJK_POWER}) ?(?:{_NOUN}))"
    r"|(?<![\d.,] )(?<![\d.,])\b(?P<word>thousand|million|billion|trillion|lakh|crore)s?\b"
    rf"|{_MONEY} ?['’]?(?P<short>mm|mn|bn|m|k|b)\b"
    r"|(?<![\d,.])(?P<zeros>000(?:,000)?)(?![\d,.])"
)
_PERCENT = re.compile(r"(?<![\d.])(?<!\d )%|\bper ?cent(?:age)?\b(?! points?)")
_PLAIN = re.compile(
    rf"(?:^|[(:、\[] ?)(?:人民币)?(?:{_NOUN}|years?|months?|days?|times|cents|pence) ?(?:$|[)、\]])"
)
_PER_SHARE = re.compile(
    r"per (?:\w+ ){0,3}(?:share|unit|ads)\b|\beps\b|株当た?り|每股|(?:share|exercise) price"
)
_NOT_AN_AMOUNT = re.compile(
    r"(?:率|割合|比例|\brates?|\bratio)\W*$|\b(?:employees|headcount|notes?)$|従業員数|人数|^注記|^附注"
)
_QUOTED_RATE = re.compile(r"\([^()]*\d(?:\.\d|円|元)[^()]*\)|\$\d[\d.]* per \w+(?: share)?")
_SHARES = re.compile(r"\bshares\b")
_EXCEPTION = re.compile(r"\b(?:except|excluding)\b.*")
_SHARES_EXCEPTED = re.compile(
    r"except (?:for )?(?:number of shares|shares?(?:,| and| data| amounts))"
)
_DECLARES = re.compile(
    r"単位|单位|單位|\bin (?:\S+ ){0,2}(?:thous|mill|bill|crore|lakh)|^\W*\S{1,12}\W*$|\(.*\)"
)
_BARE_MONEY = re.compile(f"(?:{CJK_POWER})[円元]")
_DITTO = ("〃", "同上", "(〃)", "[〃]")


@dataclass(frozen=True, slots=True)
class Unit:
    power: int = 0
    currency: str = ""
    text: str = ""


def currency_in(folded: str) -> str:
    found = _CURRENCY.search(folded)
    return list(_CURRENCIES)[(found.lastindex or 1) - 1] if found else ""


@lru_cache(CACHED_STRINGS)
def unit_in(text: str) -> Unit | None:
    """The unit that a header or a line declares. "$5 million" is an amount, and declares none."""
    folded = _EXCEPTION.sub("", fold(text))
    if found := _SCALED.search(folded):
        word = found[found.lastgroup or 0]
        power = word.count("0") if found["zeros"] else POWERS[word]
        return Unit(power, currency_in(folded), text)
    if _PERCENT.search(folded):
        return Unit(-2, "", text)
    return Unit(0, currency_in(folded), text) if _PLAIN.search(folded) else None


@lru_cache(64)
def table_unit(table: Table) -> Unit | None:
    """From a line in the table's top rows that covers all of it, or else from its context."""
    top = [cell for cell in table.cells if cell.row < 4 and shape_of(cell.text) == Shape.TEXT]
    valued = {cell.row for cell in table.cells if shape_of(cell.text) == Shape.NUMBER}
    lines = [
        cell.text
        for cell in top
        if (cell.row not in valued or cell.position == (0, 0))
        and (
            cell.col == 0
            or sum(other.row == cell.row for other in top) == 1
            or (cell.row == 0 and fold(cell.text).startswith(("(in ", "(単位", "单位")))
        )
    ]
    for line in (*lines, *reversed(table.context)):
        unit = unit_in(line) if _DECLARES.search(fold(line)) else None
        if unit and (unit.power >= 0 or len(line) < 20):
            return unit
    return None


def inherited_units(tables: Sequence[Table]) -> dict[str, str]:
    """The unit line of each table that has none, but continues one that has."""
    inherited = {}
    carried: Unit | None = None
    previous: Table | None = None
    for table in tables:
        # The same headings, or the same but for a last line that names another period.
        continues = previous is not None and (
            table.document == previous.document
            and bool(table.context)
            and (
                table.context == previous.context
                or (
                    table.context[:-1] == previous.context[:-1]
                    and bool(years(table.context[-1]))
                    and table.shape[1] == previous.shape[1]
                )
            )
        )
        own = table_unit(table)
        carried = own or (carried if continues else None)
        if carried and not own:
            inherited[table.id] = carried.text
        previous = table
    return inherited


def _undittoed(table: Table, cell: Cell) -> str:
    column = (other.text for other in (cell, *reversed(table.above(cell))))
    return next((text for text in column if fold(text) not in _DITTO), "")


def _nearby(table: Table, cell: Cell, labels: list[Cell]) -> Iterator[str]:
    """The cell's own row: a unit in the next cell, then its labels."""
    after = table.grid[cell.row][cell.cols.stop : cell.cols.stop + 1]
    if after and after[0] and len(after[0].text) <= 4 and shape_of(after[0].text) == Shape.TEXT:
        yield _undittoed(table, after[0])
    yield from (_undittoed(table, label) for label in reversed(labels))


def unit_for(table: Table, cell: Cell, fallback: str = "", override: str = "") -> Unit:
    """`fallback` serves where the table states no unit; `override` replaces what it states."""
    headers = headers_of(table)
    labels, columns = headers.of_row(cell), headers.of_column(cell)
    for text in _nearby(table, cell, labels):
        if unit := unit_in(text):
            return unit
    section = headers.section(cell)
    above = [other for other in reversed(table.above(cell)) if len(other.text) < 80]
    # Some tables print the unit once, beside or above the first figure of a column.
    stated = [*(c.text for c in reversed(columns)), section.text if section else ""]
    stated += [c.text for c in above if shape_of(c.text) == Shape.TEXT and c.col > 0]
    beside = (
        line[cell.cols.stop : cell.cols.stop + 1] for line in reversed(table.grid[: cell.row])
    )
    stated += [c.text for (c,) in filter(None, beside) if c and _BARE_MONEY.fullmatch(fold(c.text))]
    found = next(filter(None, map(unit_in, stated)), None)
    if found and found.power <= 0:
        return found
    unit = (
        (unit_in(override) or Unit())
        if override
        else found or table_unit(table) or unit_in(fallback)
    )
    if unit is None:
        return Unit()
    names = [
        _EXCEPTION.sub("", _QUOTED_RATE.sub("", fold(c.text)))
        for c in (*labels[-1:], *columns[-1:])
    ]
    if _SHARES.search(names[0] if labels else ""):
        return (
            Unit() if _SHARES_EXCEPTED.search(fold(unit.text)) else Unit(unit.power, "", unit.text)
        )
    within = _EXCEPTION.sub("", fold(section.text)) if section else ""
    if any(map(_PER_SHARE.search, names)) or (_PER_SHARE.search(within) and "." in cell.text):
        return Unit(0, unit.currency)
    return Unit() if unit.power > 0 and any(map(_NOT_AN_AMOUNT.search, names)) else unit
