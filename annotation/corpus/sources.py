"""Where a cell stands in the file that it came from."""

import io
import threading

from django.http import Http404

from annotation.corpus.models import SourceFile, StoredTable
from extraction.tables import Cell, Table

IMAGE_WIDTH = 1100
_PDFIUM = threading.Lock()  # It is not safe in two threads at once.


def place_of(table: Table, cell: Cell) -> str:
    """A page, or a sheet and address. Empty for other files, and for corrected sheets."""
    if page := cell.box[0] if cell.box else table.page:
        return f"p. {page}"
    rows, cols = table.meta.get("rows"), table.meta.get("cols")
    if (
        not (isinstance(rows, list) and isinstance(cols, list))
        or (len(rows), len(cols)) != table.shape
    ):
        return ""
    letters, number = "", int(cols[cell.col]) + 1
    while number > 0:
        number, rest = divmod(number - 1, 26)
        letters = chr(ord("A") + rest) + letters
    return f"{table.meta.get('sheet')}!{letters}{int(rows[cell.row]) + 1}"


def source_pdf(stored: StoredTable, table: Table) -> SourceFile | None:
    if not table.page:
        return None
    sources = SourceFile.objects.filter(document=stored.document_id).exclude(file="")
    return sources.filter(name=str(table.meta.get("file"))).first()


def page_image(stored: StoredTable, table: Table, cell: Cell | None) -> bytes:
    """The cell's page as a PNG, with the cell outlined."""
    import pypdfium2
    from PIL import ImageDraw

    source, box = source_pdf(stored, table), cell.box if cell else None
    if source is None:
        raise Http404
    with _PDFIUM, source.file.open("rb") as file, pypdfium2.PdfDocument(file.read()) as pdf:
        page = pdf[(box[0] if box else table.page or 1) - 1]
        scale = IMAGE_WIDTH / max(page.get_width(), page.get_height() / 2)
        image = page.render(scale=scale).to_pil().copy()
    if box:
        left, top, right, bottom = (edge * scale for edge in box[1:])
        ImageDraw.Draw(image).rectangle(
            (left - 4, top - 4, right + 4, bottom + 4), None, "#d1242f", 4
        )
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
