"""What an editor takes away: for each category, its shortlist or one method's picks."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.models import Category, Decision, Photo
from pipeline.models.shortlists import SHORTLIST
from pipeline.shortlists.best_runs import best_runs, picks_by_run
from pipeline.shortlists.credit import credit_line
from pipeline.shortlists.drawing import shortlists_of
from pipeline.sources.entries import CREDIT_COLUMNS

COLUMNS = ("category", "method", "rank", "source", "chosen_by", "credit", *CREDIT_COLUMNS, "sha256")


@dataclass(frozen=True)
class Folder:
    category: str
    method: str
    photos: Sequence[Photo]
    notes: Sequence[str]
    drawn_from: str  # the method that chose those that no editor kept
    kept: Collection[int] = ()
    vetoed: int = 0  # how many of its photos an editor has vetoed

    def rows(self) -> Iterator[dict[str, Any]]:
        """The `COLUMNS` of each photo, and its id."""
        for rank, photo in enumerate(self.photos, 1):
            yield {
                "category": self.category,
                "method": self.method,
                "rank": rank,
                "source": photo.source,
                "chosen_by": "editor" if photo.pk in self.kept else self.drawn_from,
                "credit": credit_line(photo),
                **photo.credit,
                "sha256": photo.image.sha256,
                "photo_id": photo.pk,
            }


def shortlist_folders(categories: Sequence[Category]) -> list[Folder]:
    folders = []
    for one in shortlists_of(categories):
        method = one.best.run.method if one.best.run else ""
        notes = list(filter(None, [*one.best.notes, one.shortfall]))
        folders.append(
            Folder(one.category.name, SHORTLIST, one.photos, notes, method, one.kept_ids)
        )
    return folders


def picks_folders(categories: Sequence[Category], method: str | None = None) -> list[Folder]:
    """Of this method, or else of each category's best."""
    best = best_runs(categories, method)
    picks = picks_by_run([one.run for one in best.values() if one.run])
    vetoes = set(Decision.objects.exclude(vetoed=None).values_list("pk", flat=True))
    folders = []
    for category in categories:
        run, notes = best[category.pk].run, best[category.pk].notes
        photos = [pick.named_photo for pick in picks[run.pk]] if run else []
        name = run.method if run else method or ""
        vetoed = sum(photo.pk in vetoes for photo in photos)
        folders.append(Folder(category.name, name, photos, notes, name, vetoed=vetoed))
    return folders
