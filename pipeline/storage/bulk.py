"""Handling a pool's worth of rows at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models

T = TypeVar("T")

IDS_A_QUERY = 900  # below the fewest parameters that any SQLite allows


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def insert(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert plain values, skipping conflicts, without the cost of a model instance per row."""
    quote = connection.ops.quote_name
    sql = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) "
        f"VALUES ({', '.join(['%s'] * len(columns))}) ON CONFLICT DO NOTHING"
    )
    with connection.cursor() as cursor:
        cursor.executemany(sql, list(rows))


def own_columns(model: type[models.Model]) -> list[str]:
    """Those of its own table, without its parent's, and without an id that the database gives."""
    return [
        field.attname for field in model._meta.local_fields if field is not model._meta.auto_field
    ]


def stored_rows(
    model: type[models.Model], instances: Sequence[models.Model], columns: Sequence[str] = ()
) -> Iterator[tuple[Any, ...]]:
    """Their values, as `insert` takes them. One that repeats down a column is converted once."""
    database = connections[DEFAULT_DB_ALIAS]

    def column(name: str) -> Iterator[Any]:
        field: Any = model._meta.get_field(name)
        for value, same in groupby(map(attrgetter(name), instances)):
            stored = field.get_db_prep_save(value, database)
            yield from (stored for _ in same)

    return zip(*map(column, columns or own_columns(model)), strict=True)


def insert_copies(instance: models.Model, count: int) -> list[int]:
    """Save an instance, and copy its row until there are `count`. Gives their ids, in order."""
    instance.save()
    quote = connection.ops.quote_name
    table = quote(instance._meta.db_table)
    names = ", ".join(map(quote, own_columns(type(instance))))
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE copies (n) AS "
            "(SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < %s) "
            f"INSERT INTO {table} ({names}) "
            f"SELECT {names} FROM {table}, copies WHERE id = %s AND n > 1 RETURNING id",
            [count, instance.pk],
        )
        return [instance.pk, *sorted(pk for (pk,) in cursor.fetchall())]


def insert_from(model: type[models.Model], columns: Sequence[str], rows: Any) -> None:
    """Insert the rows of a `values_list`, which never leave the database."""
    quote, (select, values) = connection.ops.quote_name, rows.query.sql_with_params()
    names = ", ".join(map(quote, columns))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {quote(model._meta.db_table)} ({names}) {select}", values)


def delete_plainly(model: type[models.Model], ids: Any) -> int:
    """Delete the rows whose ids a query gives, with no cascade, and count them."""
    table, (select, values) = model._meta.db_table, ids.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {connection.ops.quote_name(table)} WHERE id IN ({select})", values
        )
        return int(cursor.rowcount)
