from decimal import Decimal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.tables import Table
from extraction.values.normalise import read_value
from extraction.values.units import inherited_units
from tests.team import grid

EXCEPT = "(in millions, except per share amounts)"


def table_of(rows, name="t", context=()):
    return msgspec.convert(grid(name, rows, context=context), Table)


def value(text, label="Sales", header="2024", context="", other=""):
    table = table_of([["", header], [label, text], ["Other", other]], context=[context])
    return read_value(table, table.cell_at((1, 1)))


@pytest.mark.parametrize(
    ("text", "around", "normal"),
    [
        ("1,234.50", {}, "1234.50"),
        ("(1,234)", {}, "-1234"),
        ("$ (5.2)", {}, "-5.2"),
        ("△１，２３４", {"context": "単位：百万円"}, "-1234000000"),
        ("64.62%", {}, "0.6462"),
        ("(1.7)%", {}, "-0.017"),
        ("6.08", {"label": "割合（％）"}, "0.0608"),
        ("−7", {}, "-7"),
        ("1.320,00", {}, "1320.00"),
        ("1.320", {"other": "12,5"}, "1320"),
        ("1.320", {}, None),
        ("1,320", {"other": "1.000,5"}, "1.320"),
        ("1 320 000", {}, "1320000"),
        ("1,23,456", {}, "123456"),
        ("※１ , ※３ 1,315", {}, "1315"),
        ("※２ 345", {}, "345"),
        ("1,234¹", {}, "1234"),
        ("120 (1)", {}, "120"),
        ("—", {}, "-"),
        ("( － )", {}, "-"),
        ("120円50銭", {"context": "単位：百万円"}, "120.5"),
        ("12", {"context": "单位：万元"}, "120000"),
        ("$1.5 billion", {"context": EXCEPT}, "1500000000"),
        ("12", {"context": EXCEPT}, "12000000"),
        ("1.25", {"context": EXCEPT, "label": "Earnings per share"}, "1.25"),
        ("900", {"context": EXCEPT, "label": "Number of employees"}, "900"),
        ("3", {"header": "£m"}, "3000000"),
        ("3", {"context": "We spent $5 million on research (see below)."}, "3"),
        ("(12)", {"label": "(うち中間配当額)"}, "12"),
        ("( 992 )", {"header": "従業員数（人）"}, "992"),
        ("1.2E+03", {}, "1200"),
        ("令和２年６月19日", {}, "2020-06-19"),
        ("March 31, 2024", {}, "2024-03-31"),
        ("31/12/2024", {}, "2024-12-31"),
        ("01/02/2024", {}, None),
        ("Example LLP", {}, "Example LLP"),
        ("5 m", {}, "5 m"),
    ],
)
def test_normal_form(text, around, normal):
    found = value(text, **around)
    assert (found.normal, bool(found.doubt)) == (normal, normal is None)


def test_the_currency_comes_from_the_cell_or_the_unit():
    assert [value("€5").currency, value("5", context="単位：千円").currency] == ["EUR", "JPY"]


def test_only_a_continued_table_inherits_its_unit():
    rows = [["Sales", "5"]]
    first = table_of([["", "(単位：百万円)"], *rows], "a", ["Balance sheet"])
    later = [table_of(rows, "b", ["Balance sheet"]), table_of(rows, "c", ["Employees"])]
    assert inherited_units([first, *later]) == {"b": "(単位：百万円)"}


@settings(derandomize=True, deadline=None)
@given(st.decimals(-(10**20), 10**20, places=2))
def test_a_printed_number_reads_back_in_either_convention(number):
    printed = f"{number:,.2f}"
    for text in (printed, printed.translate(str.maketrans(",.", ".,"))):
        assert Decimal(value(text).normal) == number


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.text("0123456789,.()%△※-$円百万銭 ٣²m/年", max_size=12) | st.text())
def test_any_text_gives_a_value_or_a_doubt(text):
    found = value(text)
    assert found.normal is not None or found.doubt
