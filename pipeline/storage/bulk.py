"""Handling a pool's worth of rows at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models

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
