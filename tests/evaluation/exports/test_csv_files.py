"""Every CSV has a byte-order mark in a file, and none on standard output."""

from codecs import BOM_UTF8
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command

from pipeline.models import Import
from tests.evaluation.kinds.support import MARK, add_photo, launch, marked, work
from tests.importing import write
from tests.mock_web import picture


@pytest.fixture
def study(transactional_db):
    add_photo("żółw", "猫.jpg", marked())
    work(study := launch("boxes", "Boxes", quota=1), lambda name: list(MARK))
    return study


def is_marked_once(data):
    return data.startswith(BOM_UTF8) and data.count(BOM_UTF8) == 1


@pytest.mark.parametrize(
    "command", ["export photos", "export picks", "study payments Boxes", "study export Boxes boxes"]
)
def test_a_saved_table_is_the_printed_one_with_a_mark(study, tmp_path, command):
    call_command(*command.split(), stdout=(printed := StringIO()))
    call_command(*command.split(), "-o", str(tmp_path / "saved.csv"))
    assert printed.getvalue()[0].isalpha()
    assert (tmp_path / "saved.csv").read_bytes() == BOM_UTF8 + printed.getvalue().encode()


def test_downloads_and_the_zip_of_everything_are_marked(study, admin_client):
    own = [
        f"/studies/{study.pk}/{name}.csv" for name in ("payments", "invitations", "export/boxes")
    ]
    for path in [*own, "/exports/photos.csv", "/exports/picks.csv"]:
        assert is_marked_once(admin_client.get(path).getvalue()), path
    archive = ZipFile(BytesIO(admin_client.get(f"/studies/{study.pk}/export/all.zip").getvalue()))
    for name in archive.namelist():
        assert is_marked_once(archive.read(name)) == name.endswith(".csv"), name


def test_an_imports_report_is_marked(commands, admin_client, tmp_path):
    folder = write(tmp_path / "żółw", {"1.jpg": picture(1)})
    commands.run("add", folder, "--report", tmp_path / "report.csv", "--workers", 1)
    downloaded = admin_client.get(f"{Import.objects.get().get_absolute_url()}report.csv").getvalue()
    assert downloaded == (tmp_path / "report.csv").read_bytes()
    assert is_marked_once(downloaded)


def test_csv_is_not_saved_under_another_formats_name(db, tmp_path):
    with pytest.raises(CommandError, match=r"only as CSV; name it .*picks\.csv"):
        call_command("export", "picks", "-o", str(tmp_path / "picks.xlsx"))
