import pytest

from extraction.errors import InputError
from extraction.readers.files import read_file


def read(html, encoding="utf-8"):
    return read_file(html.encode(encoding), "r.html")


def cells(html):
    (table,) = read(f"<table>{html}</table>").tables
    return [(c.row, c.col, c.rowspan, c.colspan, c.text) for c in table.cells]


def test_a_header_rowspan_stops_at_the_body():
    found = cells("<thead><tr><th rowspan=3>A<th>B</thead><tr><td>x<td>1")
    assert found == [(0, 0, 1, 1, "A"), (0, 1, 1, 1, "B"), (1, 0, 1, 1, "x"), (1, 1, 1, 1, "1")]


def test_odd_spans_are_read_as_a_browser_reads_them():
    found = cells('<tr><td rowspan="0">A<td colspan="2;">B<tr><td>x<td colspan=900 rowspan=9>y')
    assert found == [(0, 0, 2, 1, "A"), (0, 1, 1, 2, "B"), (1, 1, 1, 1, "x"), (1, 2, 1, 1, "y")]


def test_a_merge_is_not_an_empty_cell():
    (table,) = read("<table><tr><td colspan=2>A<td><tr><td>x<td>y<td>z</table>").tables
    assert (table.cell_at((0, 1)).text, table.cell_at((0, 2)).text) == ("A", "")


def test_signs_in_cells_of_their_own_join_their_figure():
    assert cells("<tr><td>Loss<td>$<td>(1,200<td>)<tr><td>b<td><td>5<td>")[1] == (
        0,
        1,
        1,
        3,
        "$(1,200)",
    )


def test_hidden_text_goes_and_a_footnote_mark_is_no_digit():
    found = cells(
        '<tr><td>A<span style="display: none">x</span><script>y</script><td>12<sup>3</sup>'
    )
    assert [cell[-1] for cell in found] == ["A", "12³"]


def test_xhtml_empty_tags_and_inline_xbrl():
    html = "<title/><ix:header>x</ix:header><table><tr><td/><td>A</td><td><ix:nonFraction>5</ix:nonFraction></td></tr></table>"  # noqa: E501
    assert [cell.text for cell in read(html).tables[0].cells] == ["", "A", "5"]


def test_a_layout_table_gives_way_to_the_table_inside_it():
    document = read(
        "<h1>Report</h1><table><tr><td>Menu<td><h2>Sales</h2><p>(in millions)"
        "<table><caption>By year</caption><tr><td>2024<td>5</table></table><p>After"
    )
    (table,) = document.tables
    assert table.context == ("Report", "Sales", "(in millions)", "By year")
    assert [(p.text, p.before) for p in document.prose][-1] == ("After", 1)


def test_indentation_becomes_levels():
    rows = "".join(f'<tr><td style="padding-left:{n}pt">x<td>1' for n in (4, 14, 24, 14))
    assert [c.indent for c in read(f"<table>{rows}").tables[0].cells if c.col == 0] == [0, 1, 2, 1]


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("shift_jis", "cp932", "①髙橋"),
        ("gb2312", "gbk", "朱镕基"),
        ("", "utf-16", "a\xa0b 👩‍👩‍👧"),
        ("", "utf-8", "a\xa0b 👩‍👩‍👧"),
    ],
)
def test_encodings(label, encoding, text):
    html = f'<meta charset="{label}"><table><tr><td>{text}<td>1</table>'
    assert read(html, encoding).tables[0].cells[0].text == text


def test_deep_nesting_is_read_and_a_huge_grid_is_refused():
    assert read("<div>" * 3000 + "<table><tr><td>a<td>b</table>").tables
    with pytest.raises(InputError, match="limit"):
        read("<table>" + "<tr><td colspan=1000>a<td>b" * 1100)
