"""Taking a photo out of a study: an admin's choice in a draft, or its owner's wish at any time."""

from evaluation.crowd import slots
from evaluation.kinds import kind_of
from evaluation.models import Example, Item
from evaluation.results.downloads import discard_downloads
from evaluation.studies.lifecycle import require_draft
from pipeline.errors import UserError
from pipeline.models import Image


def withdraw(item: Item, withdrawn: bool, author: str = "") -> None:
    """Take an unsuitable photo out of a draft, or put it back."""
    study = item.category.study
    if not (withdrawn or item.image_id):
        raise UserError(f"{item} has been erased, so it cannot be put back.")
    with slots.locked(study):
        require_draft(study)
        item.withdrawn = withdrawn
        if Item.objects.filter(pk=item.pk, withdrawn=not withdrawn).update(withdrawn=withdrawn):
            verb = "Withdrew" if withdrawn else "Put back"
            study.log(f"{verb} {item} ({item.category}).", author)
            if withdrawn:
                kind_of(study).withdraw(item)
            else:
                kind_of(study).put_back(item)


def erase_from_studies(image: Image) -> None:
    """Studies keep the photo's name and votes, but put it on no more pages."""
    Example.objects.filter(image=image).delete()
    for item in Item.objects.filter(image=image).select_related("category__study"):
        study = item.category.study
        with slots.locked(study):
            if study.is_draft:
                withdraw(item, True)
            kind_of(study).erase(item)
            Item.objects.filter(pk=item.pk).update(image=None)
            study.log(f"Erased the picture {item} ({item.category}); its votes are kept.")
        discard_downloads(study)
