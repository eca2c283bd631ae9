"""Names and tables that are not Unicode, through every kind of import."""

import io
import tarfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from pipeline.errors import UserError
from pipeline.imports.box_job import launch_box_import
from pipeline.imports.picks_job import launch_picks_upload
from pipeline.models import Box, Category, Import, Photo, Run
from tests.importing import add, pools, write, zipped
from tests.mock_web import picture
from tests.support import work_off

pytestmark = pytest.mark.django_db


def unmarked_zip(files, encoding):
    """A zip whose names are in this encoding, and do not say so."""
    raw = [name.encode(encoding) for name in files]
    stand_ins = [chr(ord("q") + n) * len(name) for n, name in enumerate(raw)]
    data = zipped(dict(zip(stand_ins, files.values(), strict=True)))
    for stand_in, name in zip(stand_ins, raw, strict=True):
        data = data.replace(stand_in.encode(), name)
    return data


def old_tar(files, encoding):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT, encoding=encoding) as tar:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return file.getvalue()


def saved(folder, data):
    return write(folder, {"given.zip": data}) / "given.zip"


@pytest.mark.parametrize("pack", [unmarked_zip, old_tar])
@pytest.mark.parametrize(("encoding", "folder"), [("cp932", "ソウル"), ("cp850", "São João")])
def test_names_that_are_not_unicode_stop_until_their_encoding_is_named(
    tmp_path, pack, encoding, folder
):
    path = saved(tmp_path, pack({f"{folder}/1.jpg": picture(1)}, encoding))
    for source in (path, tmp_path):  # by itself, and as one of a folder's archives
        assert "A name in given.zip is not Unicode" in add(source).error
    assert pools() == {}
    job = add(path, encoding=encoding)
    assert pools() == {folder: [f"{folder}/1.jpg"]}
    assert job.notes == [
        f"Read the names in given.zip with the encoding {encoding}, which gives “{folder}/1.jpg”."
    ]


def test_a_name_that_passes_for_utf_8_is_read_like_the_others(tmp_path):
    files = {"猫/1.jpg": picture(1), "狗/1.jpg": picture(2)}
    add(saved(tmp_path, unmarked_zip(files, "gbk")), encoding="gbk")
    assert set(pools()) == {"猫", "狗"}


@pytest.mark.parametrize(
    ("pack", "encoding"),
    [(unmarked_zip, ""), (old_tar, ""), (lambda files, _: zipped(files), "cp1250")],
)
def test_utf_8_names_need_no_encoding_and_marked_ones_take_none(tmp_path, pack, encoding):
    add(saved(tmp_path, pack({"ねこ/1.jpg": picture(1)}, "utf-8")), encoding=encoding)
    assert pools() == {"ねこ": ["ねこ/1.jpg"]}


@pytest.mark.parametrize(
    "table",
    ["category,file,author\nfox,é.jpg,Zoë", "file,author\né.jpg,Zoë"],
    ids=["manifest", "credit"],
)
def test_a_table_among_photos_is_never_dropped_for_its_encoding(tmp_path, table):
    files = {"table.csv": table.encode("mac_roman"), "é.jpg": picture(1)}
    path = saved(tmp_path, zipped(files))
    assert "Line 2 of table.csv is not Unicode" in add(path).error
    add(path, encoding="mac_roman")
    assert Photo.objects.get().author == "Zoë"


def test_a_note_that_is_not_unicode_stops_nothing(tmp_path):
    add(saved(tmp_path, zipped({"a.jpg": picture(1), "README.txt": "Voilà".encode("cp1252")})))
    assert pools() == {"given": ["a.jpg"]}


def test_workers_on_a_shared_queue_get_the_decoded_names_and_the_notes(tmp_path, settings):
    settings.SHARED_QUEUE = True
    path = saved(tmp_path, unmarked_zip({"żółw/1.jpg": picture(1)}, "cp852"))
    assert "encoding cp852" in add(path, encoding="cp852").notes[0]
    assert set(pools()) == {"żółw"}


@pytest.mark.parametrize("command", [["add"], ["upload"], ["study", "import", "mine"]])
def test_an_unknown_encoding_is_refused_at_once(tmp_path, command):
    with pytest.raises(CommandError, match="no encoding called “klingon”"):
        call_command(*command, str(tmp_path), "--encoding", "klingon")


def test_the_upload_command_takes_an_encoding(tmp_path):
    path = saved(tmp_path, unmarked_zip({"mine/żółw/1.jpg": picture(1)}, "cp852"))
    with pytest.raises(UserError, match="--encoding"):
        call_command("upload", str(path))
    call_command("upload", str(path), "--encoding", "cp852")
    assert Run.objects.get().category.name == "żółw"


def choose(client, job, encoding):
    client.post(reverse("pipeline:retry", args=[job.pk]), {"encoding": encoding})
    work_off(job)
    return client.get(job.get_absolute_url()).text


def test_a_wrong_choice_can_be_followed_by_another(admin_client, researcher_client):
    table = "category,method,file\nżółw,mine,żółw.jpg".encode("cp1250")
    file = io.BytesIO(zipped({"p.csv": table, "żółw.jpg": picture(1)}))
    work_off(job := launch_picks_upload(file, "p.zip"))
    assert 'name="encoding"' not in researcher_client.get(job.get_absolute_url()).text
    assert "no encoding called" in choose(admin_client, job, "klingon")
    page = choose(admin_client, job, "windows-1252")
    assert "is not a photo of" in page
    assert 'value="windows-1250"' in page
    assert "1 pick in “żółw”" in choose(admin_client, job, "windows-1250")
    choose(admin_client, job, "cp850")  # from a tab that was left open
    assert (job.encoding, Run.objects.count()) == ("windows-1250", 1)


def test_an_upload_of_photos_is_kept_while_its_encoding_is_chosen(admin_client):
    file = SimpleUploadedFile("p.zip", unmarked_zip({"кошка/1.jpg": picture(1)}, "cp866"))
    admin_client.post(reverse("pipeline:add"), {"files": [file]})
    work_off(job := Import.objects.get())
    assert "кошка/1.jpg" in admin_client.get(job.get_absolute_url()).text
    choose(admin_client, job, "cp866")
    assert Category.objects.get().name == "кошка"
    assert not job.encoding_choices()


def test_a_table_of_boxes_takes_an_encoding_by_command_and_on_its_page(admin_client, tmp_path):
    add(write(tmp_path / "fox", {"żółw.jpg": picture(1)}))
    table = "file,x0,y0,x1,y1\nżółw.jpg,0.1,0.1,0.5,0.5".encode("cp1250")
    path = str(write(tmp_path, {"boxes.csv": table}) / "boxes.csv")
    with pytest.raises(UserError, match=r"Line 2 .* --encoding"):
        call_command("boxes", path)
    work_off(job := launch_box_import(io.BytesIO(table), "boxes.csv"))
    assert "żółw.jpg" in admin_client.get(job.get_absolute_url()).text
    admin_client.post(reverse("pipeline:retry", args=[job.pk]), {"encoding": "windows-1250"})
    work_off()
    Box.objects.get().delete()
    call_command("boxes", path, "--encoding", "cp1250")
    assert Box.objects.get().box == (0.1, 0.1, 0.5, 0.5)


def test_coco_takes_an_encoding_too(tmp_path):
    add(write(tmp_path / "fox", {"żółw.jpg": picture(1)}))
    coco = '{"images": [{"id": 1, "file_name": "żółw.jpg"}], '
    coco += '"annotations": [{"image_id": 1, "bbox": [5, 5, 20, 20]}]}'
    path = str(write(tmp_path, {"b.json": coco.encode("cp1250")}) / "b.json")
    with pytest.raises(UserError, match=r"Line 1 .*¿ó³w.* --encoding"):
        call_command("boxes", path)
    call_command("boxes", path, "--encoding", "cp1250")
    assert Box.objects.count() == 1
