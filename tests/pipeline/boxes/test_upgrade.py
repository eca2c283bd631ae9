"""Boxes as the first release stored them: one a photo, beside its studies' consensus."""

import pytest
from django.core.management import call_command
from django.db import connection

from evaluation.models import Study
from pipeline.models import Box, BoxImport, Category
from tests.boxing import (
    LARGE,
    MEDIUM,
    SMALL,
    box_study,
    clean_up,
    decide,
    in_dataset,
    in_retraining,
)
from tests.evaluation.kinds.support import add_photo, download, marked, rows

pytestmark = pytest.mark.django_db(transaction=True)


def upgrade_from(*boxes):
    """Studies stay as they are, and the table of boxes holds only these."""
    call_command("migrate", "pipeline", "0006", verbosity=0)
    try:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM pipeline_box")
            cursor.executemany(
                "INSERT INTO pipeline_box (image_id, subject, origin, x0, y0, x1, y1) "
                "VALUES (%s, %s, %s, %s, %s, %s, %s)",
                [(photo.image_id, subject, origin, *box) for photo, subject, origin, box in boxes],
            )
    finally:
        call_command("migrate", verbosity=0)


def test_every_stored_box_is_kept_and_labelled_only_where_that_is_certain():
    def photo(shade, *categories):
        for name in categories:
            added = add_photo(name, f"{shade}.jpg", marked(shade=shade))
        return added

    alone, shared = photo(0, "cat"), photo(20, "dog", "sofa")
    kept, kept_shared = photo(40, "fox"), photo(60, "hen", "barn")
    drawn, overruled = photo(80, "horse", "rider"), photo(100, "owl")
    once_shared = photo(120, "gone", "rug")
    photo(140, "elk")
    box_study("horse", MEDIUM)
    decide(box_study("owl"), [])
    unsettled = box_study("elk", LARGE, LARGE, quota=3)
    Study.objects.filter(pk=unsettled.pk).update(status="closed")
    clean_up("gone")
    Category.objects.filter(name="gone").delete()
    upgrade_from(
        *[(one, "object", "imported", SMALL) for one in (alone, shared, overruled, once_shared)],
        *[(one, "object", "drawn", LARGE) for one in (kept, kept_shared)],
        (drawn, "object", "drawn", MEDIUM),
        (shared, "sky", "imported", MEDIUM),
    )
    datasets = {category.name: in_dataset(category.name) for category in Category.objects.all()}
    assert {name: boxes for name, boxes in datasets.items() if boxes} == {
        "cat": [SMALL],
        "fox": [LARGE],
        "horse": [MEDIUM],
        "elk": [LARGE],
    }
    assert sorted(in_retraining()) == sorted([SMALL] * 3 + [LARGE] * 3 + [MEDIUM])
    assert (in_retraining("sky"), Box.objects.count()) == ([MEDIUM], 10)
    assert rows(download(unsettled, "boxes"))[0]["status"] == "boxed"
    earlier = BoxImport.objects.get().specific()
    assert (earlier.boxes.count(), "will use 2 without a label" in earlier.summary) == (5, True)

    decide(study := Study.objects.get(categories__name="horse", kind="boxes"), SMALL)
    decide(study, None)
    assert (in_dataset("horse"), Box.objects.count()) == ([MEDIUM], 10)
