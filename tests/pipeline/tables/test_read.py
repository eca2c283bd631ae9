import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.tables import records
from pipeline.tables.read import read_table

CLEAN = "category,file\nseñor,größe.jpg\nfox,b.jpg\n"
EXPECTED = [("señor", "größe.jpg"), ("fox", "b.jpg")]


def rows(data, required=("category", "file"), **options):
    data = data.encode() if isinstance(data, str) else data
    return list(read_table(io.BytesIO(data), required, **options))


def pairs(data):
    return [(row.text("category"), row.text("file")) for row in rows(data)]


def cell(text, delimiter="\t"):
    return rows(f"id{delimiter}x\n1{delimiter}{text}", ["x"])[0]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,\n\n"),
        CLEAN.replace("category,file", "Category,FILE"),
        "My photos, by category\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("fox", "category,file\nfox"),
        "\ufeff" + CLEAN.replace("fox", '\ufeff"category",file\nfox'),
        'note,file,category\n"a; b\nc", "größe.jpg" ,señor\n,b.jpg,fox',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(text):
    assert pairs(text) == EXPECTED


def test_nul_characters_never_reach_a_caller():
    table = "category,file\n" + "owl,a.jpg\n" * 50 + "fox\0 ,b.\0jpg\n\0"
    assert pairs(table)[50:] == [("fox", "b.jpg")]


def test_a_stray_nul_near_the_top_is_not_taken_for_utf_16():
    assert pairs("category,file\nfox\0,b.jpg") == [("fox", "b.jpg")]


def test_a_rank_that_may_group_thousands_is_refused():
    assert rows("id;rank\na;2,5", ["rank"])[0].rank() == 2.5
    with pytest.raises(UserError, match="thousands or decimals"):
        rows("id;rank\na;1.000", ["rank"])[0].rank()


def test_an_alias_stands_in_only_when_the_column_is_absent():
    aliases = {"rater": ["worker"]}
    assert rows("Worker\nw", ["rater"], aliases=aliases)[0].text("rater") == "w"
    assert rows("worker,rater\nw,r", ["rater"], aliases=aliases)[0].text("rater") == "r"


VOTE = {"clicked": ["label", "vote"]}


def test_two_headings_for_one_column_are_refused_where_they_differ():
    assert len(rows("label,vote\n1,1\n0, 0", ["clicked"], aliases=VOTE)) == 2
    with pytest.raises(UserError, match=r"Line 3 .* could be clicked, “Vote” and “label”"):
        rows("Vote,label\n1,1\n0,1", ["clicked"], aliases=VOTE)


def test_an_alias_that_gives_way_to_the_columns_own_name_is_reported():
    table = read_table(io.BytesIO(b"label,clicked\nfox,1"), ["clicked"], aliases=VOTE, name="v")
    assert [row.flag("clicked") for row in table] == [True]
    assert table.notes == [
        "Read 1 row of v.",
        "Passed over the column “label” of v, since it has clicked.",
    ]


def test_a_fallback_competes_with_no_alias():
    headings = {"aliases": {"file": ["source"]}, "fallbacks": {"file": ["path"]}}
    assert rows("path,source\np,s", ["file"], **headings)[0].text("file") == "s"
    assert rows("path\np", ["file"], **headings)[0].text("file") == "p"


def test_a_single_column_keeps_its_commas():
    assert rows("url\nhttp://a/b,c.jpg", ["url"])[0].text("url") == "http://a/b,c.jpg"


@pytest.mark.parametrize(
    ("text", "flag"),
    [("TRUE", True), ("Yes", True), ("0", False), ("1E+00", True), ("0,0", False), ("1.00", True)],
)
def test_flags_are_read_in_words_and_digits(text, flag):
    assert cell(text).flag("x") is flag


@pytest.mark.parametrize(("text", "number"), [("0,524", 0.524), ("50%", 0.5), ("1e-2", 0.01)])
def test_numbers_are_read_as_spreadsheets_write_them(text, number):
    assert cell(text).number("x") == number


def test_a_comma_that_may_group_thousands_is_decimal_only_beside_semicolons():
    assert cell("1,250", ";").number("x") == 1.25
    with pytest.raises(UserError, match="thousands or decimals"):
        cell("1,250").number("x")


@pytest.mark.parametrize(
    ("accessor", "text"),
    [("flag", "maybe"), ("flag", "2"), ("number", "nan"), ("integer", "1.5"), ("text", "")],
)
def test_a_bad_cell_is_named_by_line_and_column(accessor, text):
    with pytest.raises(UserError, match="Line 2 of the table: x is"):
        getattr(cell(text), accessor)("x")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "no column category or file"),
        ("category,picture\na,b", "no column file"),
        ("category,file,File\na,b,c", "two columns could be file"),
        ('category,file\n"a\nb",c\nd,e,f', "Line 4 .* more cells"),
        ('category,file\na,"b\nc,d\n', "Line 2 .* never closed"),
        (b"PK\x03\x04 not a workbook", "save it as CSV"),
        (bytes(range(256)) * 9, "save it as"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(data, message):
    with pytest.raises(UserError, match=message):
        rows(data)


def test_a_table_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(records, "MAX_BYTES", 10)
    with pytest.raises(UserError, match="larger than"):
        rows(CLEAN)


@pytest.mark.parametrize(("text", "read"), [("'=1", "=1"), ("''@a", "'@a"), ("'tis", "'tis")])
def test_only_the_guard_against_formulas_is_removed(text, read):
    assert cell(text).text("x") == read


words = st.text('aé語,;"|\n 1', min_size=1).map(str.strip).filter(bool)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(words, words), max_size=4), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(table, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("category", "file"), *table])
    assert pairs(text.getvalue()) == table
