"""The tables that sum the votes up."""

from dataclasses import replace
from itertools import combinations
from typing import Any

from evaluation.kinds.grid.findings import Findings
from evaluation.kinds.grid.results import GridResults
from evaluation.results.findings import WATCHED, scopes
from evaluation.results.outputs import Table
from evaluation.results.tables import (
    CATEGORY,
    IMAGE,
    INTERVAL,
    METHOD,
    NOTE,
    RANK,
    SCOPE,
    Rows,
    cells,
)
from evaluation.stats.agreement import Agreement, agreement
from evaluation.stats.clicks import by_position, overlap
from evaluation.stats.intervals import Estimate


def score_rows(results: GridResults) -> Rows:
    findings = Findings(results)
    for index, category in scopes(results):
        for arm, score in findings.scores(index):
            figures = (score.images, score.raters, *cells(score.rate), score.score, score.votes)
            yield category, arm.label, *figures, note(findings, index, score.rate)


def comparison_rows(results: GridResults) -> Rows:
    findings = Findings(results)
    for index, category in scopes(results):
        for found in findings.comparisons(index):
            names = (category, found.method.label, found.baseline.label)
            tests = (found.p, found.difference.p, int(index is not None))
            yield (
                *names,
                *cells(found.difference),
                *tests,
                note(findings, index, found.difference, is_test=True),
            )


def note(
    findings: Findings, category: int | None, estimate: Estimate, is_test: bool = False
) -> str | None:
    said = findings.remarks([estimate], category)
    if is_test and category is None and findings.results.watch:
        said.append(WATCHED)
    return " ".join(said) or None


def agreement_in(results: GridResults, category: int | None = None) -> Agreement:
    part = None if category is None else results.clicks.by_category.get(category)
    if category is not None and not part:
        return Agreement(0, reason=f"There are no votes{results.yet}.")
    found = agreement(part.clicks if part else results.clicks)
    return replace(found, reason=found.reason.replace(" yet", results.yet))


def agreement_rows(results: GridResults) -> Rows:
    for index, category in scopes(results):
        found = agreement_in(results, index)
        yield category, found.images, *cells(found.alpha), found.reason or None


def overlap_in(results: GridResults, category: int | None = None) -> list[tuple[Any, ...]]:
    """Each pair of arms, the photos that they share, and the photos that each has."""
    scope = (
        results.offered if category is None else results.offered & (results.category == category)
    )
    counts = overlap(results.picked[scope]).tolist()
    return [
        (method, other, counts[a][b], counts[a][a], counts[b][b])
        for (a, method), (b, other) in combinations(enumerate(results.arms), 2)
    ]


def overlap_rows(results: GridResults) -> Rows:
    for index, category in scopes(results):
        for method, other, *counts in overlap_in(results, index):
            yield category, method.label, other.label, *counts


def position_rows(results: GridResults) -> Rows:
    for position, votes, rate in by_position(results.votes.position, results.clicks.clicked):
        yield position, votes, *cells(rate)


def image_rows(results: GridResults) -> Rows:
    shown, chosen = results.clicks.shown.tolist(), results.clicks.chosen.tolist()
    for at, item in enumerate(results.items):
        category = results.categories[results.category[at]].name
        picks: list[tuple[str | None, int | None]] = [
            (arm.label, int(results.rank[at, index]) or None)
            for index, arm in enumerate(results.arms)
            if results.picked[at, index]
        ]
        for pick in picks or [(None, None)]:
            yield category, item.name, *pick, shown[at], chosen[at], int(item.withdrawn)


SCORES = Table(
    "scores",
    "Each method's click rate, overall and in each category.",
    {
        "category": SCOPE,
        "method": "The method's name.",
        "images": "How many of its photos have votes.",
        "raters": "How many raters saw any of them.",
        "rate": "Clicks divided by votes. For (all), the mean over the categories that have "
        "every method.",
        **INTERVAL,
        "score": "Berg and Berg's score: clicks a photo. For (all), the categories' mean.",
        "votes": "How many times its photos were seen.",
        "note": NOTE,
    },
    score_rows,
)
COMPARISONS = Table(
    "comparisons",
    "The difference between each pair of methods, overall and in each category.",
    {
        "category": SCOPE,
        "method": "A method's name.",
        "baseline": "The method that it is compared with.",
        "difference": "The method's rate minus the baseline's. For (all), the mean over the "
        "categories that have every method.",
        **INTERVAL,
        "p": "Two-sided p-value: corrected by Holm's method for (all), uncorrected in a category. "
        "For (all), it and the interval allow for watching, if the study is open or ended early.",
        "p_uncorrected": "The p-value before Holm's correction. It agrees with the interval.",
        "exploratory": "1 for a single category, where some small p-values are to be expected.",
        "note": NOTE,
    },
    comparison_rows,
)
AGREEMENT = Table(
    "agreement",
    "Agreement between raters, overall and in each category.",
    {
        "category": SCOPE,
        "images": "How many photos have two votes or more.",
        "alpha": "Krippendorff's alpha: 1 is full agreement and 0 is chance.",
        **INTERVAL,
        "note": "Why alpha is undefined, where it is.",
    },
    agreement_rows,
)
OVERLAP = Table(
    "overlap",
    "How many photos each pair of methods shares.",
    {
        "category": SCOPE,
        "method": "A method's name.",
        "other": "Another method's name.",
        "shared": "Photos that both picked.",
        "images": "Photos that the first picked.",
        "other_images": "Photos that the other picked.",
    },
    overlap_rows,
)
POSITIONS = Table(
    "positions",
    "The click rate at each place on the page.",
    {
        "position": "The place, from 1.",
        "votes": "How many votes were cast there.",
        "rate": "Clicks divided by votes.",
        **INTERVAL,
    },
    position_rows,
)
IMAGES = Table(
    "images",
    "A row for each photo and method that picked it, with its votes.",
    {
        "category": CATEGORY,
        "image": IMAGE,
        "method": METHOD,
        "rank": RANK,
        "votes": "How many raters saw it.",
        "clicks": "How many of them clicked it.",
        "withdrawn": "1 if an admin withdrew it from the draft, so that nobody saw it.",
    },
    image_rows,
)
