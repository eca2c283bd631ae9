"""Where a clean-up stands: the photos accepted, rejected and still open."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluation.kinds import kind_of
from evaluation.kinds.cleanup.guesses import confidence_of, guesses_of
from evaluation.kinds.grid.labels import LABEL_COLUMNS, consensus_of, goes_by_one_vote
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Item, Label, Study
from evaluation.models.pools import takes_pools
from evaluation.results import Table
from evaluation.results.loading import ItemRow
from evaluation.results.tables import Rows
from evaluation.stats.consensus import SURE, Consensus
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.wording import counted

RULE_NAMES = {"dawid-skene": "Dawid-Skene", "majority": "majority vote"}


class Decision(NamedTuple):
    item: int
    category: str
    image: str
    label: int
    confidence: float
    votes: int
    ticks: int
    status: str  # accepted, rejected or open
    decided_by: str  # people, model or admin
    is_waiting: bool  # for votes
    chance: float | None = None  # that it belongs, by the model of a whole pool

    @property
    def is_answered(self) -> bool:
        return bool(self.votes) or self.decided_by == "admin"

    @property
    def is_doubtful(self) -> bool:
        """Its votes ran out before they made it sure."""
        return not self.is_waiting and bool(self.votes) and self.confidence < SURE


def decisions(results: GridResults, agreed: Consensus | None = None) -> list[Decision]:
    """What people say of each of `results.items` that is still in the study.

    Closing a study decides all that have votes. In a whole pool they count at once, as they do in
    its audit. For a model's labels too, see `every_decision`.
    """
    study, clicks, agreed = results.study, results.clicks, agreed or consensus_of(results)
    shown = study.labels.filter(item__withdrawn=False, item__image__isnull=False)
    rows = shown.values_list("pk", "settled", "ruling", "item__known")
    stored = {
        item: (settled, known if ruling is None else ruling)
        for item, settled, ruling, known in rows
    }
    enough = 1 if study.status == Study.Status.CLOSED or goes_by_one_vote(results) else study.quota
    is_pool = takes_pools(study)
    names = {category.pk: category.name for category in results.categories}
    columns = (agreed.label.astype(int), agreed.confidence.round(4), clicks.shown, clicks.chosen)

    def decision(item: ItemRow, label: int, confidence: float, votes: int, ticks: int) -> Decision:
        (settled, ruling), decided_by = stored[item.pk], "people"
        if ruling is not None:
            label, confidence, settled, decided_by = int(ruling), 1.0, True, "admin"
        is_waiting = not settled and votes < enough
        is_open = is_waiting and not (is_pool and votes)
        status = "open" if is_open else "accepted" if label else "rejected"
        photo = (item.pk, names[item.category_id], item.name)
        return Decision(*photo, label, confidence, votes, ticks, status, decided_by, is_waiting)

    photos = zip(results.items, *(column.tolist() for column in columns), strict=True)
    return [decision(item, *counts) for item, *counts in photos if item.pk in stored]


def with_guess(
    own: Decision, label: bool, confidence: float, chance: float, prevails: bool
) -> Decision:
    """People's word stands, unless they gave none, or were split and the model prevails."""
    own = own._replace(chance=round(chance, 4))
    is_split = own.confidence < 1 and own.decided_by == "people"
    if own.is_answered and not (prevails and is_split and label != own.label):
        return own
    status = "accepted" if label else "rejected"
    own = own._replace(is_waiting=own.is_waiting and own.is_answered)
    return own._replace(label=int(label), confidence=confidence, status=status, decided_by="model")


def pool_decisions(
    results: GridResults, ids: list[int], guesses: NDArray[np.void], found: dict[int, Decision]
) -> Iterator[Decision]:
    """The final word on a few items, from their `guesses` and what people were `found` to say."""
    columns = (guesses["label"], confidence_of(guesses), guesses["chance"], guesses["prevails"])
    rows = zip(*(column.tolist() for column in columns), strict=True)
    guessed = dict(zip(guesses["item"].tolist(), rows, strict=True))
    names = {category.pk: category.name for category in results.categories}
    items = Item.objects.filter(pk__in=ids, withdrawn=False, image__fault="").order_by("pk")
    for item, category, name in items.values_list("pk", "category", "name"):
        own = found.get(item) or Decision(
            item, names[category], name, 0, 0.5, 0, 0, "open", "people", is_waiting=True
        )
        yield with_guess(own, *guessed[item]) if item in guessed else own


def every_decision(results: GridResults) -> Iterator[Decision]:
    """One for each photo still in the study, by item id, whoever decided it."""
    if not takes_pools(results.study):
        yield from decisions(results)
        return
    guesses, found = guesses_of(results), {one.item: one for one in decisions(results)}
    guessed = guesses["item"].copy()  # side by side, to be searched
    every = np.fromiter(results.study.items.values_list("pk", flat=True).iterator(10_000), np.int64)
    for ids in batched(map(int, every), IDS_A_QUERY):
        first, last = np.searchsorted(guessed, [ids[0], ids[-1] + 1])
        yield from pool_decisions(results, ids, guesses[first:last], found)


def overrule(item: Item, ruling: bool | None, author: str = "") -> None:
    """Say that a photo belongs or does not, whatever its votes. None hands it back to them."""
    study = item.category.study
    new = {"study": study, "category": item.category, "turn": 0, "ruling": ruling}
    Label.objects.update_or_create(item=item, defaults={"ruling": ruling}, create_defaults=new)
    if takes_pools(study):
        kind_of(study).recount(study, [])
    what = {True: "Accepted", False: "Rejected", None: "Left to the raters:"}[ruling]
    study.log(f"{what} {item} ({item.category}).", author)


def describe(results: GridResults, found: list[Decision]) -> str:
    count = Counter(decision.status for decision in found)
    ruled = sum(decision.decided_by == "admin" for decision in found)
    return (
        f"Labels come from {counted(len(results.clicks.image), 'vote')}, by "
        f"{RULE_NAMES[results.study.options['consensus']]}; a photo was shown until its label was "
        f"sure, or it had {counted(results.study.quota, 'vote')}. Of the photos, "
        f"{count['accepted']:,} were accepted, {count['rejected']:,} rejected and "
        f"{count['open']:,} left open. An admin decided {counted(ruled, 'label')}."
    )


def decision_rows(results: GridResults) -> Rows:
    cells, simulated = attrgetter(*list(LABELS.columns)[:-1]), int(results.study.simulated)
    labelled = (o for o in every_decision(results) if o.is_answered or o.decided_by == "model")
    return ((*cells(one), simulated) for one in labelled)


LABELS: Table[GridResults] = Table(
    "labels",
    "The label of each photo that has votes, an admin's ruling or a model's word.",
    LABEL_COLUMNS
    | {
        "label": "1 if the photo belongs, else 0.",
        "status": (
            "accepted, rejected, or open if it is waiting for more votes. "
            "In a whole pool none is open: a photo goes by the votes that it has so far."
        ),
        "decided_by": (
            "people; admin for an overruled label or a known answer; or model, in a whole pool, "
            "for a photo that nobody saw or whose split votes the model outweighed."
        ),
        "simulated": "1 if the study is a rehearsal, whose raters were not people.",
    },
    decision_rows,
)
