"""Bringing a site back from a backup. The database changes last, and only if all else worked."""

import fcntl
import logging
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from shutil import copyfile
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import DatabaseError, connection
from tqdm import tqdm

from iconic_site.backups import databases
from iconic_site.backups.write import DATABASE, SECRET, contents, hashes, holds_a_site
from pipeline.errors import UserError
from pipeline.models import Image
from pipeline.storage import local, upgrade
from pipeline.storage.locks import data_folder_lock
from pipeline.storage.photos import has_original, original_name, read_original, save_original
from pipeline.storage.working import working_folder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Restored:
    held: str
    lacking: int  # originals that neither the backup nor the storage has
    old_database: Path | None


def restore(path: Path, replace: bool = False) -> Restored:
    """`path` is a backup, or a safety copy (a database alone)."""
    running = "The site is running; stop it and its workers, then restore."
    with (
        data_folder_lock(fcntl.LOCK_EX, running),
        working_folder(".restore-", settings.DATA_DIR) as folder,
    ):
        occupied = is_occupied()
        if occupied and not replace:
            raise UserError(
                "There is a site here already; restore into a new ICONIC_DATA_DIR "
                "(and an empty database), or add --replace."
            )
        database = Path(folder, DATABASE)
        with local.flushing_together():
            try:
                held, lacking = unpack(path, database)
            except (BadZipFile, KeyError, zlib.error, DatabaseError) as error:
                raise UserError(f"{path} is damaged, or is not a backup of Iconic.") from error
        with local.descriptor(database) as file:
            os.fsync(file)
        old = upgrade.safety_path("restore") if occupied else None
        databases.replace_with(database, old)
        with suppress(FileNotFoundError):
            Path(folder, SECRET).chmod(0o600)
            Path(folder, SECRET).replace(settings.DATA_DIR / SECRET)
    log.info("Restored %s: %s", path, held)
    return Restored(held, lacking, old)


def is_occupied() -> bool:
    try:
        return Image._meta.db_table in connection.introspection.table_names() and holds_a_site()
    except DatabaseError:
        if connection.vendor == "sqlite":
            return True  # a damaged database is still somebody's
        raise


def unpack(path: Path, database: Path) -> tuple[str, int]:
    if path.suffix == ".sqlite3":
        copyfile(path, database)
        with suppress(FileNotFoundError):
            copyfile(f"{path}-wal", f"{database}-wal")
        held, originals = prepare(database)
        return held, sum(not has_original(sha256) for sha256 in originals)
    with ZipFile(path) as archive:
        archive.extractall(database.parent, [DATABASE, SECRET])
        held, originals = prepare(database)
        names, lacking = set(archive.namelist()), 0
        for sha256 in tqdm(originals, unit=" photos", leave=False, disable=None):
            if (name := original_name(sha256)) in names:
                put_back(sha256, archive.read(name))
            elif not has_original(sha256):
                lacking += 1
    return held, lacking


def put_back(sha256: str, data: bytes) -> None:
    with suppress(FileNotFoundError):
        if read_original(sha256) == data:
            return
    save_original(sha256, data)


def prepare(database: Path) -> tuple[str, list[str]]:
    """Bring a backup's database up to this release; return what it holds, and its originals."""
    with databases.opened(database) as alias:
        originals = hashes(alias)
        if upgrade.needs_migrating("The backup", alias):
            upgrade.migrate(alias)
        return contents(alias), originals
