import io

import pytest

from pipeline.errors import UserError
from pipeline.tables.encodings import COMMON, NotUnicode, checked_encoding, choices, sample_of
from pipeline.tables.read import read_table

WORDS = [
    ("cp1252", "château"),
    ("cp1250", "żółw"),
    ("mac_roman", "château"),
    ("cp932", "桜"),
    ("Shift_JIS", "ソウル"),
    ("gbk", "向日葵"),
    ("cp866", "кошка"),
    ("utf-16-le", "кошка"),
]


def read(data, encoding=""):
    table = read_table(io.BytesIO(data), ["category"], name="t.csv", encoding=encoding)
    return [row.text("category") for row in table]


@pytest.mark.parametrize(("encoding", "word"), WORDS)
def test_text_that_is_not_unicode_stops_until_its_encoding_is_named(encoding, word):
    data = f"category\r\n{word}\r\n".encode(encoding)
    with pytest.raises(NotUnicode, match="--encoding") as stop:
        read(data)
    assert any(word in choice.text for choice in choices(stop.value.sample))
    assert read(data, encoding) == [word]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_stop_gives_the_line_as_windows_1252_would(end):
    data = end.join(["category,n", *["a,1"] * 40_000, "żółw,2", "b,3"]).encode("cp1250")
    with pytest.raises(NotUnicode, match=r"Line 40002 of t\.csv .* “¿ó³w,2” as Windows-1252"):
        read(data)


@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("named", ["", "cp1250", "cp932", "utf-16"])
def test_text_with_a_mark_is_read_as_unicode_whatever_is_named(saved, named):
    assert read("category\nżółw".encode(saved), named) == ["żółw"]


def test_marked_text_with_a_bad_byte_is_not_read_as_something_else():
    with pytest.raises(UserError, match=r"Line 3 .* marked as"):
        read("category\nżółw\n".encode("utf-8-sig") + b"caf\xe9", "cp1252")


def test_an_encoding_that_does_not_fit_stops_again():
    with pytest.raises(NotUnicode, match=r"Line 2 .* neither Unicode nor cp1252"):
        read("category\n桜".encode("cp932"), "cp1252")


@pytest.mark.parametrize("name", ["klingon", "base64", "rot13", "idna", "a\0"])
def test_a_name_that_is_no_encoding_of_text_is_refused(name):
    with pytest.raises(UserError, match="no encoding called"):
        checked_encoding(name)


def test_every_offered_encoding_exists():
    assert [*map(checked_encoding, COMMON)] == [*COMMON]


def test_a_sample_cut_inside_a_character_still_offers_its_encoding():
    sample = sample_of(("x" * 99 + "桜a" + "桜" * 99).encode("cp932"))
    texts = {choice.encoding: choice.text for choice in choices(sample)}
    assert texts["cp932"] == "x" * 30 + "桜a" + "桜" * 23
