"""Recording what became of arrivals."""

from collections.abc import Sequence

from django.db import connection

from pipeline.models import Arrival

Outcome = tuple[str, int | None, str, int]  # an arrival's state, image, reason and id


def record(outcomes: Sequence[Outcome]) -> None:
    sql = f"UPDATE {Arrival._meta.db_table} SET state=%s, image_id=%s, reason=%s WHERE id=%s"
    with connection.cursor() as cursor:
        cursor.executemany(sql, outcomes)
