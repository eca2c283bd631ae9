"""Which of the tables in a zip or folder of picks are read."""

import pytest

from pipeline.errors import UserError
from pipeline.imports.picks import upload_path
from pipeline.sources.files.reading import Reading
from tests.importing import write, zipped
from tests.mock_web import picture
from tests.workbooks import workbook

pytestmark = pytest.mark.django_db
HEADER = ["category", "method", "file"]
ARRANGED = {"mine/fox/a.jpg": picture(1), "theirs/fox/b.jpg": picture(2)}


@pytest.fixture(params=["zip", "folder"])
def upload(request, tmp_path):
    """Gives each method's picks, and the notes."""

    def upload(files):
        if request.param == "zip":
            path = write(tmp_path, {"p.zip": zipped(files)}) / "p.zip"
        else:
            path = write(tmp_path, files)
        runs = upload_path(path, reading=(reading := Reading())).runs
        picks = {run.method: [each.photo.source for each in run.picks()] for run in runs}
        return picks, reading.report()

    return upload


def test_every_table_and_sheet_is_read(upload):
    sheets = {"B": [HEADER, ["fox", "b", "a.jpg"]], "C": [HEADER[::-1], ["a.jpg", "c", "fox"]]}
    files = {
        "a.csv": "category,method,file\nfox,a,a.jpg",
        "b.xlsx": workbook(sheets),
        "more/d.tsv": "category\tmethod\tfile\nfox\td\td.jpg\nfox\td\ta.jpg",
        "scores.csv": "category,method,score\nfox,a,1",
        "a.jpg": picture(1),
        "more/d.jpg": picture(2),
        "spare.jpg": picture(3),
    }
    picks, notes = upload(files)
    assert picks == {"a": ["a.jpg"], "b": ["a.jpg"], "c": ["a.jpg"], "d": ["d.jpg", "a.jpg"]}
    assert sorted(notes) == [
        "Passed over scores.csv: not readable as a table of category, method and file.",
        "Passed over spare.jpg: not in any table.",
        "Read 1 row of a.csv.",
        "Read 2 rows of b.xlsx, from the sheets “B” and “C”.",
        "Read 2 rows of more/d.tsv.",
    ]


@pytest.mark.parametrize(
    "stray",
    [
        "category,method,score\n(all),mine,0.8",
        "file,score\na.jpg,1",
        "method,image,score\nmine,a.jpg,1",
        "méthode;score\nmine;1".encode("cp1252"),
        "",
        b"PK\3\4",
    ],
)
def test_a_stray_table_beside_arranged_photos_is_passed_over(upload, stray):
    picks, (note,) = upload(ARRANGED | {"scores.csv": stray})
    assert picks == {"mine": ["mine/fox/a.jpg"], "theirs": ["theirs/fox/b.jpg"]}
    assert note.startswith("Passed over scores.csv")


@pytest.mark.parametrize(
    ("table", "photos", "cause"),
    [
        ("category,method,file\nfox,,a.jpg", ARRANGED, "Line 2 of p.csv: method is empty"),
        ("category,method,file\nfox,m,a.jpg\nfox,m.,a.jpg", {}, "Line 3 .* “m.” here and “m”"),
        ("category,file,rank\nfox,a.jpg,1", ARRANGED, "no column method in p.csv"),
        ("category,model,file\nowl,x,a.jpg", ARRANGED, "no column method in p.csv"),
        ("category,method,picture\nfox,x,a.jpg", {"a.jpg": picture(1)}, "no column file in p.csv"),
        ("category,method,picture\nfox,x,a.jpg", {}, "no column file in p.csv"),
        ("category,method,file\né,x,a.jpg".encode("cp1252"), ARRANGED, "not Unicode"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_table_of_picks_gets_its_own_error(upload, table, photos, cause):
    with pytest.raises(UserError, match=cause):
        upload(photos | {"p.csv": table})


def test_an_error_found_after_reading_still_names_the_sheet(upload):
    sheets = {"A": [HEADER, ["fox", "a", "a.jpg"]], "B": [HEADER, ["fox", "b", "gone.jpg"]]}
    with pytest.raises(UserError, match=r"Line 2 of p\.xlsx, sheet “B”: “gone\.jpg”"):
        upload({"p.xlsx": workbook(sheets), "a.jpg": picture(1)})
