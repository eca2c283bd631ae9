import zipfile
from io import BytesIO
from unittest.mock import patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from evaluation.studies.options import create_from_options
from pipeline.errors import UserError
from pipeline.imports import picks, uploaded_runs
from pipeline.models import Category, Image, Run
from tests.importing import upload_file
from tests.support import drawn, make_category, make_run, work_off, write_photos

pytestmark = pytest.mark.django_db
PHOTOS = [data for _, data in drawn("tulip", 4)]


def zipped(files):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer


def table(*rows, header="category,method,file"):
    return BytesIO("\n".join([header, *rows]).encode())


def picked(run):
    return [layout.photo.source for layout in run.picks()]


def test_a_zip_joins_a_study_without_any_run_or_pool(admin_client):
    names = ["all/mine/tulip/10.jpg", "all/mine/tulip/2.jpg", "all/theirs/tulip/1.jpg"]
    files = dict(zip(names, PHOTOS, strict=False)) | {"all/notes.txt": "Hello", "__MACOSX/a": ""}
    file = SimpleUploadedFile("picks.zip", zipped(files).getvalue())
    response = admin_client.post(reverse("pipeline:upload-picks"), {"file": file})
    work_off()
    assert "Added “mine”: 2 picks in “tulip”" in admin_client.get(response.url).text
    assert picked(Run.objects.get(method="mine")) == [names[1], names[0]]
    assert not Category.objects.get().pool().exists()
    study = create_from_options("own")
    assert {arm.label: arm.picks.count() for arm in study.arms.all()} == {"mine": 2, "theirs": 1}
    assert admin_client.get(Run.objects.first().get_absolute_url()).status_code == 200


def test_a_table_names_photos_of_the_pool_and_ranks_them():
    first, second, third = (photo.source for photo in make_category("tulip", 3).pool())
    rows = [f"Tulip,mine,{first},10", f"tulip,mine,{second},2", f"tulip,mine,{third},3"]
    (run,) = upload_file(table(*rows, header="category,method,file,rank"), "p.csv", picks=2)
    assert picked(run) == [second, third]
    assert run.layouts.get(rank=3).photo.source == first


def test_an_uploaded_run_has_the_rows_that_a_method_would_store():
    def rows(run):
        fields = ("rank", "photo", "fate", "similarity", "score", "x0")
        heads = ("cluster__rank", "cluster__photo", "cluster__size")
        return list(run.layouts.order_by("rank").values(*fields, *heads))

    category = make_category("tulip", 3)
    photos = list(category.pool())[::-1]
    (run,) = upload_file(
        table(*(f"tulip,mine,{photo.source}" for photo in photos)), "p.csv", picks=2
    )
    assert rows(run) == rows(make_run(category, "random", photos, picks=2))


def test_a_file_that_the_pool_has_is_the_same_photo():
    category = make_category("tulip", 4)
    make_run(category, "full", list(category.pool()))
    upload_file(zipped({"mine/tulip/a.jpg": PHOTOS[0], "mine/tulip/b.jpg": PHOTOS[0]}), "p.zip")
    assert category.photos.count() == 4
    assert create_from_options("both").categories.get().items.first().picks.count() == 2


def test_a_zip_may_hold_a_table_and_its_photos():
    files = {"x/picks.csv": table(r"tulip,mine,out\a.jpg").getvalue(), "x/out/a.jpg": PHOTOS[0]}
    assert picked(*upload_file(zipped(files), "p.zip")) == [r"out\a.jpg"]


def test_command_reads_files_beside_the_table(tmp_path):
    (tmp_path / "a.jpg").write_bytes(PHOTOS[0])
    (tmp_path / "picks.csv").write_bytes(table("tulip,mine,a.jpg").getvalue())
    call_command("upload", str(tmp_path / "picks.csv"))
    assert picked(Run.objects.done().get()) == ["a.jpg"]


def test_a_table_finds_files_in_any_case_and_form_of_accent(tmp_path):
    (tmp_path / "cafe\u0301").mkdir()
    (tmp_path / "cafe\u0301" / "É.JPG").write_bytes(PHOTOS[0])
    (tmp_path / "picks.csv").write_bytes(table("tulip,mine,café/é.jpg").getvalue())
    assert picked(*picks.upload_path(tmp_path / "picks.csv").runs) == ["café/é.jpg"]


def test_names_that_differ_only_in_case_stay_different_photos():
    photos = list(make_category("tulip", 2).pool())
    for photo, source in zip(photos, ("a.jpg", "A.jpg"), strict=True):
        photo.source = source
        photo.save()
    (run,) = upload_file(table("tulip,mine,A.jpg", "tulip,mine,a.jpg"), "p.csv")
    assert picked(run) == ["A.jpg", "a.jpg"]


def test_an_interrupted_upload_leaves_no_run_and_no_new_category(monkeypatch):
    def interrupted(model, columns, rows):
        insert(model, columns, rows)
        if Run.objects.filter(category__name="wren").exists():
            raise KeyboardInterrupt

    insert = uploaded_runs.insert
    monkeypatch.setattr(uploaded_runs, "insert", interrupted)
    tulip = make_category("tulip", 2)
    with pytest.raises(KeyboardInterrupt):
        upload_file(zipped({"m/tulip/a.jpg": PHOTOS[0], "m/wren/b.jpg": PHOTOS[1]}), "p.zip")
    assert (list(Run.objects.all()), list(Category.objects.all())) == ([], [tulip])


def test_a_browser_upload_cannot_name_files_on_the_server(tmp_path):
    (tmp_path / "a.jpg").write_bytes(PHOTOS[0])
    with pytest.raises(UserError, match=r"Line 2 .* not a photo of “tulip”"):
        upload_file(table(f"tulip,mine,{tmp_path}/a.jpg"), "p.csv")


def test_uploaded_picks_never_pass_for_a_built_in_method():
    (run,) = upload_file(zipped({"random/tulip/a.jpg": PHOTOS[0]}), "p.zip")
    assert run.method == "random (uploaded)"


def test_two_uploads_of_one_method_can_be_told_apart():
    runs = [upload_file(zipped({"mine/tulip/a.jpg": data}), "p.zip")[0] for data in PHOTOS[:2]]
    labels = [f"mine (version={run.version})" for run in runs]
    assert create_from_options("both", methods=labels).categories.get().items.count() == 2


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"m/c/a.jpg": PHOTOS[0], "m/c/b.jpg": b"<html>"}, "m/c/b.jpg.* not a usable photo"),
        ({"m/c/a.jpg": PHOTOS[0], "c/b.jpg": PHOTOS[1]}, "c/b.jpg .* method/category/photo"),
        ({"m/c/a.jpg": PHOTOS[0], "m/c/d/b.jpg": PHOTOS[1]}, "method/category/photo"),
        ({"p.csv": "category,method,file\nc,m,a.jpg\nc,,a.jpg", "a.jpg": PHOTOS[0]}, "Line 3"),
        ({"m/c/a.jpg": b"<html>", "m/c/b.jpg": PHOTOS[0][:999]}, "a.jpg.* be used: m/c/b.jpg"),
        ({"notes.txt": "Hello"}, "holds no picks"),
    ],
)
def test_a_bad_upload_is_named_and_stores_nothing(files, cause):
    with pytest.raises(UserError, match=cause):
        upload_file(zipped(files), "p.zip")
    assert [model.objects.count() for model in (Run, Image, Category)] == [0, 0, 0]


def test_a_file_that_changes_during_an_upload_is_not_stored_under_its_old_hash(tmp_path):
    write_photos(tmp_path / "mine", ["tulip"], 1)
    (file,) = tmp_path.glob("*/*/*")
    check = picks.IncludedFiles.hash_of

    def check_then_change(*arguments):
        file.write_bytes(PHOTOS[3])
        return check(*arguments)

    with (
        patch.object(picks.IncludedFiles, "hash_of", check_then_change),
        pytest.raises(UserError, match="changed"),
    ):
        picks.upload_path(tmp_path)
    assert not Image.objects.exists()
