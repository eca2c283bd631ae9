"""What a clean-up gives to a dataset."""

from collections.abc import Iterator

from evaluation.datasets.samples import Sample, item_files, items_of, peoples_boxes
from evaluation.kinds.cleanup.decisions import every_decision
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Label
from pipeline.storage.bulk import IDS_A_QUERY, batched


def accepted(results: GridResults) -> Iterator[Sample]:
    """A clean-up's accepted photos, each with the run's box unless people have had their say."""
    chosen = (one for one in every_decision(results) if one.status == "accepted")
    for batch in batched(chosen, IDS_A_QUERY):
        ids = [one.item for one in batch]
        photos = item_files(items_of(results.study).filter(pk__in=ids))
        peoples = peoples_boxes(photos)
        predicted = dict(Label.objects.filter(pk__in=ids).values_list("pk", "predicted"))
        for one in batch:
            if photo := photos.get(one.item):
                guess = predicted.get(one.item)
                box, origin = peoples.get(one.item, (guess, guess and "predicted"))
                yield Sample(photo, one.confidence, one.decided_by, box, origin, votes=one.votes)
