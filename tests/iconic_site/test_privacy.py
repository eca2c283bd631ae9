"""What other accounts on the machine can read, in a data folder that the user made."""

import os
import stat

import pytest

from tests.support import write_photos

HARMLESS = {"address", "reserve", "working"}


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(folder):
    return {path.name for path in folder.iterdir() if path.stat().st_mode & 0o077} - HARMLESS


def test_only_the_users_own_files_stay_readable(site, tmp_path):
    folder = site.folder
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    write_photos(tmp_path / "photos", ["tulip"], 2)
    site.run("add", tmp_path / "photos")
    assert open_to_others(folder) == {"notes.txt"}

    site.run("backup", folder / "site.zip")
    site.run("restore", folder / "site.zip", "--replace")
    assert open_to_others(folder) == {"notes.txt"}

    ours = [folder / name for name in ("iconic.sqlite3", "iconic.log", "files", "safety-copies")]
    for path in ours:  # as an earlier release left them
        path.chmod(0o755 if path.is_dir() else 0o644)
    site.serve("--workers", 0)
    assert (folder / "iconic.sqlite3-wal").exists()
    assert open_to_others(folder) == {"notes.txt"}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o755
