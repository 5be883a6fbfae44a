"""A PDF page as words and rules, in points from its top left as it is displayed."""

import ctypes
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

Box = tuple[float, float, float, float]
Point = tuple[float, float]
THIN = 3.0
MAX_SEGMENTS = 2000  # A path with more is a drawing.


@dataclass(slots=True)
class Text:
    left: float
    top: float
    right: float
    bottom: float
    text: str
    parts: tuple["Text", ...] = ()  # The words that it was joined from.

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def joined(self, other: "Text", between: str) -> "Text":
        return Text(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
            self.text + between + other.text,
            (*(self.parts or [self]), *(other.parts or [other])),
        )


@dataclass(slots=True)
class Rule:
    """A line at `place` on one axis, from `start` to `end` on the other."""

    place: float
    start: float
    end: float


@dataclass
class Page:
    number: int
    words: list[Text]
    across: list[Rule]
    down: list[Rule]
    has_images: bool


def _upright(page: pdfium.PdfPage) -> Callable[[float, float], Point]:
    left, bottom, right, top = page.get_cropbox()
    turns: dict[int, Callable[[float, float], Point]] = {
        0: lambda x, y: (x - left, top - y),
        90: lambda x, y: (y - bottom, x - left),
        180: lambda x, y: (right - x, y - bottom),
        270: lambda x, y: (top - y, right - x),
    }
    return turns[page.get_rotation()]


def _words(page: pdfium.PdfPage) -> list[Text]:
    turn, text_page, rect = _upright(page), page.get_textpage(), raw.FS_RECTF()
    handle, words, is_open = text_page.raw, list[Text](), False
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        character = (
            "-" if code in (2, 0xAD, 0xFFFE) else chr(min(code, 0x10FFFF))
        )  # A hyphen at a break.
        if character.isspace() or code < 2:
            is_open = False
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        (x0, y0), (x1, y1) = turn(rect.left, rect.top), turn(rect.right, rect.bottom)
        left, right = (x0, x1) if x0 < x1 else (x1, x0)
        top, bottom = (y0, y1) if y0 < y1 else (y1, y0)
        last = words[-1] if is_open else None
        if (
            last
            and abs(last.bottom - bottom) < 0.15 * (bottom - top)
            and -(bottom - top) < left - last.right < 0.2 * (bottom - top)
        ):
            last.text += character
            last.right = max(last.right, right)
        elif bottom > top:
            words.append(Text(left, top, right, bottom, character))
            is_open = True
    for word in words:
        # Leaders are not text, and PDFium gives characters beyond 16 bits as surrogate pairs.
        text = re.sub(r"\.{3,}|…+", "", word.text)
        if len(text) < len(word.text):
            word.right = word.left + min(word.right - word.left, 0.45 * word.height * len(text))
        word.text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    dots = [False, *(word.text == "." for word in words), False]
    return [
        w for i, w in enumerate(words) if w.text and not (dots[i + 1] and (dots[i] or dots[i + 2]))
    ]


def _outlines(path: pdfium.PdfObject, matrix: pdfium.PdfMatrix) -> Iterator[list[Point]]:
    """Each straight part of a path."""
    x, y, points = ctypes.c_float(), ctypes.c_float(), list[Point]()
    count = raw.FPDFPath_CountSegments(path.raw)
    for index in range(count if count < MAX_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path.raw, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            yield points
            points = []
        points.append(matrix.on_point(x.value, y.value))
        if raw.FPDFPathSegment_GetClose(segment):
            points.append(points[0])
    yield points


def _strokes(page: pdfium.PdfPage) -> Iterator[Box]:
    """Drawn lines, and filled rectangles that are as thin as one. Shading is not a rule."""
    turn, fill, stroke = _upright(page), ctypes.c_int(), ctypes.c_int()
    parents = {0: pdfium.PdfMatrix()}
    for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM]):
        matrix = item.get_matrix().multiply(parents[item.level])
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            parents[item.level + 1] = matrix
            continue
        raw.FPDFPath_GetDrawMode(item.raw, fill, stroke)
        for outline in _outlines(item, matrix):
            points = [turn(*point) for point in outline]
            parts = (
                zip(points, points[1:], strict=False)
                if stroke.value
                else [points][: len(points) > 2]
            )
            for part in parts:
                xs, ys = zip(*part, strict=True)
                yield min(xs), min(ys), max(xs), max(ys)


def _mended(rules: list[Rule]) -> list[Rule]:
    """Joins the pieces of each line, and the two lines of a double rule."""
    rules.sort(key=lambda rule: rule.place)
    for before, rule in zip(rules, rules[1:], strict=False):
        if rule.place - before.place < THIN:
            rule.place = before.place
    whole: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (rule.place, rule.start)):
        if whole and whole[-1].place == rule.place and rule.start - whole[-1].end < THIN:
            whole[-1].end = max(whole[-1].end, rule.end)
        else:
            whole.append(rule)
    return [rule for rule in whole if rule.end - rule.start > 2 * THIN]


def read_page(page: pdfium.PdfPage, number: int) -> Page:
    across, down = [], []
    for left, top, right, bottom in _strokes(page):
        if bottom - top < THIN and right - left > bottom - top:
            across.append(Rule((top + bottom) / 2, left, right))
        elif right - left < THIN:
            down.append(Rule((left + right) / 2, top, bottom))
    words = _words(page)
    has_images = not words and any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    return Page(number, words, _mended(across), _mended(down), has_images)
