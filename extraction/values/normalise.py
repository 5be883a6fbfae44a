"""From a cell's printed text to its value."""

import re
from dataclasses import dataclass
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import Literal

from extraction.headers import headers_of
from extraction.tables import Cell, Table
from extraction.text import CJK, Shape, fold, shape_of
from extraction.values.dates import dates_in
from extraction.values.units import CJK_POWER, POWERS, Unit, currency_in, unit_for

NIL = "-"
MAX_FIGURE_LENGTH = 80

_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾]+(?:,[⁰¹²³⁴⁵⁶⁷⁸⁹]+)*")
_FOOTNOTE = r"\d\d?(?![\d.]|,\d{3})"
_MARKS = re.compile(
    rf"※ ?{_FOOTNOTE}(?: ?[,、] ?※? ?{_FOOTNOTE}(?=.*\d))*[ ,、]*|\* ?\d +(?=[\d△(])"
    r"|※ ?\(\d\d?\)|\(?(?:注|note) ?\)? ?\d\d?\)?(?![\d,.])|[※*†‡]+|\.{2,}"
    r"|(?<=[\d)%]) ?[(\[](?:\d|[a-z])[)\]]$|^[\[〔]|[\]〕]$"
)
_MONEY = r"(?:(?:us|hk|nt|[acs])?\$|[€£¥₹]|usd|eur|gbp|rmb|cny|jpy|chf|rs\.?|人民币)"
_FIGURE = re.compile(
    rf"{_MONEY}? ?(?P<open>\()? ?{_MONEY}? ?(?P<sign>[-−–△▲+])? ?{_MONEY}? ?"
    r"(?P<digits>\d[\d.,' ’]*\d|\d|\.\d+) ?(?P<trailing>-$)?(?P<close>\))? ?"
    rf"(?P<scale>%|{CJK_POWER}|(?:thousand|million|billion|trillion|lakh|crore|bn|mn|k)\b|(?:mm|m|b)\b)?"
    rf" ?(?P<noun>{_MONEY}|[円元株股人名倍歳件個台社口年]|銘柄|単元|美元|港元|米ドル|x|times|〃)?"
    r"(?:(?<=円)(?P<sen>\d\d)銭)? ?(?P<late>\))?"
)
_POINT_DECIMAL = re.compile(r"(?:[1-9]\d{0,2}(?:(?:,\d\d)*(?:[, '’]\d{3})+)|\d*)(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"(?:[1-9]\d{0,2}(?:[. '’]\d{3})+|\d+)(?:,\d+)?")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?e[+-]\d\d?")
_NIL_IN_BRACKETS = re.compile(r"[()\[\]\s]")


@dataclass(frozen=True, slots=True)
class Value:
    """`normal` is None where the text is ambiguous, and `doubt` says why."""

    kind: Literal["number", "date", "text", "nil"]
    normal: str | None
    currency: str = ""
    doubt: str = ""


def _unmarked(text: str) -> str:
    # Marks go before folding, which would run "※１ 234" together.
    spaced = re.sub(r"(?<=[０-９])\s+(?=[0-9])", " ", _RAISED.sub("", text))
    return _MARKS.sub("", fold(spaced)).strip()


def _readings(digits: str) -> dict[str, Decimal]:
    """The number under each decimal mark that fits its digits."""
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        for mark, form in ((".", _POINT_DECIMAL), (",", _COMMA_DECIMAL))
        if form.fullmatch(digits)
    }


@lru_cache(64)
def _decimal_marks(table: Table) -> set[str]:
    """The marks that the table's unambiguous figures use."""
    marks: set[str] = set()
    for cell in table.cells:
        found = shape_of(cell.text) == Shape.NUMBER and _FIGURE.fullmatch(_unmarked(cell.text))
        if found and len(readings := _readings(found["digits"])) == 1:
            marks |= readings.keys()
    return marks


def _magnitude(table: Table, digits: str) -> Decimal | None:
    readings = _readings(digits)
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), None)
    # 1,234 or 1.234: the rest of the table says which mark is the decimal one.
    if re.search(f"[{CJK}]", "".join([*table.context, *(c.text for c in table.cells[:200])])):
        return readings["."]
    marks = _decimal_marks(table)
    if len(marks) == 1:
        return readings[min(marks)]
    commas = (re.search(r"\d,\d{3}", fold(cell.text)) for cell in table.cells)
    return readings["."] if not marks and any(commas) else None


def _is_negative(table: Table, cell: Cell, found: re.Match[str]) -> bool:
    if found["sign"] or found["trailing"]:
        return found["sign"] != "+"
    if not found["open"]:
        return False
    # Where △ marks a loss, or the label too is in brackets, they mean "of which".
    label = "".join(fold(other.text) for other in headers_of(table).of_row(cell)[-1:])
    aside = re.search(rf"^[(\[][{CJK}\d]|[(\[](?:うち|内|外)", label)
    headers = "".join(fold(other.text) for other in headers_of(table).of_column(cell))
    aside = aside or re.search(r"従業員数|人数|\([人名]\)", label + headers)  # Temporary staff.
    return not aside and not any("△" in other.text for other in table.cells)


def _number(table: Table, cell: Cell, found: re.Match[str], unit: Unit) -> Value:
    magnitude = _magnitude(table, found["digits"])
    if magnitude is None:
        return Value("number", None, doubt="Its separators can be read in more than one way.")
    currency, scale = currency_in(found[0]), found["scale"]
    if scale:
        power = -2 if scale == "%" else POWERS[scale]
    elif found["noun"] == "〃" or (unit == Unit() and not found["noun"] and not currency):
        # Japanese notes print the unit with a column's first figure only.
        figures = (_FIGURE.fullmatch(_unmarked(c.text)) for c in reversed(table.above(cell)))
        stated = (f for f in figures if f and (f["noun"] == "円" or f["scale"] and found["noun"]))
        power = next((POWERS.get(f["scale"], -2 if f["scale"] else 0) for f in stated), unit.power)
    elif (found["noun"] and not found["noun"].isascii()) or (currency and unit.power < 0):
        power = unit.power if found["noun"] in tuple("€£¥") else 0
    else:
        power = unit.power
    with localcontext(prec=2 * MAX_FIGURE_LENGTH):
        number = (magnitude + Decimal(found["sen"] or 0) / 100).scaleb(power)
        number = -number if _is_negative(table, cell, found) else number
    named = unit.currency if currency in ("", "$", "¥") else ""
    return Value("number", f"{number:f}", "" if power < 0 else named or currency)


def _is_whole(found: re.Match[str]) -> bool:
    """Brackets come in pairs, and "5 m" is a length unless it is money."""
    is_length = found["scale"] in ("m", "mm", "b") and not currency_in(found[0])
    return bool(found["open"]) == bool(found["close"] or found["late"]) and not is_length


def read_value(table: Table, cell: Cell, fallback_unit: str = "", unit_override: str = "") -> Value:
    text = _unmarked(cell.text)
    if text in ("n/a", "na") or re.fullmatch(r"\* ?\d", fold(cell.text)):
        return Value("text", cell.text.strip())
    if shape_of(_NIL_IN_BRACKETS.sub("", text)) == Shape.NIL or not cell.text.strip():
        return Value("nil", NIL)
    if len(text) <= MAX_FIGURE_LENGTH:
        if dates := dates_in(text):
            if len(dates) > 1:
                return Value("date", None, doubt="Its day and month can be read either way round.")
            return Value("date", dates.pop())
        if _EXPONENT.fullmatch(text):
            power = unit_for(table, cell, fallback_unit, unit_override).power
            return Value("number", f"{Decimal(text).scaleb(power):f}")
        found = _FIGURE.fullmatch(text)
        if found and _is_whole(found):
            return _number(table, cell, found, unit_for(table, cell, fallback_unit, unit_override))
    return Value("text", cell.text.strip())
