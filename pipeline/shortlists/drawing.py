"""A shortlist: the photos that an editor kept, with the best run's suggestions between them.

Only decisions are stored, so every category has a shortlist, and it follows new runs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from pipeline.cache import cached
from pipeline.methods.named.looks import LOOK
from pipeline.models import Category, Decision, Layout, Photo
from pipeline.shortlists.best_runs import BestRun, best_runs, picks_by_run, ranking_by_run
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.vision.near_copies import Likeness
from pipeline.wording import counted, quoted

# Most shortlists are full after the first of these steps down a run's picks or ranking.
STEPS = (range(1, 6), range(6, 21), range(21, 201), range(201, 2001))


@dataclass
class Shortlist:
    category: Category
    best: BestRun
    kept: list[Decision] = field(default_factory=list)  # in order of place
    vetoes: list[Decision] = field(default_factory=list)
    suggested: list[Photo] = field(default_factory=list)
    first_picks: set[int] = field(default_factory=set)  # the photos that it starts from
    from_ranking: int = 0  # how many suggestions are no picks
    met_copies: bool = False  # whether a photo was passed over as a near copy

    @property
    def size(self) -> int:
        return max(self.category.shortlist_size, len(self.kept))

    @property
    def room(self) -> int:
        return self.size - len(self.kept) - len(self.suggested)

    @property
    def photos(self) -> list[Photo]:
        photos, place = list(self.suggested), -1
        for decision in self.kept:
            place = max(decision.place, place + 1)
            photos.insert(place, decision.photo)
        return photos

    @property
    def kept_ids(self) -> set[int]:
        return {decision.pk for decision in self.kept}

    @property
    def shortfall(self) -> str:
        """What became of the places that the run's picks could not fill."""
        said = []
        if self.from_ranking:
            photos = counted(self.from_ranking, "photo")
            said.append(f"The picks ran out, so the run's ranking supplied {photos}.")
        if (run := self.best.run) and self.room:
            places = counted(self.room, "place")
            if run.words:
                photo = "photo, near copies aside," if self.met_copies else "photo"
                words = quoted(run.words)
                said.append(f"The run found no other {photo} that shows {words}, to fill {places}.")
            else:
                said.append(f"The run has nothing different enough to suggest for {places}.")
        return " ".join(said)

    def met(self) -> list[Photo]:
        """The photos that a further suggestion must differ from."""
        return [decision.photo for decision in (*self.kept, *self.vetoes)] + self.suggested


def shortlist_of(category: Category) -> Shortlist:
    return shortlists_of([category])[0]


def shortlists_of(categories: Sequence[Category]) -> list[Shortlist]:
    """In a few queries for each thousand categories."""
    best = best_runs(categories)
    shortlists = {one.pk: Shortlist(one, best[one.pk]) for one in categories}
    decisions = Decision.objects.filter(photo__image__fault="").select_related("photo__image")
    for ids in batched(shortlists, IDS_A_QUERY):
        for decision in decisions.filter(photo__category__in=ids).order_by("place", "pk"):
            shortlist = shortlists[decision.photo.category_id]
            (shortlist.vetoes if decision.vetoed else shortlist.kept).append(decision)
    for offers_by_run in (picks_by_run, ranking_by_run):
        for ranks in STEPS:
            short = {one.best.run: one for one in shortlists.values() if one.best.run and one.room}
            offers = offers_by_run(list(short), ranks)
            offered = (layout.photo for layout in chain(*offers.values()))
            likeness = _likenesses(chain(offered, *(one.met() for one in short.values())))
            for run, shortlist in short.items():
                _fill(shortlist, offers[run.pk], likeness, offers_by_run is picks_by_run)
    return list(shortlists.values())


def _fill(
    shortlist: Shortlist,
    offers: list[Layout],
    likeness: Callable[[Photo], Likeness],
    are_picks: bool,
) -> None:
    """Suggest those that are no near copy of a photo that is shown, or was vetoed."""
    first, met = shortlist.first_picks, shortlist.met()
    if are_picks:
        first.update(pick.photo_id for pick in offers[: shortlist.size - len(first)])
    for photo in (offer.named_photo for offer in offers):
        if not shortlist.room:
            return
        if photo.image.fault or photo in met:
            continue
        # How alike its first picks may be is for the method to say.
        rivals = (other for other in met if not {photo.pk, other.pk} <= first)
        if any(likeness(photo).is_near(likeness(other)) for other in rivals):
            shortlist.met_copies = True
        else:
            shortlist.suggested.append(photo)
            shortlist.from_ranking += not are_picks
            met.append(photo)


def _likenesses(photos: Iterable[Photo]) -> Callable[[Photo], Likeness]:
    """Looks are read only if some pair is compared, which an untouched shortlist is spared."""
    images = {photo.image_id for photo in photos}
    looks = cache(lambda: dict(cached(LOOK.head_key, images)))
    return cache(
        lambda photo: Likeness.of(bytes(photo.image.fingerprint), looks().get(photo.image_id, b""))
    )
