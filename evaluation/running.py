"""A study's life: draft, open, paused, closed. Every change goes into its log."""

from django.db.models import F, TextField
from django.db.models.functions import Cast, Length
from django.utils import timezone

from evaluation import slots
from evaluation.forms import OPEN_TO_CHANGE, SettingsForm
from evaluation.kinds import kind_of
from evaluation.models import Event, Item, Study, Task
from evaluation.models.studies import MOST_RATERS
from pipeline.bulk import batched
from pipeline.errors import UserError

Status = Study.Status


def log(study: Study, text: str, author: str = "") -> None:
    Event.objects.create(study=study, text=text, author=author)


def plan_tasks(study: Study) -> None:
    kind = kind_of(study)
    for batch in batched([] if kind.on_demand else list(kind.plan(study)), 1_000):
        Task.objects.bulk_create(batch)


def require_draft(study: Study) -> None:
    if not Study.objects.filter(pk=study.pk, status=Status.DRAFT).exists():
        raise UserError(f"“{study}” has been launched, so its photos and rules are fixed.")


def open_study(study: Study, author: str = "") -> None:
    if study.imported or study.simulated:
        raise UserError(f"“{study}” holds imported or simulated votes, so people cannot join it.")
    if not Item.objects.filter(category__study=study, withdrawn=False).exists():
        raise UserError(f"“{study}” has no photos to show. Put back one that was withdrawn.")
    study.opened, study.closed = study.opened or timezone.now(), None
    move(study, Status.OPEN, "Opened the study.", author)


def pause_study(study: Study, author: str = "") -> None:
    if study.status != Status.OPEN:
        raise UserError(f"“{study}” is not open, so there is nothing to pause.")
    move(study, Status.PAUSED, "Paused the study.", author)


def close_study(study: Study, author: str = "") -> None:
    if study.is_draft:
        raise UserError(f"“{study}” is a draft. Open it first, or delete it.")
    study.closed = study.closed or timezone.now()
    move(study, Status.CLOSED, "Closed the study.", author)


CHANGES = {"open": open_study, "pause": pause_study, "close": close_study}


def move(study: Study, status: Status, text: str, author: str) -> None:
    if study.status != status:
        with slots.locked(study):
            study.status = status
            study.save(update_fields=["status", "opened", "closed"])
            log(study, text, author)


def raise_quota(study: Study, quota: int, author: str = "") -> None:
    with slots.locked(study):
        study.refresh_from_db(fields=["quota"])
        if not study.quota < quota <= MOST_RATERS:
            raise UserError(f"Give a number of raters above {study.quota}, up to {MOST_RATERS:,}.")
        if not kind_of(study).on_demand:
            study.tasks.update(quota=F("quota") + quota - study.quota)
        label = kind_of(study).quota_label.lower()
        log(study, f"Raised the {label} from {study.quota} to {quota}.", author)
        study.quota = quota
        study.save(update_fields=["quota"])
    kind_of(study).recount(study)


def save_settings(form: SettingsForm, author: str) -> None:
    """Save a valid form's fields and no others, so that it cannot undo a launch."""
    study = form.instance
    with slots.locked(study):
        if not set(form.fields) <= set(OPEN_TO_CHANGE):
            require_draft(study)
        study.save(update_fields=list(form.fields))
        if "quota" in form.changed_data:
            study.tasks.update(quota=study.quota)
        if changed := ", ".join(str(form[name].label).lower() for name in form.changed_data):
            log(study, f"Changed settings: {changed}.", author)


def delete_study(study: Study) -> None:
    if study.status in (Status.OPEN, Status.PAUSED):
        raise UserError(f"Close “{study}” before you delete it.")
    study.delete()


def withdraw(item: Item, withdrawn: bool, author: str = "") -> None:
    """Take an unsuitable photo out of a draft, or put it back."""
    study = item.category.study
    with slots.locked(study):
        require_draft(study)
        item.withdrawn = withdrawn
        if Item.objects.filter(pk=item.pk, withdrawn=not withdrawn).update(withdrawn=withdrawn):
            verb = "Withdrew" if withdrawn else "Put back"
            log(study, f"{verb} {item} ({item.category}).", author)
            if not kind_of(study).on_demand:
                (take_off_page if withdrawn else put_on_page)(item)


def take_off_page(item: Item) -> None:
    tasks = item.category.tasks.alias(text=Cast("items", TextField()))
    for task in tasks.filter(text__contains=str(item.pk)):  # this only narrows the search
        task.items = [pk for pk in task.items if pk != item.pk]
        (task.save if task.items else task.delete)()


def put_on_page(item: Item) -> None:
    study, most = item.category.study, kind_of(item.category.study).page_size
    task = item.category.tasks.order_by(Length(Cast("items", TextField()))).first()
    if not task or len(task.items) == most:
        task = Task(study=study, category=item.category, items=[], quota=study.quota)
    task.items.append(item.pk)
    task.save()


def set_known_answer(item: Item, known: bool | None) -> None:
    require_draft(item.category.study)
    item.known = known
    item.save(update_fields=["known"])
