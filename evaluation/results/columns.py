"""Many rows of a query, without the cost of the ORM for each."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from numpy.typing import NDArray


def batches(rows: QuerySet[Any, Any], size: int) -> Iterator[list[tuple[Any, ...]]]:
    """A query's rows as the database gives them."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while batch := cursor.fetchmany(size):
            yield batch


def integer_columns(rows: QuerySet[Any], *names: str) -> NDArray[np.int64]:
    """(columns, rows)"""
    values = chain.from_iterable(chain.from_iterable(batches(rows.values_list(*names), 500)))
    return np.fromiter(values, np.int64).reshape(-1, len(names)).T
