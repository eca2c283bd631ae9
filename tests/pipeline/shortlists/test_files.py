import csv
import re
import unicodedata
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.models import Category, Image, Photo
from pipeline.shortlists.credit import EXTENSIONS, credit_line, file_name
from pipeline.shortlists.editing import move, veto
from pipeline.storage.archives import folder_names
from pipeline.storage.photos import delete_files, read_original
from pipeline.vision.decode import FORMATS
from tests.pipeline.shortlists.support import ranked
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db


@pytest.fixture
def export(tmp_path):
    def export(*arguments):
        said = StringIO()
        call_command("export", *arguments, "-o", str(tmp_path / "out.zip"), stderr=said)
        return ZipFile(BytesIO((tmp_path / "out.zip").read_bytes())), said.getvalue()

    return export


def credits(archive):
    return list(csv.DictReader(StringIO(archive.read("credits.csv").decode("utf-8-sig"))))


def photo(source, format="JPEG", **credit):
    return Photo(source=source, image=Image(format=format), **credit)


def test_picks_come_as_original_files_from_each_best_method(export):
    tulip, photos = ranked(picks=2)
    make_run(tulip, "random", photos[::-1], 3)
    ranked("train", picks=1, method="random")
    make_category("empty", 2, "tulip")
    Photo.objects.filter(pk=photos[0].pk).update(source="a/b.jpeg", author="=Ann", licence="CC0")
    archive, said = export("picks")
    first, second = (one.source for one in photos[:2])
    paths = [f"train/01-{first}", "tulip/01-b.jpg", f"tulip/02-{second}"]
    assert archive.namelist() == [*paths, "credits.csv", "credits.txt"]
    assert archive.read("tulip/01-b.jpg") == read_original(photos[0].image.sha256)
    rows = credits(archive)
    assert [(row["file"], row["method"]) for row in rows] == list(
        zip(paths, ["random", "deep", "deep"], strict=True)
    )
    assert rows[1]["author"] == "'=Ann"
    assert "“b” by =Ann, CC0, link unknown" in archive.read("credits.txt").decode()
    assert "“random” (1 category) and “deep” (1 category)" in said
    assert "no picks: empty" in said


def test_one_method_keeps_the_layout_and_several_get_a_folder_each(export):
    tulip, photos = ranked(picks=1)
    make_run(tulip, "random", photos[::-1], 1)
    first, last = photos[0].source, photos[-1].source
    assert export("picks", "--method=Random")[0].namelist()[:-2] == [f"tulip/01-{last}"]
    both, _ = export("picks", "--method=deep", "--method=random")
    assert both.namelist()[:-2] == [f"deep/tulip/01-{first}", f"random/tulip/01-{last}"]


def test_the_shortlist_comes_in_its_order_as_files_and_as_a_table(export, researcher_client):
    tulip, photos = ranked()
    veto(photos[0])
    move(photos[3], 0)
    sources = [photos[at].source for at in (3, 1, 2, 4, 5)]
    paths = [f"tulip/0{rank}-{source}" for rank, source in enumerate(sources, 1)]
    assert export("shortlist")[0].namelist()[:-2] == paths
    response = researcher_client.get(f"/exports/shortlist.zip?category={tulip.pk}")
    assert "tulip-shortlist.zip" in response["Content-Disposition"]
    assert ZipFile(BytesIO(response.getvalue())).namelist()[:-2] == paths
    call_command("export", "shortlist", stdout=(text := StringIO()))
    rows = list(csv.DictReader(StringIO(text.getvalue())))
    assert [row["source"] for row in rows] == sources
    assert [row["chosen_by"] for row in rows] == ["editor", *["deep"] * 4]


def test_a_lost_file_is_named_and_costs_no_other(export):
    _, photos = ranked(picks=2)
    delete_files(photos[0].image.sha256)
    archive, said = export("picks")
    assert [row["rank"] for row in credits(archive)] == ["2"]
    missing = f"missing: tulip/01-{photos[0].source}"
    assert missing in said
    assert missing in archive.read("credits.txt").decode()


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (["picks"], "no picks to download"),
        (["photos"], "Only picks and shortlists"),
        (["picks", "--method=deep"], "“deep” has no finished run"),
        (["shortlist", "--method=deep"], "leave it out"),
    ],
)
def test_a_refusal_writes_nothing(export, tmp_path, arguments, sentence):
    Category.objects.create(name="tulip")
    with pytest.raises(UserError, match=sentence):
        export(*arguments)
    assert not (tmp_path / "out.zip").exists()


@pytest.mark.parametrize(
    ("source", "format", "name"),
    [
        ("really.jpg", "PNG", "01-really.png"),
        ("C:\\Photos\\IMG_1.HEIC", "HEIF", "01-IMG_1.heic"),
        ("https://example.org/a/caf%C3%A9.webp?size=1/2", "WEBP", "01-café.webp"),
        ("File:St. Paul's v1.2", "JPEG", "01-St. Paul's v1.2.jpg"),
        ("inaturalist:12", "JPEG", "01-inaturalist_12.jpg"),
        ("../..", "GIF", "01-photo.gif"),
    ],
)
def test_a_file_is_named_after_its_source_with_its_real_extension(source, format, name):
    assert file_name(photo(source, format), 1, 5) == name
    assert set(EXTENSIONS) == set(FORMATS)


def test_folders_stay_close_to_their_categories():
    names = ["C++", "St. Paul's", "a/b", "a:b", "A?B", "nul.txt", "..", "Credits.csv"]
    folders = ["C++", "St. Paul's", "a_b", "a_b_2", "A_B_3", "nul_.txt", "category"]
    assert list(folder_names(names, taken=["credits.csv"]).values()) == [*folders, "Credits.csv_2"]


@given(st.lists(st.text(max_size=300) | st.text("aAıI./\\ é\u0301", max_size=3), unique=True))
def test_any_names_unpack_on_any_system(names):
    folders = folder_names(names).values()
    assert len({unicodedata.normalize("NFD", one).upper() for one in folders}) == len(names)
    for name in [*folders, *(file_name(photo(name), 1000, 1000) for name in names)]:
        assert re.fullmatch(r'(?![. ])[^\x00-\x1f<>:"/\\|?*]+(?<![. ])', name)
        assert len(name.encode()) < 256


@pytest.mark.parametrize(
    ("credit", "line"),
    [
        ({}, "“a”, author unknown, licence unknown, link unknown"),
        (
            {"author": "Ann\nLee", "licence": "CC BY", "licence_url": "L", "page": "P", "url": "U"},
            "“a” by Ann Lee, CC BY (L), P",
        ),
        (
            {
                "attribution": "“Dawn” by Ann, CC BY",
                "author": "Ann",
                "licence": "CC BY",
                "url": "U",
            },
            "“Dawn” by Ann, CC BY, U",
        ),
        (
            {"attribution": "© Leaf Archive", "author": "Bo", "licence": "CC0"},
            "“a”, © Leaf Archive, by Bo, CC0, link unknown",
        ),
    ],
)
def test_a_credit_line_says_what_is_known_and_what_is_not(credit, line):
    assert credit_line(photo("a.jpg", **credit)) == line
