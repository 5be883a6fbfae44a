import io
import zipfile

import docx
import openpyxl
import pypdfium2
import pytest
from PIL import Image

from extraction.errors import InputError
from extraction.readers import files
from extraction.readers.number_formats import displayed
from tests.extraction.pdfs import pdf, ruled

ROWS = [["Item", "2024", "2023"], ["Café sales", "1,200", "1,100"], ["Costs", "(300)", "(250)"]]


def texts(table):
    return [[cell.text for cell in line] for line in table.grid]


def saved(thing):
    buffer = io.BytesIO()
    thing.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")]
)
def test_a_csv_as_people_save_it(separator, encoding, end):
    lines = [["Annual figures", "", ""], ["", "", ""], *ROWS[:2], ["", "", ""], ROWS[2], [""]]
    data = end.join(
        separator.join(f'"{text}"' if "," in text else text for text in row) for row in lines
    )
    (table,) = files.read_file(data.encode(encoding), "t.csv").tables
    assert (texts(table), table.context) == (ROWS, ("Annual figures",))


def test_stacked_tables_split_but_merges_do_not_shatter_one():
    book = openpyxl.Workbook()
    for row in [["First"], *ROWS, [], ["Second"], ROWS[0], *(["Item", n, n] for n in range(300))]:
        book.active.append(row)
    for row in range(8, 308, 2):
        book.active.merge_cells(f"A{row}:A{row + 1}")
    first, second = files.read_file(saved(book), "b.xlsx").tables
    assert (texts(first), second.shape, second.context[-1]) == (ROWS, (301, 3), "Second")
    assert second.cell_at((2, 0)).rowspan == 2


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (17.9, "0.00", "17.90"), (-0.017, "0.0%", "-1.7%"), (2.675, "0.00", "2.68"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"), (-5, "0;[Red]0", "-5"), (-5, '0;"△"0', "△5"),
        (0, '#,##0;-#,##0;"-"', "-"), (1234567, "#,##0,", "1,235"), (5, "[$€-407] 0", "€ 5"),
        (0.1 + 0.2, "General", "0.3"), (7, "000", "007"), (1e21, "General", "1" + "0" * 21),
    ],
)  # fmt: skip
def test_number_formats(value, code, shown):
    assert displayed(value, code) == shown


def test_a_word_table_with_merges_under_its_heading():
    document = docx.Document()
    document.add_heading("Sales", 1)
    table = document.add_table(3, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Top"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Side"
    (found,) = files.read_file(saved(document), "w.docx").tables
    assert [(c.text, c.rowspan, c.colspan) for c in found.cells if c.text] == [
        ("Top", 1, 2),
        ("Side", 2, 1),
    ]
    assert found.context == ("Sales",)


@pytest.mark.parametrize("rules", [True, False])
def test_a_pdf_table_goes_on_over_a_page_break(rules):
    head, first, second = (
        ["Item", "2024", "2023"],
        [["Sales", "10", "11"], ["Costs", "20", "21"]],
        [["Tax", "30", "31"], ["Profit", "40", "41"]],
    )
    (table,) = files.read_file(
        pdf(ruled([head, *first], rules), ruled([head, *second], rules)), "r.pdf"
    ).tables
    assert texts(table) == [head, *first, *second]
    assert (table.page, table.cell_at((4, 1)).box[0]) == (1, 2)


def test_a_vertical_merge_that_a_page_break_cuts_is_one_cell():
    head = ["Region", "Item", "2024"]
    first = ruled([head, ["North", "Sales", "10"], ["", "Costs", "20"]], open_under={(1, 0)})
    second = ruled([head, ["", "Tax", "30"], ["South", "Sales", "40"]])
    (table,) = files.read_file(pdf(first, second), "r.pdf").tables
    assert (table.cell_at((3, 0)).text, table.cell_at((3, 0)).rowspan) == ("North", 3)


def test_a_scan_and_a_locked_pdf_say_so():
    scan = io.BytesIO()
    Image.new("RGB", (200, 200)).save(scan, "PDF")
    with pytest.raises(InputError, match="scan"):
        files.read_file(scan.getvalue(), "s.pdf")
    with pytest.raises(InputError, match="password"):
        files.read_file(pdf(ruled(ROWS[::2]), locked=True), "l.pdf")


def test_a_scanned_page_among_others_is_named():
    scan, document = io.BytesIO(), pypdfium2.PdfDocument(pdf(ruled(ROWS[::2])))
    Image.new("RGB", (200, 200)).save(scan, "PDF")
    document.import_pages(pypdfium2.PdfDocument(scan.getvalue()))
    read = files.join("r", [files.read_file(saved(document), "r.pdf")])
    assert (
        len(read.tables) == 1
        and "r.pdf: Pages with only an image were not read: 2." in read.warnings[0]
    )


def test_a_file_that_ends_within_a_character_says_so():
    with pytest.raises(InputError, match="cut short or damaged, at byte 20"):
        files.read_file("項目,金額\n売上高".encode()[:-1], "cut.csv")


def test_too_many_pages_are_refused():
    document = pypdfium2.PdfDocument.new()
    for _ in range(2001):
        document.new_page(10, 10)
    with pytest.raises(InputError, match="limit is 2,000"):
        files.read_file(saved(document), "long.pdf")


@pytest.mark.parametrize("name", ["a.pdf", "a.xlsx", "a.docx", "a.exe"])
def test_junk_is_refused_by_name(name):
    with pytest.raises(InputError, match=name):
        files.read_file(b"\x00\x01junk", name)


def test_an_archive_that_unpacks_too_far_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.csv", b"0" * 2**21)
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        files.open_archive(buffer, 2**20)
