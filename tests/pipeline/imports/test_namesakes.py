"""Files of one archive that share a name."""

import io
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.sources.entries import tree_of
from tests.importing import add_archive, pools, upload_file
from tests.mock_web import picture

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:Duplicate name")]


def zip_of(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files:
            archive.writestr(name, data)
    return file.getvalue()


def tar_of(files):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, data in files:
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


@pytest.mark.parametrize("pack", [zip_of, tar_of])
@pytest.mark.parametrize("again", ["fox/1.jpg", "./fox//1.jpg", "fox\\1.jpg"])
def test_every_photo_is_added(tmp_path, pack, again):
    files = [("fox/1.jpg", picture(1)), (again, picture(2)), ("fox/2.jpg", picture(3))]
    job = add_archive(tmp_path, pack(files))
    assert sorted(pools()["fox"]) == ["fox/1 (2).jpg", "fox/1.jpg", "fox/2.jpg"]
    assert "called fox/1 (2).jpg" in job.notes[0]


def test_every_photo_is_a_pick():
    files = [("mine/fox/1.jpg", picture(n)) for n in (1, 2, 3)]
    (run,) = upload_file(io.BytesIO(zip_of(files)), "p.zip")
    assert run.picks().count() == 3


def test_a_table_cannot_name_namesakes_unless_they_are_the_same_file(tmp_path):
    def packed(second):
        table = "category,method,file\nfox,mine,a.jpg"
        return zip_of([("t.csv", table), ("a.jpg", picture(1)), ("a.jpg", picture(second))])

    cause = "Line 2 of t.csv: more than one file is called “a.jpg”"
    assert cause in add_archive(tmp_path, packed(2)).error
    with pytest.raises(UserError, match=cause):
        upload_file(io.BytesIO(packed(2)), "p.zip")
    assert upload_file(io.BytesIO(packed(1)), "p.zip")[0].picks().count() == 1


@given(st.lists(st.sampled_from(["a.jpg", "a (2).jpg", "a (3).jpg", "a", "b.c/a"])))
def test_no_file_is_lost_and_the_first_of_each_name_keeps_it(names):
    tree = tree_of([(name, place) for place, name in enumerate(names)])
    assert list(tree.values()) == list(range(len(names)))
    assert all(tree[name] == names.index(name) for name in names)
