import csv
from io import StringIO

from hypothesis import given
from hypothesis import strategies as st

from pipeline.tables.write import csv_text
from pipeline.views.downloads import download


def read_back(rows):
    return list(csv.reader(StringIO("".join(csv_text(["a", "b"], rows)), newline="")))[1:]


@given(st.text("'=+-@\t\r\n\",aé ", max_size=8))
def test_no_text_becomes_a_formula_or_breaks_its_row(text):
    ((cell, last),) = read_back([(text, "end")])
    assert last == "end"
    assert cell in (text, f"'{text}")
    assert not cell.startswith(("=", "+", "-", "@", "\t", "\r"))


def test_negative_numbers_stay_numbers():
    assert read_back([(-0.25, -3)]) == [["-0.25", "-3"]]


def test_a_file_name_cannot_add_a_header():
    response = download('a"\r\nSet-Cookie: x.csv', [], "text/csv")
    assert response["Content-Disposition"] == r'attachment; filename="a\"__Set-Cookie: x.csv"'
