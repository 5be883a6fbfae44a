"""Facts about real files, read from their rendered pages."""

from functools import cache

import pytest

from annotation.corpus.sources import place_of
from benchmarks.data import DATA
from extraction.headers import Headers
from extraction.readers.files import read_file
from extraction.text import squeeze
from extraction.values.normalise import read_value

JA, ZH = "ja_equity_statement_ruled.pdf", "zh_quarterly_report_ruled.pdf"
BANK, EPA, CENSUS = (
    "en_bank_loans_ruled.pdf",
    "en_epa_spans_ruled.pdf",
    "en_census_partly_ruled.pdf",
)
INDIA, FUND = "en_india_budget_partly_ruled.pdf", "en_fund_key_figures_borderless.pdf"
HOUSING, NSF, TAXES = "census_housing.xlsx", "nsf_doctorates.xlsx", "abs_environmental_taxes.xlsx"
WORD = "word_merged_cells.docx"
pytestmark = pytest.mark.usefixtures("shared")


@cache
def tables(name):
    return read_file((DATA.parent / "documents" / name).read_bytes(), name).tables


def named(table, text):
    return [cell for cell in table.cells if squeeze(cell.text) == squeeze(text)]


@pytest.mark.parametrize(
    ("name", "page", "shapes"),
    [
        (JA, 1, [(11, 6), (11, 8)]),
        (ZH, 3, [(11, 4), (2, 3)]),
        (BANK, 2, [(15, 7)]),
        (EPA, 1, [(21, 6), (4, 6)]),
    ],
)
def test_shapes(name, page, shapes):
    assert [table.shape for table in tables(name) if table.page == page] == shapes


def test_counts():
    assert [len(tables(name)) for name in (CENSUS, INDIA, FUND, NSF, WORD)] == [2, 1, 1, 1, 7]
    assert (tables(FUND)[0].shape[1], tables(WORD)[4].shape) == (2, (9, 5))
    assert tables(WORD)[4].cell_at((8, 4)).text == "Cell 8.4"
    assert sum(table.page == 4 for table in tables(ZH)) == 1
    assert sum(table.meta["sheet"] == "Table 1 - Permits" for table in tables(HOUSING)) == 2


@pytest.mark.parametrize(
    ("name", "index", "text", "span"),
    [
        (JA, 0, "株主資本", (1, 5)),
        (JA, 1, "純資産合計", (2, 1)),
        (ZH, 2, "前10名股东持股情况", (1, 7)),
        (ZH, 2, "质押或冻结情况", (1, 2)),
        (ZH, 2, "股东名称", (2, 1)),
        (BANK, 0, "Loan type", (2, 1)),
        (BANK, 0, "12/31/2010", (1, 2)),
        (EPA, 0, "Best practice scenario", (1, 6)),
        (CENSUS, 0, "Male", (1, 3)),
        (CENSUS, 0, "Offense charged", (2, 1)),
        (INDIA, 0, "Plan", (1, 3)),
        (INDIA, 0, "Non-Plan", (1, 3)),
        (HOUSING, 0, "United States", (1, 4)),
        (HOUSING, 0, "Period", (2, 1)),
        (NSF, 0, "1987", (1, 2)),
        (NSF, 0, "Field of study", (2, 1)),
        (WORD, 1, "Merged Cell 1.1 1.2", (1, 2)),
        (WORD, 3, "Merged Cell 1.1 2.1", (2, 1)),
    ],
)
def test_spans(name, index, text, span):
    cell = named(tables(name)[index], text)[0]
    assert (cell.rowspan, cell.colspan) == span


@pytest.mark.parametrize(
    ("name", "index", "row", "column", "text", "value"),
    [
        (JA, 0, "当期末残高", "利益剰余金", "12,846", "12846000000"),
        (JA, 0, "当期末残高", "自己株式", "△747", "-747000000"),
        (ZH, 0, "营业收入（元）", "本报告期", "4,755,785.11", "4755785.11"),
        (BANK, 0, "Total Gross Loans", "12/31/2010 $000's", "14,871,000", "14871000000"),
        (EPA, 1, "High-end", "2011", "98,864", "98864"),
        (CENSUS, 1, "Total", "White", "7,389,208", "7389208"),
        (INDIA, 0, "MINISTRY OF AGRICULTURE", "Plan Revenue", "28130.48", "281304800000"),
        (FUND, 0, "Costs", "2016", "(106,870)", "-106870"),
        (FUND, 0, "Net Asset Value at 31 December", "2016", "49,144,825", "49144825"),
        (HOUSING, 0, "March", "Total", "1,377", "1377000"),
        (HOUSING, 0, "Mar. 2019 from Feb. 2019", "Total", "-1.7%", "-0.017"),
        (HOUSING, 1, "March", "Total", "117.6", "117600"),
        (NSF, 0, "Life sciences", "1987 Percent", "17.90", "0.1790"),
        (TAXES, 1, "Crude oil and LPG", "2003–04", "13,532.0", "13532000000"),
    ],
)
def test_values(name, index, row, column, text, value):
    table = tables(name)[index]
    labels = {c: "".join(o.text for o in Headers(table).of_row(c)) for c in named(table, text)}
    cell = next(c for c, label in labels.items() if squeeze(row) in squeeze(label))
    assert squeeze(column) in squeeze("".join(c.text for c in table.above(cell))).replace("’", "'")
    assert read_value(table, cell).normal == value


def test_indentation_shows_the_hierarchy():
    table = tables(NSF)[0]
    parent = named(table, "Life sciences")[0]
    assert table.cell_at((parent.row + 1, 0)).indent > parent.indent


@pytest.mark.parametrize(
    ("name", "index", "text", "address"),
    [
        (HOUSING, 0, "United States", "B5"),
        (HOUSING, 0, "Period", "A5"),
        (HOUSING, 0, "1,377", "B9"),
        (NSF, 0, "1987", "B4"),
        (NSF, 0, "Field of study", "A4"),
        (NSF, 0, "17.90", "C7"),
        (TAXES, 1, "13,532.0", "B7"),
    ],
)
def test_addresses(name, index, text, address):
    table = tables(name)[index]
    assert place_of(table, named(table, text)[0]) == f"{table.meta['sheet']}!{address}"


def test_titles_are_context_and_placeholders_are_no_numbers():
    table = tables(TAXES)[1]
    assert table.meta["sheet"] == "Table 6.1" and all(cell.colspan == 1 for cell in table.cells)
    assert [read_value(table, named(table, t)[0]).kind for t in ("-", "na")] == ["nil", "text"]
    assert [table.shape[1] for table in tables(INDIA)] == [9]
