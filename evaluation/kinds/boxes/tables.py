"""What a study of boxes offers as tables."""

from collections import Counter
from collections.abc import Iterator

from evaluation.datasets.samples import Sample, item_files, items_of
from evaluation.kinds.boxes.consensus import State
from evaluation.kinds.boxes.results import BoxResults
from evaluation.models import BoxConsensus
from evaluation.results import Table
from evaluation.results.tables import CATEGORY, IMAGE, RATER, Rows
from evaluation.stats.boxes import merge
from pipeline.models import Box
from pipeline.tables.boxes import EDGES
from pipeline.wording import counted

NO_BOX = [None] * 4


def names(results: BoxResults) -> dict[int, tuple[str, str]]:
    categories = {category.pk: category.name for category in results.categories}
    return {i.pk: (categories[i.category_id], i.name) for i in results.items if not i.withdrawn}


def box_rows(results: BoxResults) -> Rows:
    found, subject = results.agreed, results.study.options["subject"]
    for item, name in names(results).items():
        one = found.get(item) or BoxConsensus(state=State.OPEN)
        box = one.box if one.state == State.BOXED else NO_BOX
        decided_by = "admin" if one.ruled else "raters"
        yield *name, subject, str(one.state), *box, one.answers, one.agreeing, decided_by


def drawing_rows(results: BoxResults) -> Rows:
    drawn, named = results.drawings, names(results)
    merged = merge([[one.box for one in each] for each in drawn.values()])
    for (item, each), found in zip(drawn.items(), merged, strict=True):
        for one, agrees in zip(each, found.agreeing, strict=True):
            verdict = int(agrees) if found.has_majority and len(each) > 1 else None
            yield one.rater, *named[item], *(one.box or NO_BOX), verdict


def accuracy_rows(results: BoxResults) -> Rows:
    answers: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for rater, *_, agrees in drawing_rows(results):
        if agrees is not None:
            answers[rater] += 1
            right[rater] += agrees
    return ((rater, count, round(right[rater] / count, 4)) for rater, count in answers.items())


def describe(results: BoxResults) -> str:
    rows = [dict(zip(BOXES.columns, row, strict=True)) for row in box_rows(results)]
    count = Counter(row["status"] for row in rows)
    ruled = sum(row["decided_by"] == "admin" for row in rows)
    quota = results.study.quota
    short = sum(row["answers"] < quota for row in rows)
    fewer = f" ({short:,} had fewer answers)" if short else ""
    return (
        f"Each photo went to {counted(quota, 'rater')}{fewer}. Its box is the median of a "
        "majority whose boxes overlap the most central one by half or more (IoU). Of the photos, "
        f"{count[State.BOXED]:,} got a box, {count[State.EMPTY]:,} had nothing to box, "
        f"{count[State.DISPUTED]:,} were disputed and {count[State.OPEN]:,} left open. "
        f"An admin decided {counted(ruled, 'photo')}."
    )


CORNERS = {
    edge: f"The box's {side} edge, as a fraction of the upright photo; empty if there is no box."
    for edge, side in zip(EDGES, ("left", "top", "right", "bottom"), strict=True)
}
BOXES = Table(
    "boxes",
    "The agreed box on each photo.",
    {
        "category": CATEGORY,
        "image": IMAGE,
        "subject": "object or sky.",
        "status": "boxed, empty (nothing to box), disputed, or open (waiting for answers).",
        **CORNERS,
        "answers": "How many raters answered.",
        "agreeing": "The size of the largest group of them who agree.",
        "decided_by": "raters or admin.",
    },
    box_rows,
)
DRAWINGS = Table(
    "drawings",
    "Every rater's own rectangle.",
    {
        "rater": RATER,
        "category": CATEGORY,
        "image": IMAGE,
        **CORNERS,
        "agrees": "1 if it is among the majority, else 0; empty if there is none to compare with.",
    },
    drawing_rows,
)
ACCURACY = Table(
    "accuracy",
    "How often each rater agrees with the majority.",
    {
        "rater": RATER,
        "answers": "Their answers on photos that have a majority.",
        "accuracy": "The share of those that are among it.",
    },
    accuracy_rows,
)


def boxed(results: BoxResults) -> Iterator[Sample]:
    """The photos on which a study of boxes has agreed one."""
    found = results.agreed
    for item, photo in item_files(items_of(results.study)).items():
        if (one := found.get(item)) and one.state == BoxConsensus.State.BOXED:
            judged = (
                (1.0, "admin") if one.ruled else (round(one.agreeing / one.answers, 4), "raters")
            )
            yield Sample(photo, *judged, one.box, Box.Origin.DRAWN.value, one.subject, one.answers)
