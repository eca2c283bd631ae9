import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from pipeline.errors import UserError
from pipeline.models import Category
from pipeline.storage.upgrade import upgrade_database
from tests.support import ICONIC, Site


@pytest.fixture
def outdated(transactional_db):
    """A database that lacks a table of this release."""
    Category.objects.create(name="tulip")
    call_command("migrate", "sessions", "zero", verbosity=0)


def test_sqlite_file_is_copied_before_it_is_migrated(outdated):
    if connection.vendor != "sqlite":
        call_command("migrate", verbosity=0)
        pytest.skip("only SQLite has a file")
    upgrade_database()
    upgrade_database()
    [copy] = settings.DATA_DIR.glob("safety-copies/before-upgrade-*")
    with closing(sqlite3.connect(copy)) as old:
        assert old.execute("SELECT name FROM pipeline_category").fetchall() == [("tulip",)]
        assert ("django_session",) not in old.execute("SELECT name FROM sqlite_master")
    assert "django_session" in connection.introspection.table_names()


@pytest.mark.skipif(not settings.DATABASE_URL, reason="only PostgreSQL is shared between hosts")
def test_hosts_that_start_together_migrate_once(outdated, commands, tmp_path):
    url = commands.environment["DATABASE_URL"]
    hosts = [Site(tmp_path / name, DATABASE_URL=url) for name in "abcd"]
    started = [subprocess.Popen([*ICONIC, "login"], env=host.environment) for host in hosts]
    assert [command.wait() for command in started] == [0, 0, 0, 0]
    assert MigrationRecorder.Migration.objects.filter(app="sessions").count() == 1


def contents(site):
    """Each table's columns, keys, indexes and count of rows, in any order and by any name."""
    with closing(sqlite3.connect(site.folder / "iconic.sqlite3")) as database:

        def ask(sql):
            return database.execute(sql).fetchall()

        tables = {
            table: (
                {column[1:] for column in ask(f"PRAGMA table_xinfo({table})")},
                {key[2:] for key in ask(f"PRAGMA foreign_key_list({table})")},
                sorted(
                    str((unique, partial, [key[2:] for key in ask(f"PRAGMA index_xinfo({name})")]))
                    for _, name, unique, _, partial in ask(f"PRAGMA index_list({table})")
                ),
                sql.count("CHECK"),
                ask(f"SELECT count(*) FROM {table}"),
            )
            for table, sql in ask("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
            if table != "sqlite_sequence"
        }
        return tables, set(ask("SELECT app, name FROM django_migrations"))


def test_new_database_is_what_the_migrations_make(tmp_path):
    new, migrated = Site(tmp_path / "new"), Site(tmp_path / "migrated")
    new.run("export", "photos", check=False)
    migrated.run("migrate")
    assert contents(new) == contents(migrated)


def test_database_from_a_newer_release_is_refused(db):
    MigrationRecorder(connection).record_applied("pipeline", "9999_from_the_future")
    with pytest.raises(UserError, match="newer release"):
        upgrade_database()
