"""PDF. PDFium gives the words and rules; tables are found from those."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import pypdfium2 as pdfium

from extraction.editing import join
from extraction.errors import InputError
from extraction.readers.outline import Outline
from extraction.readers.pdf.grid import Found, table_of
from extraction.readers.pdf.lines import Line, is_figure, lines_of, stacked
from extraction.readers.pdf.page import Page, read_page
from extraction.readers.pdf.ruled import frames, ruled_cells, without_captions
from extraction.readers.pdf.unruled import runs, unruled_cells
from extraction.tables import Cell, Document, Table

MAX_PAGES = 2000
_SCANNED = "It is a scan, with no text to read. Run it through OCR first."


@dataclass
class _Paragraph:
    top: float
    text: str
    is_large: bool


def _paragraphs(lines: list[Line], usual_height: float) -> Iterator[_Paragraph]:
    whole = [stacked(line) for line in lines]
    widest = max((text.right - text.left for text in whole), default=0)
    start = 0
    for end, (text, following) in enumerate(zip(whole, [*whole[1:], None], strict=False), 1):
        is_full = text.right - text.left > 0.8 * widest and len(text.text) > 30
        if not (following and is_full and following.top - text.bottom < 0.6 * text.height):
            yield _Paragraph(
                whole[start].top, stacked(whole[start:end]).text, text.height > 1.25 * usual_height
            )
            start = end


def blocks_of(page: Page) -> list[Found | _Paragraph]:
    """A page's tables and paragraphs, from the top."""
    words, tables = page.words, []
    for frame in sorted(frames(page), key=lambda f: (f.xs[-1] - f.xs[0]) * (f.ys[-1] - f.ys[0])):
        frame = without_captions(frame, words)
        inside = [word for word in words if frame.holds(word)]
        placed = ruled_cells(frame, inside)
        if placed is None:
            placed = unruled_cells(lines_of(inside, frame.down), page.across, frame.down)
        if placed:
            tables.append(table_of(placed, page.number))
            words = [word for word in words if not frame.holds(word)]
    lines = lines_of(words, page.down)
    used: set[int] = set()
    for run in runs(lines):
        if placed := unruled_cells(lines[run.start : run.stop], page.across, page.down):
            tables.append(table_of(placed, page.number))
            used.update(run)
    heights = sorted(word.height for word in page.words) or [0]
    prose = _paragraphs(
        [line for i, line in enumerate(lines) if i not in used], heights[len(heights) // 2]
    )
    return sorted([*tables, *prose], key=lambda block: block.top)


def _as_table(found: Found) -> Table:
    return Table("", "", tuple(found.cells))


def _continues(first: Found, second: Found) -> bool:
    """The same columns, under the same header or under none."""
    above, below = _as_table(first), _as_table(second)
    if above.shape[1] != below.shape[1] or abs(first.right - second.right) > 40:
        return False
    tops = [[cell.text if cell else "" for cell in table.grid[0]] for table in (above, below)]
    values = [text for text in tops[1][1:] if is_figure(text) and not re.fullmatch(r"\d{4}", text)]
    return (
        tops[0] == tops[1] or bool(values) or not any(map(is_figure, (c.text for c in above.cells)))
    )


def _joined(first: Found, second: Found) -> list[Cell]:
    """A merged label that the page break cut goes on down over the blank under it."""
    above = _as_table(first)
    table = join(above, _as_table(second)).table or above
    cells = {cell.position: cell for cell in table.cells}
    for cell in above.cells:
        blank = cells.get((above.shape[0], cell.col))
        is_cut = cell.rows.stop == above.shape[0] and cell.text and not is_figure(cell.text)
        if (
            is_cut
            and blank
            and not blank.text
            and blank.colspan == cell.colspan
            and (cell.rowspan > 1 or blank.rowspan > 1)
        ):
            cells[cell.position] = msgspec.structs.replace(
                cell, rowspan=cell.rowspan + blank.rowspan
            )
            del cells[blank.position]
    return list(cells.values())


def _is_margin(blocks: list[Found | _Paragraph]) -> bool:
    """At most a running title, a page number or "continued"."""
    texts = [block.text for block in blocks if isinstance(block, _Paragraph)]
    titles = (
        re.match(r"table|exhibit|[一二三四五六七八九十\d]+、", t, re.I) and "ontinued" not in t
        for t in texts
    )
    return len(texts) <= 2 and sum(map(len, texts)) < 120 and not any(titles)


def _pages(data: bytes) -> Iterator[Page]:
    try:
        with pdfium.PdfDocument(data) as pdf:
            if len(pdf) > MAX_PAGES:
                raise InputError(f"It has {len(pdf):,} pages; the limit is {MAX_PAGES:,}.")
            for number, page in enumerate(pdf, 1):
                yield read_page(page, number)
                page.close()
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError(
                "It is password-protected. Save a copy without the password."
            ) from error
        raise InputError("It is damaged, or not a PDF.") from error


def read(data: bytes, name: str) -> Document:
    blocks: list[tuple[int, Found | _Paragraph]] = []
    scans: list[int] = []
    open_table: Found | None = None  # The one that reached the foot of the last page.
    for page in _pages(data):
        scans += [page.number] * page.has_images
        own = blocks_of(page)
        tables = [(index, block) for index, block in enumerate(own) if isinstance(block, Found)]
        last = tables[-1][1] if tables and _is_margin(own[tables[-1][0] :]) else None
        if (
            open_table
            and tables
            and _is_margin(own[: tables[0][0]])
            and _continues(open_table, tables[0][1])
        ):
            open_table.cells = _joined(open_table, tables[0][1])
            last = open_table if last is tables[0][1] else last
            del own[tables[0][0]]
        open_table = last
        blocks += [(page.number, block) for block in own]
    outline = Outline(name)
    for number, block in blocks:
        if isinstance(block, Found):
            outline.add_table(block.cells, page=number, meta={"file": name})
        else:
            outline.add_text(
                block.text, heading_level=int(block.is_large and block.text[0].isalnum())
            )
    if scans and not outline.document.tables:
        raise InputError(_SCANNED)
    if scans:
        pages = ", ".join(map(str, scans[:30])) + ", …" * (len(scans) > 30)
        outline.document.warnings.append(
            f"Pages with only an image were not read: {pages}. Run them through OCR."
        )
    return outline.document
