"""Making an item of every photo in a pool, inside the database."""

import secrets

from django.db import transaction
from django.db.models import Count, Max, QuerySet, Value

from evaluation.models import Item, Pool, Study
from evaluation.studies.snapshot import copy_category
from pipeline.models import Category, Photo
from pipeline.names import unused_name
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.storage.bulk import delete_plainly, insert_from

FIRST_PHOTOS = 5000  # copied as the study is made; a job copies the rest
PHOTOS_AT_ONCE = 25_000


def add_pool(study: Study, category: Category) -> None:
    pool = Pool.objects.create(
        category=copy_category(study, category),
        study=study,
        last_photo=Photo.objects.aggregate(last=Max("pk"))["last"] or 0,
        size=category.pool_size,
        seed=secrets.randbits(32),
    )
    copy_more(pool, FIRST_PHOTOS)


def is_copied(pool: Pool) -> bool:
    return pool.copied_to >= pool.last_photo


def photos_left(pool: Pool) -> QuerySet[Photo]:
    pooled = Photo.objects.filter(category=pool.category.source_id, pooled=True)
    return pooled.filter(pk__gt=pool.copied_to, pk__lte=pool.last_photo).order_by("pk")


def copy_more(pool: Pool, count: int = PHOTOS_AT_ONCE) -> None:
    photos = photos_left(pool)
    last = photos.values_list("pk", flat=True)[count - 1 : count].first() or pool.last_photo
    rows = photos.filter(pk__lte=last, image__fault="").values_list(
        Value(pool.pk), Value(False), "image", "source", *CREDIT_COLUMNS
    )
    with transaction.atomic():
        if Pool.objects.filter(pk=pool.pk, copied_to=pool.copied_to).update(copied_to=last):
            columns = ("category_id", "withdrawn", "image_id", "name", *CREDIT_COLUMNS)
            insert_from(Item, columns, rows)
    pool.refresh_from_db(fields=["copied_to"])
    if is_copied(pool):
        finish(pool)


def finish(pool: Pool) -> None:
    """Count the items, and tell apart those of one name: two sources may each have a “1.jpg”."""
    items = Item.objects.filter(category=pool.pk)
    Pool.objects.filter(pk=pool.pk).update(size=items.count())
    shared = items.order_by().values("name").alias(times=Count("pk")).filter(times__gt=1)
    if namesakes := list(items.filter(name__in=shared).only("name")):
        used, kept = set(items.values_list("name", flat=True).iterator()), set()
        for item in namesakes:
            if item.name in kept:
                item.name = unused_name(item.name, used)
            kept.add(item.name)
        Item.objects.bulk_update(namesakes, ["name"], batch_size=500)


def copy_pools(original: Study, study: Study, seed: int) -> None:
    """Give a rehearsal the same features to learn from, and nothing that was learnt."""
    for pool, category in zip(original.pools.all(), study.categories.all(), strict=True):
        same = ("last_photo", "copied_to", "size", "prepared", "features", "looked")
        fields = {name: getattr(pool, name) for name in same}
        Pool.objects.create(category=category, study=study, seed=seed, **fields)


def delete_items(study: Study) -> None:
    """For items that nothing refers to any more. The ORM would look that up for each of them."""
    for category in study.categories.values_list("pk", flat=True):
        items = Item.objects.filter(category=category)
        while delete_plainly(Item, items.order_by().values("pk")[:PHOTOS_AT_ONCE]):
            pass
