"""Recording what became of arrivals."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection

from pipeline.models import Arrival


class Outcome(NamedTuple):
    arrival_id: int
    state: str
    image_id: int | None = None
    reason: str = ""


def record(outcomes: Sequence[Outcome]) -> None:
    sql = f"UPDATE {Arrival._meta.db_table} SET state=%s, image_id=%s, reason=%s WHERE id=%s"
    rows = [(each.state, each.image_id, each.reason, each.arrival_id) for each in outcomes]
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)
