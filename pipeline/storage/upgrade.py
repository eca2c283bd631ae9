"""Bringing the database up to this release, which every command does first."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from pipeline.errors import UserError

log = logging.getLogger(__name__)

OUR_APPS = ("iconic_site", "evaluation", "pipeline")
ADVISORY_LOCK = int.from_bytes(b"iconic")
UPGRADE_COPIES_KEPT = 3


def upgrade_database() -> None:
    with migration_lock():
        if not needs_migrating("The database"):
            return
        if connection.vendor == "sqlite" and connection.introspection.table_names():
            keep_safety_copy()
        migrate()


@contextmanager
def migration_lock() -> Iterator[None]:
    """One process at a time: of this data folder's on SQLite, of every host's on PostgreSQL."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # A transaction's lock, since behind a pooler a session's would outlive us. It is tried for
    # and not waited for, or else the waiters could hold every connection that the pool has.
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        holder.set_autocommit(False)
        while True:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [ADVISORY_LOCK])
            if cursor.fetchone()[0]:
                break
            holder.rollback()
            time.sleep(0.1)
        yield
        holder.rollback()  # or a pooler would throw its connection away


def needs_migrating(subject: str, alias: str = DEFAULT_DB_ALIAS) -> bool:
    executor = MigrationExecutor(connections[alias])
    unknown = set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations)
    if any(app in OUR_APPS for app, _ in unknown):
        raise UserError(f"{subject} is from a newer release of Iconic; upgrade Iconic to use it.")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def safety_path(occasion: str) -> Path:
    folder = settings.DATA_DIR / "safety-copies"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"before-{occasion}-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"


def keep_safety_copy() -> None:
    path = safety_path("upgrade")
    copy_sqlite(path)
    for old in sorted(path.parent.glob("before-upgrade-*.sqlite3"))[:-UPGRADE_COPIES_KEPT]:
        old.unlink()
    message = f"Upgrading the database; the old one is kept as {path}"
    log.info(message)
    print(message, file=sys.stderr)


def copy_sqlite(path: Path) -> None:
    """Write the database as it is at one instant, without holding up its writers."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
    except BaseException:
        path.unlink(missing_ok=True)
        raise
