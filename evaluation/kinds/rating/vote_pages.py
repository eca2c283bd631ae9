"""Storing imported votes as the pages that a study's own raters would have sent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.utils import timezone

from evaluation.kinds import kind_of
from evaluation.kinds.rating.vote_files import (
    Vote,
    VoteFile,
)
from evaluation.models import Arm, Assignment, Item, Pick, Rater, Study, StudyCategory, Task
from evaluation.studies.saving import ROWS_AT_ONCE, save_all
from evaluation.studies.snapshot import colour_slots
from pipeline.reporting import Report
from pipeline.storage.bulk import batched


class Page(NamedTuple):
    rater: int
    number: int
    task: tuple[int, int]  # the category, and which of the rater's pages in it this is
    votes: dict[int, Vote]  # by item


def store_votes(study: Study, votes: VoteFile, report: Report) -> None:
    slots = colour_slots(votes.methods.names)
    arms = save_all(Arm(study=study, label=label, slot=slots[label]) for label in slots)
    categories = save_all(StudyCategory(study=study, name=name) for name in votes.categories.names)
    raters = save_all(Rater(study=study, pseudonym=name) for name in votes.raters.names)
    items = save_all(
        Item(category_id=categories[at], name=votes.images.names[i]) for at, i in votes.items
    )
    save_all(
        Pick(arm_id=arms[a], item_id=items[i], rank=rank) for (a, i), rank in votes.ranks.items()
    )

    pages = list(split_pages(votes))
    first = first_position(page.votes for page in pages)
    study.options = {"positions": first is not None, "notes": votes.notes}
    tasks = store_tasks(study, pages, categories, items)
    kind, now = kind_of(study), timezone.now()

    def assignment(page: Page) -> Assignment:
        order, answer = lay_out(page.votes, first)
        return Assignment(
            study_id=study.pk,
            rater_id=raters[page.rater],
            task_id=tasks[page.task],
            number=page.number,
            order=[items[item] for item in order],
            answer=answer,
            uniform=kind.is_uniform(answer),
            submitted=now,
        )

    for stored, batch in enumerate(batched(pages, ROWS_AT_ONCE)):
        report(stored * ROWS_AT_ONCE, len(pages))
        save_all(map(assignment, batch))


def store_tasks(
    study: Study, pages: list[Page], categories: list[int], items: list[int]
) -> dict[tuple[int, int], int]:
    members: dict[tuple[int, int], set[int]] = defaultdict(set)
    for page in pages:
        members[page.task].update(page.votes)
    taken = Counter(page.task for page in pages)
    study.quota = max(taken.values())
    tasks = (
        Task(
            study=study,
            category_id=categories[task[0]],
            items=sorted(items[item] for item in members[task]),
            quota=taken[task],
            taken=taken[task],
        )
        for task in members
    )
    return dict(zip(members, save_all(tasks), strict=True))


def split_pages(votes: VoteFile) -> Iterator[Page]:
    """Divide each rater's votes by category and by the file's page numbers, in their order."""
    pages: dict[tuple[int, int, int], dict[int, Vote]] = defaultdict(dict)
    for (rater, category), cast in votes.votes.items():
        for item, vote in cast.items():
            pages[vote.page, rater, category][item] = vote
    numbers: Counter[int] = Counter()
    turns: Counter[tuple[int, int]] = Counter()
    for (_, rater, category), cast in sorted(pages.items()):
        numbers[rater] += 1
        turns[rater, category] += 1
        yield Page(rater, numbers[rater], (category, turns[rater, category]), cast)


def first_position(pages: Iterable[dict[int, Vote]]) -> int | None:
    """What the file counts positions from, or None if they are not places on a page."""
    first, places, votes = 1, 0, 0
    for page in pages:
        positions = {vote.position for vote in page.values() if vote.position is not None}
        if len(positions) < len(page):
            return None
        first, places, votes = min(first, *positions), places + max(positions), votes + len(page)
    return first if places < 10 * votes + 10_000 else None


def lay_out(page: dict[int, Vote], first: int | None) -> tuple[list[int], list[int | None]]:
    """Give a page's order and answer. A place without a vote repeats a photo, as unseen."""
    if first is None:
        return list(page), [int(vote.clicked) for vote in page.values()]
    places = {
        (vote.position or 0) - first: (item, int(vote.clicked)) for item, vote in page.items()
    }
    gap = (next(iter(page)), None)
    cells = [places.get(place, gap) for place in range(max(places) + 1)]
    return [item for item, _ in cells], [clicked for _, clicked in cells]
