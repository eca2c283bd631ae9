"""Turkle needs Django 4.2, which has no setting for IMMEDIATE transactions."""

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        self.connection.execute("PRAGMA journal_mode=WAL")

    def _start_transaction_under_autocommit(self) -> None:
        self.cursor().execute("BEGIN IMMEDIATE")
