"""Copy categories, photos and arms into a study, so that nothing done later can change it."""

from collections.abc import Iterable
from itertools import chain, count
from typing import Any

from evaluation.models import Arm, Item, Pick, Study, StudyCategory
from evaluation.results.drawing import PALETTE
from evaluation.studies.arms import ArmPhotos
from evaluation.studies.saving import save_all
from pipeline.methods import METHODS
from pipeline.models import Category, Photo, Run
from pipeline.names import unused_name


def copy_category(study: Study, category: Category) -> StudyCategory:
    return study.categories.create(
        source=category, name=category.name, description=category.description, group=category.group
    )


def copy_photos(category: StudyCategory, photos: Iterable[Photo]) -> dict[int, Item]:
    """Make an item of each distinct image among a category's photos, and give them by image id."""
    items: dict[int, Item] = {}
    names: set[str] = set()
    for photo in photos:
        if photo.image_id not in items:
            items[photo.image_id] = Item(
                category=category,
                image_id=photo.image_id,
                name=unused_name(photo.source, names),  # two sources may each have a "1.jpg"
                **photo.credit,
            )
    save_all(items.values())
    return items


def copy_arms(study: Study, chosen: ArmPhotos) -> None:
    slots = colour_slots(list(chosen.arms.runs))
    arms = [
        Arm.objects.create(
            study=study,
            label=label,
            slot=slots[label],
            provenance=list(map(provenance, runs, chosen.arms.categories)),
        )
        for label, runs in chosen.arms.runs.items()
    ]
    for category, lists in chosen.by_category():
        items = copy_photos(copy_category(study, category), chain(*lists))
        save_all(
            Pick(arm=arm, item=items[image], rank=rank)
            for arm, photos in zip(arms, lists, strict=True)
            for rank, image in enumerate(dict.fromkeys(photo.image_id for photo in photos), 1)
        )


def colour_slots(labels: list[str]) -> dict[str, int]:
    """A method with a colour of its own keeps it. Others take the spare ones first."""
    own = {name: method.colour for name, method in METHODS.items() if method.colour is not None}
    spare = [slot for slot in range(len(PALETTE)) if slot not in own.values()]
    unused = sorted((slot for name, slot in own.items() if name not in labels), reverse=True)
    free = chain(spare, unused, count(len(PALETTE)))
    return {label: own[label] if label in own else next(free) for label in labels}


def provenance(run: Run, category: Category) -> dict[str, Any]:
    return {
        "run": run.pk,
        "category": category.name,
        "method": run.method,
        "parameters": run.parameters,
        "seed": run.seed,
        "version": run.version,
        **({"words": run.words, "words_model": run.inputs.get("model")} if run.words else {}),
    }
