"""A backup: one zip file with the database, the secret key and every original."""

import logging
import os
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from tqdm import tqdm

from evaluation.models import Assignment, Study
from iconic_site.backups import databases
from pipeline.errors import UserError
from pipeline.models import Category, Image, Photo
from pipeline.storage.keeping import keeping_files
from pipeline.storage.photos import original_name, read_original
from pipeline.storage.working import working_folder

log = logging.getLogger(__name__)

DATABASE, SECRET = "iconic.sqlite3", "secret-key"


def holds_a_site() -> bool:
    people = User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return people.exists() or any(
        rows.exists() for rows in (Category.every, Study.objects, Image.objects)
    )


def contents(alias: str) -> str:
    answers = Assignment.objects.using(alias).exclude(submitted=None)
    return (
        f"photos {Photo.every.using(alias).count():,}, "
        f"studies {Study.objects.using(alias).count():,}, answers {answers.count():,}"
    )


def hashes(alias: str) -> list[str]:
    return list(Image.objects.using(alias).order_by("pk").values_list("sha256", flat=True))


def back_up(path: Path, with_photos: bool = True) -> tuple[str, list[str]]:
    """Return what the backup holds, and the hashes of originals that storage has lost."""
    if not holds_a_site():
        raise UserError(f"There is no site in {settings.DATA_DIR}; set ICONIC_DATA_DIR to yours.")
    # Beside the backup, whose disk must have the room anyway. Only a whole one gets its name.
    with working_folder(".iconic-backup-", path.parent) as folder, keeping_files():
        database = Path(folder, DATABASE)
        databases.snapshot(database)
        with databases.opened(database) as alias:
            held, originals = contents(alias), hashes(alias) if with_photos else []
        with NamedTemporaryFile(dir=folder, delete=False) as file:
            with ZipFile(file, "w") as archive:
                archive.write(database, DATABASE, ZIP_DEFLATED, compresslevel=1)
                archive.writestr(SECRET, settings.SECRET_KEY)
                lost = add_originals(archive, originals)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
    log.info("Backed up to %s: %s", path, held)
    return held, lost


def add_originals(archive: ZipFile, originals: list[str]) -> list[str]:
    lost = []
    for sha256 in tqdm(originals, unit=" photos", leave=False, disable=None):
        try:
            archive.writestr(original_name(sha256), read_original(sha256))
        except FileNotFoundError:
            if not Image.objects.filter(sha256=sha256).exists():
                raise UserError("Photos were deleted during the backup; make it again.") from None
            lost.append(sha256)
    return lost
