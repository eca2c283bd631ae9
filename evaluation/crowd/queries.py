"""The statements that run for every page of every rater, written once for both databases.

Built by the ORM, any one of them would add over a tenth to the time that a page takes here.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Model
from django.db.models.base import ModelState
from django.utils import timezone

from evaluation.models import Assignment, Rater, Study, StudyCategory, Task

PAGE_MODELS = (Assignment, Rater, Study, Task, StudyCategory)


def columns(*models: type[Model]) -> str:
    tables = ((model._meta.db_table, model._meta.concrete_fields) for model in models)
    return ", ".join(f'{table}."{field.column}"' for table, fields in tables for field in fields)


PAGE = f"""
    SELECT {columns(*PAGE_MODELS)} FROM evaluation_rater
    JOIN evaluation_assignment ON rater_id = evaluation_rater.id
    JOIN evaluation_study ON evaluation_study.id = evaluation_rater.study_id
    JOIN evaluation_task ON evaluation_task.id = task_id
    JOIN evaluation_studycategory ON evaluation_studycategory.id = category_id
    WHERE token = %s AND number = %s"""
PHOTO = """
    SELECT sha256, kind, submitted IS NULL, unserved FROM evaluation_rater
    JOIN evaluation_assignment ON rater_id = evaluation_rater.id
    JOIN evaluation_study ON evaluation_study.id = evaluation_rater.study_id
    LEFT JOIN evaluation_item ON evaluation_item.id = {} AND NOT withdrawn
    LEFT JOIN pipeline_image ON pipeline_image.id = image_id
    WHERE token = %s AND number = %s"""
PHOTO_IN = {
    "sqlite": PHOTO.format("""json_extract("order", '$[' || %s || ']')"""),
    "postgresql": PHOTO.format("""("order" ->> %s::integer)::bigint"""),
}
OFFERS = """
    SELECT taken, id FROM evaluation_task
    WHERE study_id = %s AND taken < quota
    AND id NOT IN (SELECT task_id FROM evaluation_assignment WHERE rater_id = %s)
    ORDER BY taken, id LIMIT %s"""
TAKE = (
    "UPDATE evaluation_task SET taken = taken + 1 WHERE id = %s AND taken < quota RETURNING items"
)
SET_ASIDE = """
    SELECT items, is_check, (SELECT COUNT(*) FROM evaluation_assignment WHERE task_id = task.id)
    FROM evaluation_task AS task WHERE id = %s AND (quota > 0 OR is_check)"""
OVERDUE = "SELECT 1 FROM evaluation_assignment WHERE study_id = %s AND expires < %s LIMIT 1"
# A study that waits for its pages in hand leaves their leases running.
AFTER_CLOSE = """EXISTS (
    SELECT 1 FROM evaluation_study WHERE evaluation_study.id = study_id AND status = 'closed'
    AND (expires IS NULL OR expires < %s OR claimed > closed))"""


def run(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


@cache
def readers(model: type[Model]) -> list[tuple[Any, list[Any]]]:
    """Each of a model's columns, with the converters that the ORM would apply to it."""
    found: list[Any] = [field.cached_col for field in model._meta.concrete_fields]
    convert = connection.ops.get_db_converters
    return [(one, convert(one) + one.get_db_converters(connection)) for one in found]


def instance(model: type[Model], cells: Iterator[Any]) -> Any:
    """Make a model's instance from the next cells of a row, as unpickling would."""
    found = model.__new__(model)
    found._state, values = ModelState(), vars(found)
    found._state.adding, found._state.db = False, "default"
    for (column, converters), value in zip(readers(model), cells, strict=False):
        for convert in converters:
            value = convert(value, column, connection)
        values[column.target.attname] = value
    return found


def find_page(token: str, number: int) -> Assignment | None:
    """A rater's assignment, with its rater, study, task and category.

    `select_related` would do, but it compiles its SQL afresh for every request.
    """
    if number.bit_length() > 31 or not (rows := run(PAGE, token, number)):
        return None
    cells = iter(rows[0])
    assignment, rater, study, task, category = (instance(model, cells) for model in PAGE_MODELS)
    rater.study, task.category = study, category
    assignment.study, assignment.rater, assignment.task = study, rater, task
    return assignment


class PhotoOnPage(NamedTuple):
    sha256: str | None  # None if it was erased or withdrawn, or if the page has no such position
    kind: str
    is_unserved: bool  # as recorded of a page that is still to be answered


def find_photo(token: str, number: int, position: int) -> PhotoOnPage | None:
    """All that sending a photo needs, which is done fifty times for each page."""
    if not position or max(number, position).bit_length() > 31:
        return None
    rows = run(PHOTO_IN[connection.vendor], position - 1, token, number)
    for sha256, kind, is_unanswered, unserved in rows:
        is_unserved = is_unanswered and unserved and position in json.loads(unserved)
        return PhotoOnPage(sha256, kind, bool(is_unserved))
    return None


def offers(study: Study, rater: Rater | None, most: int) -> list[tuple[int, ...]]:
    """The slots taken and the id of each task open to a rater, least rated first."""
    return run(OFFERS, study.pk, rater and rater.pk, most)


def take(task_id: int) -> list[int]:
    """Take one of a task's slots, and give the ids of its items."""
    ((items,),) = run(TAKE, task_id)
    return json.loads(items)


def set_aside(task_id: int) -> tuple[list[int], bool, int] | None:
    """A task's items, whether it is a check, and its raters so far. None if it has been erased."""
    for items, is_check, raters in run(SET_ASIDE, task_id):
        return json.loads(items), bool(is_check), raters
    return None


def any_overdue(study: Study) -> bool:
    return bool(run(OVERDUE, study.pk, connection.ops.adapt_datetimefield_value(study.now())))


def write_answer(assignment: Assignment, values: dict[str, Any]) -> bool:
    """Fill in an unanswered assignment, or give False if it has an answer already.

    It also sets `holding` and `after_close`, which may have changed since it was read.
    """
    fields: list[Any] = [Assignment._meta.get_field(name) for name in values]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    rows = run(
        f"UPDATE evaluation_assignment SET {changes}, after_close = {AFTER_CLOSE} "
        "WHERE id = %s AND submitted IS NULL RETURNING holding, after_close",
        *(field.get_db_prep_save(values[field.name], connection) for field in fields),
        connection.ops.adapt_datetimefield_value(timezone.now()),
        assignment.pk,
    )
    if rows:
        vars(assignment).update(values)
        assignment.holding, assignment.after_close = map(bool, rows[0])
    return bool(rows)


@cache
def blank_assignment() -> dict[str, Any]:
    """Each column but the id, with its default."""
    fields: list[Any] = [one for one in Assignment._meta.concrete_fields if not one.primary_key]
    return {field.column: field.get_default() for field in fields}


def create_assignment(**values: Any) -> Assignment:
    assignment, row = Assignment(**values), blank_assignment().copy()
    for name in values:
        field: Any = Assignment._meta.get_field(name)
        row[field.column] = field.get_db_prep_save(getattr(assignment, field.attname), connection)
    names, marks = ", ".join(f'"{column}"' for column in row), ", ".join(["%s"] * len(row))
    sql = f"INSERT INTO evaluation_assignment ({names}) VALUES ({marks}) RETURNING id"
    ((assignment.pk,),) = run(sql, *row.values())
    assignment._state.adding = False
    return assignment
