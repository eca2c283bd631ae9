import pytest

from pipeline.models import Photo
from tests.importing import add, add_archive, pools, reasons, write, zipped
from tests.mock_web import picture
from tests.workbooks import workbook

pytestmark = pytest.mark.django_db


def test_a_manifest_keeps_its_cells_order_and_credit(tmp_path):
    table = "Category;File;License\nfox;./p\\b.jpg;CC0\nFox;p/café.jpg\nfox;gone.jpg\nowl;p/b.jpg"
    files = {"p/b.jpg": picture(1), "p/cafe\u0301.jpg": picture(2), "m.csv": table.encode("cp1252")}
    job = add(write(tmp_path, files) / "m.csv", encoding="cp1252")
    assert pools() == {"fox": ["./p\\b.jpg", "p/café.jpg"], "owl": ["p/b.jpg"]}
    assert Photo.objects.get(source="./p\\b.jpg").licence == "CC0"
    assert "no such file" in reasons(job)["gone.jpg"]


def test_a_manifest_in_an_archive_decides_categories_and_ranks(tmp_path):
    table = "category,file,rank\nfox,a.jpg,2\nfox,b.jpg,1"
    add_archive(tmp_path, zipped({"w/m.csv": table, "w/a.jpg": picture(1), "w/b.jpg": picture(2)}))
    assert pools() == {"fox": ["b.jpg", "a.jpg"]}


def test_a_zipped_manifest_finds_files_as_windows_would_and_names_those_it_omits(tmp_path):
    table = "category,file\nfox,IMG\\A.JPG"
    files = {"m.csv": table, "img/a.jpg": picture(1), "img/b.jpg": picture(2)}
    job = add_archive(tmp_path, zipped(files))
    assert pools() == {"fox": ["IMG\\A.JPG"]}
    assert "not in m.csv" in reasons(job)["img/b.jpg"]


def test_a_manifest_among_a_folders_photos_is_pointed_out(tmp_path):
    job = add(write(tmp_path, {"m.csv": "category,file\nowl,fox/a.jpg", "fox/a.jpg": picture(1)}))
    assert pools() == {"fox": ["fox/a.jpg"]}
    assert "if it is a manifest, add it by itself" in reasons(job)["m.csv"]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("path", ["fox/a.jpg", "Trip\\fox\\A.jpg"])
def test_a_table_of_authors_among_the_photos_credits_them(tmp_path, packed, path):
    files = {"trip/fox/a.jpg": picture(1), "trip/owl/a.jpg": picture(2)}
    files["trip/credit.csv"] = f"file,author,license\n{path},Ada,CC BY 2.0\ngone.jpg,Bo,CC0"
    job = add_archive(tmp_path, zipped(files)) if packed else add(write(tmp_path, files) / "trip")
    credit = Photo.objects.values_list("category__name", "author", "licence")
    assert sorted(credit) == [("fox", "Ada", "CC BY 2.0"), ("owl", "", "")]
    assert reasons(job) == {}


def test_every_sheet_of_a_manifest_is_read_and_the_report_names_them(tmp_path, admin_client):
    sheets = {
        "Foxes": [["category", "file"], ["fox", "a.jpg"]],
        "Notes": [["Hello"]],
        "Owls": [["file", "category"], ["b.jpg", "owl"]],
        "Old": [["category", "file"], ["wren", "a.jpg"]],
    }
    files = {"m.xlsx": workbook(sheets, hidden=["Old"]), "a.jpg": picture(1), "b.jpg": picture(2)}
    job = add_archive(tmp_path, zipped(files | {"scores.csv": "score\n1"}))
    assert pools() == {"fox": ["a.jpg"], "owl": ["b.jpg"]}
    assert job.notes == [
        "Read 2 rows of m.xlsx, from the sheets “Foxes” and “Owls”.",
        "Passed over the hidden sheet “Old” of m.xlsx.",
        "Passed over the sheet “Notes” of m.xlsx, with no column file or url.",
        "Passed over scores.csv: m.xlsx is the manifest.",
    ]
    assert job.notes[1] in admin_client.get(job.get_absolute_url()).text


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("category,path,filename\nfox,a.jpg,b.jpg", "Line 2 of t.csv: two columns could be file"),
        ("category,file\nfox.,a.jpg\nfox,b.jpg", "Line 3 of t.csv: category is “fox” here"),
        ('file,author\na.jpg,"Ada', "Line 2 of t.csv: a quotation mark"),
    ],
    ids=["manifest", "slip", "credit"],
)
def test_a_faulty_table_among_photos_is_not_taken_for_a_stray_one(tmp_path, table, cause):
    assert cause in add_archive(tmp_path, zipped({"t.csv": table, "a.jpg": picture(1)})).error
    assert pools() == {}


@pytest.mark.parametrize(
    "stray",
    ["method,score\nmine,1", "file,score\né.jpg,1,2".encode("cp1252"), b"", b"PK\3\4", '"'],
)
def test_a_stray_table_among_photos_is_only_skipped(tmp_path, stray):
    job = add_archive(tmp_path, zipped({"scores.csv": stray, "fox/a.jpg": picture(1)}))
    assert (pools(), list(reasons(job))) == ({"fox": ["fox/a.jpg"]}, ["scores.csv"])


def test_every_category_may_have_its_own_table_of_credit(tmp_path):
    for n in range(35):
        write(tmp_path / f"c{n}", {"a.jpg": picture(n), "by.csv": f"file,author\na.jpg,c{n}"})
    job = add(tmp_path)
    assert dict(Photo.objects.values_list("category__name", "author")) == {
        f"c{n}": f"c{n}" for n in range(35)
    }
    assert job.notes[0].endswith("/by.csv. It credits 1 photo.")
    assert job.notes[30:] == ["… and 5 more notes like these."]
