"""HTML and inline-XBRL XHTML. Nothing in the file is run or fetched."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from extraction.readers.decoding import decode
from extraction.readers.outline import (
    RAISED,
    Marked,
    Outline,
    check_size,
    indent_levels,
    join_split_figures,
)
from extraction.tables import Cell, Document

MAX_COLSPAN = 1000  # As in the HTML standard.
# The attributes of NTCIR UFO's files.
ROLE_CELL, ROLE = "data-ufo-tde-cell-id", "data-ufo-tde-cell-type"
LINK_CELL, PHRASE = "data-ttre-cell-id", "data-ttre-mark-id"
LINKED = {"name": "data-ttre-name-cell-ids", "value": "data-ttre-value-cell-ids"}
_BLOCKS = frozenset(
    "p div li ul ol dl dt dd section article header footer main nav aside blockquote pre center "
    "figure figcaption hr form h1 h2 h3 h4 h5 h6 table caption tr td th".split()
)
_UNSEEN = r"script, style, title, template, noscript, rt, ix\:header, [hidden]"
_HIDING = re.compile(r"(?<!-)(?:display\s*:\s*none|(?P<invisible>visibility\s*:\s*hidden))", re.I)
_HIDDEN_CLASS = re.compile(r"(?:^|})\s*\.([a-z_][\w-]*)\s*{[^{}]*display\s*:\s*none", re.I)
_NOT_VOID = re.compile(r"<(td|th|title|script|style|div|span|p|a|textarea)(?:\s[^<>]*+)?\Z", re.I)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_INTEGER = re.compile(r"\s*\+?0*(\d{1,9})")
_HEADING_CLASS = re.compile(r"head(?:ing)?[ _-]?([1-6])", re.I)
_OFFSET = re.compile(r"(?:padding-left|margin-left|text-indent)\s*:\s*(-?\d*\.?\d+)\s*(\w*)", re.I)
_POINTS = {"px": 0.75, "em": 10, "rem": 10, "in": 72, "cm": 28, "mm": 2.8}


def _shown(text: str) -> str:
    return _SPACES.sub(" ", text).strip().strip("\u200b")


def _span(value: str | None) -> int:
    """As browsers read it, so that "2;" is 2."""
    found = _INTEGER.match(value) if value else None
    return int(found[1]) if found else 1


@lru_cache(4096)
def _offset(style: str) -> float:
    return sum(float(size) * _POINTS.get(unit, 1) for size, unit in _OFFSET.findall(style))


def _indent(node: LexborNode, raw: str) -> int:
    """In steps of about a character."""
    inner = next(node.iter(), None)
    styles = (element.attrs.get("style") or "" for element in (node, inner) if element)
    padded = raw.lstrip(" \t\r\n")
    return max(0, round(sum(map(_offset, styles)) / 5)) + len(padded) - len(padded.lstrip())


def _row_groups(table: LexborNode) -> list[tuple[bool, list[LexborNode]]]:
    """Whether each group is the head, and its rows, in the order that a browser shows."""
    order = {"thead": 0, "tbody": 1, "tfoot": 2}
    groups = [(order[node.tag], node) for node in table.iter() if node.tag in order]
    groups.sort(key=lambda group: group[0])
    return [(rank == 0, [r for r in node.iter() if r.tag == "tr"]) for rank, node in groups]


def _cells(table: LexborNode) -> list[Cell]:
    cells: list[Cell] = []
    row = 0
    for is_head, rows in _row_groups(table):
        end = row + len(rows)  # No cell reaches out of its group.
        busy_until: dict[int, int] = {}
        for line in rows:
            col, labelled = 0, False
            for node in line.iter():
                if (tag := node.tag) not in ("td", "th"):
                    continue
                while busy_until.get(col, 0) > row:
                    col += 1
                attributes, raw = node.attributes, node.text()
                rowspan = colspan = 1
                if "rowspan" in attributes or "colspan" in attributes:
                    rowspan = min(_span(attributes.get("rowspan")) or end, end - row)
                    colspan = min(_span(attributes.get("colspan")) or 1, MAX_COLSPAN)
                if colspan > 1:  # A span stops short of a cell that comes down from above.
                    taken = (i for i in range(colspan) if busy_until.get(col + i, 0) > row)
                    colspan = next(taken, colspan)
                if rowspan > 1:
                    check_size(row + rowspan, col + 1)
                    busy_until.update(dict.fromkeys(range(col, col + colspan), row + rowspan))
                text = _shown(raw)
                indent = _indent(node, raw) if text and not labelled and col < 3 else 0
                labelled = labelled or bool(text)
                name = attributes.get(ROLE_CELL) or attributes.get(LINK_CELL)
                is_header = is_head or tag == "th"
                cells.append(Cell(row, col, text, rowspan, colspan, is_header, indent, name))
                col += colspan
            row += 1
    cols = 1 + max((cell.col for cell in cells), default=0)
    check_size(row, cols)
    return [c if c.col + c.colspan <= cols else replace(c, colspan=cols - c.col) for c in cells]


def _is_layout(table: LexborNode, cells: list[Cell]) -> bool:
    filled = [cell for cell in cells if cell.text]
    if any(cell.id for cell in filled):
        return False
    if table.attrs.get("role") in ("presentation", "none") or len(filled) < 2:
        return True
    nested = table.css("table")[1:]
    if not nested:
        return False
    # A frame around other tables has little text outside them.
    holders = {_shown(inner.text()) for inner in nested}
    own = [cell for cell in filled if not any(text in cell.text for text in holders if text)]
    return len({cell.row for cell in own}) < 2 or len({cell.col for cell in own}) < 2


def _heading_level(node: LexborNode) -> int:
    tag = node.tag or ""
    if len(tag) == 2 and tag[0] == "h" and tag[1].isdigit():
        return int(tag[1])
    found = _HEADING_CLASS.search(node.attrs.get("class") or "") if tag == "p" else None
    return int(found[1]) if found else 0


def _add_table(table: LexborNode, outline: Outline) -> bool:
    """False for a table that only lays the page out."""
    cells = _cells(table)
    if _is_layout(table, cells):
        return False
    caption = next((_shown(node.text()) for node in table.iter() if node.tag == "caption"), "")
    cells = indent_levels(join_split_figures(cells))
    name = table.attrs.get("table-id") or table.attrs.get("data-ttre-table-id")
    outline.add_table(cells, name=name, caption=caption)
    return True


def _add_phrases_in(table: LexborNode, outline: Outline) -> None:
    """A phrase in a cell needs a passage to stand in."""
    for node in table.css(f"[{PHRASE}]"):
        marked = node.attrs.get(PHRASE) or "", "", _shown(node.text())
        outline.add_text(_shown((node.parent or node).text()), marked=[marked])


def _walk(root: LexborNode, outline: Outline) -> None:
    """Without recursion, as unclosed tags nest thousands deep."""
    words: list[str] = []
    marked: list[Marked] = []
    # Each entry: the children still to visit, whether they form a block, and its heading level.
    stack: list[tuple[Iterator[LexborNode], bool, int]] = [(iter([root]), True, 0)]

    def flush(level: int) -> None:
        if words:
            outline.add_text(_shown("".join(words)), level, marked)
            words.clear()
            marked.clear()

    while stack:
        children, is_block, level = stack[-1]
        node = next(children, None)
        if node is None:
            stack.pop()
            if is_block:
                flush(level)
        elif node.is_text_node:
            words.append(node.text_content or "")
        elif node.tag in _BLOCKS:
            flush(level)
            if node.tag == "table" and _add_table(node, outline):
                for inner in node.css("table")[1:]:
                    _add_table(inner, outline)
                _add_phrases_in(node, outline)
            else:
                stack.append((node.iter(include_text=True), True, _heading_level(node) or level))
        else:
            if node.tag == "mark" and (name := node.attrs.get(PHRASE)):
                marked.append((name, _shown("".join(words)), _shown(node.text())))
            stack.append((node.iter(include_text=True), False, level))


def _remove_unseen(tree: LexborHTMLParser) -> None:
    rules = "".join(node.text() for node in tree.css("style"))
    selectors = [_UNSEEN, *(f".{name}" for name in _HIDDEN_CLASS.findall(rules))]
    styled = tree.css('[style*="display" i], [style*="visibility" i]')
    unseen = tree.css(", ".join(selectors))
    for node in styled:
        if found := _HIDING.search(node.attrs.get("style") or ""):
            # What is merely invisible, such as a cell, still takes its place.
            unseen += node.iter(include_text=True) if found["invisible"] else [node]
    for node in unseen:
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)


def _read_labels(tree: LexborHTMLParser, document: Document) -> None:
    for node in tree.css(f"[{ROLE}], [{LINKED['name']}]"):
        found = {name: value or "" for name, value in node.attributes.items()}
        if found.get(ROLE_CELL) and found.get(ROLE):
            document.roles[found[ROLE_CELL]] = found[ROLE]
        elif PHRASE in found:
            linked = {role: found.get(name, "").split() for role, name in LINKED.items()}
            document.links[found[PHRASE]] = linked


def _as_html(text: str) -> str:
    """XHTML closes empty tags in a way that an HTML parser takes for an opening."""
    *parts, last = text.split("/>")
    tags = (_NOT_VOID.match(part, part.rfind("<")) for part in parts)
    ends = (f"></{tag[1]}>" if tag else "/>" for tag in tags)
    return "".join([*map(str.__add__, parts, ends), last])


def read(data: bytes, name: str) -> Document:
    tree = LexborHTMLParser(text := _as_html(decode(data)))
    _remove_unseen(tree)
    for node in tree.css("sup"):
        node.insert_before(node.text().strip().translate(RAISED))
        node.decompose(recursive=False)
    for node in tree.css("br, :is(td, th) :is(p, div, li, td, th)"):
        node.insert_before(" ")
        node.insert_after(" ")
    outline = Outline(name)
    if tree.body:
        _walk(tree.body, outline)
    if "data-ufo-" in text or "data-ttre-" in text:
        _read_labels(tree, outline.document)
    return outline.document
