"""Where a clean-up stands: the photos accepted, rejected and still open."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from evaluation.datasets.samples import Sample, item_files, peoples_boxes
from evaluation.kinds.grid.labels import LABEL_COLUMNS, consensus_of
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Item, Label, Study
from evaluation.results import Table
from evaluation.results.loading import ItemRow
from evaluation.results.tables import Rows
from evaluation.stats.consensus import SURE, Consensus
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
    decided_by: str  # raters or admin

    @property
    def is_doubtful(self) -> bool:
        """Its votes ran out before they made it sure."""
        return self.status != "open" and self.confidence < SURE


def decisions(results: GridResults, agreed: Consensus | None = None) -> list[Decision]:
    """One for each photo still in the study. Closing a study decides all that have votes."""
    study, clicks, agreed = results.study, results.clicks, agreed or consensus_of(results)
    shown = study.labels.filter(item__withdrawn=False, item__image__isnull=False)
    rows = shown.values_list("pk", "settled", "ruling", "item__known")
    stored = {
        item: (settled, known if ruling is None else ruling)
        for item, settled, ruling, known in rows
    }
    enough = 1 if study.status == Study.Status.CLOSED else study.quota
    names = {category.pk: category.name for category in results.categories}
    columns = (agreed.label.astype(int), agreed.confidence.round(4), clicks.shown, clicks.chosen)

    def decision(item: ItemRow, label: int, confidence: float, votes: int, ticks: int) -> Decision:
        (settled, ruling), decided_by = stored[item.pk], "raters"
        if ruling is not None:
            label, confidence, settled, decided_by = int(ruling), 1.0, True, "admin"
        status = ("accepted" if label else "rejected") if settled or votes >= enough else "open"
        photo = (item.pk, names[item.category_id], item.name)
        return Decision(*photo, label, confidence, votes, ticks, status, decided_by)

    photos = zip(results.items, *(column.tolist() for column in columns), strict=True)
    return [decision(item, *counts) for item, *counts in photos if item.pk in stored]


def overrule(item: Item, ruling: bool | None, author: str = "") -> None:
    """Say that a photo belongs or does not, whatever its votes. None hands it back to them."""
    Label.objects.filter(pk=item.pk).update(ruling=ruling)
    what = {True: "Accepted", False: "Rejected", None: "Left to the raters:"}[ruling]
    item.category.study.log(f"{what} {item} ({item.category}).", author)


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
    cells = attrgetter(*LABELS.columns)
    return (cells(one) for one in decisions(results) if one.votes or one.decided_by == "admin")


LABELS: Table[GridResults] = Table(
    "labels",
    "The consensus on each photo that has votes or an admin's ruling.",
    LABEL_COLUMNS
    | {
        "status": "accepted, rejected, or open if it is waiting for more votes.",
        "decided_by": "raters, or admin for an overruled label or a known answer.",
    },
    decision_rows,
)


def accepted(results: GridResults) -> Iterator[Sample]:
    """A clean-up's accepted photos, each with the run's box unless people have had their say."""
    study = results.study
    photos = item_files(study)
    peoples = peoples_boxes(study, photos)
    predicted = dict(study.labels.values_list("pk", "predicted"))
    for decision in decisions(results):
        if decision.status == "accepted" and (photo := photos.get(decision.item)):
            guess = predicted.get(decision.item)
            box, origin = peoples.get(decision.item, (guess, guess and "predicted"))
            yield Sample(photo, decision.confidence, decision.decided_by, box, origin)
