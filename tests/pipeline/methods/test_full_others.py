from collections import Counter

import pytest

from pipeline.methods.full.others import others_of
from pipeline.models import Category

pytestmark = pytest.mark.django_db


def others_among(count):
    made = Category.objects.bulk_create(
        Category(name=n, pool_size=1) for n in map(str, range(count))
    )
    lists = ([other["pk"] for other in others] for others in others_of(made))
    return dict(zip((category.pk for category in made), lists, strict=True))


def test_up_to_200_other_categories_are_all_compared_with():
    others = others_among(201)
    assert all({own, *some} == set(others) and len(some) == 200 for own, some in others.items())


def test_past_that_each_has_50_others_and_all_are_used_equally():
    others = others_among(202)
    assert all(len(set(some) - {own}) == 50 for own, some in others.items())
    assert Counter(pk for some in others.values() for pk in some) == dict.fromkeys(others, 50)
