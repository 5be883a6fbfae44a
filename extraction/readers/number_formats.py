"""What a spreadsheet shows for a stored value. openpyxl gives the format code, and no more."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext

_SECTION = re.compile(r'(?:"[^"]*"|\\.|\[[^\]]*\]|[^;])*')
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<money>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<general>(?i:general|g/標準))|(?P<digits>[#0?.][#0?,.]*(?:[eE][+-]0+)?)|(?P<other>.)"
)


def _general(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _digits(number: Decimal, picture: str) -> str:
    picture, _, exponent = picture.upper().partition("E")
    whole, point, fraction = picture.rstrip(",").partition(".")
    if exponent:
        return f"{float(number):.{len(fraction)}E}"
    # Each trailing comma shows the number in thousands.
    number = number.scaleb(-3 * (len(picture) - len(picture.rstrip(","))))
    rounded = number.quantize(Decimal(1).scaleb(-len(fraction)), ROUND_HALF_UP)
    before, _, after = f"{rounded:{',' if ',' in whole else ''}f}".partition(".")
    before = before.lstrip("0").rjust(whole.count("0"), "0")
    return before + point + after.rstrip("0").ljust(fraction.count("0"), "0")


def _number(value: float, code: str) -> str:
    sections = [section for section in _SECTION.findall(code) if section] or ["General"]
    number = Decimal(f"{value:.15g}")
    # Conditions and fractions are rare; the plain number is never wrong.
    if re.search(r"\[[<>=]|\?/|^@$|[#0]\\?[- ][#0]", code):
        return _general(number)
    which = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    tokens = list(_TOKEN.finditer(sections[which]))
    size = abs(number).scaleb(2 * sum(token["other"] == "%" for token in tokens))
    shown = "".join(
        _digits(size, token["digits"])
        if token["digits"]
        else _general(size)
        if token["general"]
        else token["quoted"] or token["escaped"] or token["money"] or token["other"] or ""
        for token in tokens
    ).strip()
    # A format may mark a loss by its colour alone, which text does not keep.
    needs_minus = number < 0 and re.search("[1-9]", shown) and not re.search("[-−(△▲]", shown)
    return f"-{shown}" if needs_minus else shown


def _date(value: date, code: str) -> str:
    """ISO order, which is never ambiguous, with the parts that the format shows."""
    letters = re.sub(r'"[^"]*"|\[[^\]]*\]', "", code.lower())
    if isinstance(value, datetime) and "h" in letters:
        return value.isoformat(" ", "minutes")
    return value.isoformat()[: 10 if "d" in letters else 7 if "m" in letters else 4]


def displayed(value: object, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        with localcontext(prec=400):
            return _number(value, code)
    if isinstance(value, date):
        return _date(value, code)
    return value.isoformat("minutes") if isinstance(value, time) else str(value)
