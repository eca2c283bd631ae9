"""The first release kept one box a photo, with no label and no date. Give each box both.

What it did not record is taken to have come in this order: studies that have since been deleted,
the other studies, imports, admins' decisions.
"""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any

from django.db import migrations
from django.db.models import F
from django.utils import timezone

from pipeline.names import name_key

EDGES = ("x0", "y0", "x1", "y1")
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def manager(apps: Any, editor: Any, model: str) -> Any:
    return apps.get_model(model).objects.using(editor.connection.alias)


def settle_closed_studies(apps: Any, editor: Any) -> None:
    waiting = manager(apps, editor, "evaluation.BoxConsensus").filter(
        state="open", answers__gt=0, item__category__study__status="closed"
    )
    agreed = waiting.filter(answers__lt=2 * F("agreeing"))
    for one in list(agreed):
        agreed.filter(pk=one.pk).update(state="boxed" if one.box else "empty")
    waiting.update(state="disputed")


def label_by_photo(apps: Any, editor: Any) -> None:
    """A box takes its image's category only if there is no other that it could be of."""
    objects = manager(apps, editor, "pipeline.Box").filter(subject="object")
    boxed = {"image__in": objects.values("image")}
    photos = manager(apps, editor, "pipeline.Photo").filter(**boxed)
    items = manager(apps, editor, "evaluation.Item").filter(category__source=None, **boxed)
    labels = defaultdict(set)
    for image, category, name in photos.values_list("image", "category", "category__name"):
        labels[image].add((category, name_key(name)))
    for image, name in items.values_list("image", "category__name"):  # of deleted categories
        if name_key(name) not in {key for _, key in labels[image]}:
            labels[image].add((None, name_key(name)))
    images = defaultdict(list)
    for image, found in labels.items():
        if len(found) == 1:
            images[found.pop()].append(image)
    for (category, label), ids in images.items():
        for start in range(0, len(ids), 900):
            objects.filter(image__in=ids[start : start + 900]).update(
                category=category, label=label
            )


def record_imports(apps: Any, editor: Any) -> None:
    imported = manager(apps, editor, "pipeline.Box").filter(origin="imported")
    if not imported.exists():
        return
    summary = "Every box that was imported before Iconic kept a record of imports."
    if unlabelled := imported.filter(subject="object", label="").count():
        summary += (
            f" No dataset will use {unlabelled:,} without a label on photos in several "
            "categories; give them one, and import the file again."
        )
    job = apps.get_model("pipeline.BoxImport")(
        id=0,  # before every other job, and without taking the next run's number
        created=timezone.now(),
        kind="pipeline.boximport",
        status="done",
        finished=timezone.now(),
        token="earlier-imports",
        file_name="earlier imports",
        subject="object",
        summary=summary,
    )
    job.save(using=editor.connection.alias)
    imported.update(box_import=job, dated=job.finished)


def publish_studies(apps: Any, editor: Any) -> None:
    """A drawn box that no study accounts for was kept from a deleted one, and stays."""
    boxes = manager(apps, editor, "pipeline.Box")
    consensus = manager(apps, editor, "evaluation.BoxConsensus")
    drawn = boxes.filter(origin="drawn")
    drawn.update(dated=LONG_AGO)
    copies = {tuple(row): pk for pk, *row in drawn.values_list("pk", "image", "subject", *EDGES)}
    settled = consensus.filter(state__in=("boxed", "empty"), item__category__study__simulated=False)
    settled = settled.exclude(item__image=None).select_related("item__category__study")
    for one in list(settled.order_by("pk")):
        category, image = one.item.category, one.item.image_id
        is_object, study = one.subject == "object", category.study
        by_raters = "lone" if one.answers == 1 < study.quota else "drawn"
        box = boxes.model(
            pk=copies.pop((image, one.subject, *one.box), None),
            image_id=image,
            subject=one.subject,
            category_id=category.source_id if is_object else None,
            label=name_key(category.name) if is_object else "",
            origin="decided" if one.ruled else by_raters,
            study_name=study.name,
            dated=timezone.now() if one.ruled else study.created,
            **dict(zip_longest(EDGES, one.box)),
        )
        box.save(using=editor.connection.alias)
        consensus.filter(pk=one.pk).update(published=box)


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0007_published_boxes")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (settle_closed_studies, label_by_photo, record_imports, publish_studies)
    ]
