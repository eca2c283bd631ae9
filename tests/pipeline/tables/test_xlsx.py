import csv
import errno
import json
import resource
from io import BytesIO, StringIO

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from pipeline.tables.cells import encoded_rows
from pipeline.tables.write import as_text, csv_text
from pipeline.tables.xlsx import LONGEST_CELL, Sheet, workbook

CELLS = st.one_of(
    st.none(),
    st.integers(-(2**53), 2**53),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(min_size=1),
    st.sampled_from(
        ["=1+1", "{=1}", "007", "TRUE", "http://a.example", "_x0041_", " a\r\n", "<r>"]
    ),
)
ROWS = st.lists(st.tuples(st.just("row"), CELLS, CELLS), max_size=8)
HEADER = ("a", "b", "c")


def read_back(rows):
    book = openpyxl.load_workbook(BytesIO(b"".join(workbook([Sheet("one", HEADER, rows)]))))
    assert {cell.data_type for row in book["one"] for cell in row} <= {"s", "n"}
    values = book["one"].values
    return [tuple(unescape(one) if isinstance(one, str) else one for one in row) for row in values]


@given(ROWS)
@settings(max_examples=30, deadline=None)
def test_workbook_holds_every_cell_as_it_was_given(rows):
    assert read_back(rows) == [HEADER, *rows]


def test_text_too_long_for_excel_is_cut():
    assert read_back([("a" * 40_000, 1, "b")])[1] == ("a" * LONGEST_CELL, 1, "b")


def test_disk_that_takes_no_more_is_an_ordinary_error():
    def rows():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, limits[1]))
        yield from [["x" * 30_000]] * 400

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(OSError, match="too large") as raised:
            next(workbook([Sheet("one", ["a"], rows())]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert raised.value.errno == errno.EFBIG


@given(ROWS.filter(bool))
@example([("row", 1, 0.0), ("row", 1.0, -0.0), ("row", True, 0)])
@settings(max_examples=30, deadline=None)
def test_encoding_by_batch_is_the_same_as_by_cell(rows):
    by_cell = [tuple(map(json.dumps, row)) for row in rows]
    assert list(encoded_rows(rows, [json.dumps] * 3)) == by_cell
    csv.writer(text := StringIO()).writerows([HEADER, *(map(as_text, row) for row in rows)])
    assert "".join(csv_text(HEADER, rows)) == text.getvalue()
