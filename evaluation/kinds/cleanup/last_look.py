"""The accepted photos to check before training: those in doubt, and those in two classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest
from numpy.typing import NDArray

from evaluation.datasets.samples import item_files, items_of, peoples_boxes
from evaluation.kinds.cleanup.decisions import Decision, pool_decisions
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Item
from pipeline.models import Box
from pipeline.storage.bulk import IDS_A_QUERY, batched

Guesses = NDArray[np.void]

PHOTOS_SHOWN = 12
NO_DOUBT = 0.95  # the model's chance from which a photo is not worth a last look


class Accepted:
    """A clean-up's accepted photos, from the verdicts `found` and the `guesses` on the rest."""

    def __init__(self, results: GridResults, found: Iterable[Decision], guesses: Guesses) -> None:
        self.results, self.guesses = results, guesses
        self.found = {one.item: one for one in found}
        unseen = guesses["label"] & ~np.isin(guesses["item"], list(self.found))
        judged = [one.item for one in self.found.values() if one.status == "accepted"]
        self.items = np.sort(np.concatenate([np.array(judged, np.int64), guesses["item"][unseen]]))

    def most_doubted(self, unchecked: Iterable[int] = ()) -> list[Decision]:
        """Those that the model thinks least likely to belong, unless an admin has decided.

        People's and its own take turns, so that its many close calls hide none of their slips.
        The `unchecked` are in doubt however sure it is, since it may have only its own word.
        """
        is_unchecked = np.isin(self.guesses["item"], list(unchecked))
        doubts = self.guesses[(self.guesses["chance"] < NO_DOUBT) | is_unchecked]
        doubts = doubts[np.isin(doubts["item"], self.items)]
        items = doubts["item"][np.argsort(doubts["chance"], kind="stable")]
        peoples, ruled = (np.isin(items, self.decided_by(who)) for who in ("people", "admin"))
        turn = np.where(peoples, peoples.cumsum(), (~peoples & ~ruled).cumsum())[~ruled]
        shown = np.sort(np.argsort(turn, kind="stable")[:PHOTOS_SHOWN])
        return self.decisions(items[~ruled][shown].tolist())

    def decided_by(self, who: str) -> list[int]:
        return [one.item for one in self.found.values() if one.decided_by == who]

    def in_two_classes(self) -> list[list[int]]:
        """The items of each image that is accepted in several categories."""
        if len(self.results.categories) < 2:
            return []
        usable = items_of(self.results.study).order_by()
        batches = batched(map(int, self.items), IDS_A_QUERY)
        rows = (r for ids in batches for r in usable.filter(pk__in=ids).values_list("image", "pk"))
        pairs = np.fromiter(rows, np.dtype([("image", "i8"), ("item", "i8")]))
        pairs.sort()
        _, starts, counts = np.unique(pairs["image"], return_index=True, return_counts=True)
        spans = zip(starts[counts > 1], counts[counts > 1], strict=True)
        return [pairs["item"][start : start + count].tolist() for start, count in spans]

    def has_boxes(self) -> bool:
        """Whether a dataset of them would. Only photos that have some box are looked into."""
        items = items_of(self.results.study).order_by()
        boxed = Q(image__in=Box.objects.values("image")) | Q(label__predicted__isnull=False)
        ids = np.intersect1d(self.items, list(items.filter(boxed).values_list("pk", flat=True)))
        for batch in batched(map(int, ids), IDS_A_QUERY):
            some = items.filter(pk__in=batch)
            boxes = dict(some.values_list("pk", "label__predicted"))
            boxes |= {item: box for item, (box, _) in peoples_boxes(item_files(some)).items()}
            if any(boxes.values()):
                return True
        return False

    def decisions(self, ids: list[int]) -> list[Decision]:
        guesses = self.guesses[np.isin(self.guesses["item"], ids)]
        final = {one.item: one for one in pool_decisions(self.results, ids, guesses, self.found)}
        return [final[item] for item in ids if item in final]


def context(
    request: HttpRequest, accepted: Accepted, unchecked: Iterable[int] = ()
) -> dict[str, Any]:
    """The photos in two classes are listed on request, a page at a time."""
    page = Paginator(accepted.in_two_classes(), PHOTOS_SHOWN).get_page(request.GET.get("twice"))
    listed = [item for same in page for item in same] if "twice" in request.GET else []
    return {
        "doubted": with_items(accepted.most_doubted(unchecked)),
        "lacks_boxes": not accepted.has_boxes(),
        "twice": page,
        "twice_photos": with_items(accepted.decisions(listed)),
    }


def with_items(decisions: list[Decision]) -> list[tuple[Item, Decision]]:
    items = Item.objects.select_related("image").in_bulk([one.item for one in decisions])
    return [(items[one.item], one) for one in decisions]
