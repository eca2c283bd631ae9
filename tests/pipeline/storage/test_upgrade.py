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


def test_database_from_a_newer_release_is_refused(db):
    MigrationRecorder(connection).record_applied("pipeline", "9999_from_the_future")
    with pytest.raises(UserError, match="newer release"):
        upgrade_database()
