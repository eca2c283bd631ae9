import os
import subprocess
import zipfile
from itertools import takewhile

import pytest
import requests
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection

from evaluation.crowd import assignments, recruiting
from evaluation.models import Assignment
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from iconic_site.deletion.launch import launch_deletion
from iconic_site.management.missing_runs import launch_missing_runs
from pipeline.models import Category, Image, Run
from pipeline.storage.photos import delete_files, has_original, original_name
from tests.support import eventually, make_category, make_run, work_off


@pytest.fixture
def study(transactional_db):
    tulips = make_category("tulip", 8)
    make_run(tulips, "first", tulips.pool()[:4])
    make_run(tulips, "second", tulips.pool()[2:])
    study = create_from_options("paid")
    lifecycle.open_study(study)
    for _ in range(3):
        assignment = assignments.resume(recruiting.enrol(study, "open", ""))
        assignments.submit(assignment, [n % 2 for n in range(len(assignment.order))])
    return study


def originals(folder):
    return {path.name: path.read_bytes() for path in folder.glob("files/originals/*/*")}


def test_backup_of_a_live_site_brings_back_every_vote_and_photo(study, commands, site, tmp_path):
    commands.serve("--workers", 0)
    backup = commands.run("backup", tmp_path).stdout.strip()
    assert requests.get(f"{commands.url}/health").ok
    assert "The site is running" in commands.run("restore", backup, "--replace", check=False).stderr

    assert "photos 8, studies 1, answers 3" in site.run("restore", backup).stderr
    export = ("study", "export", "paid", "votes")
    votes = site.run(*export).stdout
    assert (votes.count("\n"), votes) == (31, commands.run(*export).stdout)
    assert len(originals(site.folder)) == 8
    assert originals(site.folder) == originals(commands.folder)
    assert (site.folder / "secret-key").read_text() == (commands.folder / "secret-key").read_text()


def test_restore_replaces_a_site_only_when_asked_and_only_from_a_whole_backup(
    study, commands, tmp_path
):
    commands.run("backup", backup := tmp_path / "backup.zip")
    Assignment.objects.all().delete()
    sha256 = Image.objects.first().sha256
    delete_files(sha256)
    assert "--replace" in commands.run("restore", backup, check=False).stderr

    data = bytearray(backup.read_bytes())
    data[zipfile.ZipFile(backup).infolist()[-1].header_offset + 500] ^= 1
    (damaged := tmp_path / "damaged.zip").write_bytes(data)
    assert "is damaged" in commands.run("restore", damaged, "--replace", check=False).stderr
    assert not Assignment.objects.exists()

    connection.close()
    assert "is kept as" in commands.run("restore", backup, "--replace").stderr
    assert (study.answers().count(), has_original(sha256)) == (3, True)
    assert Category.objects.create(name="later").pk > Category.objects.get(name="tulip").pk


def test_backup_names_a_lost_file_and_still_keeps_the_rest(study, commands, tmp_path):
    photo = Category.objects.get().pool()[0]
    default_storage.delete(original_name(photo.image.sha256))
    result = commands.run("backup", tmp_path / "backup.zip", check=False)
    assert (result.returncode, photo.source in result.stderr) == (1, True)
    assert len(zipfile.ZipFile(tmp_path / "backup.zip").namelist()) == 2 + 7


def test_backup_of_an_empty_folder_is_refused(commands, tmp_path):
    assert "There is no site" in commands.run("backup", tmp_path, check=False).stderr


def test_the_next_command_clears_what_a_killed_backup_left(study, commands, tmp_path):
    stuck = settings.MEDIA_ROOT / original_name(Image.objects.first().sha256)
    stuck.unlink()
    os.mkfifo(stuck)  # the backup waits at this photo
    with subprocess.Popen(commands.command("backup", tmp_path), env=commands.environment) as backup:
        try:
            eventually(lambda: list(tmp_path.glob(".iconic-backup-*/tmp*")))
            commands.run("export", "photos")
            assert list(tmp_path.glob(".iconic-backup-*/iconic.sqlite3"))
        finally:
            backup.kill()
    commands.run("export", "photos")
    assert list(tmp_path.iterdir()) == []


def test_start_brings_back_no_deleted_run_or_study_after_a_restore(study, commands, site, tmp_path):
    lifecycle.close_study(study)
    lifecycle.delete_study(study)
    work_off(*launch_missing_runs())
    work_off(launch_deletion(Run.objects.get(method="shape")))
    site.run("restore", commands.run("backup", tmp_path).stdout.strip())
    start = site.command("start", "--port", 0)
    with subprocess.Popen(start, env=site.environment, stderr=subprocess.PIPE, text=True) as server:
        said = list(takewhile(lambda line: "Ctrl-C" not in line, server.stderr))
        server.terminate()
    assert "The last one was deleted" in said[-1]
    assert "shape" not in {row["method"] for row in site.table("export", "picks")}
