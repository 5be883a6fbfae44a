"""Makes up keys from a table's own headers, worded as loosely as people word them."""

import random
import re
from collections import defaultdict

from extraction.headers import Headers
from extraction.iemt.examples import Example
from extraction.iemt.phrases import phrase
from extraction.periods import years
from extraction.tables import Cell, Table
from extraction.text import CJK, Shape, shape_of

MAX_LABEL_LENGTH = 90
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|※\s*\d*|[:：]\s*$")
_TOTAL = re.compile(r"\W*(?:totals?|合 ?[計计]|計|总计|連結|consolidated)\W*", re.I)
_TOTAL_OF = re.compile(r"(?<=..)(?:合計|合计)$|^total (?=...)", re.I)
_KANA = re.compile("[\u3040-\u30ff]|円|額|計")
_HAN = re.compile(f"[{CJK}]")
_WORDINGS = {
    "en": (
        "{item} {scope}", "{item} {scope}", "{scope} {item}", "{item}, {scope}",
        "What was the {item} in {scope}?", "What is the {item} for {scope}?",
        "What was the amount of {item} in {scope}?", "What is the {scope} {item}?",
        "How much was the company's {item} as of {scope}?", "What is the {scope} of {item}?",
        "What was the total {item} in {scope}?", "In {scope}, what was the value of {item}?",
    ),
    "ja": (
        "{item} {scope}", "{scope} {item}", "{scope}の{item}", "{scope}における{item}",
        "{item}の{scope}", "{item}、{scope}", "{scope}の{item}はいくらですか",
    ),
    "zh": (
        "{item} {scope}", "{scope}{item}", "{scope}的{item}是多少？", "{item}的{scope}是多少？",
        "请问{item}的{scope}是什么？",
    ),
}  # fmt: skip
_BARE = {"en": "What is the {item}?", "ja": "{item}はいくらですか", "zh": "{item}是多少？"}


def _language(text: str) -> str:
    return "ja" if _KANA.search(text) else "zh" if _HAN.search(text) else "en"


def _loosely(text: str, rng: random.Random) -> str:
    if rng.random() < 0.7:
        text = _ASIDE.sub(" ", text).strip() or text
    words = text.split()
    if rng.random() < 0.4:
        words = _TOTAL_OF.sub("", text).split()
    if len(words) > 3 and rng.random() < 0.3:
        del words[rng.randrange(len(words))]
    return " ".join(words)


def _year_of(headers: list[Cell]) -> int | None:
    return next((years(cell.text)[-1] for cell in reversed(headers) if years(cell.text)), None)


def _is_listing(table: Table) -> bool:
    """A row of headers over one record a row, as a column of figures or dates shows."""
    rows, cols = table.shape
    if rows < 4 or cols < 3 or not all(c and shape_of(c.text) == Shape.TEXT for c in table.grid[0]):
        return False
    columns = zip(*table.grid[1:], strict=True)
    return any(all(c and re.search(r"\d", c.text) for c in column) for column in columns)


def _subject(table: Table, cell: Cell, rng: random.Random) -> list[Cell]:
    """A short text on either side of a cell that names its record."""
    names = [
        other
        for other in table.grid[cell.row]
        if other and other != cell and shape_of(other.text) == Shape.TEXT and len(other.text) < 30
    ]
    return [rng.choice(names[:2])] if names else []


def _names(
    headers: Headers, cell: Cell, listing: bool, rng: random.Random
) -> tuple[list[Cell], list[Cell]] | None:
    """The cell's row labels and column headers, where the layout leaves no doubt about them."""
    shape = shape_of(cell.text)
    if cell.header or shape not in (Shape.NUMBER, Shape.TEXT):
        return None
    labels, columns = headers.of_row(cell), headers.of_column(cell)
    if shape == Shape.NUMBER:
        names = labels[-2:], columns
    elif listing or (columns and columns[-1].header and headers.table.shape[1] > 2):
        names = _subject(headers.table, cell, rng) if columns else [], columns
    else:
        names = labels if headers.table.shape[1] == 2 else [], []
    return names if names[0] and len(names[0][-1].text) <= MAX_LABEL_LENGTH else None


def _item(labels: list[Cell], section: Cell | None, language: str, rng: random.Random) -> str:
    words = [_loosely(label.text, rng) for label in labels]
    if section is None:
        return " ".join(words)
    name = _loosely(section.text, rng)
    if rng.random() < 0.5:
        return " ".join([name, *words])
    return (
        f"{' '.join(words)}{'、' if language == 'ja' else rng.choice([' ', ', ', ' under '])}{name}"
    )


def _unlabelled_totals(headers: Headers, named: dict[Cell, tuple[list[Cell], list[Cell]]]) -> None:
    """English reports often leave a total's row blank. It is named after its section."""
    for cell in headers.table.cells:
        is_figure = shape_of(cell.text) == Shape.NUMBER
        if is_figure and cell.row > 3 and not headers.of_row(cell) and headers.of_column(cell):
            section = headers.section(cell)
            if section and section.text.isascii() and cell.row - section.row > 2:
                total = Cell(cell.row, 0, f"total {section.text}")
                named[cell] = [total], headers.of_column(cell)


def _scope(
    columns: list[Cell], rivals: list[list[Cell]], language: str, rng: random.Random
) -> list[str]:
    """Words that tell a column from its row's others. A key with no year means the latest."""
    telling = [c for c in columns if any(c not in other for other in rivals)] or columns[-1:]
    year = _year_of(columns)
    words = [_loosely(cell.text, rng) for cell in telling if not years(cell.text)]
    words = [word for word in words if not _TOTAL.fullmatch(word) or rng.random() < 0.4]
    if year is None:
        return words if rivals or rng.random() < 0.5 else []
    rival_years = [_year_of(other) for other in rivals]
    dated = [cell.text for cell in columns if years(cell.text)]
    if (year in rival_years and not words) or rng.random() < 0.15:
        return [*dated, *words]
    if all(other and other <= year for other in rival_years) and rng.random() < 0.25:
        return words
    return [*words, str(year) if language == "en" or rng.random() < 0.3 else f"{year}年"]


def header_examples(table: Table, count: int, rng: random.Random) -> list[Example]:
    headers = Headers(table)
    listing = _is_listing(table)
    named = {cell: names for cell in table.cells if (names := _names(headers, cell, listing, rng))}
    _unlabelled_totals(headers, named)
    by_row: dict[int, list[Cell]] = defaultdict(list)
    twins: dict[tuple[str, ...], list[Cell]] = defaultdict(list)
    for cell, (labels, columns) in named.items():
        by_row[cell.row].append(cell)
        twins[tuple(other.text for other in (*labels, *columns))].append(cell)
    examples = []
    # Totals and repeated labels are where models go wrong, so they are drawn more often.
    tricky = {cell for same in twins.values() if len(same) > 1 for cell in same}
    tricky |= {c for c, (labels, _) in named.items() if phrase(labels[-1].text).is_total}
    for cell in sorted(named, key=lambda c: rng.random() / (2.5 if c in tricky else 1))[:count]:
        labels, columns = named[cell]
        same = twins[tuple(other.text for other in (*labels, *columns))]
        is_total = bool(_TOTAL.fullmatch(labels[-1].text))
        section = headers.section(cell) if len(same) > 1 or is_total or rng.random() < 0.2 else None
        if sum(headers.section(other) == section or not section for other in same) > 1:
            continue
        language = _language("".join(other.text for other in (*labels, *columns)))
        rivals = [named[other][1] for other in by_row[cell.row] if other is not cell]
        item = _item(labels, section, language, rng)
        scope = " ".join(_scope(columns, rivals, language, rng))
        if is_total and not section and not years(scope) and scope and rng.random() < 0.5:
            item, scope = scope, ""  # A key that names no row means the total.
        wordings = _WORDINGS[language] if scope else ("{item}", "{item}", _BARE[language])
        key = rng.choice(wordings).format(item=item, scope=scope)
        examples.append(Example(table, key, (cell.position,), group=labels[-1].text))
    return examples
