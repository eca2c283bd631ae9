"""The crowd's label for each photo, and each rater's accuracy, for any study of ticks."""

import numpy as np

from evaluation.kinds.grid.results import GridResults
from evaluation.results.outputs import Table
from evaluation.results.tables import CATEGORY, IMAGE, RATER, Rows
from evaluation.stats.consensus import RULES, Consensus, majority

DEFAULT_RULE = "dawid-skene"


def goes_by_one_vote(results: GridResults) -> bool:
    """Whether a photo's one vote decides it: nobody else has voted, or nobody else is asked."""
    if results.study.imported:
        return results.clicks.shown.max(initial=0) == 1
    return results.study.quota == 1 or len(results.votes.raters) == 1


def consensus_of(results: GridResults) -> Consensus:
    agreed = RULES[results.study.options.get("consensus", DEFAULT_RULE)](results.clicks)
    return agreed.trusting_lone_votes() if goes_by_one_vote(results) else agreed


def label_rows(results: GridResults) -> Rows:
    clicks, agreed = results.clicks, consensus_of(results)
    columns = (
        agreed.label.astype(int),
        agreed.confidence.round(4),
        clicks.shown,
        clicks.chosen,
        majority(clicks).label.astype(int),
    )
    for at in np.flatnonzero(clicks.shown):
        category = results.categories[results.category[at]]
        yield category.name, results.items[at].name, *(column[at].item() for column in columns)


def accuracy_rows(results: GridResults, agreed: Consensus | None = None) -> Rows:
    agreed = agreed or consensus_of(results)
    votes = np.bincount(results.clicks.rater).tolist()
    rows = zip(results.votes.raters, votes, agreed.accuracy.round(4).tolist(), strict=False)
    yield from (row for row in rows if not np.isnan(row[2]))


LABEL_COLUMNS = {
    "category": CATEGORY,
    "image": IMAGE,
    "label": "1 if the crowd's consensus is that the photo should be ticked, else 0.",
    "confidence": (
        "The estimated probability that the label is right, from 0.5 to 1. Where one person's "
        "word decides, nothing is estimated, and it is 1."
    ),
    "votes": "How many raters saw the photo.",
    "ticks": "How many of them ticked it.",
}
LABELS = Table(
    "labels",
    "The crowd's consensus on each photo that has votes, by Dawid-Skene.",
    LABEL_COLUMNS | {"majority": "1 if more than half of them ticked it, else 0."},
    label_rows,
)
ACCURACY = Table(
    "accuracy",
    "How often each rater who shares photos with another is right, by the consensus.",
    {
        "rater": RATER,
        "votes": "How many photos they saw.",
        "accuracy": "The share of their votes that are expected to be right.",
    },
    accuracy_rows,
)
