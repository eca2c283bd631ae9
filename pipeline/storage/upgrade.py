"""Bringing the database up to this release, which every command does first."""

import logging
import pkgutil
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.recorder import MigrationRecorder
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
    applied = set(MigrationRecorder(connections[alias]).applied_migrations())
    shipped = set(shipped_migrations())
    if any(app in OUR_APPS for app, _ in applied - shipped):
        raise UserError(f"{subject} is from a newer release of Iconic; upgrade Iconic to use it.")
    return not shipped <= applied


def shipped_migrations() -> list[tuple[str, str]]:
    """Each one's app and name, from its file's name: importing them would slow every command."""
    return [
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    ]


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    database = connections[alias]
    if database.vendor == "sqlite" and not database.introspection.table_names():
        create_tables(alias)
    else:
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def create_tables(alias: str) -> None:
    """Make an empty database as the migrations would, without the seconds that they take."""
    record = MigrationRecorder.Migration
    with connections[alias].schema_editor() as editor:  # one transaction
        editor.create_model(record)
        for model in apps.get_models():
            if model._meta.can_migrate(alias):
                editor.create_model(model)
        record.objects.using(alias).bulk_create(
            record(app=app, name=name) for app, name in shipped_migrations()
        )
    emit_post_migrate_signal(verbosity=0, interactive=False, db=alias)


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
