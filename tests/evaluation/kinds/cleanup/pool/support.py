"""Pools of coloured blocks, in which the red ones belong."""

from functools import cache
from io import BytesIO

import numpy as np
from django.db import transaction

from evaluation.crowd import assignments
from evaluation.exports.catalog import export
from evaluation.kinds.cleanup.pool.standing import standings
from evaluation.models import Item
from pipeline.models import Category
from tests.deep_support import COLOURS, block
from tests.evaluation.kinds.support import add_photo, launch, newcomer, rows
from tests.evaluation.support import results_of
from tests.support import work_off


@cache
def picture(number):
    colour = list(COLOURS)[number % 3]
    block(COLOURS[colour], True, np.random.default_rng(number))[0].save(file := BytesIO(), "JPEG")
    return f"{colour}/{number}.jpg", file.getvalue()


@transaction.atomic
def make_pool(size, name="red"):
    for number in range(size):
        add_photo(name, *picture(number))
    return Category.objects.get(name=name)


def is_red(name):
    return int(name.startswith("red"))


def begin(size=300, **options):
    if size:
        make_pool(size)
    study = launch(
        "cleanup", take="pool", **{"precision": 0.8, "recall": 0.6, "quota": 1} | options
    )
    study.pools.update(seed=0)
    work_off(study)
    return study


def send(page, answer=is_red):
    """Answer a page, let the study learn, and give the rater's next."""
    names = dict(Item.objects.filter(pk__in=page.order).values_list("pk", "name"))
    following = assignments.submit(page, [answer(names[item]) for item in page.order])
    work_off(page.rater.study)
    return following


def label_all(study, answer=is_red):
    page = assignments.resume(rater := newcomer(study))
    while page:
        page = send(page, answer) or assignments.resume(rater)
    study.refresh_from_db()
    return rater


def standing(study):
    study.refresh_from_db()
    return standings(study)[0]


def download(study, name):
    study.refresh_from_db()
    return b"".join(export(results_of(study), name).begin())


def table(study, name="labels"):
    return rows(download(study, name))
