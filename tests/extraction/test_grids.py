"""Whatever the spans, and whatever is corrected, cells never overlap and no text is lost."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from extraction import editing
from extraction.errors import InputError
from extraction.readers.files import read_file

SPAN = st.sampled_from(["1", "1", "1", "2", "3", "0", "2;", "-1", "x", "50"])
ROWS = st.lists(st.lists(st.tuples(SPAN, SPAN), min_size=1, max_size=4), min_size=2, max_size=5)
PLACE = st.tuples(st.integers(0, 4), st.integers(0, 4))
EDITS = st.lists(st.tuples(st.sampled_from(["merge", "split"]), PLACE, PLACE), max_size=4)


def words(table):
    covered = [cell for line in table.grid for cell in line if cell]  # It refuses an overlap.
    assert len(covered) == sum(cell.rowspan * cell.colspan for cell in table.cells)
    return sorted(word for cell in table.cells for word in cell.text.split())


@settings(derandomize=True, database=None, max_examples=300)
@given(ROWS, EDITS)
def test_any_table_and_any_corrections(rows, edits):
    lines = (
        "".join(f'<td rowspan="{d}" colspan="{a}">w{r}{c}' for c, (d, a) in enumerate(row))
        for r, row in enumerate(rows)
    )
    (table,) = read_file(f"<table><tr>{'<tr>'.join(lines)}</table>".encode(), "a.html").tables
    expected = sorted(f"w{r}{c}" for r, row in enumerate(rows) for c in range(len(row)))
    assert words(table) == expected
    for operation, first, second in edits:
        with suppress(InputError):
            edit = (
                editing.merge(table, first, second)
                if operation == "merge"
                else editing.split(table, first)
            )
            for old, new in edit.moves[0].items():
                assert edit.table.cell_at(new).text == table.cell_at(old).text
            table = edit.table
        assert words(table) == expected
