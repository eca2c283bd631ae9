"""Handing a study's settled boxes to the site, for retraining and other studies' datasets."""

from itertools import zip_longest

from evaluation.models import BoxConsensus, Item, Study
from pipeline.models import Box
from pipeline.names import name_key
from pipeline.tables.boxes import EDGES

SETTLED = (BoxConsensus.State.BOXED, BoxConsensus.State.EMPTY)


def publish(study: Study, fresh: list[BoxConsensus], published: dict[int, int]) -> None:
    """Bring some items' own boxes in line with their unsaved consensus, and link it to them.

    `published` has the ids of their boxes so far, by item. No other box is touched, and a
    rehearsal publishes nothing.
    """
    settled = {one.item_id: one for one in fresh if one.state in SETTLED}
    if study.simulated or not (settled or published):
        return
    boxes = Box.objects.in_bulk(published.values())
    stale = {item: boxes[pk] for item, pk in published.items() if pk in boxes}
    new = []
    for item in Item.objects.filter(pk__in=settled).exclude(image=None).select_related("category"):
        consensus = settled[item.pk]
        # One that exists keeps its label, which may have followed its photo to another category.
        box = consensus.published = stale.pop(item.pk, None) or labelled_box(study, item)
        said = dict(zip_longest(EDGES, consensus.box)) | {"origin": origin_of(study, consensus)}
        if not consensus.ruled:
            said["dated"] = study.created
        if any(getattr(box, name) != value for name, value in said.items()):
            vars(box).update(said)
            if box.pk:
                box.save()
            else:
                new.append(box)
    Box.objects.bulk_create(new)
    for box in stale.values():
        box.delete()


def labelled_box(study: Study, item: Item) -> Box:
    box = Box(image_id=item.image_id, subject=study.options["subject"], study_name=study.name)
    if box.subject == Box.Subject.OBJECT:
        box.category_id, box.label = item.category.source_id, name_key(item.category.name)
    return box


def origin_of(study: Study, consensus: BoxConsensus) -> Box.Origin:
    if consensus.ruled:
        return Box.Origin.DECIDED
    return Box.Origin.LONE if consensus.answers == 1 < study.quota else Box.Origin.DRAWN
