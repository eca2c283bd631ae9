"""The other categories that a run of `full` compares with, and the photos drawn from them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from math import ceil
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.models import Category, Photo, Run

MOST_OTHERS = 200  # Up to this many other categories, a run draws from them all,
SAMPLED_OTHERS = 50  # and past it from this many.

Other = dict[str, Any]  # a category's `pk` and `name`


def others_of(categories: Sequence[Category]) -> Iterator[list[Other]]:
    """For each category, those that it is compared with."""
    peers: dict[bool, list[Other]] = {False: [], True: []}
    pooled = Category.objects.filter(pool_size__gt=0)
    for pk, name, is_sample in pooled.values_list("pk", "name", "is_sample"):
        peers[is_sample].append({"pk": pk, "name": name})
    by_age = {kind: sorted(some, key=itemgetter("pk")) for kind, some in peers.items()}
    for category in categories:
        if len(every := peers[category.is_sample]) <= MOST_OTHERS + 1:
            yield [other for other in every if other["pk"] != category.pk]
        else:
            yield evenly_spaced(by_age[category.is_sample], category.pk)


def evenly_spaced(every: list[Other], own: int) -> list[Other]:
    """Go once round the categories, in order of id, from this one.

    Related categories tend to be added together, so this spans the subjects as well as a draw by
    chance would, and no two runs share all of their luck.
    """
    start, count = bisect_left(every, own, key=itemgetter("pk")) - len(every), SAMPLED_OTHERS + 1
    return [every[start + step * len(every) // count] for step in range(1, count)]


def foreign_sample(run: Run) -> list[int]:
    """Draw evenly from the other categories, leaving out images that this one has too.

    The draw ignores the run's seed, so that a run with another seed has nothing new to rank.
    """
    others = [other["pk"] for other in run.inputs["others"]]
    if not others:
        return []
    wanted = max(2 * run.inputs["pool"], run.parameters["others"] or 0)
    each = ceil(min(wanted, run.parameters["others_ranked"]) / len(others))
    own = {image for pool in launched_pools(run, [run.category_id]) for image in pool}
    sample: list[int] = []
    for pool in launched_pools(run, others):
        shuffled = (pool[index] for index in shuffle(len(pool)))
        sample += islice((image for image in shuffled if image not in own), each)
    return list(dict.fromkeys(sample))


@lru_cache(maxsize=64)
def shuffle(count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).permutation(count)


def launched_pools(run: Run, categories: list[int]) -> Iterator[list[int]]:
    """Each one's images. Those set aside are kept, since losing one would reshuffle a draw."""
    photos = Photo.objects.filter(category__in=categories, pooled=True, id__lte=run.last_photo_id)
    rows = photos.order_by("category_id", "position", "id").values_list("category", "image")
    for _, pool in groupby(rows.iterator(), itemgetter(0)):
        yield [image for _, image in pool]
