"""Django's PostgreSQL backend, made safe from dead hosts and fit for a pooler such as PgBouncer."""

import time
from typing import Any

from django.db.backends.postgresql import base

# A host that dies inside a transaction must not keep its rows locked. DATABASE_URL's own
# `options` come first.
NOTICE_DEAD_HOSTS = """
    SELECT set_config(name, seconds, false)
    FROM (VALUES ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '2'))
    AS ours (name, seconds) JOIN pg_settings USING (name) WHERE source <> 'client'
"""
# Behind a pooler the server sees no host die, so it ends a transaction that has gone silent.
LONGEST_SILENCE = "5min"


class DatabaseWrapper(base.DatabaseWrapper):
    is_pooled = False

    def init_connection_state(self) -> None:
        super().init_connection_state()
        # A pooler greets its clients with a process id of its own invention.
        (served_by,) = self.connection.execute("SELECT pg_backend_pid()").fetchone()
        self.is_pooled = served_by != self.connection.info.backend_pid
        if self.is_pooled:
            self.close_at = time.monotonic()  # after each request, or idle threads drain the pool
        else:
            self.connection.execute(NOTICE_DEAD_HOSTS)

    def set_autocommit(self, autocommit: bool, *args: Any, **options: Any) -> None:
        super().set_autocommit(autocommit, *args, **options)
        if self.is_pooled and not autocommit:
            with self.wrap_database_errors:
                self.connection.execute(
                    f"SET LOCAL idle_in_transaction_session_timeout = '{LONGEST_SILENCE}'"
                )

    def chunked_cursor(self) -> Any:
        """A cursor on the server, unless the next statement may go to another connection there."""
        self.ensure_connection()
        if self.is_pooled and not self.in_atomic_block:
            return self.cursor()
        return super().chunked_cursor()
