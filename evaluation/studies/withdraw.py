"""Taking a photo out of a study: an admin's choice in a draft, or its owner's wish at any time."""

from django.db.models import TextField
from django.db.models.functions import Cast, Length

from evaluation.crowd import slots
from evaluation.kinds import kind_of
from evaluation.models import Example, Item, Task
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
            if not kind_of(study).on_demand:
                (take_off_page if withdrawn else put_on_page)(item)


def erase_from_studies(image: Image) -> None:
    """Studies keep the photo's name and votes, but put it on no more pages."""
    Example.objects.filter(image=image).delete()
    for item in Item.objects.filter(image=image).select_related("category__study"):
        study = item.category.study
        with slots.locked(study):
            if study.is_draft:
                withdraw(item, True)
            for task in pages_of(item):
                if task.items == [item.pk]:
                    task.quota = 0  # it stays for its answers' sake, with no slot to come free
                else:
                    task.items.remove(item.pk)
                task.save()
            Item.objects.filter(pk=item.pk).update(image=None)
            study.log(f"Erased the picture {item} ({item.category}); its votes are kept.")


def pages_of(item: Item) -> list[Task]:
    tasks = item.category.tasks.alias(text=Cast("items", TextField()))
    likely = tasks.filter(text__contains=str(item.pk))
    return [task for task in likely if item.pk in task.items]


def take_off_page(item: Item) -> None:
    for task in pages_of(item):
        task.items.remove(item.pk)
        (task.save if task.items else task.delete)()


def put_on_page(item: Item) -> None:
    study, most = item.category.study, kind_of(item.category.study).page_size
    task = item.category.tasks.order_by(Length(Cast("items", TextField()))).first()
    if not task or len(task.items) == most:
        task = Task(study=study, category=item.category, items=[], quota=study.quota)
    task.items.append(item.pk)
    task.save()
