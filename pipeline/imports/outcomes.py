"""Recording what became of arrivals."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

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


def same_link(arrival: Arrival) -> QuerySet[Arrival]:
    """In any import, and with this one."""
    return Arrival.objects.filter(url_hash=arrival.url_hash, location=arrival.location)


def record_link(
    arrival: Arrival, state: str, image_id: int | None = None, reason: str = ""
) -> None:
    """Record it for every row of the import that has this link, since it is fetched for one."""
    # Not filtered by import, which would lead the database to the slower of two indexes.
    rows = same_link(arrival).values_list("pk", "job", "state")
    waiting = (pk for pk, *where in rows if where == [arrival.job_id, Arrival.State.LISTED])
    record([Outcome(pk, state, image_id, reason) for pk in waiting])
