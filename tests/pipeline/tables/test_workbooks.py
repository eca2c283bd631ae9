import io
from itertools import groupby

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.tables import workbooks
from pipeline.tables.read import read_table
from tests.workbooks import workbook

HEADER = ["category", "file"]


def opened(data):
    return read_table(io.BytesIO(data), ["file"], ["category"], name="w.xlsx")


def pairs(table):
    return [(row.get("category"), row.text("file")) for row in table]


def with_formulas(*values):
    """As XlsxWriter saves them: with the values that it is given, or else with 0."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        for row, value in enumerate(values, 1):
            sheet.write_formula(row, 0, "=X1", None, *value)
            sheet.write(row, 1, "a")
    return file.getvalue()


def test_cells_keep_their_lines_and_types():
    data = workbook({"A": [["Title"], [], ["Rank", "Clicked"], [3, True, None, "A remark"]]})
    (row,) = read_table(io.BytesIO(data), ["rank", "clicked"])
    assert (row.line, row.integer("rank"), row.flag("clicked")) == (4, 3, True)


def test_every_visible_sheet_with_the_columns_is_read_in_its_own_order():
    sheets = {
        "Notes": [["Hello"]],
        "Old": [HEADER, ["wren", "c"]],
        "A": [HEADER, ["fox", "a"]],
        "B": [["Owls"], [None, "File", "Category"], [None, "b", "owl"]],
    }
    table = opened(workbook(sheets, hidden=["Old"]))
    assert pairs(table) == [("fox", "a"), ("owl", "b")]
    assert table.notes == [
        "Read 2 rows of w.xlsx, from the sheets “A” and “B”.",
        "Passed over the hidden sheet “Old” of w.xlsx.",
        "Passed over the sheet “Notes” of w.xlsx, with no column file.",
    ]


def test_a_table_that_is_only_on_a_hidden_sheet_is_refused_with_the_way_on():
    with pytest.raises(UserError, match=r"no column file .* unhide the sheet “Old”"):
        opened(workbook({"A": [["Hello"]], "Old": [HEADER, ["fox", "a"]]}, hidden=["Old"]))


def test_an_error_names_its_sheet():
    with pytest.raises(UserError, match=r"Line 2 of w\.xlsx, sheet “B”: file is empty"):
        pairs(opened(workbook({"A": [HEADER, ["fox", "a"]], "B": [HEADER, ["owl"]]})))


def test_merged_titles_headings_and_spare_rows_add_no_row():
    rows = [["Photos"], HEADER, [], ["fox", "a"], [None, "b"], [], ["same"]]
    data = workbook({"A": rows}, merged=["A1:F1", "A2:A3", "B2:B3", "A4:A6", "A7:B7"])
    assert pairs(opened(data)) == [("fox", "a"), ("fox", "b"), ("same", "same")]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xy")), min_size=1, max_size=9))
def test_merging_equal_neighbours_in_a_column_changes_nothing(rows):
    merged = []
    for _, run in groupby(range(len(rows)), lambda at: rows[at][0]):
        lines = [at + 2 for at in run]
        merged.append(f"A{lines[0]}:A{lines[-1]}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workbooks, "PIECE_BYTES", 7)
        assert pairs(opened(workbook({"A": [HEADER, *rows]}, merged=merged))) == rows


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([HEADER, ["fox", "a"], ["=A2", "b"]], "A3 of w.xlsx, sheet “A”: category is a formula"),
        ([HEADER, ["=X1", "=Y1"]], "A2 .* formula with no stored value"),
        ([HEADER, ["fox", "#REF!"]], "B2 .* file is the error #REF!"),
        ([["=X1", "file"], ["fox", "a"]], "A1 .* a heading is a formula"),
    ],
)
def test_a_wanted_cell_without_a_value_is_refused(rows, cause):
    with pytest.raises(UserError, match=f"Cell {cause}"):
        pairs(opened(workbook({"A": rows})))


def test_other_columns_may_hold_anything():
    rows = [[*HEADER, "sum", "mean"], ["fox", "a", "=1+1", "#DIV/0!"], [None, None, "=SUM(C2)"]]
    assert pairs(opened(workbook({"A": rows}))) == [("fox", "a")]


def test_a_formula_gives_its_stored_value():
    assert pairs(opened(with_formulas([0], ["fox"]))) == [("0", "a"), ("fox", "a")]


def test_the_zeros_that_stand_in_for_uncalculated_formulas_are_refused():
    with pytest.raises(UserError, match=r"Cell A2 .* no stored value"):
        pairs(opened(with_formulas([], [])))


def test_a_value_in_another_column_does_not_vouch_for_placeholder_zeros():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["=1", "a"])
        sheet.write_formula(1, 7, "=4+4", None, 8)
    with pytest.raises(UserError, match=r"Cell A2 .* no stored value"):
        pairs(opened(file.getvalue()))
