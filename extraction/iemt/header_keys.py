"""Makes up keys from a table's own headers, worded as loosely as people word them."""

import random
import re
from collections import defaultdict

from extraction.headers import Headers
from extraction.iemt.examples import Example
from extraction.periods import years
from extraction.tables import Cell, Table
from extraction.text import CJK, Shape, shape_of

MAX_LABEL_LENGTH = 90
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|※\s*\d*|[:：]\s*$")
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
    if len(words) > 3 and rng.random() < 0.3:
        del words[rng.randrange(len(words))]
    return " ".join(words)


def _year_of(headers: list[Cell]) -> int | None:
    return next((years(cell.text)[-1] for cell in reversed(headers) if years(cell.text)), None)


def _names(headers: Headers, cell: Cell) -> tuple[list[Cell], list[Cell]] | None:
    """The cell's row labels and column headers, where the layout leaves no doubt about them."""
    labels, columns = headers.of_row(cell), headers.of_column(cell)
    if cell.header or not labels or len(labels[-1].text) > MAX_LABEL_LENGTH:
        return None
    if shape_of(cell.text) == Shape.NUMBER:
        return labels[-2:], columns
    if shape_of(cell.text) != Shape.TEXT:
        return None
    if headers.table.shape[1] == 2 and (labels[0].header or not any(c.header for c in columns)):
        return labels, []
    return (labels[:1], columns) if columns and columns[-1].header else None


def _scope(
    columns: list[Cell], rivals: list[list[Cell]], language: str, rng: random.Random
) -> list[str]:
    """Words that tell a column from its row's others. A key with no year means the latest."""
    telling = [c for c in columns if any(c not in other for other in rivals)] or columns[-1:]
    year = _year_of(columns)
    words = [_loosely(cell.text, rng) for cell in telling if not years(cell.text)]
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
    named = {cell: names for cell in table.cells if (names := _names(headers, cell))}
    by_row: dict[int, list[Cell]] = defaultdict(list)
    twins: dict[tuple[str, ...], list[Cell]] = defaultdict(list)
    for cell, (labels, columns) in named.items():
        by_row[cell.row].append(cell)
        twins[tuple(other.text for other in (*labels, *columns))].append(cell)
    examples = []
    for cell in rng.sample(list(named), min(count, len(named))):
        labels, columns = named[cell]
        item = [_loosely(label.text, rng) for label in labels]
        same = twins[tuple(other.text for other in (*labels, *columns))]
        if (section := headers.section(cell)) and (len(same) > 1 or rng.random() < 0.15):
            item.insert(rng.choice([0, len(item)]), _loosely(section.text, rng))
            same = [other for other in same if headers.section(other) == section]
        if len(same) > 1:
            continue
        language = _language("".join(other.text for other in (*labels, *columns)))
        rivals = [named[other][1] for other in by_row[cell.row] if other is not cell]
        scope = " ".join(_scope(columns, rivals, language, rng))
        wordings = _WORDINGS[language] if scope else ("{item}", "{item}", _BARE[language])
        key = rng.choice(wordings).format(item=" ".join(item), scope=scope)
        examples.append(Example(table, key, (cell.position,), group=labels[-1].text))
    return examples
