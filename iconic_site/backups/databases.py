"""Moving the database to and from an SQLite file, whichever database the site uses."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import Model

from pipeline.storage import upgrade
from pipeline.storage.bulk import batched

FILE_ALIAS = "file"
ROWS_AT_ONCE = 500


@contextmanager
def opened(path: Path) -> Iterator[str]:
    """Make an SQLite file available to the ORM, under the alias that is yielded."""
    options = {"init_command": "PRAGMA journal_mode=DELETE; PRAGMA synchronous=OFF"}
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
    connections.settings[FILE_ALIAS] = connection.settings_dict | database
    try:
        yield FILE_ALIAS
    finally:
        connections[FILE_ALIAS].close()
        del connections[FILE_ALIAS], connections.settings[FILE_ALIAS]


def snapshot(path: Path) -> None:
    """Write the site's database, as it is at one instant, while the site goes on writing."""
    if connection.vendor == "sqlite":
        upgrade.copy_sqlite(path)
        return
    with opened(path) as file:
        upgrade.migrate(file)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            copy_tables(DEFAULT_DB_ALIAS, file)


def replace_with(path: Path, keep_as: Path | None) -> None:
    """Make this file's rows the site's, in one step, first keeping the old ones if asked."""
    if connection.vendor != "sqlite":
        upgrade.upgrade_database()
        if keep_as:
            snapshot(keep_as)
        with opened(path) as file:
            copy_tables(file, DEFAULT_DB_ALIAS)
        return
    # By files rather than SQL, because the old database may be too damaged to open.
    connection.close()
    live = Path(connection.settings_dict["NAME"])
    for suffix in ("", "-wal"):
        if keep_as and Path(f"{live}{suffix}").exists():
            shutil.copyfile(f"{live}{suffix}", f"{keep_as}{suffix}")
    for suffix in ("-wal", "-shm"):
        Path(f"{live}{suffix}").unlink(missing_ok=True)
    path.chmod(0o600)
    path.replace(live)


def copy_tables(source: str, target: str) -> None:
    """Replace every row of `target`. Foreign keys are checked at the end, so any order will do."""
    models = [m for m in apps.get_models(include_auto_created=True) if not m._meta.proxy]
    operations = connections[target].ops
    tables = [model._meta.db_table for model in models]
    with transaction.atomic(target), connections[target].cursor() as cursor:
        for statement in operations.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in models:
            copy_rows(model, source, target)
        for statement in operations.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def copy_rows(model: type[Model], source: str, target: str) -> None:
    database, fields = connections[target], model._meta.local_concrete_fields
    quote = database.ops.quote_name
    sql = (
        f"INSERT INTO {quote(model._meta.db_table)} "
        f"({', '.join(quote(str(field.column)) for field in fields)}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    rows = model._base_manager.using(source).order_by().values_list(*(f.attname for f in fields))
    with database.cursor() as cursor:
        for batch in batched(rows.iterator(ROWS_AT_ONCE), ROWS_AT_ONCE):
            prepared = [
                [f.get_db_prep_save(value, database) for f, value in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(sql, prepared)
