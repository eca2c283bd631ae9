"""PostgreSQL, reached directly and through a real PgBouncer."""

import os
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from tests.support import ICONIC, Site, eventually, write_photos

pytestmark = pytest.mark.skipif(not settings.DATABASE_URL, reason="needs PostgreSQL")

CONFIGURATION = """\
[databases]
* = host={HOST} port={PORT} user={USER} {password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {mode}
default_pool_size = {size}
; Each transaction gets another connection, which remembers nothing.
server_round_robin = 1
server_reset_query_always = 1
"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def pgbouncer(mode, size):
    """Give its port."""
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    database = connection.settings_dict | {"PORT": connection.settings_dict["PORT"] or 5432}
    password = database["PASSWORD"] and f"password={database['PASSWORD']}"
    with TemporaryDirectory() as folder:
        file = Path(folder, "pgbouncer.ini")
        file.write_text(
            CONFIGURATION.format(**database, password=password, port=port, mode=mode, size=size)
        )
        as_user = [] if os.getuid() else ["--user", "nobody"]  # it refuses to run as root
        with subprocess.Popen([program, *as_user, file]) as process:
            try:
                eventually(lambda: listens(port))
                yield port
            finally:
                process.kill()


def connected(**changes):
    other = connection.copy()
    other.settings_dict |= changes
    return closing(other)


def ask(database, sql):
    with database.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]


def test_server_watches_a_direct_connection_unless_the_user_says_otherwise(db):
    assert ask(connection, "SHOW tcp_keepalives_idle") == "10"
    with connected(OPTIONS={"options": "-c tcp_keepalives_idle=77"}) as own:
        assert ask(own, "SHOW tcp_keepalives_idle") == "77"


def test_silent_host_behind_a_pooler_loses_its_locks(db, monkeypatch):
    monkeypatch.setattr("iconic_site.postgres.base.LONGEST_SILENCE", "1s")
    take = "SELECT pg_try_advisory_xact_lock(1)"
    with pgbouncer("transaction", 2) as port, connected(HOST="127.0.0.1", PORT=port) as silent:
        silent.set_autocommit(False)
        assert ask(silent, take)
        assert not ask(connection, take)
        eventually(lambda: ask(connection, take), 20)
        with pytest.raises(DatabaseError):
            ask(silent, "SELECT 1")


@pytest.mark.parametrize(("mode", "size"), [("session", 20), ("transaction", 2)])
def test_hosts_migrate_run_export_and_back_up_through_it(transactional_db, tmp_path, mode, size):
    call_command("migrate", "sessions", "zero", verbosity=0)
    write_photos(tmp_path / "photos", ["tulip"], 12)
    with pgbouncer(mode, size) as port:
        address = urlsplit(os.environ["DATABASE_URL"])._replace(netloc=f"any@127.0.0.1:{port}")
        hosts = [Site(tmp_path / name, DATABASE_URL=address.geturl()) for name in "abc"]
        started = [subprocess.Popen([*ICONIC, "login"], env=host.environment) for host in hosts]
        assert [command.wait(120) for command in started] == [0, 0, 0]

        site = hosts[0]
        site.run("add", tmp_path / "photos", timeout=120)
        site.run("run", "--method", "random", timeout=120)
        site.run("backup", tmp_path / "site.zip", timeout=120)
        assert len(site.table("export", "photos")) == 12
        assert site.table("export", "picks")
        held = """
            SELECT COUNT(*) FROM pg_locks JOIN pg_database ON oid = database
            WHERE locktype = 'advisory' AND datname = current_database()
        """
        assert ask(connection, held) == 0
